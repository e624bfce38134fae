"""A long session is parsed in a thread, and its calls still keep to the service's rules."""

import asyncio
import threading
import traceback
from pathlib import Path

import pytest

from evenhand.assessment import steps
from evenhand.model import Request
from evenhand.model.launch import Models
from evenhand.model.long_texts import in_a_thread_if_long
from evenhand.settings import Settings
from evenhand.transcript import Turn
from tests.support.events import session
from tests.support.stack import eventually

DIGITS = "1 " * 15_000


async def test_neither_service_parses_a_long_session_on_its_event_loop(start, monkeypatch):
    stated_after, parsed = steps.stated_after, set()

    def watched(*arguments):
        folders = {Path(frame.filename).parent.name for frame in traceback.extract_stack()}
        on_the_loop = threading.current_thread() is threading.main_thread()
        parsed.update((own, on_the_loop) for own in folders if own.startswith("evenhand_"))
        return stated_after(*arguments)

    monkeypatch.setattr(steps, "stated_after", watched)
    long = session()
    long["messages"].insert(0, {"role": "student", "text": DIGITS})
    client = await start("ingest", "grader", "critic")
    await client.post_events(long)
    assert (await client.result("s1"))["status"] == "graded"
    assert parsed == {("evenhand_grader", False), ("evenhand_critic", False)}


async def test_giving_up_a_long_judgement_ends_its_call_and_its_thread(scripted):
    over, turns = asyncio.Event(), [Turn(role="student", text=DIGITS)]
    hello, threads = Request([{"role": "user", "content": "Hello"}], 5), []

    async def judge():
        threads.append(threading.current_thread())
        return await model.conversation().ask(hello, lambda reply: reply.text)

    async def hang(_):
        await over.wait()

    settings = Settings(model=scripted.name, api_base=scripted.url, concurrency=1)
    async with Models(settings) as models:
        model, scripted.script = await models.get(), hang
        judging = asyncio.create_task(in_a_thread_if_long(turns, judge()))
        await scripted.called.wait()
        judging.cancel()
        with pytest.raises(asyncio.CancelledError):
            await judging
        scripted.says("Hi")
        assert await asyncio.wait_for(in_a_thread_if_long(turns, judge()), 60) == "Hi"
        over.set()
    await eventually(lambda: not any(thread.is_alive() for thread in threads))
