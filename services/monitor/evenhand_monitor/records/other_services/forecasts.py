"""What the reports service keeps of each session: its evidence, and the forecast before it."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.store.tables.reports import forecast_checks, standing_results

_check, _held = forecast_checks.c, standing_results.c
NEXT_SESSIONS = (
    sa.select(_check.student_key, _check.checked_at, _check.result, _check.course_mean)
    .add_columns(_check.low, _check.middle, _check.high)
    .where(_check.target == "session", _check.fit.is_not(None))
    .subquery()
)
"""Each session that had a fitted forecast before it. That fit had not seen the session."""


def evidence(
    connection: sa.Connection, start: datetime, end: datetime
) -> dict[str, dict[str, Any]]:
    """What each of a period's graded sessions says of ability, by its id."""
    query = sa.select(_held.session_id, _held.evidence).filter_by(grader=OUR_GRADER)
    query = query.where(_held.ended_at.between(start, end), _held.evidence.is_not(None))
    return dict(connection.execute(query).all())
