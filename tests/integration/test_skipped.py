from contextlib import suppress

from evenhand.bus import skipped, topology
from tests.support.events import session
from tests.support.stack import eventually


async def test_work_that_the_broker_passed_over_is_graded_and_no_other_is_sent_again(
    start, monkeypatch
):
    client = await start("ingest")
    bus, queue = client.running.context.bus, topology.GRADER_LANES["live"]
    jetstream, stream = bus.jetstream, queue.stream.name
    # A limit on deliveries is the one way to have a sound server pass over a message.
    config = (await jetstream.consumer_info(stream, queue.name)).config
    await jetstream.delete_consumer(stream, queue.name)
    await jetstream.add_consumer(stream, config.evolve(max_deliver=1, ack_wait=0.2))
    await client.post_events(session("passed"))
    bound = await jetstream.pull_subscribe_bind(queue.name, stream)
    await bound.fetch(1, 60)

    async def passed_over():
        with suppress(TimeoutError):
            await bound.fetch(1, 0.5)
        return not (await jetstream.consumer_info(stream, queue.name)).num_ack_pending

    await eventually(passed_over)
    await bound.unsubscribe()
    await client.post_events(session("waiting", "u2"))

    monkeypatch.setattr(skipped, "LOOK_SECONDS", 0.2)
    await start("ingest", provision=False)

    async def held():
        state = (await jetstream.stream_info(stream)).state
        return (state.first_seq, state.last_seq) == (2, 3)

    await eventually(held)
    await start("grader", "critic", provision=False)
    for name in ("passed", "waiting"):
        assert (await client.result(name))["status"] == "graded"
