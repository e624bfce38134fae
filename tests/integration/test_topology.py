import pytest
from nats.aio.client import ServerVersion

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.errors import SetupError
from evenhand.events.internal import GroupsRecorded
from evenhand.settings import Settings


async def test_a_limit_is_not_lowered_below_what_a_stream_holds(nats_url):
    async with Bus(Settings(nats_url=nats_url), "test") as bus:
        await bus.declare()
        for key in "abc":
            await bus.publish(GroupsRecorded(student_key=key, groups={}))
        with pytest.raises(SetupError, match="EVENHAND_PEOPLE holds"):
            await topology.declare(bus.jetstream, Settings(stream_max_bytes=200))
        await topology.declare(bus.jetstream, Settings(stream_max_bytes=10_000))
        await topology.declare(bus.jetstream, Settings())
        info = await bus.jetstream.stream_info(topology.PEOPLE.name)
    assert (info.state.messages, info.config.max_bytes) == (3, 10_240)  # in whole blocks


@pytest.mark.parametrize(
    ("version", "replicas", "retention"),
    [("2.9.10", 3, "limits"), ("2.9.10", 1, "interest"), ("2.10.27", 3, "interest")],
)
def test_only_an_old_cluster_goes_without_interest_streams(version, replicas, retention):
    assert (
        topology.suited(topology.RESULTS, ServerVersion(version), replicas).retention == retention
    )


@pytest.mark.parametrize(("version", "limit"), [("2.9.10", -1), ("2.10.27", 4096)])
async def test_an_old_server_gets_no_limit_that_would_drop_from_the_inbox(nats_url, version, limit):
    async with Bus(Settings(nats_url=nats_url), "test") as bus:
        settings = Settings(stream_max_bytes=4096)
        await topology.declare(bus.jetstream, settings, ServerVersion(version))
        assert (await bus.jetstream.stream_info(topology.INBOX.name)).config.max_bytes == limit
