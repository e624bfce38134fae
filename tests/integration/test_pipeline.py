import json

import pytest
import sqlalchemy as sa

from evenhand.bus import topology
from evenhand.store.schema import metadata
from tests.support.events import described, scored, session
from tests.support.stack import Client, eventually


async def test_a_session_goes_in_and_an_assessment_comes_out(start, database_url):
    client = await start(database_url=database_url)
    await client.post_events(session("strong"), session("weak", "u2", wrong=8))
    strong, weak = await client.result("strong"), await client.result("weak")
    assert (strong["status"], strong["simulated"]) == ("graded", True)
    assert 0 <= weak["score"] < strong["score"] <= 1400
    await client.metric_reaches("evenhand_sessions_total", 2, status="graded")


async def test_duplicates_corrections_and_conflicts(start, database_url):
    client = await start(database_url=database_url)
    tally = await client.post_events(session(), session(), {"type": "?"}, session(wrong=1))
    assert (tally["accepted"], tally["duplicates"]) == (1, 1)
    assert [rejection["index"] for rejection in tally["rejected"]] == [2, 3]
    assert "revision" in tally["rejected"][1]["reason"]
    first = await client.result("s1")
    await client.post_events(session(wrong=8, revision=2), session(revision=1))
    corrected = await client.result("s1")
    assert corrected["revision"] == 2
    assert corrected["score"] < first["score"]


async def test_an_unreadable_reply_is_retried_and_never_becomes_a_score(start, scripted):
    scripted.says("Around 50-60, perhaps.")
    client = await start()
    await client.post_events(session())
    result = await client.result("s1")
    assert (result["status"], result["score"]) == ("unscored", None)
    assert result["reason"]
    assert len(scripted.requests) >= 3


async def test_neither_the_model_nor_the_store_gets_personal_details(start, scripted):
    client = await start()
    event = session(names=["Zelda"])
    event["messages"][-1]["text"] += " says zelda, 415-555-0134"
    await client.post_events(described("u1", race="Martian"), scored("u1", 1337), event)
    await client.result("s1")
    with client.running.context.store.transaction() as connection:
        stored = str([connection.execute(sa.select(t)).all() for t in metadata.tables.values()])
    prompts = json.dumps([request["messages"] for request in scripted.requests])
    assert "[phone]" in stored
    assert not any(detail in stored.lower() for detail in ("zelda", "555-0134"))
    assert not any(detail in prompts.lower() for detail in ("zelda", "555-0134", "martian", "1337"))


async def test_the_inbox_takes_events_and_keeps_no_raw_text(start):
    client = await start()
    jetstream = client.running.context.bus.jetstream
    await jetstream.publish(topology.INBOX_SUBJECT, b"Zelda is not JSON")
    await jetstream.publish(topology.INBOX_SUBJECT, json.dumps(session()).encode())
    assert (await client.result("s1"))["status"] == "graded"

    async def emptied():
        return not (await jetstream.stream_info(topology.INBOX.name)).state.messages

    await eventually(emptied)
    dead = await jetstream.get_msg(topology.DEAD.name, 1)
    assert "not JSON" in dead.headers["Evenhand-Reason"]
    assert "Zelda" not in str(dead)


async def test_nothing_is_accepted_until_jetstream_has_stored_it(start, caplog):
    client = await start("ingest")
    bus = client.running.context.bus
    config = (await bus.jetstream.stream_info(topology.GRADING.name)).config
    await bus.jetstream.update_stream(config.evolve(max_msg_size=1))
    refused = await client.post("/v1/events", json=session())
    assert refused.status_code == 503
    assert int(refused.headers["Retry-After"]) > 0
    assert "answered with 503: The broker did not store" in caplog.text
    await bus.jetstream.update_stream(config)
    assert (await client.post_events(session()))["accepted"] == 1
    assert (await bus.jetstream.stream_info(topology.GRADING.name)).state.messages == 1
    assert (await client.get("/v1/sessions/s1")).json()["status"] == "pending"


async def test_a_session_larger_than_a_broker_message_gets_through(start):
    client = await start("ingest")
    messages = [{"role": "student", "text": f"{n} + 1 = {n + 1} " * 50} for n in range(2000)]
    assert (await client.post_events(session(messages=messages)))["accepted"] == 1


@pytest.mark.parametrize(("body", "status"), [(b"", 422), (b"[1]", 422), (b" " * 2001, 413)])
async def test_a_useless_body_is_refused(start, monkeypatch, body, status):
    monkeypatch.setenv("EVENHAND_MAX_BODY_BYTES", "2000")
    client = await start("ingest")
    assert (await client.post("/v1/events", content=body)).status_code == status


async def test_only_health_and_metrics_are_open(start):
    client = await start()
    async with Client(client.base_url, token="wrong") as stranger:
        assert (await stranger.post("/v1/events", json=session())).status_code == 401
        for path, status in {
            "/v1/sessions/s1": 401,
            "/v1/fairness": 401,
            "/healthz": 200,
            "/readyz": 200,
            "/metrics": 200,
        }.items():
            assert (await stranger.get(path)).status_code == status
    assert (await client.get("/v1/sessions/s1")).status_code == 404
