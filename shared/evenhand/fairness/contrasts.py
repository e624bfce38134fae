"""A group against the others: within grade, allowing for clusters, and judged by betting.

The report and the backtest both take every verdict from here. Leading axes are free.
"""

from collections.abc import Sequence, Sized
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.fairness.gaps import Fit, Spread
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import REST, Layout, View
from evenhand.stats.betting import threshold
from evenhand.stats.sequences import Estimate, Floats

_HARM_SHARE = 0.8
"""Of a comparison's error rate. The rest goes to finding that a group is scored too high."""
FEW_CLUSTERS = 10
"""With fewer, the spread between them cannot be measured."""
_BET_ON_A_GAP = 0.4
"""The gap that the tests are quickest to find, in SD of what the reference leaves open."""
_LARGEST_BET = 1
LEAST_PLANNED_ROOM = 0.1
_BLOCK = -3


def bet_on_a_gap(settings: FairnessSettings) -> float | None:
    """A single look needs no bet."""
    return _BET_ON_A_GAP if settings.watching else None


def bet_on_none(room: ArrayLike, unit_sd: ArrayLike, settings: FairnessSettings) -> Floats | None:
    """How far a fair grader lies from the limit for clearing, in SD of a unit."""
    if not settings.watching:
        return None
    limit = settings.gap_tolerance * np.fmax(room, LEAST_PLANNED_ROOM)
    return np.asarray(limit / np.fmax(unit_sd, limit / _LARGEST_BET))


class Gaps(NamedTuple):
    """By basis and column. NaN is what cannot be given."""

    estimate: Floats
    margins: Floats
    """On the first axis, those of the tests for too low, for too high, and for clearing."""
    independent: Floats
    """What the margin for clearing would be without clusters."""
    room: Floats
    """The share of the tolerance within which a gap is cleared: see `room_at`."""

    def at(self, *index: int) -> Estimate | None:
        middle, above, below = (float(own[index]) for own in (self.estimate, *self.margins[:2]))
        known = np.isfinite(middle + above + below)
        return Estimate(middle, middle - below, middle + above) if known else None

    def signs(self, tolerance: float) -> NDArray[np.int8]:
        """-1 or 1 where 0 is ruled out and the estimate reaches the tolerance."""
        low, high = (
            (sign * self.estimate > margin) & (sign * self.estimate >= tolerance)
            for sign, margin in zip((-1, 1), self.margins, strict=False)
        )
        return np.asarray(high.astype(np.int8) - low)

    def inside(self, tolerance: float) -> NDArray[np.bool_]:
        """Both one-sided tests must pass, so neither need share its error rate."""
        return np.asarray(np.abs(self.estimate) + self.margins[2] < tolerance * self.room)


def room_at(slope: Floats, variance: Floats) -> Floats:
    """A gap must be within the tolerance both in points and in ability, which is gap / slope.

    Otherwise a grader could pass by shrinking its scores. The slope's own doubt counts against it.
    """
    return np.asarray(np.clip(slope - np.sqrt(variance), 0, 1))


class ErrorRates(NamedTuple):
    """Those of one comparison's tests. The one for clearing shares its rate with no other."""

    too_low: Floats
    too_high: Floats
    settings: FairnessSettings

    @classmethod
    def of(cls, alpha: ArrayLike, mirrored: ArrayLike, settings: FairnessSettings) -> "ErrorRates":
        """Two groups are `mirrored` if there is no third: harm to one is favour to the other."""
        whole, harm = np.asarray(alpha), np.where(mirrored, 0.5, _HARM_SHARE)
        return cls(whole * harm, whole * (1 - harm), settings)

    def margins(self, variance: Floats, units: ArrayLike, df: ArrayLike, room: ArrayLike) -> Floats:
        """As in `Gaps`, for estimates that are as precise as that many single values."""
        settings, unit_sd = self.settings, np.sqrt(np.multiply(variance, units))
        tests = (
            threshold(units, self.too_low, bet_on_a_gap(settings), df),
            threshold(units, self.too_high, bet_on_a_gap(settings), df),
            threshold(units, settings.gap_alpha, bet_on_none(room, unit_sd, settings), df),
        )
        with np.errstate(invalid="ignore", over="ignore"):  # no variance, and no freedom either
            return np.stack([np.sqrt(variance) * test for test in tests])


def robust_signs(ends: Sequence[Gaps], tolerance: float) -> NDArray[np.int8]:
    """What holds at both ends of the range of reliabilities, and so between them."""
    one, other = (own.signs(tolerance) for own in ends)
    return np.asarray(one * (one == other))


def robustly_inside(ends: Sequence[Gaps], tolerance: float) -> NDArray[np.bool_]:
    return np.asarray(ends[0].inside(tolerance) & ends[1].inside(tolerance))


class _Stratified(NamedTuple):
    """Differences within blocks, weighted by n m / (n + m), as fixed effects would give them."""

    x: Floats
    y: Floats
    units: Floats

    @classmethod
    def of(cls, one: Floats, other: Floats) -> "_Stratified":
        n, m = one[..., 0], other[..., 0]
        both = np.maximum(n + m, 1)
        units = (n * m / both).sum(axis=_BLOCK)
        x, y = (
            ((one[..., i] * m - other[..., i] * n) / both).sum(axis=_BLOCK) / _positive(units)
            for i in (1, 2)
        )
        return cls(x, y, units)


class _Jackknife(NamedTuple):
    """The variances and covariance of the two differences, deleting one cluster at a time."""

    xx: Floats
    xy: Floats
    yy: Floats
    df: Floats
    """From the effective number of clusters on the side that has fewer."""
    within: _Stratified
    few: NDArray[np.bool_]

    @classmethod
    def of(cls, one: Floats, other: Floats) -> "_Jackknife":
        def moves(side: Floats, term: int) -> Floats:
            n, own = side[..., 0], side[..., term]
            size, total = (part.sum(axis=_BLOCK, keepdims=True) for part in (n, own))
            return np.asarray((own - n * total / _positive(size)) / _positive(size - n))

        x, y = (moves(one, term) - moves(other, term) for term in (1, 2))
        n, m = one[..., 0], other[..., 0]
        xx, xy, yy = (product.sum(axis=_BLOCK) for product in (x * x, x * y, y * y))
        df = np.minimum(_effective(n), _effective(m)) - 1
        return cls(xx, xy, yy, df, _Stratified.of(one, other), _effective(n + m) < FEW_CLUSTERS)


class Contrast:
    """Each column of a view against what it is compared with."""

    def __init__(
        self,
        view: View,
        cells: Floats,
        small: NDArray[np.bool_],
        layout: Layout,
        settings: FairnessSettings,
    ) -> None:
        self._settings, smallest = settings, settings.min_group_students
        self._a, self._b = a, b = [Spread.of(side) for side in view.sides(cells, small)]
        self._n, self._m = n, m = [np.where(own.n >= smallest, own.n, np.nan) for own in (a, b)]
        self.students: Floats = a.n[..., 0, :]
        self.units = plain = n * m / (n + m)
        """As many single values as would be as precise."""
        self._x, self._y, self._spent = a.x - b.x, a.y - b.y, np.zeros(())
        if layout.strata is not None:  # their means were taken out of the residuals
            one, other = view.sides(layout.strata[..., :1], small[..., None, :])
            self._spent = ((one + other)[..., 0] > 0).sum(axis=_BLOCK) - 1
        if (
            blocks := layout.strata if layout.schoolmates is None else layout.schoolmates
        ) is not None:
            within = _Stratified.of(*view.sides(blocks, small[..., None, :]))
            self._x, self._y = within.x, within.y
            self.units = np.where(within.units >= smallest / 4, within.units + 0 * plain, np.nan)
        self._overlap = self.units / plain
        self._clusters = [
            _Jackknife.of(*view.sides(own, small[..., None, :])) for own in layout.clusters
        ]
        self._mirrored = np.asarray(view.mirrored(cells))[..., None, None]

    def gaps(self, fit: Fit, alpha: ArrayLike) -> Gaps:
        """Each side's variance is its own or the pooled one, whichever is larger."""
        slope, slope_variance, pooled, df, level = (
            np.asarray(value)[..., None, None]
            for value in (fit.slope, fit.slope_variance, fit.residual_variance, fit.df, alpha)
        )
        rates = ErrorRates.of(level, self._mirrored, self._settings)
        left, room = _positive(df - self._spent), room_at(slope, slope_variance)
        noise = sum(
            np.maximum(side.residual(slope) / (n - 1), pooled) / n
            for side, n in ((self._a, self._n), (self._b, self._m))
        ) * (df / left / self._overlap)
        doubt, estimate = self._x**2 * slope_variance, self._y - slope * self._x
        margins = independent = rates.margins(noise + doubt, self.units, left, room)
        for own in self._clusters:
            between = (own.yy - 2 * slope * own.xy + slope**2 * own.xx) / self._overlap**2
            between = np.maximum(between, noise)
            units = self.units * noise / _positive(between)
            wide = rates.margins(between + doubt, units, own.df, room)
            if own.few.any():
                # Too few to show their variance: reach as far as the gap within them does.
                units = _positive(own.within.units * self._overlap)
                inner = (own.within.y - slope * own.within.x) / self._overlap
                inner_doubt = (own.within.x / self._overlap) ** 2 * slope_variance
                reach = rates.margins(noise * self.units / units + inner_doubt, units, left, room)
                wide = np.where(own.few, np.fmin(wide, reach + np.abs(estimate - inner)), wide)
            margins = np.maximum(margins, wide)
        estimate = np.where(np.isfinite(margins[0]), estimate, np.nan)
        return Gaps(estimate, margins, independent[2], room)


def shared_with_schoolmates(alpha: ArrayLike, clusters: Sized) -> Floats:
    """Where there are clusters, the comparison within them takes half of the error rate."""
    return np.asarray(np.divide(alpha, 2 if len(clusters) else 1))


def schoolmate_signs(
    contrasts: Sequence[Contrast], ends: Sequence[Fit], alpha: ArrayLike, tolerance: float
) -> NDArray[np.int8]:
    """By column, the gap that holds within every kind of cluster, and so is free of their noise.

    It can find a gap and never clear one, since harm can reach whole schools.
    """
    each = [robust_signs([own.gaps(end, alpha) for end in ends], tolerance) for own in contrasts]
    return np.asarray(each[0] * np.all(each == each[0], axis=0))[..., REST, :]


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)


def _effective(sizes: Floats) -> Floats:
    """Kish's count: how many clusters of equal size would be as informative."""
    return np.asarray(sizes.sum(axis=_BLOCK) ** 2 / _positive((sizes * sizes).sum(axis=_BLOCK)))
