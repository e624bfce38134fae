"""The result that stands for each session, and which of those a student may not be shown now."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER, Observation
from evenhand.events.internal import SessionAssessed
from evenhand.results.precedence import FOR_STUDENTS, Precedence
from evenhand.store import pause, upsert
from evenhand.store.database import erased
from evenhand.store.scopes import Scope, Scored
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import standing_results
from evenhand_reports.forecast import percent_of
from evenhand_reports.history import Course, Visit, folded

_MOST_VISITS = 2000
_VISITS = (
    sa.select(*(standing_results.c[field.name] for field in fields(Visit)))
    .filter_by(student_key=sa.bindparam("student"), grader=OUR_GRADER)
    .order_by(standing_results.c.ended_at.desc())
    .limit(_MOST_VISITS)
)
_held = standing_results.c
STANDING = sa.select(
    *(_held[name] for name in ("grader", "session_id", "revision", "review", "work_id", "status")),
    *(_held[name] for name in ("student_key", "course", "ended_at", "announced")),
    _held.words_arrived_at,
    assessments.c.version,
    assessments.c.purpose,
).outerjoin_from(standing_results, assessments, assessments.c.work_id == _held.work_id)


def keep(connection: sa.Connection, results: Sequence[SessionAssessed], sample: float) -> None:
    """Results that are not for students are left out here, so no later step can show one."""
    gone = erased(connection, {result.student_key for result in results})
    rows = [
        row_of(result, sample)
        for result in results
        if result.work.purpose in FOR_STUDENTS and result.student_key not in gone
    ]
    # One row a session, in key order: PostgreSQL refuses a repeat, and replicas could deadlock.
    rows.sort(key=lambda row: [row[name] for name in ("grader", "session_id", *Precedence._fields)])
    latest = {(row["grader"], row["session_id"]): row for row in rows}
    upsert(connection, standing_results, list(latest.values()), newer=Precedence._fields)


def row_of(result: SessionAssessed, sample: float = 0) -> dict[str, Any]:
    work, final = result.work, result.final
    ours = work.grader == OUR_GRADER
    queue = "held" if final.status == "held" else None
    if ours and final.status == "graded" and work.purpose == "live" and not result.review:
        # By the work's hash, so that a redelivery draws the same lot.
        queue = "sample" if int(work.id[:8], 16) < sample * 16**8 else None
    is_news = final.status == "graded" or result.review or work.purpose == "regrade"
    return {
        **work.model_dump(include={"grader", "session_id", "revision", "course", "ended_at"}),
        "student_key": result.student_key,
        "work_id": work.id,
        "review": result.review,
        "assessed_at": result.assessed_at,
        "status": final.status,
        "percent": percent_of(final),
        "calibrated": final.calibrated,
        "simulated": bool(final.provenance and final.provenance.simulated),
        "queue": queue,
        "announced": work.backfill or not (ours and is_news),
        "event": result,
        "words_arrived_at": work.accepted_at,
    }


def on_their_way(connection: sa.Connection, student_key: str) -> list[SessionAssessed]:
    """Results that the critic has stored, and that have not yet come over the bus."""
    held, made = standing_results.c, assessments.c
    superseded = sa.exists().where(
        held.grader == OUR_GRADER,
        held.session_id == made.session_id,
        sa.tuple_(*(held[name] for name in Precedence._fields))
        >= sa.tuple_(made.revision, sa.literal(0), made.assessed_at),
    )
    found = sa.select(made.event).where(
        made.student_key == student_key, made.purpose.in_(FOR_STUDENTS), ~superseded
    )
    return [SessionAssessed.model_validate(event) for event in connection.scalars(found)]


def visits(connection: sa.Connection, student_key: str) -> list[Visit]:
    return [Visit(*row) for row in connection.execute(_VISITS, {"student": student_key})]


def observations(
    connection: sa.Connection, session_ids: Collection[str]
) -> dict[str, tuple[Observation, ...]]:
    found = sa.select(standing_results.c.session_id, standing_results.c.event).where(
        standing_results.c.grader == OUR_GRADER, standing_results.c.session_id.in_(session_ids)
    )
    return {
        session_id: SessionAssessed.model_validate(event).final.observations
        for session_id, event in connection.execute(found)
    }


@dataclass(frozen=True)
class WithheldResults:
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
