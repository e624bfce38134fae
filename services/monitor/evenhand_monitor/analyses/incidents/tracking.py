"""Keeping the incidents in step with the findings, and ending those that are over."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.auditing import incident_wording
from evenhand.events.internal import now
from evenhand.fairness.explaining.explanation import every_group, under_scored
from evenhand.fairness.explaining.sides import Target
from evenhand.fairness.report import FairnessReport, Group
from evenhand.probes.battery import ProbeSettings
from evenhand.store import Store, versions
from evenhand.store.tables.monitor import grader_versions
from evenhand_monitor.analyses.gaps.ledger import UNVERSIONED, settings_for
from evenhand_monitor.analyses.gaps.watch import Snapshot, Watch
from evenhand_monitor.analyses.incidents import examination
from evenhand_monitor.analyses.incidents.examination import Examined, Examiner
from evenhand_monitor.records import incidents, probes
from evenhand_monitor.records.incidents import IncidentRecord

_REST_FACTOR = 20
"""After a periodic examination, the next waits this many times as long as that one took."""
_QUICK_SECONDS = 3
_SECONDS_A_SESSION = 40e-6
"""About what an examination takes, until one has been timed."""
_HISTORY_PATIENCE = 1


def settle(
    connection: sa.Connection,
    incident: IncidentRecord,
    examined: Examined,
    report: FairnessReport | None,
) -> None:
    """Store an examination's result, and end the incident if it is repaired or cleared.

    `report` is the grader's from just before the examination.
    """
    repair, groups = examined.repair, every_group(report) if report else ()
    group = next((own for target, own in groups if target[:2] == incident.target[:2]), None)
    if repair and repair["waiting_for"] is None:
        repair["waiting_for"] = _repair_waits_for(incident, report, group)
    _keep(connection, incident, examined)
    under_way = repair and repair["regraded"] > (incident.repair or {}).get("regraded", 0)
    if _is_yet_to_grade(connection, incident, report):
        return
    if repair and repair["waiting_for"] is None:
        incidents.end(
            connection,
            incident.id,
            "repaired",
            incident_wording.repair(repair, outside=incident.outside),
        )
    elif group and group["verdict"] == "within_tolerance" and not under_way:
        why = "The group's gap has been shown to lie within the tolerance."
        incidents.end(connection, incident.id, "within_tolerance", why)


def _is_yet_to_grade(
    connection: sa.Connection, incident: IncidentRecord, report: FairnessReport | None
) -> bool:
    """Its version has just been put in force, so the report is still about the one before."""
    in_force = OUR_GRADER, versions.in_force(connection).version
    reported = report.get("version") if report else None
    return (incident.grader, incident.version) == in_force and reported != incident.version


def _keep(connection: sa.Connection, incident: IncidentRecord, examined: Examined) -> None:
    explanation, first_day, subjects, repair = examined
    since = date.fromisoformat(explanation["since"]) if explanation["since"] else None
    scope = incidents.Scope(since=since, first_day=first_day, subjects=subjects)
    incidents.update(connection, incident.id, scope, explanation, repair or incident.repair)


def _repair_waits_for(
    incident: IncidentRecord, report: FairnessReport | None, group: Group | None
) -> str | None:
    finding = group["finding"] if group and group["verdict"] == "under_scored" else None
    if incident.outside:  # its corrected scores have left the report, whatever their version
        return "the gap in the grader's other scores to close too" if finding else None
    if report is None or (report.get("version") or "") == incident.version:
        return "this version to stop grading"
    if finding and not finding["carried_from"]:
        return "a version that does not under-score the group too"
    return None


def version_of(report: FairnessReport, group: Group) -> str:
    """The version in which the group's finding was made."""
    carried = group["finding"] and group["finding"]["carried_from"]
    return "" if carried == UNVERSIONED else carried or report.get("version") or ""


class Found(NamedTuple):
    grader: str
    version: str
    target: Target
    evidence: dict[str, Any]

    @property
    def key(self) -> tuple[str, ...]:
        return self.grader, self.version, self.target.by, self.target.group


def findings(snapshot: Snapshot) -> Iterator[Found]:
    """The findings that open an incident. No student sees a shadow's scores."""
    for grader, report in snapshot.reports.items():
        for target, group in under_scored(report) if grader not in snapshot.shadows else ():
            if finding := group["finding"]:
                evidence = {**finding, "reference_sd": report["reference_sd"]}
                yield Found(grader, version_of(report, group), target, evidence)


def open_for_promoted(connection: sa.Connection, version: str, in_shadow: FairnessReport) -> None:
    """What was found in shadow needs no second proof once students get that version's scores."""
    promoted = Snapshot({OUR_GRADER: {**in_shadow, "version": version}})
    for finding in _unrecorded(incidents.still_open(connection), promoted):
        incidents.begin(connection, *finding)


def follow_version_in_force(connection: sa.Connection) -> None:
    """A version that returns brings its findings with it, before it grades another session."""
    version = versions.in_force(connection).version
    its = grader_versions.update().filter_by(grader=OUR_GRADER, version=version)
    connection.execute(its.values(last_judged_at=now()))
    for own in incidents.back_in_force(connection):
        incidents.begin(connection, own.grader, own.version, own.target, own.evidence)


class IncidentTracker:
    def __init__(self, store: Store, watch: Watch, probing: ProbeSettings) -> None:
        self._store, self._watch, self._probing = store, watch, probing
        self._turn, self._examining = asyncio.Lock(), asyncio.Lock()
        self._examined: object = None
        self._took = self._finished = 0.0
        self.open: Sequence[IncidentRecord] = ()

    async def review(self) -> None:
        """The periodic job: open new incidents, and examine the open ones when that is due."""
        await self._open_new()
        if not self._finished and self.open and all(own.explanation for own in self.open):
            self._rest_as_if_examined()
        if time.monotonic() - self._finished >= _REST_FACTOR * self._took:
            await self._examine()

    async def bring_up_to_date(self, *, fully: bool = False) -> None:
        """For a request. Unless `fully` is set, a slow examination is left to the periodic job."""
        await self._watch.refresh(_HISTORY_PATIENCE)
        await self._open_new()
        if fully or self._took < _QUICK_SECONDS:
            await self._examine(again=fully)

    async def explanations(self, grader: str) -> list[dict[str, Any]]:
        """One for each group that is under-scored now. A shadow grader's have no incident."""
        await self.bring_up_to_date(fully=True)
        report = await self._watch.report(grader, _HISTORY_PATIENCE)
        asked = [(version_of(report, group), target) for target, group in under_scored(report)]
        opened = {own.key: own for own in self.open}
        known = [opened.get((grader, version, *target[:2])) for version, target in asked]
        found = [own.explanation if own else None for own in known]
        if not all(found):
            async with self._examining:
                examined = await self._store.read(
                    lambda db: self._examine_findings(db, grader, asked)
                )
            found = [dict(own.explanation) for own in examined]
        return [
            {**(explained or {}), "version": version or None, "incident": incident and incident.id}
            for (version, _), incident, explained in zip(asked, known, found, strict=True)
        ]

    def stands(self, incident: IncidentRecord) -> bool:
        """Its group is under-scored now, or that cannot be known yet."""
        snapshot = self._watch.snapshot
        found = {own.key for own in findings(snapshot)}
        return not snapshot.taken_at or incident.key in found

    def _rest_as_if_examined(self) -> None:
        """An examination reads all of history, which a restart gives no reason to do."""
        if reports := self._watch.snapshot.reports:
            self._took = _SECONDS_A_SESSION * sum(own["rows"] for own in reports.values())
            self._finished = time.monotonic()

    async def _open_new(self) -> None:
        def begin(connection: sa.Connection) -> list[IncidentRecord]:
            for finding in _unrecorded(incidents.still_open(connection), snapshot):
                incidents.begin(connection, *finding)
            return incidents.still_open(connection)

        async with self._turn:
            if await self._store.read(incidents.back_in_force):  # by a change of settings
                await self._store.write(follow_version_in_force)
            self.open = await self._store.read(incidents.still_open)
            if _unrecorded(self.open, self._watch.snapshot):
                # The figures at hand may be from before an incident was repaired.
                snapshot = await self._watch.refresh(_HISTORY_PATIENCE)
                self.open = await self._store.write(begin)

    async def _examine(self, *, again: bool = False) -> None:
        def keep(connection: sa.Connection) -> list[IncidentRecord]:
            for incident, found in zip(opened, examined, strict=True):
                settle(connection, incident, found, reports.get(incident.grader))
            return incidents.still_open(connection)

        async with self._examining:
            opened = self.open
            state = self._watch.writes, [(own.id, own.in_force) for own in opened]
            if not opened or (state == self._examined and not again):
                return
            reports = (await self._watch.refresh(_HISTORY_PATIENCE)).reports
            if not reports:  # history is still being read
                return
            started = time.monotonic()
            try:
                examined = await self._store.read(lambda db: self._examine_incidents(db, opened))
            finally:
                self._finished = time.monotonic()
                self._took = self._finished - started
            async with self._turn:
                self.open = await self._store.write(keep)
                await self._watch.refresh(_HISTORY_PATIENCE)
            self._examined = state

    def _examine_incidents(
        self, connection: sa.Connection, opened: Sequence[IncidentRecord]
    ) -> list[Examined]:
        found: dict[int, Examined] = {}
        for grader in {own.grader for own in opened}:
            examiner = self._examiner(connection, grader)
            for own in (own for own in opened if own.grader == grader):
                found[own.id] = examined = examiner.follow_up(own, stands=self.stands(own))
                shifts = self._probe_shifts(connection, grader, own.version)
                if shifts is None and own.explanation:
                    shifts = own.explanation["probes"]  # as it left them
                examined.explanation["probes"] = shifts
        return [found[own.id] for own in opened]

    def _examine_findings(
        self, connection: sa.Connection, grader: str, asked: Sequence[tuple[str, Target]]
    ) -> list[Examined]:
        examiner = self._examiner(connection, grader)
        found = [examiner.examine(*own) for own in asked]
        for (version, _), own in zip(asked, found, strict=True):
            own.explanation["probes"] = self._probe_shifts(connection, grader, version)
        return found

    def _examiner(self, connection: sa.Connection, grader: str) -> Examiner:
        settings = settings_for(grader, self._watch.fairness, self._watch.settings)
        return Examiner(connection, grader, settings, self._watch.settings.reference_days)

    def _probe_shifts(
        self, connection: sa.Connection, grader: str, version: str
    ) -> list[examination.ProbeShift] | None:
        probed = probes.report(connection, grader, self._probing)
        if (probed["version"] or "") != version:
            return None
        return examination.probe_shifts(probed["probes"], self._watch.fairness.gap_tolerance)


def _unrecorded(opened: Sequence[IncidentRecord], snapshot: Snapshot) -> list[Found]:
    known = {own.key for own in opened}
    return [found for found in findings(snapshot) if found.key not in known]
