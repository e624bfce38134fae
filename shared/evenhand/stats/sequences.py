"""Confidence sequences: intervals that stay valid however often one looks, and their verdicts.

The boundary is Robbins' two-sided normal mixture. After n independent units, the half-width is

    standard error * sqrt((1 + rho / n) * (log(1 + n / rho) + 2 * log(1 / alpha)))

and the chance that the truth is ever outside it is at most alpha. That is exact for normal units
of known variance; with an estimated variance it is an approximation that improves with n.
"""

import math
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Verdict = Literal["under_scored", "over_scored", "within_tolerance", "not_enough_evidence"]
Presence = Literal["found", "clear", "not_enough_evidence"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
PRESENCES: tuple[Presence, ...] = get_args(Presence)
GAP_VERDICTS: tuple[Verdict, ...] = ("under_scored", "over_scored")

RHO = 10.0
"""Where the boundary is tightest: at about 12 times this many units."""
_WIDEST_SD = 6
"""Nearly every student's score lies within a range this wide."""


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, half_width: float) -> "Estimate | None":
        """None unless both are finite."""
        middle, half = float(estimate), float(half_width)
        return cls(middle, middle - half, middle + half) if math.isfinite(middle + half) else None


def dot(one: NDArray[Any], other: NDArray[Any]) -> np.float64:
    """For long vectors, `@` wakes BLAS's threads, whose waiting costs 200 times the sum itself."""
    return np.float64(np.einsum("i,i", one, other))


def informative(interval: Estimate | None, sd: float = 1) -> Estimate | None:
    """None if it is so wide that it rules nothing out. One from two schools can span millions."""
    return interval if interval and interval.high - interval.low <= _WIDEST_SD * sd else None


def boundary(
    n: ArrayLike, alpha: ArrayLike, *, df: ArrayLike | None = None, rho: float = RHO
) -> Floats:
    """The half-width in standard errors. `df` widens it for a variance that was estimated.

    The widening is the usual logarithmic link between a normal and a Student's t quantile.
    """
    with np.errstate(all="ignore"):
        ratio = np.asarray(n, dtype=float) / rho
        squared = (1 + 1 / ratio) * (np.log1p(ratio) - 2 * np.log(np.asarray(alpha, dtype=float)))
        if df is not None:
            freedom = np.where(np.asarray(df) >= 1, df, np.nan)
            squared = freedom * np.expm1(squared / (freedom - 0.5))
        return np.asarray(np.sqrt(squared))


def mean_from_sums(
    n: float, total: float, squares: float, alpha: float = 0.05, *, min_sd: float = 0
) -> Estimate | None:
    """The mean of n independent units, from their sum and their sum of squares.

    `min_sd` keeps a run of identical values from passing for certainty.
    """
    if n <= 1:
        return None
    variance = max((squares - total * total / n) / (n - 1), min_sd**2)
    return Estimate.around(total / n, math.sqrt(variance / n) * float(boundary(n, alpha, df=n - 1)))


def mean(values: ArrayLike, alpha: float = 0.05, *, min_sd: float = 0) -> Estimate | None:
    """The mean of independent units, such as one difference a student."""
    units = np.asarray(values, dtype=float)
    return mean_from_sums(units.size, units.sum(), dot(units, units), alpha, min_sd=min_sd)


def direction(estimate: ArrayLike, half_width: ArrayLike, tolerance: float) -> NDArray[np.int8]:
    """-1 or 1 where the interval excludes 0 and the estimate reaches the tolerance, else 0."""
    size = np.abs(estimate)
    found = (size > np.asarray(half_width)) & (size >= tolerance)
    return np.where(found, np.sign(estimate), 0).astype(np.int8)


def inside(estimate: ArrayLike, half_width: ArrayLike, tolerance: float) -> NDArray[np.bool_]:
    """Where the whole interval lies within the tolerance."""
    return np.asarray(np.abs(estimate) + np.asarray(half_width) < tolerance)


def verdict(gap: Estimate | None, tolerance: float) -> Verdict:
    """What a gap's interval shows. No interval is never `within_tolerance`."""
    if gap is None:
        return "not_enough_evidence"
    if gap.high < 0 and gap.estimate <= -tolerance:
        return "under_scored"
    if gap.low > 0 and gap.estimate >= tolerance:
        return "over_scored"
    if -tolerance < gap.low and gap.high < tolerance:
        return "within_tolerance"
    return "not_enough_evidence"


def above(value: Estimate | None, limit: float) -> Presence:
    """`found` when the whole interval is above the limit, `clear` when it is all below."""
    if value is None or value.low <= limit <= value.high:
        return "not_enough_evidence"
    return "found" if value.low > limit else "clear"


def below(value: Estimate | None, limit: float) -> Presence:
    return above(value and Estimate(-value.estimate, -value.high, -value.low), -limit)


def students_needed(
    gap: Estimate, n: float, tolerance: float, alpha: float = 0.05, *, rho: float = RHO
) -> int:
    """About how many more units bring a verdict, if the estimate and the spread stay as they are.

    An estimate just inside the tolerance would need endless data, so the interval is never asked
    to shrink below a quarter of the tolerance.
    """
    if verdict(gap, tolerance) != "not_enough_evidence":
        return 0
    size = abs(gap.estimate)
    target = size if size >= tolerance else max(tolerance - size, tolerance / 4)
    spread = (gap.high - gap.low) / 2 * math.sqrt(n) / float(boundary(n, alpha, rho=rho))
    needed = n
    for _ in range(8):  # the boundary changes slowly with n, so this settles at once
        needed = max(n, (spread * float(boundary(needed, alpha, rho=rho)) / target) ** 2)
    return max(1, math.ceil(needed - n))
