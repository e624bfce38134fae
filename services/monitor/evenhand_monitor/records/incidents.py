"""Incidents as the monitor keeps them: whom they harmed, what was done, and what is repaired."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, TypedDict

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.events.internal import now
from evenhand.fairness.explaining.sides import Target
from evenhand.store.incidents import Ending, Incident, read, record
from evenhand.store.tables.incidents import incident_logs, incidents
from evenhand.store.tables.monitor import incident_findings

ACKNOWLEDGED, NOTE = "acknowledged", "note"
_found = incident_findings.c
Repaired = dict[tuple[str, str, str], datetime]
"""When each was repaired, by version, dimension and group."""
_ENDINGS = (
    sa.select(incidents, incident_findings.c.dimension, incident_findings.c.group_name)
    .join_from(incidents, incident_findings)
    .order_by(incidents.c.id)
)


class LogEntry(BaseModel):
    at: datetime
    kind: str = Field(description="`acknowledged`, `note`, an action, or how it ended.")
    who: str | None
    text: str | None


class IncidentRecord(Incident):
    by: str
    group: str
    evidence: dict[str, Any] = Field(description="The finding, as it was when it was made.")
    explanation: dict[str, Any] | None = Field(description="The latest, while it was open.")
    repair: dict[str, Any] | None = Field(description="What the regraded sessions show.")
    acknowledged: LogEntry | None
    log: list[LogEntry]

    @property
    def target(self) -> Target:
        return Target(self.by, self.group, self.evidence["basis"].endswith("reference_group"))


def every(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[IncidentRecord]:
    """The newest first."""
    logs = defaultdict(list)
    for table in incident_logs.values():
        entries = sa.select(table).join(incidents, incidents.c.id == table.c.incident)
        for entry in connection.execute(entries.where(*where).order_by(table.c.id)):
            logs[entry.incident].append(LogEntry(**entry._asdict()))
    named = _found.dimension.label("by"), _found.group_name.label("group")
    query = sa.select(incidents, *named, _found.evidence, _found.explanation, _found.repair)
    query = query.join_from(incidents, incident_findings).where(*where)
    found = []
    for row in connection.execute(query.order_by(incidents.c.id.desc())):
        log = sorted(logs[row.id], key=lambda entry: entry.at)
        first = next((entry for entry in log if entry.kind == ACKNOWLEDGED), None)
        found.append(IncidentRecord(**row._asdict(), acknowledged=first, log=log))
    return found


def numbered(connection: sa.Connection, number: int) -> IncidentRecord:
    """Raises `InputError` if no incident has this number."""
    return every(connection, incidents.c.id == read(connection, number).id)[0]


def of_grader(connection: sa.Connection, grader: str) -> list[IncidentRecord]:
    return every(connection, incidents.c.grader == grader)


def still_open(connection: sa.Connection) -> list[IncidentRecord]:
    return every(connection, incidents.c.ended_at.is_(None))


def begin(
    connection: sa.Connection, grader: str, version: str, target: Target, evidence: dict[str, Any]
) -> None:
    """Until it is explained, its scope is all that the version scored."""
    opened = incidents.insert().values(grader=grader, version=version, found_at=now(), subjects=[])
    number = connection.execute(opened.returning(incidents.c.id)).scalar_one()
    about = {"dimension": target.by, "group_name": target.group, "evidence": evidence}
    connection.execute(incident_findings.insert().values(incident=number, **about))


class Scope(TypedDict):
    """Which of a version's sessions an incident is about."""

    since: date | None
    first_day: date | None
    subjects: list[str]


def update(
    connection: sa.Connection,
    number: int,
    scope: Scope,
    explanation: Mapping[str, Any],
    repair: Mapping[str, Any] | None,
) -> None:
    """Store what is now known of an incident, unless it has ended."""
    unended = incidents.update().filter_by(id=number, ended_at=None)
    if connection.execute(unended.values(**scope)).rowcount:
        known = {"explanation": explanation, "repair": repair}
        connection.execute(incident_findings.update().filter_by(incident=number).values(known))


def end(
    connection: sa.Connection, number: int, ending: Ending, why: str, who: str | None = None
) -> None:
    """One that has ended stays as it ended."""
    unended = incidents.update().filter_by(id=number, ended_at=None)
    if connection.execute(unended.values(ended_at=now(), ending=ending)).rowcount:
        record(connection, "monitor", ending, why, incident=number, who=who)


def by_grader(connection: sa.Connection) -> dict[str, Repaired]:
    """What has been repaired. Only the latest incident about a version and a group counts."""
    found: dict[str, Repaired] = defaultdict(dict)
    for row in connection.execute(_ENDINGS):
        key = row.version, row.dimension, row.group_name
        found[row.grader].pop(key, None)
        if row.ending == "repaired":
            found[row.grader][key] = row.ended_at
    return dict(found)
