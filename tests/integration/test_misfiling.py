"""A correction that moves work to another student takes it from the first, wherever it is."""

import pytest

from evenhand.bus import dead_letters
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import GRADER_LANES
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.transcript import Turn
from evenhand_ingest import misfiling
from tests.support.events import session
from tests.support.operator import balance_reaches
from tests.support.reports import key_of, places_holding
from tests.support.stack import eventually

MARKER = "zebrafish"


@pytest.fixture(autouse=True)
def _no_probes(monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_RECONCILE_SECONDS", "0.3")


def lesson(student, revision):
    event = session("lesson-1", student, revision=revision)
    for message in event["messages"][1::2]:
        message["text"] += f" {MARKER}"
    return event


async def exported(client, student):
    return (await client.get(f"/v1/students/{student}/export")).text


async def places(client):
    return await places_holding(client, MARKER) | await places_holding(client, "lesson-1")


async def test_it_leaves_the_first_students_export_and_never_returns(start, database_url):
    client = await start(database_url=database_url)
    await client.post_events(lesson("wrong", 0), session("own", "wrong"))
    await balance_reaches(client, 2, finished=2)
    assert MARKER in await exported(client, "wrong")
    work = Work(session_id="lesson-1", ended_at=now())
    said = [Turn(role="student", text=MARKER)]
    stuck = GradingRequested(student_key=await key_of(client, "wrong"), work=work, turns=said)
    dead = dead_letters.dead_letter(GRADER_LANES["live"], BusMessage.of(stuck), "made up")
    await client.running.context.bus.send(dead)

    await client.post_events(lesson("right", 1))
    theirs = await exported(client, "wrong")
    assert (MARKER in theirs, "lesson-1" in theirs, '"own"' in theirs) == (False, False, True)
    assert (await client.result("lesson-1"))["student_id"] == "right"
    await balance_reaches(client, 3, finished=3)

    assert (await client.delete("/v1/students/right")).status_code == 200
    assert await places(client) == set()
    assert (await client.post_events(lesson("wrong", 0)))["duplicates"] == 1
    assert (await client.get("/v1/sessions/lesson-1")).status_code == 404
    report = (await client.get("/v1/students/wrong/report")).text
    assert ("lesson-1" in report, '"own"' in report) == (False, True)
    await balance_reaches(client, 2, finished=2)


async def test_the_revisions_may_arrive_in_any_order(start):
    client = await start()
    await client.post_events(lesson("right", 1))
    await client.post_events(lesson("wrong", 0))
    assert MARKER not in await exported(client, "wrong")
    assert (await client.delete("/v1/students/wrong")).status_code == 200
    assert (await client.result("lesson-1"))["status"] == "graded"


async def test_a_correction_to_an_erased_student_takes_it_from_the_first(start):
    client = await start()
    await client.post_events(lesson("wrong", 0))
    await balance_reaches(client, 1, finished=1)
    assert (await client.delete("/v1/students/right")).status_code == 200
    assert (await client.post("/v1/events", json=lesson("right", 1))).status_code == 422

    async def is_nowhere():
        return not await places(client)

    await eventually(is_nowhere)
    await balance_reaches(client, 1, finished=1)


async def test_it_can_be_moved_back(start):
    client = await start()
    for revision, student in enumerate(("first", "second", "first")):
        await client.post_events(lesson(student, revision))
        assert (await client.result("lesson-1"))["status"] == "graded"
    assert (await client.delete("/v1/students/second")).status_code == 200
    assert "lesson-1" in (await client.get("/v1/students/first/report")).text


async def test_a_reported_score_moves_too_and_leaves_the_session_of_that_id(start):
    client = await start()
    score = {"type": "score.reported", "session_id": "s1", "grader": "theirs", "score": 990}
    await client.post_events(session("s1", "wrong"), {**score, "student_id": "wrong"})
    await balance_reaches(client, 2, finished=2)
    await client.post_events({**score, "student_id": "right", "revision": 1})
    assert "theirs" not in await exported(client, "wrong")
    assert (await client.delete("/v1/students/right")).status_code == 200
    await balance_reaches(client, 2, finished=2)
    assert (await client.result("s1"))["status"] == "graded"


async def test_a_move_that_ingest_missed_on_arrival_is_found(start, monkeypatch):
    """As one from an earlier release, or two revisions that two replicas took at once."""
    monkeypatch.setattr(misfiling, "settle", lambda *_: None)
    client = await start()
    await client.post_events(lesson("wrong", 0), lesson("right", 1))

    async def has_left():
        return MARKER not in await exported(client, "wrong")

    await eventually(has_left)
