import asyncio
import sys
import time
import zlib
from contextlib import closing, suppress

import pytest

from evenhand.bus import dead_letters, topology
from evenhand.bus.compression import LARGEST_CONTENT
from evenhand.bus.connection import ENCODING, Bus, BusMessage, StreamFullError
from evenhand.bus.consumer import Consumer, Subscription, each
from evenhand.errors import ModelRejectedError, ModelUnavailableError, UnavailableError
from evenhand.events.internal import GroupsRecorded
from evenhand.service.runtime import provision
from evenhand.settings import Settings
from evenhand.store import Store
from tests.support.stack import PATIENCE, eventually

QUEUE = topology.MONITOR_PEOPLE


@pytest.fixture
async def bus(nats_url, tmp_path):
    settings = Settings(
        nats_url=nats_url, retry_delay=0.02, max_attempts=3, ack_wait=1.5, drain_seconds=1
    )
    with closing(Store(f"sqlite:///{tmp_path}/store.db")) as store:
        async with Bus(settings, "test") as connected:
            await provision(store, connected)
            connected.store = store
            yield connected


async def consume(bus, handle, keys, **shape):
    stops = []
    for key in keys:
        await bus.publish(GroupsRecorded(student_key=key, groups={}))
    subscription = Subscription(QUEUE, each(GroupsRecorded, handle), **shape)
    Consumer(bus, subscription, stops.append, bus.store).attach()
    return stops


async def held(bus, stream):
    return (await bus.jetstream.stream_info(stream.name)).state.messages


async def drained(bus):
    async def empty():
        return not await held(bus, QUEUE.stream)

    await eventually(empty)


@pytest.mark.parametrize("batch", [1, 10])
async def test_a_poison_message_goes_to_dead_letters_and_blocks_no_other(bus, batch):
    handled = set()

    async def handle(event):
        if event.student_key == "poison":
            raise KeyError("a student's words")
        handled.add(event.student_key)

    await consume(bus, handle, ["a", "poison", "b"], batch=batch)
    await drained(bus)
    letter = await bus.jetstream.get_last_msg("EVENHAND_DEAD", f"evenhand.dead.{QUEUE.name}.poison")
    assert handled == {"a", "b"}
    assert await held(bus, topology.DEAD) == 1
    assert letter.headers["Evenhand-Reason"] == "an unexpected KeyError; see the log"
    assert GroupsRecorded.model_validate_json(letter.data).student_key == "poison"


async def test_a_message_that_inflates_past_the_bound_is_a_dead_letter_with_the_cause(bus):
    body = zlib.compress(bytes(LARGEST_CONTENT + 1))
    await bus.send(BusMessage("evenhand.people.groups.large", body, {ENCODING: "deflate"}))
    await consume(bus, None, [])
    await drained(bus)
    reasons = [letter.reason async for letter in dead_letters.walk(bus)]
    assert reasons == [f"The message is over {LARGEST_CONTENT} bytes."]


async def test_an_outage_uses_up_no_attempts(bus):
    calls = []

    async def handle(event):
        calls.append(event)
        if len(calls) < 8:
            raise UnavailableError("away")

    await consume(bus, handle, ["a"])
    await drained(bus)
    assert (len(calls), await held(bus, topology.DEAD)) == (8, 0)


async def test_work_slower_than_the_ack_wait_is_done_once(bus):
    calls = []

    async def handle(event):
        calls.append(event.student_key)
        await asyncio.sleep(2.5)

    await consume(bus, handle, ["a", "b", "c"], workers=2)
    await drained(bus)
    assert sorted(calls) == ["a", "b", "c"]


async def test_a_wrong_key_stops_the_service_and_leaves_the_work_queued(bus):
    async def handle(_):
        raise ModelRejectedError("wrong key")

    stops = await consume(bus, handle, ["a"])
    await eventually(lambda: len(stops) > 3)
    assert (await held(bus, QUEUE.stream), await held(bus, topology.DEAD)) == (1, 0)


async def test_a_changed_ack_wait_reaches_an_existing_consumer(bus):
    await topology.declare(bus.jetstream, Settings(ack_wait=7))
    info = await bus.jetstream.consumer_info(QUEUE.stream.name, QUEUE.name)
    assert info.config.ack_wait == 7


async def test_a_part_of_a_batch_does_not_wait_for_the_rest(bus):
    handled = []

    async def handle(event):
        handled.append(event.student_key)

    await consume(bus, handle, ["a", "b", "c"], batch=100)
    await drained(bus)
    assert handled == ["a", "b", "c"]


async def test_a_lingering_worker_holds_no_message(bus):
    handled = []

    async def handle(event):
        handled.append(event.student_key)

    await consume(bus, handle, ["a", "b", "c"], batch=2, linger=3600)
    await drained(bus)
    await bus.publish(GroupsRecorded(student_key="d", groups={}))
    state = await bus.jetstream.consumer_info(QUEUE.stream.name, QUEUE.name)
    assert (handled, state.num_pending, state.num_ack_pending) == (["a", "b", "c"], 1, 0)


async def test_a_message_on_which_alone_the_model_fails_is_set_aside(bus, monkeypatch):
    monkeypatch.setenv("EVENHAND_STUCK_SECONDS", "0")
    calls, model = [], {"answered_at": time.time()}

    async def handle(_):
        calls.append(model["answered_at"])
        error = ModelUnavailableError("500")
        error.answered_at = model["answered_at"] or time.time()
        raise error

    await consume(bus, handle, ["a"])
    await eventually(lambda: len(calls) > 5)
    assert await held(bus, topology.DEAD) == 0, "it has answered nobody since: an outage"
    model["answered_at"] = None
    await drained(bus)
    assert [letter.reason async for letter in dead_letters.walk(bus)] == ["500"]


async def test_a_message_that_kills_its_process_is_set_aside_and_its_neighbour_is_not(bus):
    script = """
import asyncio, os, sys
from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.bus.consumer import Consumer, Subscription
from evenhand.settings import Settings
from evenhand.store import Store

async def handle(letters):
    await asyncio.sleep(0.3 if letters[0].student_key == "killer" else 0.6)
    if letters[0].student_key == "killer":
        os._exit(9)

async def main():
    async with Bus(Settings(nats_url=sys.argv[1]), "test") as bus:
        queue = topology.MONITOR_PEOPLE
        Consumer(bus, Subscription(queue, handle, workers=2), print, Store(sys.argv[2])).attach()
        while (await bus.jetstream.stream_info(queue.stream.name)).state.messages:
            await asyncio.sleep(0.1)

while not (child := os.fork()) or os.waitpid(child, 0)[1]:
    if not child:
        asyncio.run(main())
        os._exit(0)
"""
    await topology.declare(bus.jetstream, Settings(ack_wait=0.9))
    for key in ("killer", "neighbour"):
        await bus.publish(GroupsRecorded(student_key=key, groups={}))
    places = bus.settings.nats_url.get_secret_value(), str(bus.store.engine.url)
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, *places)
    try:
        assert await asyncio.wait_for(process.wait(), PATIENCE) == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    (letter,) = [letter async for letter in dead_letters.walk(bus)]
    assert (letter.stored.student_key, "process died" in letter.reason) == ("killer", True)


async def test_a_queue_that_nothing_answers_for_is_not_asked_in_a_tight_loop(bus):
    await bus.jetstream.delete_consumer(QUEUE.stream.name, QUEUE.name)
    handled = []

    async def handle(event):
        handled.append(event)

    started, before = time.monotonic(), bus.client.stats["out_msgs"]
    await consume(bus, handle, [])
    await asyncio.sleep(1)
    assert bus.client.stats["out_msgs"] - before <= 2 * (time.monotonic() - started) + 2
    await bus.declare()
    await bus.publish(GroupsRecorded(student_key="a", groups={}))
    await eventually(lambda: handled)


async def test_no_size_of_message_makes_a_full_stream_drop_an_old_one(bus):
    await topology.declare(bus.jetstream, Settings(stream_max_bytes=2048))
    subject, stored = f"evenhand.people.groups.{'k' * 32}", 0
    for size in (1000, *range(1000, 0, -10)):
        with suppress(StreamFullError):
            await bus.send(BusMessage(subject, b"x" * size))
            stored += 1
    assert (stored, await held(bus, QUEUE.stream)) == (2, 2)
