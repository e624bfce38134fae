"""The probes' figures as they are shown without a token.

They are differences between gradings, and say little of a score and nothing of a group. So verdicts
and counts are shown as they are, and a probe's first figure at once, roughly.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import Usage
from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.probes.battery import ProbeSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.store import Store
from evenhand.store.tables.probes import probe_readings
from evenhand_monitor.publishing.last_shown import Publication, Refresher
from evenhand_monitor.publishing.steps import Cell, Latest
from evenhand_monitor.records import probes

_FIGURES = ("shift", "icc", "level_change", "reached")
_reading = probe_readings.c


@dataclass(frozen=True)
class ShownProbes:
    """By grader. One that is no longer probed keeps its readings, but is left out of this."""

    graders: dict[str, probes.GraderProbes]
    spent: dict[str, Usage]


class PublishedProbes:
    def __init__(
        self, store: Store, settings: ProbeSettings, is_watched: Callable[[str], bool]
    ) -> None:
        self.settings, self._is_watched = settings, is_watched
        self._store, self._stale_after = store, timedelta(hours=settings.probe_stale_hours)
        self._publication = Publication(store, "probes", settings)
        self._read_through, self._turn = now(), asyncio.Lock()
        self._refresh = Refresher(self._update)
        self._last: ShownProbes | None = None

    def shown(self) -> ShownProbes:
        """While the store is away the last figures stand. None at all would resolve alerts."""
        self._refresh(patiently=self._last is None)
        if (last := self._last) is None:
            raise UnavailableError("The probes' figures cannot be read yet.")
        return ShownProbes(
            {grader: own for grader, own in last.graders.items() if self._is_watched(grader)},
            {grader: own for grader, own in last.spent.items() if self._is_watched(grader)},
        )

    async def _update(self) -> None:
        graders, ledgers = await self._stepped(), await self._store.read(probes.ledgers)
        self._last = ShownProbes(graders, {grader: own.spent for grader, own in ledgers.items()})

    async def _stepped(self) -> dict[str, probes.GraderProbes]:
        async with self._turn:
            await self._publication.load()
            graders, versions, taken = await self._store.read(self._read)
            steps, at = self._publication.steps, time.time()
            for grader, probe, version, student, taken_at in taken:
                steps[grader].note(student, [Cell(probe, version)], at)
                self._read_through = max(self._read_through, taken_at)
            self._publication.keep_only(graders)
            for grader, probed in graders.items():
                version = versions.get(grader, "")
                cells = {Cell(name, version): _cell(own) for name, own in probed.standings.items()}
                steps[grader].advance(cells, at, version)
                shown = steps[grader].shown(version)
                standings = {
                    name: _with(own, shown.get(Cell(name, version), {}))
                    for name, own in probed.standings.items()
                }
                graders[grader] = replace(probed, standings=standings)
            await self._publication.save()
            return graders

    def _read(
        self, connection: sa.Connection
    ) -> tuple[dict[str, probes.GraderProbes], dict[str, str], Sequence[Any]]:
        graders = probes.by_grader(connection, now(), self._stale_after)
        versions = {name: own.version or "" for name, own in probes.ledgers(connection).items()}
        runs = [at for probed in graders.values() for at in probed.last_runs.values() if at]
        anything_new = any(at > self._read_through for at in runs)
        return graders, versions, _taken(connection, self._read_through) if anything_new else []


def _taken(connection: sa.Connection, since: datetime) -> Sequence[Any]:
    whose = _reading.grader, _reading.probe, _reading.version, _reading.student_key
    new = sa.select(*whose, _reading.taken_at).where(_reading.taken_at > since)
    return connection.execute(new).all()


def _cell(standing: ProbeStatus) -> Latest:
    figures = {name: getattr(standing, name) for name in _FIGURES}
    known = [name for name, value in figures.items() if value is not None]
    said = frozenset([*known, *[standing.outcome] * (standing.outcome != "open")])
    return Latest(figures, standing.pairs, verdicts=said, findings=said)


def _with(standing: ProbeStatus, shown: dict[str, Any]) -> ProbeStatus:
    held = {name: None if getattr(standing, name) is None else shown.get(name) for name in _FIGURES}
    return ProbeStatus.model_validate(standing.model_dump() | held)
