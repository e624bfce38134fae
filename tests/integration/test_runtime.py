import asyncio
import gc
import platform
import subprocess
import sys
import weakref
from contextlib import suppress

import pytest

from evenhand.local import web
from evenhand.service import PeriodicJob, Service, memory, runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from tests.support.stack import environment, eventually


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


async def test_a_running_service_frees_old_garbage_unasked(start, monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    monkeypatch.setattr(memory, "RELEASE_SECONDS", 0.1)
    await start("ingest")
    cycle = Cycle()
    gc.collect()  # it is now among the oldest objects
    alive = weakref.ref(cycle)
    del cycle
    await eventually(lambda: alive() is None)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no tuning")
def test_a_thread_keeps_none_of_the_memory_that_it_once_needed():
    script = """
import concurrent.futures, psutil
from evenhand.service import memory

def query():
    return len([n.to_bytes(4096) for n in range(5000)])

large = b"x" * 30 * 2**20  # freeing it makes glibc hoard
del large
with memory.tuned(), concurrent.futures.ThreadPoolExecutor(1) as thread:
    before = psutil.Process().memory_info().rss
    thread.submit(query).result()
    print(psutil.Process().memory_info().rss - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 5 * 2**20
