"""What the reports service keeps of each session: its evidence, and the forecast before it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.store.tables.reports import forecast_checks, standing_results

_SESSIONS_AT_ONCE = 5000
_check, _held = forecast_checks.c, standing_results.c
NEXT_SESSIONS = (
    sa.select(_check.student_key, _check.checked_at, _check.result, _check.course_mean)
    .add_columns(_check.low, _check.middle, _check.high)
    .where(_check.target == "session", _check.fit.is_not(None))
    .subquery()
)
"""Each session that had a fitted forecast before it. That fit had not seen the session."""


def evidence(connection: sa.Connection, session_ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """What each of these graded sessions says of ability, by its id."""
    query = sa.select(_held.session_id, _held.evidence).filter_by(grader=OUR_GRADER)
    query, found = query.where(_held.evidence.is_not(None)), {}
    for first in range(0, len(session_ids), _SESSIONS_AT_ONCE):
        asked = _held.session_id.in_(session_ids[first : first + _SESSIONS_AT_ONCE])
        found.update(dict(connection.execute(query.where(asked)).all()))
    return found
