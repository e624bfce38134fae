"""What each released version wrote. `scripts/write_fixture.py` adds the present one's."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evenhand.bus import topology
from evenhand.bus.connection import Bus, BusMessage
from evenhand.settings import Settings
from evenhand.store import Store, backup
from tests.support.operator import balance_reaches
from tests.support.stack import eventually

VERSIONS = sorted((Path(__file__).parents[1] / "fixtures/versions").iterdir())
pytestmark = pytest.mark.parametrize("written", VERSIONS, ids=lambda folder: folder.name)


def lines(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def loaded(written, file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript((written / "store.sql").read_text(encoding="utf-8"))
    return file


async def test_an_earlier_store_opens_whole(written, start, database_url, tmp_path):
    if database_url.startswith("sqlite"):
        loaded(written, tmp_path / "store.db")
    else:
        with closing(Store(database_url)) as store:
            backup.restore(loaded(written, tmp_path / "old.db"), store)
    client = await start(database_url=database_url)
    events = lines(written / "events.jsonl")
    await balance_reaches(client, len(events), finished=len(events))
    for result in lines(written / "results.jsonl"):
        assert result.items() <= (await client.result(result["session_id"])).items()
    assert (await client.post_events(*events))["duplicates"] == len(events)
    assert (await client.get("/v1/fairness")).json()["used"] == 2
    assert (await client.get("/v1/students/u1/report")).is_success
    assert (await client.get("/v1/answers/a1")).json()["status"] == "graded"
    if (studies := written / "studies.jsonl").exists():
        assert [(await client.get("/v1/studies")).json()] == lines(studies)
    assert (await client.post("/v1/events", json=events[0] | {"student_id": "erased"})).is_error


async def test_messages_left_in_the_streams_are_still_understood(written, start):
    client = await start()
    bus = client.running.context.bus
    for message in lines(written / "messages.jsonl"):
        await bus.send(BusMessage(message["subject"], json.dumps(message["body"]).encode()))

    async def held(stream):
        return (await bus.jetstream.stream_info(stream.name)).state.messages

    async def drained():
        queues = [s for s in topology.STREAMS if not s.max_age and s is not topology.TOMBSTONES]
        return not any([await held(stream) for stream in queues])

    async def settled():
        return await held(topology.DEAD) or await drained()

    await eventually(settled)
    assert await held(topology.DEAD) == 0
    assert await client.metric("evenhand_sessions_total") == 3


def stopped_midway(file):
    """Take the store back to before any result; gives a test of what its streams then held."""
    later = ("assessments", "answer_results", "standing_results", "observed_scores")
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        for table in (*later, "monitor_counts", "student_groups", "reference_scores"):
            connection.execute(f"DELETE FROM {table}")  # noqa: S608
        connection.execute(
            "DELETE FROM drafts WHERE work_id IN "
            "(SELECT work_id FROM sessions WHERE session_id = 'right')"
        )
    stages = {"right": "grade", "corrected": "draft", "a1": "draft", "short": "assessed"}

    def is_waiting(message):
        work = message["body"].get("request", message["body"]).get("work")
        return message["subject"].split(".")[1] == (
            stages[work["session_id"]] if work else "people"
        )

    return is_waiting


async def test_work_that_was_under_way_is_finished(written, start, nats_url, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_RECONCILE_SECONDS", "0.3")
    is_waiting = stopped_midway(loaded(written, tmp_path / "store.db"))
    async with Bus(Settings(nats_url=nats_url), "earlier") as bus:
        await bus.declare()
        for message in filter(is_waiting, lines(written / "messages.jsonl")):
            await bus.send(BusMessage(message["subject"], json.dumps(message["body"]).encode()))
    client = await start()
    events = len(lines(written / "events.jsonl"))
    await balance_reaches(client, events, finished=events)
    then = {result["session_id"]: result for result in lines(written / "results.jsonl")}
    assert (await client.result("right"))["status"] == "graded"
    assert then["corrected"].items() <= (await client.result("corrected")).items()
    assert (await client.get("/v1/answers/a1")).json()["status"] == "graded"
    versions = set()
    for student in ("u1", "u2"):
        records = (await client.get(f"/v1/students/{student}/export")).json()["records"]
        assert {"student_groups", "reference_scores"} <= set(records)
        scores = (row for row in records["observed_scores"] if row["grader"] == "evenhand")
        versions |= {row["version"] for row in scores if row["score"]}
    assert len(versions) == 2  # an old draft is not credited to today's grader
    assert (await client.get("/v1/students/u2/report")).json()["subjects"]
    assert (await client.get("/v1/students/erased/export")).status_code == 404
