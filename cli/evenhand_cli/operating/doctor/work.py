"""The doctor's check of work that keeps failing, or has been set aside."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress

from evenhand.bus import dead, topology
from evenhand.bus.attempts import Attempts
from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import EvenhandError
from evenhand.settings import Settings
from evenhand.store import Store
from evenhand_cli.operating.doctor.findings import Finding
from evenhand_cli.operating.reach import OPERATOR
from evenhand_cli.stores import current_store

_PATIENCE = 5
_JUDGED = (topology.BOARDS, topology.GRADING, topology.DRAFTS)


async def findings(settings: Settings) -> AsyncIterator[Finding]:
    with suppress(EvenhandError, *BROKER_ERRORS), current_store(settings) as store:
        async with Bus(settings, OPERATOR, _PATIENCE) as bus:  # their own checks name any fault
            found = [*await _failing(store, bus), *await _set_aside(bus)]
        for finding in found or [Finding("ok", "No session or answer is failing.")]:
            yield finding


async def _failing(store: Store, bus: Bus) -> list[Finding]:
    recorded: Counter[str] = Counter()
    for service in topology.ERASURE_QUEUES:
        recorded += await Attempts(store, service).failing()
    found = []
    for stream in topology.STREAMS:
        for queue in await bus.jetstream.consumers_info(stream.name):
            # A record outlives a message that was purged.
            if count := min(recorded[queue.name], queue.num_ack_pending or 0):
                said = f"{count} messages in {queue.name} have failed, and are being tried again."
                fix = "Other work goes first. The service's log has the cause."
                found.append(Finding("problem" if stream in _JUDGED else "warning", said, fix))
    return found


async def _set_aside(bus: Bus) -> list[Finding]:
    found = []
    for queue in topology.QUEUES:
        if queue.stream in _JUDGED and await dead.find(bus, 1, queue.name):
            said = f"Work in {queue.name} kept failing, and has no result: it is in dead letters."
            fix = f"See `evenhand dead-letters list --queue {queue.name}`."
            found.append(Finding("problem", said, fix))
    return found
