"""Holding scores back from students. Events keep queueing, and nothing is lost."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.subjects import subject_key
from evenhand.errors import InputError, UnavailableError
from evenhand.store import incidents, insert_new, versions
from evenhand.store.incidents import storable
from evenhand.store.scopes import Scope, Scored, digest
from evenhand.store.tables.pause import past_pauses, pauses

_EVERYTHING = "scores"
_SINCE = sa.select(pauses.c.since).filter_by(what=_EVERYTHING)
_IN_FORCE = sa.select(pauses).order_by(pauses.c.since)
_TO_REGRADE = sa.select(past_pauses).where(past_pauses.c.to_regrade.is_not(None))


class Hold(BaseModel):
    """One pause."""

    id: str
    since: datetime
    reason: str | None
    scope: Scope
    suspect: str | None = Field(description="The version named, else the one then in force.")

    def holds_back(self, incident: incidents.Incident) -> bool:
        """Whether it was begun for this incident, or covers all of its scope."""
        scope = self.scope
        if incident.grader != OUR_GRADER:
            return False
        subjects, wanted = (set(map(subject_key, own.subjects)) for own in (scope, incident))
        return scope.incident == incident.id or (
            scope.version in (None, incident.version)
            and not (scope.students or scope.last_day)
            and (scope.first_day or date.min) <= (incident.first_day or date.min)
            and (not subjects or bool(wanted and wanted <= subjects))
        )


class Pause(BaseModel):
    """Whether any scores are being held back, since when and why."""

    paused: bool = False
    since: datetime | None = None
    reason: str | None = None
    pauses: list[Hold] = Field(default=[], description="Each of them, oldest first.")
    regraded_first: list[Scope] = Field(
        default=[], description="After a resume: bad scores that stay hidden until regraded."
    )

    @classmethod
    def of(cls, holds: list[Hold]) -> Self:
        if not holds:
            return cls()
        return cls(paused=True, since=holds[0].since, reason=holds[0].reason, pauses=holds)


@dataclass(frozen=True)
class Embargo:
    """All that keeps a score from a student, as of one transaction."""

    holds: list[Hold]
    withdrawn: set[str]

    @classmethod
    def read(cls, connection: sa.Connection) -> Self:
        return cls(in_force(connection), versions.withdrawn(connection))

    def __bool__(self) -> bool:
        return bool(self.holds or self.withdrawn)

    @property
    def is_total(self) -> bool:
        return any(hold.id == _EVERYTHING for hold in self.holds)

    def pauses(self, score: Scored) -> bool:
        return any(hold.scope.covers(score) for hold in self.holds)

    def withholds_draft(self, score: Scored, purpose: str) -> bool:
        """A regrade by another version is evidence that the pause is waiting for.

        So it is assessed at once, and it is the result that students are not shown.
        """
        return score.version in self.withdrawn or any(
            hold.scope.covers(score)
            and (purpose == "live" or hold.suspect in (None, score.version))
            for hold in self.holds
        )


def in_force(connection: sa.Connection) -> list[Hold]:
    return [
        Hold(**{**row._asdict(), "id": row.what, "scope": Scope.stored(connection, row.scope)})
        for row in connection.execute(_IN_FORCE).all()
    ]


def current(connection: sa.Connection) -> Pause:
    return Pause.of(in_force(connection))


def begin(connection: sa.Connection, reason: str | None, scope: Scope | None = None) -> Pause:
    """A pause already in force keeps its start, which decides what students are not shown."""
    scope, reason = scope or Scope(), storable(reason)
    what = _EVERYTHING if scope.is_everything else digest(scope.model_dump_json())
    row = {
        "what": what,
        "since": datetime.now(UTC),
        "scope": scope.keep(connection),
        "suspect": scope.version or versions.in_force(connection).version,
    }
    if insert_new(connection, pauses, [row]):
        said = f"{scope}: {reason}" if reason else str(scope)
        incidents.record(connection, "ingest", "paused", said, incident=scope.incident)
    if reason:
        connection.execute(pauses.update().filter_by(what=what).values(reason=reason))
    return current(connection)


def end(connection: sa.Connection, only: str | None = None, override: str | None = None) -> Pause:
    """Gives the pauses that it ended. It will not release scores that are known to be bad.

    That holds for a pause of another version too, whose sessions the one in force would regrade.
    """
    holds = in_force(connection)
    override = storable(override and override.strip())
    if only is not None and not (holds := [hold for hold in holds if hold.id == only]):
        raise InputError(f"There is no pause {only!r}. `evenhand pause --status` lists them.")
    version = versions.in_force(connection).version
    harm = versions.known_harm(connection, version)
    if harm and holds and not override:
        raise InputError(
            f"{harm[0]} It is in force, so resuming would publish its scores. Run `evenhand "
            "promote` or `rollback` first; or close the incident if it is a false alarm; or give "
            "--override REASON."
        )
    ended = Pause.of(holds)
    for hold in holds:
        replaced = hold.suspect if hold.suspect != version else None
        spoilt = _spoilt(connection, hold, replaced) if replaced else []
        kept = {
            **hold.model_dump(include={"since", "reason"}),
            "until": datetime.now(UTC),
            "scope": hold.scope.model_dump(mode="json"),
            "overridden": override if harm else None,
            "replaced": replaced,
            "to_regrade": [scope.model_dump(mode="json") for scope in spoilt] or None,
        }
        connection.execute(pauses.delete().filter_by(what=hold.id))
        insert_new(connection, past_pauses, [kept])
        said = f"{hold.scope}, overriding: {override}" if kept["overridden"] else str(hold.scope)
        for number in _incidents_during(connection, hold):
            incidents.record(connection, "ingest", "resumed", said, incident=number)
        ended.regraded_first = [*ended.regraded_first, *spoilt]
    return ended


def _incidents_during(connection: sa.Connection, hold: Hold) -> list[int]:
    """A repair usually ends its incident before the pause ends."""
    if hold.scope.incident:
        return [hold.scope.incident]
    found = incidents.listed(connection, ended_too=True)
    return [own.id for own in found if own.ended_at is None or own.ended_at > hold.since]


def _spoilt(connection: sa.Connection, hold: Hold, version: str) -> list[Scope]:
    """The scores from before the pause that it hid, and that an incident has shown to be bad."""
    found = incidents.listed(connection, version, ended_too=True)
    if not (found := [own for own in found if own.ending != "closed"]):
        return []
    if not hold.scope.is_everything:
        return [hold.scope.model_copy(update={"version": version})]
    return [
        Scope(
            version=version, subjects=tuple(own.subjects), first_day=own.first_day, incident=own.id
        )
        for own in found
    ]


def to_regrade(connection: sa.Connection, withdrawn: set[str]) -> dict[str, Scope]:
    """What ended pauses left to be regraded, each under a name for that run."""
    rows = connection.execute(_TO_REGRADE).all() if withdrawn else []
    return {
        f"resume-{row.until:%Y%m%d-%H%M%S-%f}-{n}": Scope.stored(connection, kept)
        for row in rows
        if row.replaced in withdrawn
        for n, kept in enumerate(row.to_regrade, 1)
    }


def paused_since(connection: sa.Connection) -> datetime | None:
    """When the pause of all scores began, if one is in force."""
    since: datetime | None = connection.scalar(_SINCE)
    return since


def require_running(connection: sa.Connection) -> None:
    if paused_since(connection):
        raise UnavailableError("Scores are paused. `evenhand resume` releases them.")
