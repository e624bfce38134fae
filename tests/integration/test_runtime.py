import asyncio
from contextlib import suppress

from evenhand import runtime, web
from evenhand.access import Tokens
from evenhand.service import Chore, Service
from evenhand.settings import Settings


async def test_a_chore_that_loses_a_cancellation_does_not_keep_the_service_up(nats_url, tmp_path):
    began, ran = asyncio.Event(), []

    async def deaf():
        ran.append(asyncio.current_task())
        began.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    async def build(_):
        return Service(chores=[Chore(deaf, every_seconds=3600)])

    settings = Settings(nats_url=nats_url, database_url=f"sqlite:///{tmp_path}/store.db")
    listener = web.listen("127.0.0.1", 0)
    async with runtime.running("test", {"ingest": [build]}, settings, Tokens(), listener):
        await began.wait()
    assert ran[0].cancelled()
