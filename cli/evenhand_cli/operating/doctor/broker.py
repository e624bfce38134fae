"""The doctor's checks of the broker, and of the settings that decide whether it can lose events."""

import json
from collections.abc import AsyncIterator, Iterator

import httpx
from nats.js import api
from nats.js.errors import NotFoundError

from evenhand.bus import topology
from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import InputError
from evenhand.local.folder import Folder
from evenhand.settings import Settings
from evenhand_cli.connections import OPERATOR
from evenhand_cli.operating.doctor.checks import Finding

_PATIENCE = 5
_NEARLY_FULL = 0.8
_QUORUM = 3
_MIGRATE = "Run `evenhand migrate`."


async def findings(settings: Settings, monitor: str | None) -> AsyncIterator[Finding]:
    async with Bus(settings, OPERATOR, _PATIENCE) as bus:
        version = bus.client.connected_server_version
        yield Finding("ok", f"nats-server {version.major}.{version.minor}.{version.patch} answers.")
        yield await _flushing(bus, monitor)
        try:
            faults = [finding async for finding in _topology(bus)]
        except NotFoundError:
            faults = [Finding("problem", "A stream or a queue is missing.", _MIGRATE)]
        except BROKER_ERRORS as error:
            fix = "Enable JetStream, start most of the cluster, and use the `migrate` user."
            faults = [Finding("problem", f"JetStream does not answer ({error}).", fix)]
        for finding in faults:
            yield finding
        if all(finding.level != "problem" for finding in faults):
            yield Finding("ok", "Every stream is on disk, and refuses new events when it is full.")


async def _flushing(bus: Bus, monitor: str | None) -> Finding:
    version = bus.client.connected_server_version
    risk = "A power cut can lose the last two minutes of messages"
    if (version.major, version.minor) < (2, 10):
        fix = "Use nats-server 2.10 or later with `sync_interval: always`, or three replicas."
        return Finding("warning", f"{risk}: this version has no sync_interval.", fix)
    folder = Folder(bus.settings.data)
    if monitor:
        always = await _syncs_always(monitor)
    elif bus.settings.nats_url and bus.settings.nats_url.get_secret_value() == folder.announced.get(
        "nats_url"
    ):
        own = json.loads(folder.read("nats/server.conf") or "{}")
        always = own.get("jetstream", {}).get("sync_interval") == "always"
    else:
        fix = "Give the server's monitoring address, such as --nats-monitor http://HOST:8222."
        return Finding("warning", "Its sync_interval is not known: clients cannot read it.", fix)
    if always:
        return Finding("ok", "Each message is flushed to disk before it is acknowledged.")
    fix = "Set `sync_interval: always` in the server's `jetstream` block."
    return Finding("warning", "A power cut can lose messages that are not yet flushed.", fix)


async def _syncs_always(monitor: str) -> bool:
    try:
        async with httpx.AsyncClient(timeout=_PATIENCE, trust_env=False) as client:
            response = await client.get(f"{monitor.rstrip('/')}/jsz")
        return bool(response.raise_for_status().json()["config"].get("sync_always"))
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError):
        raise InputError(f"{monitor} is not the monitoring port of a JetStream server.") from None


async def _topology(bus: Bus) -> AsyncIterator[Finding]:
    unreplicated = 0
    for stream in topology.STREAMS:
        info = await bus.jetstream.stream_info(stream.name)
        version, replicas = bus.client.connected_server_version, info.config.num_replicas or 1
        for finding in _stream(topology.suited(stream, version, replicas), info):
            yield finding
        clustered = bool(info.cluster and info.cluster.name)
        unreplicated += clustered and (info.config.num_replicas or 1) < _QUORUM
    if unreplicated:
        fix = "Set EVENHAND_STREAM_REPLICAS=3, and run `evenhand migrate`."
        yield Finding("warning", f"{unreplicated} streams cannot outlast the loss of a node.", fix)
    for queue in topology.QUEUES:
        held = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
        if (held.config.max_deliver or -1) > 0:
            yield Finding("problem", f"{queue.name} gives up on messages unrecorded.", _MIGRATE)
        if held.num_pending and not held.num_waiting and not held.num_ack_pending:
            said = f"{queue.name} holds {held.num_pending} messages, and nothing is taking them."
            yield Finding("warning", said, f"Start `evenhand serve {queue.service}`.")


def _stream(stream: topology.Stream, info: api.StreamInfo) -> Iterator[Finding]:
    name, config, state = stream.name, info.config, info.state
    if config.storage != api.StorageType.FILE or config.retention != stream.retention:
        fix = "Let it empty, delete it, and run `evenhand migrate`."
        yield Finding("problem", f"{name} is in memory, or has the wrong retention.", fix)
    if config.discard != api.DiscardPolicy.NEW:
        yield Finding("problem", f"{name} drops old events when full.", "Set its discard to new.")
    if not stream.max_age and (config.max_age or (config.max_msgs_per_subject or -1) > 0):
        fix = "Remove its max_age and max_msgs_per_subject."
        yield Finding("problem", f"{name} drops events that are still waiting.", fix)
    if config.max_bytes and config.max_bytes != topology.in_blocks(config.max_bytes):
        fix = f"Make its max_bytes a multiple of {topology.BLOCK}."
        yield Finding("warning", f"On nats-server 2.9, {name} can drop events when full.", fix)
    for used, most in ((state.bytes, config.max_bytes), (state.messages, config.max_msgs)):
        if most and 0 < most * _NEARLY_FULL <= used:
            fix = (
                "Clear its backlog, or raise EVENHAND_STREAM_MAX_BYTES and run `evenhand migrate`."
            )
            yield Finding("warning", f"{name} is {used / most:.0%} full.", fix)
    for peer in (info.cluster and info.cluster.replicas) or ():
        if peer.offline or (not peer.current and peer.lag):
            said = f"{name}'s replica on {peer.name} is away or behind."
            yield Finding("warning", said, "Check that server.")
    if stream is topology.DEAD and state.messages:
        said = f"There are {state.messages} dead letters."
        yield Finding("warning", said, "See `evenhand dead-letters list`.")
