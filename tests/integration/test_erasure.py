import re
from dataclasses import replace
from datetime import timedelta

import pytest

from evenhand.bus import dead_letters
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import (
    DEAD,
    DRAFTS,
    GRADER_LANES,
    GRADING,
    RESULTS,
    RETIRED_QUEUES,
    TOMBSTONES,
    declare_queue,
)
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.service.erasure import expire
from evenhand.store.erasures import tables_about_students
from evenhand.store.schema import ARRIVAL, EVERYONE, metadata
from evenhand.store.tables.identity import open_erasures
from evenhand.transcript import Turn
from evenhand.transcript.memoising import memoised
from evenhand_ingest import erasure
from evenhand_ingest.erasure import expire_dead_letters
from tests.support.events import described, scored, session
from tests.support.figures import figure, figure_reaches
from tests.support.reports import key_of, letters_in, places_holding
from tests.support.stack import eventually

MARKER = "zebrafish"


@pytest.fixture(autouse=True)
def _no_probes(monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")


async def nothing_left(client):
    return not await places_holding(client, MARKER)


def marked(session_id="s1", student_id="pupil-1"):
    """The marker sits inside the math, so that it is quoted as well as stored."""
    event = session(session_id, student_id, wrong=3)
    for message in event["messages"][1::2]:
        message["text"] = f"{message['text'].removeprefix('i think it is ')} {MARKER} in all"
        message["text"] += " is what i get when i add"
    return event


def request(key, accepted_at=None):
    work = Work(session_id="stuck", ended_at=now(), accepted_at=accepted_at or now())
    return GradingRequested(student_key=key, work=work, turns=[Turn(role="student", text=MARKER)])


def in_lane(topic, event):
    return replace(BusMessage.of(event).anew(), subject=f"evenhand.{topic}.{event.student_key}")


async def bury(bus, event):
    await bus.send(dead_letters.dead_letter(GRADER_LANES["live"], BusMessage.of(event), "made up"))


async def a_full_record(client):
    """A student who has left something in every service."""
    await client.post_events(
        marked(), described("pupil-1", race="Black"), scored("pupil-1", 990), session("s2", "u2")
    )
    assert (await client.result("s1"))["status"] == "graded"
    assert (await client.result("s2"))["status"] == "graded"
    report = (await client.get("/v1/students/pupil-1/report")).json()
    assert MARKER in str(report["subjects"])  # with no wait: the report is never behind the result
    for said in ({"kind": "result", "result": 50}, {"kind": "appeal", "note": MARKER}):
        await client.post("/v1/students/pupil-1/feedback", json={**said, "session_id": "s1"})
    (case,) = (await client.get("/v1/reviews", params={"queue": "appeal"})).json()["cases"]
    decision = {"decision": "confirm", "reason": f"they wrote {MARKER}", "reviewer": "A. Reviewer"}
    assert (await client.post(f"/v1/reviews/{case['id']}/decision", json=decision)).is_success
    await figure_reaches(client, "/v1/feedback", "by.all.all.students.result", 1)
    return report


async def test_an_erasure_empties_the_memory_of_recent_turns(start):
    client, read = await start(), []
    remembering = memoised(read.append)
    remembering(MARKER)
    assert (await client.delete("/v1/students/pupil-1")).status_code == 200
    remembering(MARKER)
    assert read == [MARKER, MARKER]


async def test_after_an_erasure_nothing_is_left_and_nothing_returns(start, database_url, tmp_path):
    client = await start(database_url=database_url)
    bus, key = client.running.context.bus, await key_of(client, "pupil-1")
    report = await a_full_record(client)
    await bury(bus, request(key))
    await bus.send(in_lane("grade.unread", request(key)))  # nothing takes it, so it stays queued
    everywhere = {"sessions", "drafts", "assessments", "standing_results", "decisions", "appeals"}
    assert everywhere | {DEAD.name, GRADING.name} <= await places_holding(client, MARKER)
    export = (await client.get("/v1/students/pupil-1/export")).json()["records"]
    assert everywhere | {"student_groups", "reference_scores", "forecast_feedback"} <= set(export)
    assert "s2" not in {row["session_id"] for row in export["sessions"]}

    response = await client.delete("/v1/students/pupil-1")
    assert (response.status_code, response.json()["status"]) == (200, "erased")
    assert await places_holding(client, MARKER) == set()
    assert await places_holding(client, "pupil-1") == set()
    assert await figure(client, "/v1/feedback", "by.all.all.students.result") == 0
    assert await places_holding(client, key) <= {"tombstones", "open_erasures", TOMBSTONES.name}
    assert (await client.get("/v1/fairness")).json()["rows"] == 1
    for file in tmp_path.glob("store.db*"):
        assert not re.search(f"{MARKER}|pupil-1".encode(), file.read_bytes()), file
    for gone in ("students/pupil-1/report", "students/pupil-1/export", "sessions/s1"):
        assert (await client.get(f"/v1/{gone}")).status_code == 404
    assert (await client.get(report["link"])).status_code == 404

    assert (await client.post("/v1/events", json=marked("s3"))).status_code == 422
    await bus.publish(request(key))  # as a late redelivery would
    await client.post_events(session("s4", "u2"))
    assert (await client.result("s4"))["status"] == "graded"

    await eventually(lambda: nothing_left(client))
    assert (await client.delete("/v1/students/pupil-1")).status_code == 200


async def test_an_erasure_names_who_is_behind_and_spares_others_queued_work(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "0")
    monkeypatch.setattr(erasure, "LAST_SWEEP_AFTER", timedelta(0))
    client = await start("ingest")
    context = client.running.context
    await client.post_events(session("s0", "u0"), marked(), session("s2", "u2"), marked("s3", "u3"))
    response = await client.delete("/v1/students/pupil-1")
    assert response.status_code == 202
    assert {"grader", "critic", "monitor", "reports"} <= set(response.json()["waiting_for"])
    assert len(await letters_in(context.bus, GRADING)) == 3

    # As if the process had died right after writing the tombstone.
    crashed = await key_of(client, "u3")
    await context.store.write(lambda db: erasure.begin(db, crashed))
    eraser = erasure.Eraser(context.store, context.bus)
    await start("grader", "critic", "monitor", "reports")

    async def finished():
        await eraser.resume()
        return not await context.store.read(lambda db: db.execute(open_erasures.select()).all())

    await eventually(finished)
    assert await places_holding(client, MARKER) == set()
    assert [(await client.result(s))["status"] for s in ("s0", "s2")] == ["graded", "graded"]


async def test_expiry_removes_the_words_and_keeps_the_figures(start, database_url):
    client = await start(database_url=database_url)
    context, key = client.running.context, await key_of(client, "pupil-1")
    before = await a_full_record(client)
    score = (await client.result("s1"))["score"]
    await bury(context.bus, request(key))

    async def sweep(cutoff):
        await expire_dead_letters(context.bus, cutoff)
        return sum([await expire(context.store, owner, cutoff) for owner in EVERYONE])

    assert await sweep(now() - timedelta(days=1)) == 0  # though the session itself is months old
    assert DEAD.name in await places_holding(client, MARKER)

    await sweep(now())
    assert await places_holding(client, MARKER) <= {RESULTS.name}  # until each service has acked
    await eventually(lambda: nothing_left(client))
    assert [x.headers[dead_letters.REASON] for x in await letters_in(context.bus, DEAD)] == [
        "made up"
    ]
    assert (await client.result("s1"))["score"] == score
    (after,) = (await client.get("/v1/students/pupil-1/report")).json()["subjects"]
    assert after["forecast"] == before["subjects"][0]["forecast"]
    assert after["practise"] == after["strengths"] == []


async def test_the_services_expire_transcripts_unasked(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_TRANSCRIPT_DAYS", "0.00001")
    client = await start()
    await client.post_events(marked())
    assert (await client.result("s1"))["status"] == "graded"

    await eventually(lambda: nothing_left(client))


@pytest.mark.parametrize("table", [t for t in metadata.sorted_tables if ARRIVAL in t.c], ids=str)
def test_words_that_expire_are_also_erased(table):
    assert "student_key" in table.c
    assert all(table.c[name].nullable for name in table.c[ARRIVAL].info["words"].clear)


def test_each_table_that_names_a_students_work_is_erased():
    ids = {"student_id", "session_id", "answer_id", "work_id", "case_id"}
    naming = {table for table in metadata.sorted_tables if ids & set(table.c.keys())}
    assert naming
    assert naming <= set(tables_about_students())


async def test_an_upgrade_clears_the_shadow_lane_and_spares_other_queued_work(start):
    bus = (await start("reports")).running.context.bus
    for queue in RETIRED_QUEUES:
        await declare_queue(bus.jetstream, queue, bus.settings)
    await bus.publish(request("waiting"))
    for topic in ("grade.shadow", "draft.shadow"):
        await bus.send(in_lane(topic, request("copied")))

    async def only_the_waiting_one_is_left():
        streams = [await bus.jetstream.stream_info(stream.name) for stream in (GRADING, DRAFTS)]
        return [stream.state.messages for stream in streams] == [1, 0]

    await start("ingest")
    await eventually(only_the_waiting_one_is_left)
    assert (await bus.jetstream.get_msg(GRADING.name, 1)).subject == request("waiting").subject
    for queue in RETIRED_QUEUES:
        left = await bus.jetstream.consumers_info(queue.stream.name)
        assert queue.name not in {consumer.name for consumer in left}


async def test_the_reason_for_a_pause_keeps_no_students_id(start):
    client = await start("ingest")
    ids = ("stu-4471", "ann@school.example", "9900123", "2026", "test")
    await client.post_events(*(described(own, iep="no") for own in ids))
    reason = "stu-4471's test, (ann@school.example) and 9900123. See INC-12 of 2026."
    assert (await client.put("/v1/pause", json={"reason": reason})).is_success
    kept = (await client.get("/v1/pause")).json()["reason"]
    assert kept == "[student]'s test, ([student]) and [student]. See INC-12 of 2026."
