"""The result that stands for each session, and which of those a student may not be shown now."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER, Observation
from evenhand.assessment.pooling import Evidence
from evenhand.events.internal import SessionAssessed
from evenhand.results.precedence import FOR_STUDENTS, Precedence
from evenhand.store import pause, upsert
from evenhand.store.database import erased
from evenhand.store.scopes import Scope, Scored
from evenhand.store.tables.grading import assessments, withheld_work
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.reports import standing_results
from evenhand_reports.forecast import percent_of
from evenhand_reports.history import Course, Visit, folded

_MOST_VISITS = 2000
_held = standing_results.c
_IMAGES = sa.select(sessions.c.images).where(
    sessions.c.session_id == _held.session_id, sessions.c.revision == _held.revision
)
_VISITS: sa.Select[*tuple[Any, ...]] = (
    sa.select(*(_held[field.name] for field in fields(Visit)[:-2]))
    .add_columns(_held.evidence, _IMAGES.scalar_subquery())
    .filter_by(student_key=sa.bindparam("student"), grader=OUR_GRADER)
    .order_by(_held.ended_at.desc())
    .limit(_MOST_VISITS)
)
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
    evidence = _evidence_in(result) if ours else None
    return {
        **work.model_dump(include={"grader", "session_id", "revision", "course", "ended_at"}),
        "student_key": result.student_key,
        "work_id": work.id,
        "review": result.review,
        "assessed_at": result.assessed_at,
        "status": final.status,
        "percent": percent_of(final, evidence),
        "evidence": _stored(evidence),
        "checked": not ours,
        "calibrated": final.calibrated,
        "simulated": bool(final.provenance and final.provenance.simulated),
        "queue": queue,
        "announced": work.backfill or not (ours and is_news),
        "notice": None,
        "event": result,
        "words_arrived_at": work.accepted_at,
    }


def _evidence_in(result: SessionAssessed) -> Evidence | None:
    return Evidence.of(result.final, reviewed=bool(result.review))


def _stored(evidence: Evidence | None) -> dict[str, Any] | None:
    return evidence.model_dump(mode="json", exclude_none=True) if evidence else None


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


_EVENTS = sa.select(_held.session_id, _held.event).where(
    _held.grader == OUR_GRADER, _held.session_id.in_(sa.bindparam("ids"))
)


def visits(
    connection: sa.Connection, student_key: str, including: Collection[str] = ()
) -> list[Visit]:
    """The student's latest, and those named, however old they are."""
    asked = {"student": student_key}
    found = {row.session_id: Visit(*row) for row in connection.execute(_VISITS, asked)}
    if older := set(including) - found.keys():
        rows = connection.execute(_VISITS.where(_held.session_id.in_(older)), asked)
        found |= {row.session_id: Visit(*row) for row in rows}
    lacking = [
        id_ for id_, own in found.items() if own.status == "graded" and not own.stored_evidence
    ]
    for session_id, result in _results(connection, lacking):
        evidence = _stored(_evidence_in(result))
        found[session_id] = replace(found[session_id], stored_evidence=evidence)
    return list(found.values())


def courses_held_back(connection: sa.Connection, student_key: str) -> list[str | None]:
    """Those with a session that a pause keeps from getting a result."""
    theirs = sa.select(withheld_work.c.course).filter_by(student_key=student_key, purpose="live")
    return list(connection.scalars(theirs))


def observations(
    connection: sa.Connection, session_ids: Collection[str]
) -> dict[str, tuple[Observation, ...]]:
    return {id_: result.final.observations for id_, result in _results(connection, session_ids)}


def _results(
    connection: sa.Connection, session_ids: Collection[str]
) -> Iterator[tuple[str, SessionAssessed]]:
    found = connection.execute(_EVENTS, {"ids": list(session_ids)}) if session_ids else ()
    for session_id, event in found:
        yield session_id, SessionAssessed.model_validate(event)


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
