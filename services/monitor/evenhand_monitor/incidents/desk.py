"""Keeping the incidents in step with the findings."""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from evenhand.auditing.grids import with_interval
from evenhand.fairness.explaining.explanation import every_group, under_scored
from evenhand.fairness.explaining.sides import Target
from evenhand.fairness.report import FairnessReport, Group
from evenhand.probes.settings import ProbeSettings
from evenhand.store import Store
from evenhand.store.tables.incidents import incidents
from evenhand.store.tables.monitor import incident_findings
from evenhand_monitor.gaps.ledger import settings_for
from evenhand_monitor.gaps.succession import UNVERSIONED
from evenhand_monitor.gaps.watch import Snapshot, Watch
from evenhand_monitor.incidents import causes, records
from evenhand_monitor.incidents.examination import Examined, Examiner
from evenhand_monitor.incidents.records import IncidentRecord
from evenhand_monitor.probes import service as probes

_RESTS = 20
"""Unasked, the store is examined for at most one part of the time in this many."""
_QUICK_SECONDS = 3
_HISTORY_PATIENCE = 1


def version_of(report: FairnessReport, group: Group) -> str:
    """The one in which the group's finding was made."""
    carried = group["finding"] and group["finding"]["carried_from"]
    return "" if carried == UNVERSIONED else carried or report.get("version") or ""


def findings(snapshot: Snapshot) -> Iterator[tuple[str, str, Target, dict[str, Any]]]:
    """Each one's grader, version, group and evidence. No student sees a shadow's scores."""
    for grader, report in snapshot.reports.items():
        for target, group in under_scored(report) if grader not in snapshot.shadows else ():
            if finding := group["finding"]:
                evidence = {**finding, "reference_sd": report["reference_sd"]}
                yield grader, version_of(report, group), target, evidence


class Desk:
    def __init__(self, store: Store, watch: Watch, probing: ProbeSettings) -> None:
        self._store, self._watch, self._probing = store, watch, probing
        self._turn, self._examining = asyncio.Lock(), asyncio.Lock()
        self._examined: object = None
        self._took = self._finished = 0.0
        self.open: Sequence[IncidentRecord] = ()

    async def review(self) -> None:
        """The periodic look, from the figures that are at hand."""
        await self._open_and_clear()
        if time.monotonic() - self._finished >= _RESTS * self._took:
            await self._examine()

    async def bring_up_to_date(self, *, fully: bool = False) -> None:
        """For a caller who waits. Unless `fully`, a large store is left to the periodic look."""
        await self._watch.refresh(_HISTORY_PATIENCE)
        await self._open_and_clear()
        if fully or self._took < _QUICK_SECONDS:
            await self._examine(again=fully)

    async def explanations(self, grader: str) -> list[dict[str, Any]]:
        """Of each group that is under-scored now. A shadow's have no incident."""
        await self.bring_up_to_date(fully=True)
        report = await self._watch.report(grader, _HISTORY_PATIENCE)
        asked = [(version_of(report, group), target) for target, group in under_scored(report)]
        opened = {_key(own): own for own in self.open}
        known = [opened.get((grader, version, *target[:2])) for version, target in asked]
        found = [own and own.explanation for own in known]
        if not all(found):
            async with self._examining:
                examined = await self._store.read(lambda db: self._of(db, grader, asked))
            found = [dict(own.explanation) for own in examined]
        return [
            {**(explained or {}), "version": version or None, "incident": incident and incident.id}
            for (version, _), incident, explained in zip(asked, known, found, strict=True)
        ]

    def stands(self, incident: IncidentRecord) -> bool:
        """Its group is under-scored now, or that cannot be known yet."""
        snapshot = self._watch.snapshot
        found = {
            (grader, version, *target[:2]) for grader, version, target, _ in findings(snapshot)
        }
        return not snapshot.taken_at or _key(incident) in found

    async def _open_and_clear(self) -> None:
        def stale(opened: Sequence[IncidentRecord], snapshot: Snapshot) -> tuple[list[Any], ...]:
            known = set(map(_key, opened))
            new = [own for own in findings(snapshot) if (*own[:2], *own[2][:2]) not in known]
            return new, [own.id for own in opened if _is_cleared(own, snapshot.reports)]

        def change(connection: sa.Connection) -> list[IncidentRecord]:
            new, cleared = stale(records.still_open(connection), snapshot)
            for finding in new:
                records.begin(connection, *finding)
            for number in cleared:
                why = "The group's gap has been shown to lie within the tolerance."
                records.end(connection, number, "within_tolerance", why)
            return records.still_open(connection)

        async with self._turn:
            self.open = await self._store.read(records.still_open)
            if any(stale(self.open, self._watch.snapshot)):
                # The figures at hand may be from before an incident was repaired.
                snapshot = await self._watch.refresh(_HISTORY_PATIENCE)
                self.open = await self._store.write(change)

    async def _examine(self, *, again: bool = False) -> None:
        async with self._examining:
            opened = self.open
            state = self._watch.writes, [own.id for own in opened]
            if not opened or (state == self._examined and not again):
                return
            started = time.monotonic()
            try:
                examined = await self._store.read(lambda db: self._each(db, opened))
            finally:
                self._finished = time.monotonic()
                self._took = self._finished - started
            async with self._turn:
                reports = (await self._watch.refresh(_HISTORY_PATIENCE)).reports
                await self._store.write(lambda db: _keep(db, opened, examined, reports))
                self.open = await self._store.read(records.still_open)
                await self._watch.refresh(_HISTORY_PATIENCE)
            self._examined = state

    def _each(self, connection: sa.Connection, opened: Sequence[IncidentRecord]) -> list[Examined]:
        found: dict[int, Examined] = {}
        for grader in {own.grader for own in opened}:
            its = [own for own in opened if own.grader == grader]
            asked = [(own.version, own.target) for own in its]
            for own, examined in zip(its, self._of(connection, grader, asked), strict=True):
                if examined.explanation["probes"] is None and own.explanation:
                    examined.explanation["probes"] = own.explanation["probes"]  # as it left them
                found[own.id] = examined
        return [found[own.id] for own in opened]

    def _of(
        self, connection: sa.Connection, grader: str, asked: Sequence[tuple[str, Target]]
    ) -> list[Examined]:
        settings = settings_for(grader, self._watch.fairness, self._watch.settings)
        examiner = Examiner(connection, grader, settings, self._watch.settings.reference_days)
        probed = probes.report(connection, grader, self._probing)
        found = [examiner.examine(*own) for own in asked]
        for (version, _), own in zip(asked, found, strict=True):
            if (probed["version"] or "") == version:
                own.explanation["probes"] = causes.leaning(probed["probes"], settings.gap_tolerance)
        return found


def _key(incident: IncidentRecord) -> tuple[str, ...]:
    return incident.grader, incident.version, incident.by, incident.group


def _group(incident: IncidentRecord, report: FairnessReport) -> Group | None:
    return next((g for own, g in every_group(report) if own[:2] == incident.target[:2]), None)


def _is_carried(group: Group) -> bool:
    return bool(group["finding"] and group["finding"]["carried_from"])


def _is_cleared(incident: IncidentRecord, reports: Mapping[str, FairnessReport]) -> bool:
    group = _group(incident, reports[incident.grader]) if incident.grader in reports else None
    return group is not None and group["verdict"] == "within_tolerance"


def _keep(
    connection: sa.Connection,
    opened: Sequence[IncidentRecord],
    examined: Sequence[Examined],
    reports: Mapping[str, FairnessReport],
) -> None:
    for incident, (explanation, first_day, subjects, repair) in zip(opened, examined, strict=True):
        if explanation["gap"] is None and incident.explanation:
            continue  # its sessions were corrected or erased, and what was known is worth keeping
        since = explanation["since"] and date.fromisoformat(explanation["since"])
        scope = {"since": since, "first_day": first_day, "subjects": subjects}
        unended = incidents.update().filter_by(id=incident.id, ended_at=None)
        if not connection.execute(unended.values(scope)).rowcount:
            continue
        if repair and repair["waiting_for"] is None:
            repair["waiting_for"] = _obstacle(incident, reports.get(incident.grader))
        known = {"explanation": explanation, "repair": repair}
        connection.execute(incident_findings.update().filter_by(incident=incident.id).values(known))
        if repair and repair["waiting_for"] is None:
            why = (
                f"{repair['regraded']:,} of {repair['sessions']:,} sessions were regraded, which "
                f"moved the gap in them by {with_interval(repair['change'])} SD, to "
                f"{with_interval(repair['after'])}."
            )
            records.end(connection, incident.id, "repaired", why)


def _obstacle(incident: IncidentRecord, report: FairnessReport | None) -> str | None:
    if report is None or (report.get("version") or "") == incident.version:
        return "this version to stop grading"
    group = _group(incident, report)
    if group and group["verdict"] == "under_scored" and not _is_carried(group):
        return "a version that does not under-score the group too"
    return None
