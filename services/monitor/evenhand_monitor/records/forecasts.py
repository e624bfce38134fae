"""What is measured of each forecast, against the student's next session."""

import sqlalchemy as sa

from evenhand_monitor.records.measures import StudentRows, share
from evenhand_monitor.records.other_services.forecasts import NEXT_SESSIONS

_next = NEXT_SESSIONS.c
_miss = _next.middle - _next.result

FORECASTS = StudentRows(
    _next.student_key,
    _next.checked_at,
    sa.true(),
    {
        "bias": sa.func.avg(_miss),
        "held": share(_next.result.between(_next.low, _next.high)),
        "gain": sa.func.avg(sa.func.abs(_next.course_mean - _next.result) - sa.func.abs(_miss)),
    },
)
