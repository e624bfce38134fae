import asyncio
import sys
from contextlib import suppress

from evenhand.local import web
from evenhand.service import PeriodicJob, Service, runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from tests.support.stack import environment


async def test_a_chore_that_loses_a_cancellation_does_not_keep_the_service_up(nats_url, tmp_path):
    began, ran = asyncio.Event(), []

    async def deaf():
        ran.append(asyncio.current_task())
        began.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    async def build(_):
        return Service(periodic_jobs=[PeriodicJob(deaf, every_seconds=3600)])

    settings = Settings(nats_url=nats_url, database_url=f"sqlite:///{tmp_path}/store.db")
    listener = web.listen("127.0.0.1", 0)
    async with runtime.running("test", {"ingest": [build]}, settings, Tokens(), listener):
        await began.wait()
    assert ran[0].cancelled()


async def test_services_that_call_no_model_do_not_import_litellm(nats_url, tmp_path):
    script = """
import asyncio, sys
from evenhand.local import web
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import main, serving
from tests.support.events import session
from tests.support.stack import Client

async def run():
    builders, listener = serving.builders(sys.argv[1:]), web.listen("127.0.0.1", 0)
    async with (
        runtime.running("test", builders, Settings.load(), Tokens.load(), listener) as up,
        Client(up.url) as client,
    ):
        await client.post_events(session(), session("short", messages=[]))
        await client.metric_reaches("evenhand_sessions_total", 1)
    print(*sys.modules)

asyncio.run(run())
"""
    places = {"nats_url": nats_url, "database_url": f"sqlite:///{tmp_path}/store.db"}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", script, "ingest", "monitor", "reports"),
        env=environment(**places, model="openai/gpt-4o"),
        stdout=asyncio.subprocess.PIPE,
    )
    loaded = (await process.communicate())[0].decode().split()
    assert "evenhand_monitor" in loaded
    assert "litellm" not in loaded
