"""Which sessions a pause or a regrade is about. Never a group: all groups are graded alike."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import sqlalchemy as sa
from pydantic import BaseModel, Field, model_validator

from evenhand.assessment import Assessment
from evenhand.assessment.subjects import subject_key, subject_name
from evenhand.errors import InputError
from evenhand.events.internal import Work
from evenhand.store import incidents, insert_new
from evenhand.store.database import erased
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.pause import paused_students
from evenhand.store.tables.rollouts import grader_builds

NEVER_BY_GROUP = (
    "A scope is subjects, a version, days, students or an incident. It is never a demographic "
    "group, as students must not be graded differently by group."
)
_MOST_STUDENTS = 10_000
_MOST_LISTED = 20


class Scored(NamedTuple):
    """All that a scope may ask about a score."""

    student_key: str
    course: str | None
    ended_at: datetime
    version: str | None

    @classmethod
    def of(cls, student_key: str, work: Work, made: Assessment) -> "Scored":
        version = made.provenance.version if made.provenance else None
        return cls(student_key, work.course, work.ended_at, version)


class _Limits(BaseModel):
    subjects: tuple[str, ...] = Field(default=(), description="In any spelling.")
    version: str | None = Field(default=None, description="Of the grader that gave the score.")
    first_day: date | None = Field(default=None, description="By `ended_at`, in UTC.")
    last_day: date | None = None
    incident: int | None = Field(default=None, description="Its version, days and subjects.")


class Scope(_Limits):
    """A session is in scope if it meets every limit. With none, all are."""

    students: int = Field(default=0, description="How many it is limited to.")
    roll: str | None = Field(default=None, description="Stands for that list of students.")
    student_keys: frozenset[str] = Field(default=frozenset(), exclude=True)

    @classmethod
    def stored(cls, connection: sa.Connection, kept: dict[str, Any] | None) -> Self:
        """One that `keep` gave."""
        if not (kept and kept["roll"]):
            return cls.model_validate(kept or {})
        listed = sa.select(paused_students.c.student_key).filter_by(roll=kept["roll"])
        return cls(**kept, student_keys=frozenset(connection.scalars(listed)))

    def keep(self, connection: sa.Connection) -> dict[str, Any]:
        """Its JSON. The students go in rows of their own, where an erasure finds them."""
        keys = self.student_keys and self.student_keys - erased(connection, self.student_keys)
        rows = [{"roll": self.roll, "student_key": key} for key in sorted(keys)]
        insert_new(connection, paused_students, rows)
        return self.model_dump(mode="json")

    @property
    def is_everything(self) -> bool:
        return not any((self.subjects, self.version, self.first_day, self.last_day, self.students))

    def required(self) -> Self:
        """For a regrade, where forgetting the scope would be paid for."""
        if self.is_everything:
            raise InputError("Give a scope: days, subjects, a version, students or an incident.")
        return self

    @cached_property
    def _subject_keys(self) -> set[str]:
        return set(map(subject_key, self.subjects))

    def reaches(self, student_key: str, course: str | None, ended_at: datetime) -> bool:
        """Whether the session is in scope, whichever version scored it."""
        day = ended_at.astimezone(UTC).date()
        return (
            (self.first_day or day) <= day <= (self.last_day or day)
            and (not self.students or student_key in self.student_keys)
            and (not self.subjects or subject_key(course) in self._subject_keys)
        )

    def covers(self, score: Scored) -> bool:
        same = self.version in (None, score.version)
        return same and self.reaches(score.student_key, score.course, score.ended_at)

    def __str__(self) -> str:
        said = (
            self.subjects and f"in {' or '.join(self.subjects)}",
            self.students and f"of {self.students} student{'s' * (self.students > 1)}",
            self.first_day and f"from {self.first_day}",
            self.last_day and f"to {self.last_day}",
            self.version and f"scored by {self.version}",
            self.incident and f"(incident {self.incident})",
        )
        return (
            " ".join(["sessions", *map(str, filter(None, said))]) if any(said) else "all sessions"
        )


class ScopeRequest(_Limits):
    """A scope as an operator gives it. What is given beside an incident replaces that part."""

    students: tuple[str, ...] = Field(default=(), description="The platform's ids.")

    @model_validator(mode="before")
    @classmethod
    def _nothing_else(cls, given: Any) -> Any:
        """A limit that was ignored would widen the scope to everyone."""
        if isinstance(given, dict) and (unknown := sorted(set(given) - set(cls.model_fields))):
            raise InputError(f"There is no field {unknown[0][:50]!a}. {NEVER_BY_GROUP}")
        return given

    def resolved(self, connection: sa.Connection) -> Scope:
        """A name that matches nothing is refused, as the pause would seem to work and not."""
        subjects, first_day = self.subjects, self.first_day
        version = None if self.version is None else _version(connection, self.version)
        if subjects:
            _require_subjects(connection, subjects)
        if self.incident is not None:
            found = incidents.read(connection, self.incident)
            subjects, version = subjects or tuple(found.subjects), version or found.version
            first_day = first_day or found.first_day
        if first_day and self.last_day and self.last_day < first_day:
            raise InputError("The period ends before it begins. Check --from and --to.")
        keys = _student_keys(connection, self.students)
        return Scope(
            subjects=tuple(sorted({subject_key(s): subject_name(s) for s in subjects}.values())),
            version=version,
            first_day=first_day,
            last_day=self.last_day,
            incident=self.incident,
            students=len(keys),
            roll=digest(*sorted(keys)) if keys else None,
            student_keys=keys,
        )


def digest(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names))[:_MOST_LISTED]) or "none"


def _require_subjects(connection: sa.Connection, wanted: Iterable[str]) -> None:
    seen = connection.scalars(sa.select(sessions.c.course).distinct())
    known = {subject_key(course): subject_name(course) for course in seen}
    for subject in wanted:
        if not subject.strip() or subject_key(subject) not in known:
            raise InputError(
                f"No session has the subject {subject!r}. There are: {_listed(known.values())}."
            )


def _version(connection: sa.Connection, wanted: str) -> str:
    """A candidate's name stands for its version."""
    built = {row.name: row.version for row in connection.execute(sa.select(grader_builds))}
    if wanted in built.values() or built.get(wanted):
        return built.get(wanted) or wanted
    known = set(filter(None, connection.scalars(sa.select(assessments.c.version).distinct())))
    if wanted not in known:
        raise InputError(f"No score is from the version {wanted!r}. There are: {_listed(known)}.")
    return wanted


def _student_keys(connection: sa.Connection, ids: tuple[str, ...]) -> frozenset[str]:
    if len(ids) > _MOST_STUDENTS:
        raise InputError(f"A scope may list {_MOST_STUDENTS:,} students at most.")
    if not ids:
        return frozenset()
    keys = list(map(Pseudonyms.stored(connection).student, ids))
    theirs = sa.select(sessions.c.student_key).where(sessions.c.student_key.in_(keys))
    seen = set(connection.scalars(theirs.distinct()))
    if place := next((n for n, key in enumerate(keys, 1) if key not in seen), None):
        raise InputError(f"No session has arrived for student {place} of the {len(ids)} listed.")
    return frozenset(keys)
