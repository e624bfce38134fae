"""The sessions that candidates grade, the results that are compared, and the scores to regrade."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import sqlalchemy as sa

from evenhand.events.internal import GradingRequested
from evenhand.results.regrades import SCORE, USAGE, gradable, request_of
from evenhand.store.database import erased
from evenhand.store.scopes import Scope
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.monitor import reference_scores
from evenhand.store.tables.reports import standing_results
from evenhand.store.tables.rollouts import regraded_sessions

Row = sa.Row[Any]

_NOT_A_CANDIDATES = ("live", "regrade", "repeat")
_HAS_WORDS = sessions.c.turns.is_not(None)
_TESTED = sa.exists().where(reference_scores.c.student_key == sessions.c.student_key)


def arrived_between(connection: sa.Connection, since: datetime, until: datetime) -> Sequence[Row]:
    at = sessions.c.accepted_at
    return connection.execute(gradable(Scope()).where(at > since, at <= until, _HAS_WORDS)).all()


def latest_in_scope(
    connection: sa.Connection, scope: Scope, before: datetime, most: int
) -> list[Row]:
    """Sessions that can still be graded, those of students with a test score first."""
    query = gradable(scope).where(_HAS_WORDS, sessions.c.accepted_at <= before)
    query = query.order_by(_TESTED.desc(), sessions.c.accepted_at.desc(), sessions.c.session_id)
    with connection.execute(query) as found:
        within = (row for row in found if scope.reaches(row.student_key, row.course, row.ended_at))
        return list(islice(within, most))


def shadow_requests(connection: sa.Connection, rows: Sequence[Row]) -> list[GradingRequested]:
    """For those of these sessions that have not been erased, and have not expired."""
    gone = erased(connection, {row.student_key for row in rows})
    wanted = {(row.session_id, row.revision) for row in rows if row.student_key not in gone}
    whole = sessions.select().where(sessions.c.session_id.in_({key[0] for key in wanted}))
    found = connection.execute(whole.where(_HAS_WORDS))
    return [request_of(row, "shadow") for row in found if (row.session_id, row.revision) in wanted]


def results_of(
    connection: sa.Connection,
    version: str | None,
    session_ids: Collection[str],
    purposes: Collection[str] = _NOT_A_CANDIDATES,
) -> dict[tuple[str, int], sa.Row[Any]]:
    """The model's own results, by session and revision. A reviewer's would flatter it."""
    made = assessments.c
    found = sa.select(made.session_id, made.revision, SCORE, USAGE).where(
        made.session_id.in_(session_ids), made.purpose.in_(purposes)
    )
    rows = connection.execute(found.filter_by(version=version, run=0).order_by(made.assessed_at))
    return {(row.session_id, row.revision): row for row in rows}


def graded_among(connection: sa.Connection, work_ids: Collection[str]) -> set[str]:
    work_id = assessments.c.work_id
    return set(connection.scalars(sa.select(work_id).where(work_id.in_(work_ids))))


def trial_scores(
    connection: sa.Connection, version: str | None, session_ids: Collection[str], prefix: str
) -> Sequence[Any]:
    """Each grading of the trials on these sessions whose name, the `parent`, has this prefix."""
    made = assessments.c
    parent, variant = (made.event["work", n].as_string().label(n) for n in ("parent", "variant"))
    found = sa.select(made.student_key, made.session_id, made.run, parent, variant, SCORE).where(
        made.session_id.in_(session_ids),
        made.purpose.in_(("probe", "repeat")),
        made.version == version,
        parent.startswith(prefix),
    )
    return connection.execute(found).all()


def unsent_scores(
    connection: sa.Connection, withdrawn: Collection[str], most: int
) -> Sequence[Any]:
    """The version and session of each withdrawn score that is neither sent nor being regraded."""
    held, item = standing_results.c, regraded_sessions.c
    being_regraded = sa.exists().where(
        item.student_key == held.student_key,
        item.session_id == held.session_id,
        item.revision == held.revision,
        item.version_before == assessments.c.version,
    )
    unsent = sa.select(assessments.c.version, held.session_id).where(
        assessments.c.work_id == held.work_id,
        assessments.c.version.in_(withdrawn),
        held.announced == sa.false(),
        held.review == 0,
        ~being_regraded,
    )
    return connection.execute(unsent.limit(most)).all()
