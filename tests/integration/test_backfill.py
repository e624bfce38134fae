"""Old work, corrections and rosters, sent to running services."""

import asyncio
import json

import pytest
import sqlalchemy as sa

from evenhand.bus.topology import GRADING, NOTICES
from evenhand.store.schema import metadata
from tests.support.events import described, scored, session, write_lines
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.reports import letters_in
from tests.support.stack import TOKEN, eventually


@pytest.fixture
def send(operator, monkeypatch):  # noqa: F811
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)
    return lambda client, *arguments: operator("send", *arguments, "--url", client.running.url)


async def rows(client, table):
    query = sa.select(metadata.tables[table])
    return await client.running.context.store.read(lambda db: db.execute(query).all())


async def test_backfill_gives_way_notifies_nobody_and_resumes(start, send, scripted, tmp_path):
    client = await start(concurrency=1)
    posted = asyncio.Event()

    async def once_posted(_):
        await posted.wait()

    scripted.script = once_posted
    old = [session(f"old{n}", f"u{n}") for n in range(12)]
    await send(client, write_lines(tmp_path / "a.jsonl", old[:5]), "--backfill")
    resumed = await send(client, write_lines(tmp_path / "a.jsonl", old), "--backfill")
    assert resumed == (0, "7 accepted, 5 duplicates, 0 rejected\n")
    await balance_reaches(client, 12, pending=12)
    await client.post_events(session("live", "now", wrong=3))
    bus = client.running.context.bus

    async def is_in_hand():
        return (await bus.jetstream.consumer_info(GRADING.name, "grader-live")).num_ack_pending

    await eventually(is_in_hand)
    posted.set()
    await balance_reaches(client, 13, finished=13)

    async def all_announced():
        standing = await rows(client, "standing_results")
        return len(standing) == 13 and all(row.announced for row in standing) and standing

    in_order = sorted(await eventually(all_announced), key=lambda row: row.assessed_at)
    assert {row.status for row in in_order} == {"graded"}
    assert "live" in [row.session_id for row in in_order[:6]]
    assert [json.loads(x.content)["session_id"] for x in await letters_in(bus, NOTICES)] == ["live"]


async def test_update_corrects_a_roster_once(start, send, tmp_path):
    client, path = await start("ingest", "monitor"), tmp_path / "roster.csv"
    path.write_text("student_id,race\nu1,Asian\nu2,White\n")
    await send(client, path)
    path.write_text("student_id,race,gender\nu1,Asian,F\nu2,White,M\n")
    code, refusal = await send(client, path)
    assert code == 2
    assert "--update" in refusal
    assert await send(client, path, "--update") == (0, "2 accepted, 0 duplicates, 0 rejected\n")
    assert await send(client, path, "--update") == (0, "0 accepted, 2 duplicates, 0 rejected\n")
    await balance_reaches(client, 4, finished=4)
    assert "gender" in (await client.get("/v1/students/u1/export")).text


async def test_a_rosters_names_are_removed_and_never_stored(start, database_url):
    client = await start("ingest", database_url=database_url)
    await client.post_events(described("u1", race="Asian"))
    only_names = described("u1") | {"names": ["Marisol Quill"]}
    assert (await client.post_events(only_names))["accepted"] == 1
    assert (await client.post_events(only_names))["duplicates"] == 1
    messages = [*session()["messages"], {"role": "tutor", "text": "its marisols turn, quill"}]
    await client.post_events(session(messages=messages))
    (kept,) = await rows(client, "sessions")
    assert kept.turns[-1]["text"] == "its [name] turn, [name]"
    everything = str([await rows(client, table) for table in metadata.tables]).lower()
    assert "marisol" not in everything
    assert "quill" not in everything


async def test_a_cloud_event_in_the_binary_mode(start):
    client = await start("ingest")
    data = {name: value for name, value in scored("u1", 900).items() if name != "type"}
    headers = {"ce-specversion": "1.0", "ce-type": "org.example.test.scored", "ce-id": "1"}
    assert (await client.post("/v1/events", json=data, headers=headers)).json()["accepted"] == 1
