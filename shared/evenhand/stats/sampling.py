"""Estimates from a sample that was drawn with unequal chances, and helped by predictions.

An estimate is a vector of coefficients times a vector of values, so that its variance can be
added up by student or by school.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.sequences import Floats, dot

Indexes = NDArray[np.int64]

_PASSES = 8


def means(values: Floats, weights: Floats, cells: Indexes, count: int = 0) -> Floats:
    """The weighted mean of each cell; 0 for one with no weight."""
    totals = np.bincount(cells, weights, count)
    return np.asarray(np.bincount(cells, weights * values, count) / np.where(totals, totals, 1))


def centred(values: Floats, weights: Floats, *factors: Indexes) -> Floats:
    """What is left after a fixed effect for each level of each factor."""
    varied = [cells for cells in factors if np.ptp(cells)] or factors[:1]
    for _ in range(_PASSES if len(varied) > 1 else 1):
        for cells in varied:
            values = values - means(values, weights, cells)[cells]
    return values


def difference(member: NDArray[np.bool_], weights: Floats, strata: Indexes) -> Floats:
    """Coefficients for the members' weighted mean less the others', within strata.

    That is the members' term in weighted least squares with fixed effects. All are NaN if no
    stratum holds both sides.
    """
    apart = centred(member.astype(float), weights, strata)
    total = float(dot(weights, apart**2))
    return np.asarray(weights * apart / (total if total > 1e-9 * weights.sum() else np.nan))


def powered(
    of_all: Floats, predicted: Floats, of_sample: Floats, sampled: Floats, measured: Floats
) -> float:
    """Prediction-powered inference (Angelopoulos and others, 2023).

    It is the estimate from everyone's predictions, plus the same estimate of their errors in the
    sample. So it is unbiased however bad the predictions are, provided that the sample is random
    and its coefficients carry the inverse chances. Volunteers are no such sample.
    """
    return float(dot(of_all, predicted) + dot(of_sample, measured - sampled))


def kish(sizes: NDArray[Any]) -> float:
    """How many units of equal size would be as informative."""
    squares = float(dot(sizes, sizes))
    return float(sizes.sum()) ** 2 / squares if squares else 0
