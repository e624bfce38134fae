"""Keeping what an examination found, and ending the incident if that is enough."""

from datetime import date

import sqlalchemy as sa

from evenhand.auditing.grids import with_interval
from evenhand.fairness.explaining.explanation import every_group
from evenhand.fairness.explaining.repair import Repair
from evenhand.fairness.report import FairnessReport, Group
from evenhand.store.tables.incidents import incidents
from evenhand.store.tables.monitor import incident_findings
from evenhand_monitor.incidents import records
from evenhand_monitor.incidents.examination import Examined
from evenhand_monitor.incidents.records import IncidentRecord


def settle(
    connection: sa.Connection,
    incident: IncidentRecord,
    examined: Examined,
    report: FairnessReport | None,
) -> None:
    """`report` is the grader's from just before the examination."""
    repair, groups = examined.repair, every_group(report) if report else ()
    group = next((own for target, own in groups if target[:2] == incident.target[:2]), None)
    if repair and repair["waiting_for"] is None:
        repair["waiting_for"] = _obstacle(incident, report, group)
    # Once its sessions have been corrected or erased, what was known is all there is.
    if examined.explanation["gap"] or not incident.explanation:
        _keep(connection, incident.id, examined)
    under_way = repair and repair["regraded"] > (incident.repair or {}).get("regraded", 0)
    if repair and repair["waiting_for"] is None:
        records.end(connection, incident.id, "repaired", _proof(repair))
    elif group and group["verdict"] == "within_tolerance" and not under_way:
        why = "The group's gap has been shown to lie within the tolerance."
        records.end(connection, incident.id, "within_tolerance", why)


def _keep(connection: sa.Connection, number: int, examined: Examined) -> None:
    explanation, first_day, subjects, repair = examined
    since = date.fromisoformat(explanation["since"]) if explanation["since"] else None
    scope = {"since": since, "first_day": first_day, "subjects": subjects}
    unended = incidents.update().filter_by(id=number, ended_at=None)
    if connection.execute(unended.values(scope)).rowcount:
        known = {"explanation": explanation, "repair": repair}
        connection.execute(incident_findings.update().filter_by(incident=number).values(known))


def _obstacle(
    incident: IncidentRecord, report: FairnessReport | None, group: Group | None
) -> str | None:
    if report is None or (report.get("version") or "") == incident.version:
        return "this version to stop grading"
    finding = group["finding"] if group and group["verdict"] == "under_scored" else None
    if finding and not finding["carried_from"]:
        return "a version that does not under-score the group too"
    return None


def _proof(repair: Repair) -> str:
    return (
        f"{repair['regraded']:,} of {repair['sessions']:,} sessions were regraded, which moved the "
        f"gap in them by {with_interval(repair['change'])} SD, to {with_interval(repair['after'])}."
    )
