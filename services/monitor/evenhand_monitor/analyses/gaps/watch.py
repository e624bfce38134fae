"""The live figures: storing what arrives, and reporting on all that is stored."""

import asyncio
import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.errors import UnavailableError
from evenhand.events.internal import Event, GroupsRecorded
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sessions import Spellings
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store
from evenhand.store.versions import retired
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.analyses.gaps.checkpoint import MirrorCheckpoint
from evenhand_monitor.analyses.gaps.ledger import DIMENSIONS_IGNORED
from evenhand_monitor.analyses.gaps.mirror import Mirror
from evenhand_monitor.records import incidents, scores
from evenhand_monitor.records.other_services.set_aside import stand_ins
from evenhand_monitor.records.scores import Version
from evenhand_monitor.settings import GapSettings

T = TypeVar("T")

_MOST_UNSETTLED = 10_000
_STAND_INS_AT_ONCE = 1000
_RETRY_SECONDS = 30
_SAVE_SECONDS = 300
_MOST_CHANGES = 5000
"""A checkpoint is due once this many students have changed, as a restart must read them."""


@dataclass(frozen=True)
class Snapshot:
    """The figures at one moment. Nothing in it changes, so any thread may read it."""

    reports: Mapping[str, FairnessReport] = field(default_factory=dict)
    shadows: Collection[str] = ()
    counts: scores.Counts = field(default_factory=scores.Counts)
    taken_at: float = 0
    unwatched: Mapping[str, int] = field(default_factory=dict)
    """How many dimensions and graders are past their limits."""


class Watch:
    """Stores scores, tests and groups as they arrive, and keeps each grader's report current."""

    def __init__(
        self,
        store: Store,
        fairness: FairnessSettings,
        settings: GapSettings,
        repeat: Callable[[str], dict[str, float | None] | None] | None = None,
    ) -> None:
        """`repeat` gives a grader's repeat variance, which the probes measure."""
        self.fairness, self.settings = fairness, settings
        self.snapshot = Snapshot()
        self.repeat = repeat
        self.writes = 0
        """Counts the changes to the store, so that a reader can tell when to read again."""
        self._store = store
        self._filtering = asyncio.Lock()
        self._retired: Collection[str] = ()
        self._repaired: dict[str, incidents.Repaired] = {}
        self._turn = asyncio.Lock()
        self._mirror = Mirror(fairness, settings)
        self.observers = self._mirror.observers
        """Each is called with a change before the first snapshot that holds it is taken."""
        self._checkpoint = MirrorCheckpoint(self._mirror, fairness, settings)
        self._saved_at = time.monotonic()
        self._spellings: Spellings | None = None
        self._versions: dict[str, list[Version]] = {}
        self._sampled: Mapping[str, FairnessReport] = {}

    async def keep(self, events: Sequence[Event]) -> None:
        def change(connection: sa.Connection) -> None:
            batch = scores.Batch(connection, events)
            self._checkpoint.note(connection, batch.students)
            batch.keep(self._spellings or Spellings())

        if not self._spellings and any(isinstance(e, GroupsRecorded) for e in events):
            stored = await self._store.read(scores.spellings)  # slow, so not in turn
            self._spellings = self._spellings or stored
        async with self._turn:
            if self._mirror.unsettled >= _MOST_UNSETTLED:
                await self._store.read(self._mirror.settle)
            await self._write(change)
            self.writes += 1

    async def count_set_aside(self) -> None:
        """No event tells of a dead letter, and a group's missing results must not read as fair."""
        if found := await self._store.read(lambda db: stand_ins(db, _STAND_INS_AT_ONCE)):
            await self.keep(found)

    async def forget(self, student_key: str) -> None:
        def change(connection: sa.Connection) -> None:
            self._checkpoint.note(connection, {student_key})
            scores.remove(connection, student_key)

        async with self._turn:
            await self._write(change)
            self.writes += 1
            if self._checkpoint.changes is not None:
                await self._save()

    async def save(self) -> None:
        """Write the checkpoint."""
        async with self._turn:
            await self._save()

    async def save_if_due(self) -> None:
        saved = self._checkpoint
        behind = saved.changes or saved.through != self._mirror.through
        if (
            saved.changes is None
            or saved.changes >= _MOST_CHANGES
            or (self._mirror.whole and saved.through is not None)
            or (behind and time.monotonic() - self._saved_at >= _SAVE_SECONDS)
        ):
            await self.save()

    async def refresh(self, patience: float = math.inf) -> Snapshot:
        """Bring the snapshot up to date with everything stored so far.

        If history is still being read after `patience` seconds, only its counts are brought up.
        """
        await self._catch_up(patience)
        return self.snapshot

    async def report(self, grader: str = OUR_GRADER, patience: float = math.inf) -> FairnessReport:
        def unlabelled(_: sa.Connection) -> FairnessReport | None:
            return self._report(grader) if self._mirror.whole else None

        found = None
        if await self._catch_up(patience):
            found = self.snapshot.reports.get(grader) or await self._in_turn(unlabelled)
        if found is None:
            raise UnavailableError("The monitor is still reading its history.", _RETRY_SECONDS)
        return {**found, "repeat": (self.repeat and self.repeat(grader)) or found["repeat"]}

    async def filtered(self, query: subsets.FairnessQuery) -> FairnessReport:
        """Read from the store, one at a time, and without holding up what arrives."""
        async with self._filtering:
            return await self._store.read(
                lambda db: subsets.filtered(db, query, self.fairness, self.settings)
            )

    def graders(self) -> list[str]:
        return list(self.snapshot.reports)

    def reference_sd(self, grader: str = OUR_GRADER) -> float | None:
        """Over the students compared in the grader's current series, once there are enough."""
        report = (self.snapshot.reports or self._sampled).get(grader)
        return report["reference_sd"] if report else None

    async def _write(self, change: Callable[[sa.Connection], T]) -> T:
        result = await self._store.write(change)
        self._checkpoint.committed()
        return result

    async def _save(self) -> None:
        saved = False
        while not saved:
            packed = await self._store.read(self._checkpoint.pack)
            saved = await self._write(partial(self._checkpoint.save, packed=packed))
        self._saved_at = time.monotonic()

    async def _catch_up(self, patience: float) -> bool:
        """Reads history a part at a time, so that events are stored in between."""
        deadline = time.monotonic() + patience
        while not (whole := await self._in_turn(self._take)) and time.monotonic() < deadline:
            pass
        return whole

    async def _in_turn(self, query: Callable[[sa.Connection], T]) -> T:
        async def read() -> T:
            async with self._turn:
                return await self._store.read(query)

        # A caller that gives up must not hand the turn on while the store's thread still works.
        return await asyncio.shield(read())

    def _take(self, connection: sa.Connection) -> bool:
        self._checkpoint.open(connection)
        self._mirror.advance(connection)
        self._versions, counts = scores.versions(connection), scores.counts(connection)
        self._repaired, self._retired = incidents.by_grader(connection), retired(connection)
        if self._mirror.whole:
            shadows = {name for name, own in self._versions.items() if own[-1].shadow}
            reports, ledger = self._reports(), self._mirror.ledger
            graders = len(self._at_work()) - len(reports)
            unwatched = {"dimensions": ledger.ignored_dimensions, "graders": graders}
            self.snapshot = Snapshot(reports, shadows, counts, time.time(), unwatched)
        else:
            self.snapshot = replace(self.snapshot, counts=counts)
            # Keys are hashes, so the first part is a random sample: it gives the probes their SD.
            self._sampled = self._sampled or self._reports()
        return self._mirror.whole

    def _at_work(self) -> dict[str, int]:
        """Each grader's sessions. Ours, if it has no model, only ever finds them ineligible."""
        graders = self._mirror.ledger.graders
        sizes = {name: own.sessions for name, own in graders.items() if own.sessions}
        sizes = {name: size for name, size in sizes.items() if name not in self._retired}
        if len(sizes) > 1 and OUR_GRADER in sizes and graders[OUR_GRADER].only_ineligible:
            del sizes[OUR_GRADER]
        return sizes

    def _reports(self) -> dict[str, FairnessReport]:
        sizes = self._at_work()
        names = sorted(sizes, key=lambda name: (name != OUR_GRADER, -sizes[name], name))
        return {name: self._report(name) for name in names[: self.settings.max_grader_labels]}

    def _report(self, grader: str) -> FairnessReport:
        ledger = self._mirror.ledger
        versions = self._versions.get(grader, [])
        report = ledger.grader(grader).report(versions, self._repaired.get(grader))
        notes = list(report["notes"])
        if not report["rows"]:
            others = f" Others are watched: {', '.join(self.graders())}." if self.graders() else ""
            notes.append(f"No score from this grader has arrived.{others}")
        if ledger.ignored_dimensions:
            notes.append(DIMENSIONS_IGNORED)
        return {**report, "notes": notes}
