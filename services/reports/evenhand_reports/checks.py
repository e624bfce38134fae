"""Setting each result beside the forecast before it. The fits and the monitor read these checks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.pooling import MOST_SESSIONS
from evenhand.events.internal import now
from evenhand.events.reports import Target
from evenhand.store import Store, upsert
from evenhand.store.database import erased
from evenhand.store.tables.reports import forecast_checks, replies, standing_results
from evenhand_reports import fits, history, standing
from evenhand_reports.fits import EVERY_COURSE, Fits
from evenhand_reports.history import Course, Visit

_BATCH = 200
_held = standing_results.c
_UNCHECKED = (
    sa.select(_held.student_key, _held.session_id)
    .filter_by(checked=False, grader=OUR_GRADER)
    .limit(_BATCH)
)
_MARK = standing_results.update().filter_by(
    grader=OUR_GRADER,
    session_id=sa.bindparam("session"),
    assessed_at=sa.bindparam("as_assessed_at"),
)


@dataclass
class _Batch:
    done: list[tuple[str, Visit]] = field(default_factory=list)
    """The sessions that were waiting, each with its student."""
    checks: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class ForecastChecker:
    store: Store

    async def catch_up(self) -> None:
        """Check every result that is new or has changed, and fit again where that is due."""
        while (batch := await self.store.read(_next_batch)).done:
            await self.store.write(partial(_keep, batch=batch))
            grown = {(row["target"], row["course"]) for row in batch.checks}
            # Every course's fit sorts first, as a course's own is drawn towards it.
            for target, course in sorted(grown | {(target, EVERY_COURSE) for target, _ in grown}):
                if fit := await self.store.read(partial(fits.due, target=target, course=course)):
                    await self.store.write(partial(fits.keep, course=course, fit=fit))


def check_again(connection: sa.Connection, session_id: str) -> None:
    its = standing_results.update().filter_by(grader=OUR_GRADER, session_id=session_id)
    connection.execute(its.values(checked=False))


def _next_batch(connection: sa.Connection) -> _Batch:
    waiting: dict[str, set[str]] = {}
    for student, session in connection.execute(_UNCHECKED):
        waiting.setdefault(student, set()).add(session)
    batch, in_force = _Batch(), Fits(connection)
    for student, changed in waiting.items():
        visits = standing.visits(connection, student, including=changed)
        batch.done += [(student, visit) for visit in visits if visit.session_id in changed]
        reported = sa.select(replies.c.session_id, replies.c.result).filter_by(student_key=student)
        marks = {
            session: mark for session, mark in connection.execute(reported) if mark is not None
        }
        for course in history.courses(visits):
            rows = _checks(course, changed, marks, in_force)
            batch.checks += [row | {"student_key": student} for row in rows]
    return batch


def _checks(
    course: Course, changed: set[str], marks: Mapping[str, float], in_force: Fits
) -> Iterator[dict[str, Any]]:
    """Of the sessions that changed, and of those whose forecasts rest on them."""
    before, reached = None, 0
    for visit in course.visits:
        reached = MOST_SESSIONS + 1 if visit.session_id in changed else reached
        if visit.status != "graded":
            continue
        if reached > 0 and before:
            yield _check("session", visit, visit.percent, course.up_to(before), in_force)
        if reached > 0 and visit.session_id in marks:
            yield _check(
                "class", visit, min(marks[visit.session_id], 100), course.up_to(visit), in_force
            )
        before, reached = visit, reached - 1


def _check(
    target: Target, visit: Visit, result: float | None, then: Course, in_force: Fits
) -> dict[str, Any]:
    """The forecast is by the fit that was in force when the session was assessed."""
    outlook, fit = then.outlook, in_force.of(target, then.key, visit.assessed_at)
    made = fit and fit.forecast(outlook)
    return {
        "session_id": visit.session_id,
        "target": target,
        "course": then.key,
        "ended_at": visit.ended_at,
        "outlook": outlook._asdict(),
        "result": result,
        **{name: made and getattr(made, name) for name in ("fit", "low", "middle", "high")},
        "course_mean": fit and fit.mean,
    }


def _keep(connection: sa.Connection, batch: _Batch) -> None:
    gone = erased(connection, {student for student, _ in batch.done})
    # In key order, or two replicas could deadlock.
    visits = sorted((visit for _, visit in batch.done), key=lambda visit: visit.session_id)
    marked = [
        {
            "session": visit.session_id,
            "as_assessed_at": visit.assessed_at,
            "evidence": visit.stored_evidence,
        }
        for visit in visits
    ]
    connection.execute(_MARK.values(checked=True), marked)
    outdated = forecast_checks.c.session_id.in_([visit.session_id for visit in visits])
    connection.execute(forecast_checks.delete().where(outdated))
    rows = [row | {"checked_at": now()} for row in batch.checks if row["student_key"] not in gone]
    upsert(connection, forecast_checks, sorted(rows, key=lambda row: row["session_id"]))
