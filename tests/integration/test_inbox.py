import gzip
import json
import zlib

from evenhand.bus import dead_letters
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import DEAD, INBOX, INBOX_SUBJECT, INGEST_INBOX
from evenhand.events.internal import now
from evenhand_ingest.erasure import Eraser, expire_dead_letters
from evenhand_ingest.inbox import MOST_DEAD_LETTERS
from tests.support.events import described, session
from tests.support.reports import key_of, places_holding
from tests.support.stack import eventually


async def reasons(bus):
    return [letter.reason async for letter in dead_letters.walk(bus)]


async def left_by(client, body, headers=None):
    """The reasons of the dead letters that one message adds."""
    bus = client.running.context.bus
    before = len(await reasons(bus))
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    await bus.jetstream.publish(INBOX_SUBJECT, body, headers=headers)

    async def emptied():
        return not (await bus.jetstream.stream_info(INBOX.name)).state.messages

    await eventually(emptied)
    return (await reasons(bus))[before:]


async def test_the_inbox_has_the_limits_of_http_and_reads_gzip(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_MAX_BODY_BYTES", "1000000")
    client = await start("ingest")
    crowd = json.dumps([{}] * 100_001).encode()
    refused = (await client.post("/v1/events", content=crowd)).json()["detail"]
    assert await left_by(client, crowd) == [refused]
    (bomb,) = await left_by(client, gzip.compress(b" " * 1_000_001), {"Content-Encoding": "gzip"})
    assert "over 1000000 bytes" in bomb
    (cut,) = await left_by(client, gzip.compress(crowd)[:-9])
    assert "cut short" in cut

    *each, rest = await left_by(client, [*[{}] * 5000, session("among")])
    assert len(each) == MOST_DEAD_LETTERS
    assert each[7].startswith("event 7 of its message: type: should be")
    assert rest == "4900 more events of one message were rejected"

    ways = {
        "named": (gzip.compress, {"content-encoding": "GZIP"}),
        "bare": (gzip.compress, None),
        "deflated": (zlib.compress, {"Content-Encoding": "deflate"}),
    }
    for name, (compress, headers) in ways.items():
        assert await left_by(client, compress(json.dumps(session(name)).encode()), headers) == []
    for name in (*ways, "among"):
        assert (await client.get(f"/v1/sessions/{name}")).json()["status"] == "pending"


async def test_no_rejection_keeps_the_ids_of_an_erased_student(start):
    client = await start()
    bus = client.running.context.bus
    wrong = session("lesson-1", "pupil-1", revision=-1)
    forms = [
        wrong,
        {"specversion": "1.0", "type": "org.example.session.ended", "data": wrong},
        {"_id": "lesson-1", "student": {"_id": "pupil-1"}, "messages": [7]},
    ]
    named = await left_by(client, forms)
    assert [reason.partition(": ")[0] for reason in named] == ["session 'lesson-1'"] * 3
    others = [wrong | {"student_id": None}, described("u2", race=list("x" * 21))]
    kept = await left_by(client, others)
    old = "session 'lesson-1: \\'b\\'': revision: should be 0"
    await bus.send(dead_letters.dead_letter(INGEST_INBOX, BusMessage(INBOX_SUBJECT, b""), old))
    await expire_dead_letters(bus, now())
    assert await places_holding(client, "lesson-1") == {DEAD.name}

    assert (await client.delete("/v1/students/pupil-1")).status_code == 200
    assert await reasons(bus) == [*kept, "revision: should be 0"]
    for late in (wrong, session("lesson-1", "pupil-1")):
        assert await left_by(client, late) == ["this student has been erased"]
    assert await places_holding(client, "lesson-1") == set()


async def test_an_erasure_waits_for_what_the_inbox_holds(start):
    client = await start("grader")  # so that nothing reads the inbox
    context, key = client.running.context, await key_of(client, "u1")
    eraser, publish = Eraser(context.store, context.bus), context.bus.jetstream.publish
    await publish(INBOX_SUBJECT, json.dumps(session()).encode())
    assert "inbox" in await eraser.erase(key, 0)
    await context.bus.jetstream.delete_msg(INBOX.name, 1)
    assert "inbox" not in await eraser.erase(key, 0)
