from contextlib import suppress

from nats.js import api

from evenhand.bus import topology
from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.purging import purge
from evenhand.settings import Settings
from tests.support.stack import eventually

PLATFORM = topology.Queue("platform", topology.NOTICES, "")
READERS = {
    "evenhand.grade.live": topology.GRADER_LANES["live"],
    "evenhand.assessed.live": topology.MONITOR_RESULTS,
    "evenhand.people.groups": topology.MONITOR_PEOPLE,
    "evenhand.dead.grader-live": topology.INGEST_DEAD,
    "evenhand.report.ready": PLATFORM,
}


async def test_a_purge_takes_one_students_messages_and_every_other_is_still_delivered(nats_url):
    async with Bus(Settings(nats_url=nats_url, ack_wait=0.2), "test") as bus:
        await bus.declare()
        unfiltered = api.ConsumerConfig(name="platform", durable_name="platform", ack_wait=0.2)
        await bus.jetstream.add_consumer(PLATFORM.stream.name, unfiltered)
        for prefix, queue in READERS.items():
            for key in ("erased", "a", "b", "erased", "c"):
                await bus.send(BusMessage(f"{prefix}.{key}", key.encode()))
            bound = await bus.jetstream.pull_subscribe_bind(queue.name, queue.stream.name)
            await bound.fetch(2)  # and never acked
            for key in ("erased", "unknown"):
                await purge(bus, queue.stream, key)
            assert (await bus.jetstream.stream_info(queue.stream.name)).state.messages == 3
            assert await three_from(bound) == {b"a", b"b", b"c"}
            await bound.unsubscribe()


async def three_from(bound):
    got = set()

    async def all_came():
        with suppress(TimeoutError):
            (message,) = await bound.fetch(1, 0.3)
            got.add(message.data)
            await message.ack()
        return len(got) >= 3

    await eventually(all_came, 30)
    return got
