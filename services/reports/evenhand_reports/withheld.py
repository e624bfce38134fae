"""Which standing results a student may not be shown now, alone or inside a forecast."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.store import pause
from evenhand.store.scopes import Scope, Scored
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import standing_results
from evenhand_reports.history import Course, folded

_held = standing_results.c
STANDING = sa.select(
    *(_held[name] for name in ("grader", "session_id", "revision", "review", "work_id", "status")),
    *(_held[name] for name in ("student_key", "course", "ended_at", "announced")),
    _held.words_arrived_at,
    assessments.c.version,
    assessments.c.purpose,
).outerjoin_from(standing_results, assessments, assessments.c.work_id == _held.work_id)


@dataclass(frozen=True)
class Withheld:
    embargo: pause.Embargo
    to_regrade: list[Scope]

    @classmethod
    def read(cls, connection: sa.Connection) -> Self:
        embargo = pause.Embargo.read(connection)
        return cls(embargo, list(pause.to_regrade(connection, embargo.withdrawn).values()))

    def paused(self, row: sa.Row[*tuple[Any, ...]]) -> bool:
        """For a row of `STANDING`."""
        return self.embargo.pauses(_scored(row))

    def bad(self, row: sa.Row[*tuple[Any, ...]]) -> bool:
        """Whether the monitor is to have it regraded first. That takes its transcript."""
        if row.version not in self.embargo.withdrawn or row.review or not row.words_arrived_at:
            return False
        return not row.announced or any(scope.covers(_scored(row)) for scope in self.to_regrade)

    def subjects(self, connection: sa.Connection, student_key: str) -> set[str]:
        """The student's subjects that have such a result, folded."""
        if not self.embargo:
            return set()
        theirs = STANDING.where(_held.student_key == student_key, _held.grader == OUR_GRADER)
        rows = connection.execute(theirs)
        return {folded(row.course) for row in rows if self.paused(row) or self.bad(row)}

    def shown(
        self, connection: sa.Connection, student_key: str, courses: Iterable[Course]
    ) -> list[Course]:
        hidden = self.subjects(connection, student_key)
        return [course for course in courses if folded(course.name) not in hidden]


def _scored(row: sa.Row[*tuple[Any, ...]]) -> Scored:
    return Scored(row.student_key, row.course, row.ended_at, row.version)
