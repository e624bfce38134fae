"""Putting a grader's scores on the reference scale. The fit is never shown anyone's group."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean

from pydantic import Field

from evenhand.assessment import Line
from evenhand.errors import InputError
from evenhand.versioned import Versioned

CALIBRATED = "+calibration"
"""What a grader's version holds once a calibration is applied."""
LEAST_STUDENTS = 30
_Z = NormalDist().inv_cdf(0.95)


class Calibration(Versioned):
    grader: str | None = Field(default=None, description="The version that it was fitted for.")
    line: Line
    students: int
    correlation: float
    mean_excess: float = Field(description="Mean score less mean reference; above 0, overpositive.")


def fit(
    students: Sequence[str],
    scores: Sequence[float],
    references: Sequence[float],
    grader: str | None,
) -> Calibration:
    """Linear equating: calibrated scores get the mean and SD of the reference scores.

    A regression would shrink scores toward the mean, and so under-score any group whose mean is
    high. Each student counts once, however many sessions they have.
    """
    sessions = Counter(students)
    if len(sessions) < LEAST_STUDENTS:
        raise InputError(
            f"A calibration needs {LEAST_STUDENTS} students with both a score and a reference "
            f"score; there are {len(sessions)}."
        )
    if len(set(scores)) == 1 or len(set(references)) == 1:
        raise InputError("The scores or the reference scores are all the same: there is no scale.")
    weights = [1 / sessions[student] for student in students]
    centre, target = fmean(scores, weights), fmean(references, weights)
    given, wanted = [s - centre for s in scores], [r - target for r in references]

    def covariance(ones: list[float], others: list[float]) -> float:
        return fmean([one * other for one, other in zip(ones, others, strict=True)], weights)

    spread, wanted_spread = (math.sqrt(covariance(each, each)) for each in (given, wanted))
    correlation = min(1.0, covariance(given, wanted) / (spread * wanted_spread))
    if correlation <= math.tanh(_Z / math.sqrt(len(sessions) - 3)):
        raise InputError(
            f"The scores do not clearly follow the reference scores (r = {correlation:.2f} over "
            f"{len(sessions)} students). Stretching them would only stretch noise."
        )
    slope = wanted_spread / spread
    # The second factor allows for the two figures that were fitted on these same students.
    error = wanted_spread * math.sqrt(2 * (1 - correlation) * (1 + 4 / len(sessions)))
    line = Line(
        intercept=round(target - slope * centre, 3), slope=round(slope, 6), error=round(error, 1)
    )
    return Calibration(
        version="calibration",
        grader=grader,
        line=line,
        students=len(sessions),
        correlation=round(correlation, 3),
        mean_excess=round(centre - target, 1),
    )
