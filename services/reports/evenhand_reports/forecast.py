"""From graded sessions to a range for upcoming class work, in percent.

Each session is a noisy reading of the mark that the student would get. The readings are averaged,
recent ones counting more, and drawn towards a typical mark by as much as they are few or
disagree: the posterior of a normal mean. The range is one predictive SD either side, so it is
meant to hold two results in three. The constants are assumptions, not estimates; the monitor's
`evenhand_forecast_coverage_ratio` shows how they fare.
"""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from evenhand.assessment import Assessment, scale
from evenhand.events.reports import Forecast

RECENT_SESSIONS = 12
_TYPICAL_MARK, _STUDENT_SD = 70.0, 20.0
_SESSION_SD, _CLASS_WORK_SD = 15.0, 8.0
_HALF_LIFE = timedelta(days=30)
_FADE_PER_SESSION = 0.8
_STEADY_SD = 8.5
_STEP = 5
_MARKS_AT_OUTER_CUTS = (60.0, 90.0)


class Measurement(NamedTuple):
    at: datetime
    percent: float


def percent_of(final: Assessment) -> float | None:
    """How much of the session's material was shown; else the score's place on the scale."""
    if final.score is None:
        return None
    if final.mastery is not None:
        return 100 * final.mastery
    low, high = _MARKS_AT_OUTER_CUTS
    own = scale.current()
    first, last = (own.cuts[0], own.cuts[-1]) if len(own.cuts) > 1 else own.range
    return _a_percent(low + (high - low) * (final.score - first) / (last - first))


def recency(times: Sequence[datetime]) -> list[float]:
    """Weights for sessions given oldest first. The newest has 1."""
    return [
        _FADE_PER_SESSION ** (len(times) - place) * 0.5 ** ((times[-1] - at) / _HALF_LIFE)
        for place, at in enumerate(times, 1)
    ]


def forecast(readings: Sequence[Measurement]) -> Forecast | None:
    """Readings come oldest first. With none there is no forecast, not a typical one."""
    if not (readings := readings[-RECENT_SESSIONS:]):
        return None
    weights = recency([reading.at for reading in readings])
    weighted = list(zip(weights, (reading.percent for reading in readings), strict=True))
    evidence = sum(weights)
    mean = sum(w * percent for w, percent in weighted) / evidence
    scatter = sum(w * (percent - mean) ** 2 for w, percent in weighted) / evidence
    precision = evidence / max(scatter, _SESSION_SD**2)
    variance = 1 / (precision + 1 / _STUDENT_SD**2)
    middle = variance * (precision * mean + _TYPICAL_MARK / _STUDENT_SD**2)
    reach = math.sqrt(variance + _CLASS_WORK_SD**2)
    steady = variance <= _STEADY_SD**2
    return Forecast(
        low=_rounded(middle - reach),
        middle=round(middle),
        high=_rounded(middle + reach),
        certainty="first_guess" if len(readings) == 1 else "steady" if steady else "rough",
    )


def _rounded(percent: float) -> int:
    return _STEP * round(_a_percent(percent) / _STEP)


def _a_percent(value: float) -> float:
    return min(max(value, 0), 100)
