"""Work on which a model always fails, or hangs, beside work that is sound."""

import asyncio
import json
from collections import Counter

import pytest
from fastapi import Response

from evenhand.bus import dead_letters
from evenhand.bus.consumer import is_hopeless
from evenhand.bus.queued_work import QueuedWork, SetBackError, StuckError
from evenhand.bus.retries import FailureHistory
from evenhand.errors import StudentErasedError
from evenhand.model import Request
from evenhand.model.launch import Models
from evenhand.settings import Settings
from tests.support.answers import BOTH, PUDDLE, register, submitted
from tests.support.boards import drawn_session, picture, shows_an_image
from tests.support.events import session
from tests.support.operator import operator  # noqa: F401
from tests.support.outside import declare, scripted_grader
from tests.support.scripted_model import failure
from tests.support.stack import eventually


def marked(word, count):
    sessions = [session(f"{word}{n}", f"{word}{n}") for n in range(count)]
    for one in sessions:
        one["messages"][1]["text"] += f" {word}"
    return sessions


def sent(word, bodies):
    return sum(word in json.dumps(body) for body in bodies)


async def statuses(client, sessions):
    return {(await client.result(one["session_id"]))["status"] for one in sessions}


@pytest.fixture
async def over(scripted, monkeypatch):
    """What a call that hangs waits for."""
    monkeypatch.setattr("evenhand.model.stalls._SOONEST", 0.4)
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    yield (event := asyncio.Event())
    event.set()


async def test_an_outage_sets_nothing_aside_and_failing_sessions_hold_up_no_other(
    start,
    scripted,
    operator,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setenv("EVENHAND_STUCK_SECONDS", "0")
    client = await start("ingest", "grader", "critic", max_attempts=2, model_patience=0)
    scripted.says(failure(500))
    await client.post_events(*(waited := marked("otter", 2)))
    await eventually(lambda: sent("otter", scripted.requests) > 8)
    assert not await dead_letters.find(client.running.context.bus, 1)

    scripted.script = lambda body: failure(500) if sent("zebra", [body]) else None
    await client.post_events(*(failing := marked("zebra", 20)), *(sound := marked("heron", 5)))
    assert await statuses(client, waited + sound) == {"graded"}
    assert await statuses(client, failing) == {"unscored"}
    code, said = await operator("doctor")
    assert (code, "Work in grader-live kept failing" in said) == (1, True), said


async def test_sessions_that_hang_give_way_are_not_sent_once_erased_and_delay_no_stop(
    start,
    scripted,
    operator,  # noqa: F811
    over,
):
    async def script(body):
        if sent("zebra", [body]) or sent("otter", [body]):
            await over.wait()
            return failure(500)
        return None

    scripted.script = script
    client = await start(drain_seconds=3600, model_timeout=3600)
    await client.post_events(session())
    await client.result("s1")
    await client.post_events(*marked("otter", 1))
    await eventually(lambda: sent("otter", scripted.requests))
    await client.post_events(*marked("zebra", 12), *(sound := marked("heron", 3)))
    assert await statuses(client, sound) == {"graded"}
    code, said = await operator("doctor")
    assert (code, "in grader-live have failed" in said) == (1, True), said

    assert (await client.delete("/v1/students/otter0")).status_code == 200
    before = sent("zebra", scripted.requests)
    over.set()
    await eventually(lambda: sent("zebra", scripted.requests) > before + 12)
    assert sent("otter", scripted.requests) == 1
    over.clear()
    await eventually(lambda: not any(client.running.context.bus.workers.values()))


async def test_sound_sessions_go_first_wherever_they_are_in_a_crowd_that_hangs(
    start, scripted, over
):
    async def script(body):
        if sent("zebra", [body]):
            await over.wait()

    scripted.script = script
    client = await start("ingest", "critic")
    crowd, sound = marked("zebra", 1000), marked("heron", 10)
    for number, one in enumerate(sound):
        await client.post_events(one, *crowd[number :: len(sound)])
    await start("grader", model_timeout=3600)
    assert await statuses(client, sound) == {"graded"}
    assert sent("zebra", scripted.requests) < 250


async def test_the_critic_short_answers_and_boards_go_on_past_what_always_fails(
    start, scripted, monkeypatch
):
    monkeypatch.setenv("EVENHAND_STUCK_SECONDS", "0")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_VISION_MODEL", scripted.name)

    def script(body):
        said = json.dumps(body)
        to_the_critic = "session_review" in said and "12 + 5 = 18" in said
        image = shows_an_image(body) and json.dumps(body["messages"])
        drawn = image and asked_images.setdefault(image, len(asked_images)) == 0
        return failure(500) if to_the_critic or drawn or "zebra" in said else None

    async def set_aside():
        queues = Counter(
            [letter.queue async for letter in dead_letters.walk(client.running.context.bus)]
        )
        return queues == dict.fromkeys(("critic-live", "grader-answers", "ingest-boards"), 3)

    async def answered():
        return (await client.get("/v1/answers/sound")).json()["status"] == "graded"

    scripted.script, asked_images = script, {}
    client = await start("ingest", "grader", "critic", "reports", concurrency=2, max_attempts=2)
    await register(client, PUDDLE)
    images = [picture("first")] * 8
    await client.post_events(*(drawn_session(f"d{n}", f"d{n}", images=images) for n in range(3)))
    await eventually(lambda: asked_images)
    await client.post_events(
        *(session(f"c{n}", f"c{n}", wrong=8) for n in range(3)),
        *(submitted(f"a{n}", f"The sun warms the zebra water {n}.") for n in range(3)),
        *(sound := [session(), drawn_session("s2", "u2")]),
        submitted("sound", BOTH),
    )
    assert await statuses(client, sound) == {"graded"}
    await eventually(answered)
    await eventually(set_aside)


async def test_a_server_that_is_slow_for_all_loses_no_call(scripted, over):
    one_slot = asyncio.Lock()

    async def slowly(_):
        async with one_slot:
            await asyncio.sleep(0.3)
        return "Hi"

    async def unerased():
        pass

    hello = Request([{"role": "user", "content": "Hello"}], 5)
    async with Models(Settings(model=scripted.name, api_base=scripted.url)) as models:
        model = await models.get()
        await model.complete(hello)
        scripted.script = slowly
        queued = QueuedWork(False, unerased, lambda: None)
        await asyncio.gather(*(model.complete(hello, queued=queued) for _ in range(6)))
    assert sent("Hello", scripted.requests) == 7


async def test_no_later_call_or_retry_is_sent_for_an_erased_student(scripted):
    async def unerased():
        if scripted.requests:
            raise StudentErasedError("The student has been erased.")

    hello = Request([{"role": "user", "content": "Hello"}], 5)
    async with Models(Settings(model=scripted.name, api_base=scripted.url)) as models:
        model = await models.get()
        for reply in ("Hi", failure(500), failure(429), failure(400)):
            scripted.requests.clear()
            scripted.says(reply)
            queued = QueuedWork(False, unerased, lambda: None)
            results = [
                await asyncio.gather(model.complete(hello, queued=queued), return_exceptions=True)
                for _ in range(2)
            ]
            assert isinstance(results[-1][0], StudentErasedError)
            assert sent("Hello", scripted.requests) == 1


async def test_an_outside_grader_that_fails_or_hangs_on_some_sessions_grades_the_rest(
    start, monkeypatch, tmp_path, over
):
    async def script(_, body):
        if sent("otter", [body]):
            await over.wait()
        return Response(status_code=500) if sent("zebra", [body]) else None

    async def theirs(name):
        return (await client.result(name)).get("outside", {}).get("theirs")

    async with scripted_grader() as grader:
        grader.script = script
        declare(monkeypatch, tmp_path, {"theirs": grader.declared(timeout=3600)})
        client = await start(model="none", api_base=None)
        await client.post_events(session(), *marked("zebra", 2))
        assert (await eventually(lambda: theirs("zebra1")))["status"] == "unscored"
        await client.post_events(*marked("otter", 6), *marked("heron", 1))
        assert (await eventually(lambda: theirs("heron0")))["score"] == 900
        over.set()
        assert (await eventually(lambda: theirs("otter5")))["score"] == 900


@pytest.mark.parametrize(
    ("kind", "answered_at", "outage_at", "lasted", "hopeless"),
    [
        (StuckError, 1001, 0, 60, True),
        (StuckError, 1001, 0, 59, False),
        (StuckError, 999, 0, 599, False),
        (StuckError, None, 0, 600, True),
        (StuckError, 1001, 1002, 599, False),
        (SetBackError, 1001, 0, 10**6, False),
    ],
)
def test_work_is_given_up_soon_only_if_the_model_was_well_and_graded_others(
    kind, answered_at, outage_at, lasted, hopeless
):
    error = kind("failed")
    error.answered_at, error.outage_at = answered_at, outage_at
    assert is_hopeless(FailureHistory(0, 5, 1000, 1000 + lasted), error, 60) is hopeless
