"""Checking that accepted = finished + pending + dead.

Accepted comes from ingest's receipts, finished from the tables that hold outcomes, and pending
and dead from the broker. Nothing is inferred from the others, so a lost message shows.
"""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import chain

import sqlalchemy as sa

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.events.internal import now
from evenhand.store import Store
from evenhand_monitor.records import queues
from evenhand_monitor.records.checkpoints import Checkpoint
from evenhand_monitor.records.other_services import receipts
from evenhand_monitor.records.other_services.receipts import Receipts, Span

_BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)
# A receipt may commit, or its clock may lag, this long after the time that it carries.
_LATENESS = timedelta(minutes=2)
# Erasures call for a count of all receipts, which is repeated no faster than this many a second.
_RECOUNT_PACE = 100_000
# In the order in which work flows. A message is published before the one that it came from is
# acked, so a count taken in this order can see work twice but cannot miss it.
_STAGES = (
    (topology.INGEST_BOARDS, topology.INGEST_OLD_BOARDS),
    *(
        tuple(lanes[name] for name in ("live", "backfill", "answers", "answerbackfill"))
        for lanes in (topology.GRADER_LANES, topology.CRITIC_LANES)
    ),
    (topology.MONITOR_RESULTS, topology.MONITOR_PEOPLE),
)


@dataclass(frozen=True)
class Balance:
    accepted: int
    pending: int
    dead: int
    unfinished: Receipts = field(repr=False)

    @property
    def finished(self) -> int:
        return self.accepted - len(self.unfinished)

    @property
    def unaccounted(self) -> int:
        return len(self.unfinished) - self.pending - self.dead

    @property
    def states(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("accepted", "finished", "pending", "dead")}


@dataclass(frozen=True)
class Bookmark:
    """How far the receipts had been read. It holds nothing that an erasure would have to find."""

    through: datetime
    received_before: int
    erasures: int | None
    unfinished: list[Span]


class Books:
    """Counts accepted events by state.

    The first count reads every receipt, unless it resumes from a checkpoint. Later counts read
    only the recent receipts and the unfinished ones.
    """

    def __init__(self, store: Store, bus: Bus) -> None:
        self._store = store
        self._bus = bus
        self._through = _BEGINNING
        self._received_before = 0
        self._erasures: int | None = None
        self._may_recount_at = 0.0
        self._open: Receipts = {}
        self._checkpoint = Checkpoint("receipts", Bookmark)
        self._saved: Bookmark | None = None

    async def resume(self) -> None:
        """Start from the checkpoint, so that receipts known to be finished are not read again."""
        mark = await self._store.read(self._checkpoint.read)
        if mark and mark.through <= now():  # else a clock was wrong, and new receipts would hide
            self._open = await self._store.read(
                lambda db: receipts.unfinished_in(db, mark.unfinished)
            )
            self._through, self._received_before = mark.through, mark.received_before
            self._erasures, self._saved = mark.erasures, mark

    async def save(self) -> None:
        older = (row for row in self._open.values() if row.accepted_at < self._through)
        spans = receipts.seconds_of(older)
        mark = Bookmark(self._through, self._received_before, self._erasures, spans)
        if self._saved is None or replace(self._saved, through=mark.through) != mark:
            await self._store.write(lambda db: self._checkpoint.write(db, mark))
            self._saved = mark

    async def look(self) -> Balance:
        received = await self._store.read(self._advance)
        before = {key: row for key, row in self._open.items() if row.published}
        waiting = await self._waiting()
        dead_letters = await self._dead_letters()
        # What has finished meanwhile may have left the broker before it was counted there.
        after = await self._store.read(lambda db: receipts.unfinished(db, None, before))
        unfinished = {key: row for key, row in after.items() if key in before}
        students = Counter(row.student_key for row in unfinished.values())
        # The broker can hold copies, and leftovers of finished work. Neither is an event.
        dead = (students & dead_letters).total()
        pending = min(waiting, len(unfinished) - dead)
        return Balance(received - len(self._open) + len(before), pending, dead, unfinished)

    def _advance(self, connection: sa.Connection) -> int:
        if connection.dialect.name == "postgresql":  # one snapshot, as SQLite gives unasked
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        through, erasures = max(self._through, now() - _LATENESS), receipts.erasures(connection)
        found = receipts.unfinished(connection, self._through, self._open)
        recent = receipts.received(connection, through)
        if erasures != self._erasures and time.monotonic() >= self._may_recount_at:
            earlier = receipts.recount(connection, through)
            self._erasures = erasures
            self._may_recount_at = time.monotonic() + earlier / _RECOUNT_PACE
        else:
            earlier = self._received_before + receipts.received(connection, self._through, through)
        self._through, self._received_before, self._open = through, earlier, found
        return earlier + recent

    async def _waiting(self) -> int:
        count = 0
        for stage in _STAGES:
            count += sum(await asyncio.gather(*(queues.waiting(self._bus, q) for q in stage)))
        return count + await self._store.read(receipts.waiting_in_store)

    async def _dead_letters(self) -> Counter[str]:
        """How many each student has, from the queues that carry accepted events."""
        by_queue = await queues.dead_letters(self._bus)
        students: Counter[str] = Counter()
        for queue in chain.from_iterable(_STAGES):
            students.update(by_queue.get(queue.name, {}))
        return students
