"""The live figures, kept in step with the store.

Before a student's rows change, the watch notes them as they were. Later it subtracts those from
the ledger and adds whatever the store then holds. So late, corrected and erased data are all one
case, and it does not matter whether a write whose answer was lost went through.
"""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from prometheus_client import CollectorRegistry

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import Event
from evenhand.fairness.groups import Spellings
from evenhand.fairness.report import Report
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context
from evenhand.store import Store
from evenhand_monitor.gaps import join, records
from evenhand_monitor.gaps.ledger import Ledger
from evenhand_monitor.gaps.observations import Version
from evenhand_monitor.gaps.settings import GapSettings

_MOST_UNSETTLED = 2000


@dataclass(frozen=True)
class Snapshot:
    """The figures at one moment. Nothing in it changes, so any thread may read it."""

    reports: Mapping[str, Report] = field(default_factory=dict)
    shadows: Collection[str] = ()
    counts: records.Counts = field(default_factory=records.Counts)
    taken_at: float = 0


class Watch:
    def __init__(self, store: Store, fairness: FairnessSettings, settings: GapSettings) -> None:
        self.fairness, self.settings = fairness, settings
        self.snapshot = Snapshot()
        self.repeat: Callable[[str], dict[str, float | None] | None] = lambda _: None
        """Gives a grader's repeat variance; the probes put their own function here."""
        self._store = store
        self._turn = asyncio.Lock()
        self._ledger: Ledger | None = None
        self._spellings: Spellings | None = None
        self._versions: dict[str, list[Version]] = {}
        self._unsettled: dict[str, list[join.Joined]] = {}

    async def keep(self, events: Sequence[Event]) -> None:
        def change(connection: sa.Connection) -> None:
            batch = records.Batch(connection, events)
            self._note(connection, batch.students)
            self._spellings = self._spellings or records.spellings(connection)
            batch.keep(self._spellings)

        async with self._turn:
            if len(self._unsettled) >= _MOST_UNSETTLED:
                await self._store.read(self._settle)
            await self._store.write(change)

    async def forget(self, student_key: str) -> None:
        def change(connection: sa.Connection) -> None:
            self._note(connection, {student_key})
            records.remove(connection, student_key)

        async with self._turn:
            await self._store.write(change)

    async def refresh(self) -> Snapshot:
        """Bring the snapshot up to date with everything stored so far."""

        async def take() -> None:
            async with self._turn:
                self.snapshot = await self._store.read(self._take)

        # A caller that gives up must not hand the turn on while the store's thread still works.
        await asyncio.shield(take())
        return self.snapshot

    async def report(self, grader: str = OUR_GRADER) -> Report:
        found = (await self.refresh()).reports.get(grader)
        if found is None:
            async with self._turn:
                found = await self._store.read(lambda db: self._report(self._settle(db), grader))
        return {**found, "repeat": self.repeat(grader) or found["repeat"]}

    def graders(self) -> list[str]:
        return list(self.snapshot.reports)

    def reference_sd(self, grader: str = OUR_GRADER) -> float | None:
        """Over the students compared in the grader's current series, once there are enough."""
        report = self.snapshot.reports.get(grader)
        return report["reference_sd"] if report else None

    def _note(self, connection: sa.Connection, students: set[str]) -> None:
        before: dict[str, list[join.Joined]] = {key: [] for key in students - set(self._unsettled)}
        for row in join.joined(connection, list(before), self.settings.reference_days):
            before[row.student].append(row)
        self._unsettled |= before

    def _settle(self, connection: sa.Connection) -> Ledger:
        days = self.settings.reference_days
        if self._ledger and self._unsettled:
            after = join.joined(connection, list(self._unsettled), days)
            ledger, self._ledger = self._ledger, None  # a change that fails halfway forces a reload
            ledger.change(list(chain.from_iterable(self._unsettled.values())), -1)
            ledger.change(after, 1)
            self._ledger = None if ledger.worn_out else ledger
        if self._ledger is None:
            ledger = Ledger(self.fairness, self.settings)
            for rows in join.everyone(connection, days):
                ledger.change(rows, 1)
            self._ledger = ledger
        self._unsettled = {}
        return self._ledger

    def _take(self, connection: sa.Connection) -> Snapshot:
        ledger = self._settle(connection)
        self._versions = records.versions(connection)
        sizes = {name: own.sessions for name, own in ledger.graders.items() if own.sessions}
        names = sorted(sizes, key=lambda name: (name != OUR_GRADER, -sizes[name], name))
        reports = {n: self._report(ledger, n) for n in names[: self.settings.max_grader_labels]}
        shadows = {name for name, own in self._versions.items() if own[-1].shadow}
        return Snapshot(reports, shadows, records.counts(connection), time.time())

    def _report(self, ledger: Ledger, grader: str) -> Report:
        report = ledger.grader(grader).report(self._versions.get(grader, []))
        notes = list(report["notes"])
        if not report["rows"]:
            others = f" Others are watched: {', '.join(self.graders())}." if self.graders() else ""
            notes.append(f"No score from this grader has arrived.{others}")
        if ledger.ignores_dimensions:
            notes.append("Some dimensions are ignored: there are over EVENHAND_MAX_DIMENSIONS.")
        return {**report, "notes": notes}


_watches: WeakKeyDictionary[CollectorRegistry, Watch] = WeakKeyDictionary()


def watch_of(context: Context) -> Watch:
    """The one watch that the parts of a running monitor share."""
    if context.registry not in _watches:
        settings = FairnessSettings.load(), GapSettings.load()
        _watches[context.registry] = Watch(context.store, *settings)
    return _watches[context.registry]
