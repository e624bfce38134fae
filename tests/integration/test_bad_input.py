import gzip
import json

import pytest

from tests.support.events import described, scored, session


async def chunks(count):
    for _ in range(count):
        yield b" " * 10_000


async def test_past_a_limit_the_refusal_is_clear(start, monkeypatch):
    for name, value in {"BODY_BYTES": 100_000, "BATCH_EVENTS": 100, "MESSAGES": 20}.items():
        monkeypatch.setenv(f"EVENHAND_MAX_{name}", str(value))
    client = await start("ingest")
    zipped = {"Content-Encoding": "gzip"}
    deep = json.loads("[" * 40 + "]" * 40)
    for request, status, cause in [
        ({"content": chunks(11)}, 413, "100000 bytes"),
        ({"content": gzip.compress(b" " * 10**7), "headers": zipped}, 413, "100000 bytes"),
        ({"content": gzip.compress(b"[]" * 99)[:-9], "headers": zipped}, 422, "cut short"),
        ({"content": b"{}", "headers": zipped}, 422, "not valid gzip"),
        ({"content": b"{}", "headers": {"Content-Encoding": "br"}}, 415, "gzip"),
        ({"json": [{}] * 101}, 413, "100 events"),
        ({"json": {"a": [1] * 3000}}, 413, "JSON values"),
        ({"content": b"[" * 2000}, 422, "nested"),
        ({"json": session(extra=deep)}, 422, "nested"),
        ({"json": session(messages=session()["messages"] * 2)}, 422, "20 messages"),
        ({"json": described("u1", **{f"by{n}": "x" for n in range(51)})}, 422, "groups"),
        ({"content": b'{"type": "test.scored", "score": 1e999}'}, 422, "finite"),
    ]:
        response = await client.post("/v1/events", **request)
        assert (response.status_code, cause in response.text) == (status, True), response.text
    joined = b"".join(gzip.compress(f"{json.dumps(session(n))}\n".encode()) for n in "ab")
    assert (await client.post("/v1/events", content=joined, headers=zipped)).json()["accepted"] == 2


async def test_too_fast_a_sender_is_told_when_to_come_back(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_MAX_BATCH_EVENTS", "3")
    monkeypatch.setenv("EVENHAND_MAX_EVENTS_PER_SECOND", "0.0001")
    client = await start("ingest")
    for _ in range(2):
        await client.post_events(scored("u1", 900), scored("u2", 900))
    refused = await client.post("/v1/events", json=scored("u3", 900))
    assert refused.status_code == 429
    assert int(refused.headers["Retry-After"]) > 0


@pytest.mark.parametrize("broken", ["\0", "\ud83d"])
async def test_a_nul_or_lone_surrogate_wedges_nothing(start, postgres, broken):
    client = await start(database_url=postgres.new_database())
    event = session(subject=f"Algebra{broken}", names=[f"Kim{broken}"])
    event["messages"][-1]["text"] += f" {broken}"
    batch = [
        event,
        session(f"s{broken}"),
        described("u1", **{f"race{broken}": f"x{broken}"}),
        described("u2", **{f"race{broken}": {"not": "a label"}}),
        session("after"),
    ]
    tally = (await client.post("/v1/events", content=json.dumps(batch))).json()
    assert [rejection["index"] for rejection in tally["rejected"]] == [1, 3]
    for session_id in ("s1", "after"):
        assert (await client.result(session_id))["status"] == "graded"
    assert (await client.get("/v1/sessions/s%00")).status_code == 404
