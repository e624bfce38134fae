"""The one record of each incident: whom it harmed, what was done, and what is to be done next.

The monitor's page, the API, the commands and the term's report all say what this record says.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, Self, TypedDict

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import now
from evenhand.fairness.explaining.repair import NEARLY_ALL
from evenhand.fairness.explaining.sides import Target
from evenhand.store import pause, versions
from evenhand.store.incidents import Ending, Incident, read, record
from evenhand.store.tables.incidents import incident_logs, incidents
from evenhand.store.tables.monitor import incident_findings, observed_scores
from evenhand.store.tables.rollouts import regrades, rollouts
from evenhand_monitor.records import candidates

Step = Literal[
    "acknowledge", "pause", "replace", "promote", "regrade", "wait", "review", "resume",
    "correct", "mend_answers",
]  # fmt: skip
ACKNOWLEDGED, NOTE = "acknowledged", "note"
_found, _score = incident_findings.c, observed_scores.c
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
    follows: int | None = Field(
        default=None, description="The repaired incident of the same version and group."
    )
    outside: bool = Field(description="It is about an outside grader.")
    in_force: bool = Field(default=False, description="Its version is the one that grades now.")
    paused: bool = Field(default=False, description="A pause holds back its scores now.")
    next_step: Step | None = Field(default=None, description="Null if nothing is left to do.")
    rounded: bool = Field(default=False, description="Its counts are rounded down to a ten.")
    revisions: dict[str, int] = Field(default={}, exclude=True)
    """Each version's highest when it was found. A score with a higher one is a correction."""

    @property
    def target(self) -> Target:
        return Target(self.by, self.group, self.evidence["basis"].endswith("reference_group"))

    @property
    def key(self) -> tuple[str, ...]:
        return self.grader, self.version, self.by, self.group

    @property
    def is_regraded(self) -> bool:
        repair = self.repair
        return repair is not None and repair["regraded"] >= NEARLY_ALL * repair["sessions"]


@dataclass(frozen=True)
class _Operations:
    """What operators have done that bears on every incident, as of one transaction."""

    version: str | None
    is_harmful: bool
    holds: list[pause.Hold]
    has_candidate: bool
    regrading: set[int | None]
    """The incidents that the version in force has been asked to regrade."""

    @classmethod
    def read(cls, connection: sa.Connection) -> Self:
        version, runs = versions.in_force(connection).version, sa.select(regrades.c.scope)
        if changed_at := connection.scalar(sa.select(sa.func.max(rollouts.c.at))):
            runs = runs.where(regrades.c.began_at >= changed_at)
        return cls(
            version=version,
            is_harmful=bool(versions.known_harm(connection, version)),
            holds=pause.in_force(connection),
            has_candidate=bool(candidates.in_shadow(connection)),
            regrading={scope["incident"] for scope in connection.scalars(runs)},
        )

    def add_to(self, incident: IncidentRecord) -> None:
        incident.in_force = (incident.grader, incident.version) == (OUR_GRADER, self.version)
        incident.paused = any(
            hold.since <= (incident.ended_at or hold.since)
            and (
                hold.holds_back(incident)
                or (incident.grader == ANSWER_GRADER and hold.scope.is_everything)
            )
            for hold in self.holds
        )
        incident.next_step = self._next_step(incident)

    def _next_step(self, incident: IncidentRecord) -> Step | None:
        if incident.ending:
            return "resume" if incident.paused and not self.is_harmful else None
        is_replaced = incident.grader == OUR_GRADER and self.version and not incident.in_force
        if is_replaced and not self.is_harmful:
            if incident.is_regraded:
                return "review"
            return "wait" if incident.id in self.regrading else "regrade"
        if not (incident.acknowledged or incident.paused or incident.follows or is_replaced):
            return "acknowledge"
        if incident.grader != OUR_GRADER:
            return "correct" if incident.outside else "mend_answers"
        replace: Step = "promote" if self.has_candidate else "replace"
        return replace if incident.paused or is_replaced else "pause"


def is_outside(grader: str) -> bool:
    return grader not in (OUR_GRADER, ANSWER_GRADER)


def every(connection: sa.Connection) -> list[IncidentRecord]:
    """The newest first."""
    named = _found.dimension.label("by"), _found.group_name.label("group")
    query = sa.select(incidents, *named, _found.evidence, _found.explanation, _found.repair)
    query = query.join_from(incidents, incident_findings).order_by(incidents.c.id)
    if not (rows := connection.execute(query).all()):
        return []
    logs, operations = _logs(connection), _Operations.read(connection)
    found: list[IncidentRecord] = []
    latest: dict[tuple[str, ...], IncidentRecord] = {}
    for row in rows:
        own = IncidentRecord(
            revisions=row.evidence.pop("revisions", {}),
            **row._asdict(),
            acknowledged=next((own for own in logs[row.id] if own.kind == ACKNOWLEDGED), None),
            log=logs[row.id],
            outside=is_outside(row.grader),
        )
        if (earlier := latest.get(own.key)) and earlier.ending == "repaired":
            own.follows = earlier.id
        operations.add_to(own)
        latest[own.key] = own
        found.append(own)
    return found[::-1]


def _logs(connection: sa.Connection) -> defaultdict[int, list[LogEntry]]:
    entries = [
        entry
        for table in incident_logs.values()
        for entry in connection.execute(sa.select(table).order_by(table.c.id))
    ]
    logs = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.at):
        logs[entry.incident].append(LogEntry(**entry._asdict()))
    return logs


def numbered(connection: sa.Connection, number: int) -> IncidentRecord:
    """Raises `InputError` if no incident has this number."""
    read(connection, number, any_grader=True)
    return next(own for own in every(connection) if own.id == number)


def of_grader(connection: sa.Connection, grader: str) -> list[IncidentRecord]:
    return [own for own in every(connection) if own.grader == grader]


def still_open(connection: sa.Connection) -> list[IncidentRecord]:
    return [own for own in every(connection) if own.ending is None]


def back_in_force(connection: sa.Connection) -> list[IncidentRecord]:
    """The repaired incidents whose version is in force again, and which none has yet followed."""
    latest = {own.key: own for own in reversed(every(connection))}
    return [own for own in latest.values() if own.in_force and own.ending == "repaired"]


def corrected(connection: sa.Connection, incident: IncidentRecord) -> list[str]:
    """The sessions whose score an outside grader's owner has sent again since it was found."""
    if not incident.outside:
        return []
    revised = sa.select(_score.session_id, _score.version, _score.revision).where(
        _score.grader == incident.grader, _score.revision > 0
    )
    rows, before = connection.execute(revised), incident.revisions
    return [row.session_id for row in rows if row.revision > before.get(row.version, 0)]


def begin(
    connection: sa.Connection, grader: str, version: str, target: Target, evidence: dict[str, Any]
) -> None:
    """Until it is explained, its scope is all that the version scored.

    A version of ours does not change, so one that returns has the fault that was explained before.
    """
    opened = incidents.insert().values(grader=grader, version=version, found_at=now(), subjects=[])
    number = connection.execute(opened.returning(incidents.c.id)).scalar_one()
    if is_outside(grader):
        highest = sa.select(_score.version, sa.func.max(_score.revision)).filter_by(grader=grader)
        revisions = connection.execute(highest.group_by(_score.version)).all()
        evidence = evidence | {"revisions": dict(revisions)}
    about = {"dimension": target.by, "group_name": target.group, "evidence": evidence}
    connection.execute(incident_findings.insert().values(incident=number, **about))
    if grader == OUR_GRADER and (follows := numbered(connection, number).follows):
        earlier = numbered(connection, follows)
        scope = Scope(since=earlier.since, first_day=earlier.first_day, subjects=earlier.subjects)
        explanation = earlier.explanation and earlier.explanation | {"touched": None}
        update(connection, number, scope, explanation, None)


class Scope(TypedDict):
    """Which of a version's sessions an incident is about."""

    since: date | None
    first_day: date | None
    subjects: list[str]


def update(
    connection: sa.Connection,
    number: int,
    scope: Scope,
    explanation: Mapping[str, Any] | None,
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
