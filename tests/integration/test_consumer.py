import asyncio
from contextlib import closing

import pytest

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.bus.consumer import Consumer, Subscription, each
from evenhand.errors import ModelRejectedError, UnavailableError
from evenhand.events.internal import GroupsRecorded
from evenhand.runtime import provision
from evenhand.settings import Settings
from evenhand.store import Store
from tests.support.stack import eventually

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
    await bus.broker.start()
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
    dead = await bus.jetstream.get_last_msg("EVENHAND_DEAD", f"evenhand.dead.{QUEUE.name}.poison")
    assert handled == {"a", "b"}
    assert await held(bus, topology.DEAD) == 1
    assert dead.headers["Evenhand-Reason"] == "KeyError"
    assert GroupsRecorded.model_validate_json(dead.data).student_key == "poison"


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
