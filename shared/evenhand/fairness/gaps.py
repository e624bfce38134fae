"""Raw and adjusted gaps, from six sums that add and subtract and so can be kept live.

The last axis of an array of sums is n, x, y, xx, xy, yy, where x is the reference and y the score.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenhand.fairness.sessions import Codes
from evenhand.fairness.settings import DEFAULT_RELIABILITY, FairnessSettings
from evenhand.stats.sequences import Estimate, Floats, boundary

WIDTH = 6
_ROUNDING = 1e-12
_ENOUGH = 30
"""Degrees of freedom, for a variance to be trusted."""
_UNEVEN = 1.25
_LITTLE_IN_COMMON = 0.4
"""A squared correlation this low shows that one of the two is poor, and not which."""
_LOWEST_RELIABILITY = 0.1
_SAME_SCALE = 4.0
SURE = 1.645
"""Standard errors to a one-sided 95% limit."""


def terms(x: Floats, y: Floats) -> tuple[Floats, ...]:
    return np.ones_like(x), x, y, x * x, x * y, y * y


def by_code(each: tuple[Floats, ...], codes: Codes, count: int) -> Floats:
    """The sums of the units that have each code."""
    return np.stack([np.bincount(codes, term, count) for term in each], axis=-1, dtype=float)


def rescaled(sums: Floats, stretch: ArrayLike, shift: ArrayLike) -> Floats:
    """The sums that `stretch * y + shift` would have given."""
    n, x, y, xx, xy, yy = np.moveaxis(sums, -1, 0)
    a, b = np.asarray(stretch), np.asarray(shift)
    moved = (a * y + b * n, a * xy + b * x, a * a * yy + 2 * a * b * y + b * b * n)
    return np.stack([n, x, moved[0], xx, *moved[1:]], axis=-1)


class Spread(NamedTuple):
    """Means, and sums of squares and products about them."""

    n: Floats
    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    @classmethod
    def of(cls, sums: Floats) -> "Spread":
        n, x, y, xx, xy, yy = np.moveaxis(sums, -1, 0)
        units = np.maximum(n, 1)
        mean_x, mean_y = x / units, y / units
        about_x, about_y = xx - x * mean_x, yy - y * mean_y
        # What subtraction leaves of a constant column must not pass for variation.
        varies_x = (about_x > _ROUNDING * xx) & (n > 1)
        varies_y = (about_y > _ROUNDING * yy) & (n > 1)
        product = (xy - x * mean_y) * (varies_x & varies_y)
        return cls(n, mean_x, mean_y, about_x * varies_x, product, about_y * varies_y)

    def residual(self, slope: ArrayLike) -> Floats:
        """The sum of squares of `y - slope * x`."""
        b = np.asarray(slope)
        return np.asarray(np.maximum(self.yy - 2 * b * self.xy + b * b * self.xx, 0))

    @property
    def sd_x(self) -> Floats:
        """NaN unless x varies."""
        return np.sqrt(np.where(self.xx > 0, self.xx, np.nan) / np.maximum(self.n - 1, 1))

    @property
    def sd_y(self) -> Floats:
        return np.asarray(np.sqrt(self.yy / np.maximum(self.n - 1, 1)))


class Band(NamedTuple):
    """Many estimates with their half-widths. NaN is one that cannot be given."""

    estimate: Floats
    half_width: Floats

    def at(self, *index: int) -> Estimate | None:
        return Estimate.around(self.estimate[index], self.half_width[index])


class Reliability(NamedTuple):
    """The share of the reference's variance within groups that is ability, not chance."""

    value: float | Floats
    variance: float = 0
    estimated: bool = False
    floor_limit: float = 0
    """The value is raised to the floor that the scores set, but no higher than this."""
    long_test: bool = False
    """It is raised all the way, unless score and reference surely have little in common."""
    recent: float | None = None
    """The value in a restart, if it differs there: that holds fewer of a student's references."""

    def given(self, cells: Floats) -> "Reliability":
        """Raised to the lower limit of the squared correlation of score and reference.

        If their errors are independent, that square is the product of their reliabilities.
        """
        if not self.floor_limit:
            return self
        within, df = within_groups(cells)
        with np.errstate(all="ignore"):
            slope = within.xy / within.xx
            explained = slope * within.xy
            r = np.sqrt(explained / (explained + _usual_residual(Spread.of(cells), slope)))
            least, most = (
                np.maximum(np.tanh(np.arctanh(r) + side * SURE / np.sqrt(df - 1)), 0) ** 2
                for side in (-1, 1)
            )
        least = np.where(self.long_test & ~(most < _LITTLE_IN_COMMON), 1, least)
        value = np.fmax(self.value, np.minimum(least, self.floor_limit))
        return self._replace(value=value, floor_limit=0)

    def with_restarts(self, cells: Floats) -> "Reliability":
        """For the whole series, whose sums come first, and for each restart."""
        whole = self.given(cells[0]).value
        value = np.array([whole, *[self.recent or whole] * (len(cells) - 1)])
        return self._replace(value=value, floor_limit=self.floor_limit if self.recent else 0)

    def in_restarts(self, whole: Floats, looks: Codes) -> "Reliability":
        """For restarts that are alive at these looks. `whole` are the series' sums at each look."""
        if self.recent:
            return self._replace(value=self.recent)
        own = self.given(whole)
        return own._replace(value=np.broadcast_to(own.value, len(whole))[looks])

    @classmethod
    def of(cls, retests: Floats, settings: FairnessSettings) -> "Reliability":
        """The setting; else the slope of a second reference on the first; else the default.

        Where the two references are on different scales, their correlation stands in.
        """
        if settings.reliability is not None:
            return cls(settings.reliability)
        within, df = within_groups(retests)
        if df < _ENOUGH or not within.xx or not within.yy:
            return cls(DEFAULT_RELIABILITY)
        ratio = float(within.yy / within.xx)
        scale = 1 if 1 / _SAME_SCALE < ratio < _SAME_SCALE else ratio
        slope = within.xy / within.xx
        variance = float(within.residual(slope) / df / within.xx) / scale
        value = float(np.clip(slope / np.sqrt(scale), _LOWEST_RELIABILITY, 1))
        return cls(value, variance, estimated=True)


@dataclass(frozen=True)
class Scale:
    """The reference's SD, and the map that puts scores on its scale if that is asked for."""

    sd: Floats
    stretch: Floats
    shift: Floats

    @classmethod
    def of(cls, total: Floats, settings: FairnessSettings) -> "Scale":
        everyone = Spread.of(total)
        sd = everyone.sd_x
        if not settings.standardise:
            return cls(sd, np.ones_like(sd), np.zeros_like(sd))
        stretch = np.nan_to_num(sd / np.where(everyone.sd_y > 0, everyone.sd_y, np.nan), nan=1)
        return cls(sd, stretch, everyone.x - stretch * everyone.y)

    def __getitem__(self, looks: Codes) -> "Scale":
        return Scale(self.sd[looks], self.stretch[looks], self.shift[looks])

    def applied(self, cells: Floats) -> Floats:
        """Sums of groups, in SD of the reference."""
        unit = 1 / np.nan_to_num(self.sd, nan=np.inf)[..., None]
        moved = rescaled(cells, self.stretch[..., None], self.shift[..., None])
        return np.asarray(moved * unit[..., None] ** np.array([0, 1, 1, 2, 2, 2]))


@dataclass(frozen=True)
class Fit:
    """The line of score on ability that all groups are taken to share."""

    slope: Floats
    slope_variance: Floats
    residual_variance: Floats
    df: Floats

    @classmethod
    def of(cls, cells: Floats, reliability: Reliability) -> "Fit":
        """The pooled within-group slope on the reference, divided by its reliability."""
        (within, df), reliability = within_groups(cells), reliability.given(cells)
        xx = np.where(within.xx > 0, within.xx, np.nan)
        observed = within.xy / xx
        slope = observed / reliability.value
        variance = within.residual(observed) / df / xx + slope**2 * reliability.variance
        return cls(slope, variance / reliability.value**2, within.residual(slope) / df, df)

    @classmethod
    def raw(cls, cells: Floats) -> "Fit":
        """A slope of exactly 1, which gives score minus reference."""
        within, df = within_groups(cells)
        one = np.where(within.n > 0, 1.0, np.nan)
        return cls(one, 0 * one, within.residual(1) / df, df)

    def slope_band(self, alpha: ArrayLike) -> Band:
        return Band(self.slope, np.sqrt(self.slope_variance) * boundary(self.df, alpha, df=self.df))


def difference(one: Floats, other: Floats, fit: Fit, alpha: ArrayLike, smallest: int) -> Band:
    """How much higher `one` is scored than `other`, once the slope's share is taken out.

    The sums have two more axes than the fit and `alpha`. Each side's variance is its own or the
    pooled one, whichever is larger: a small group's own is too often far too low.
    """
    a, b = Spread.of(one), Spread.of(other)
    slope, slope_variance, pooled, df, level = (
        np.asarray(value)[..., None, None]
        for value in (fit.slope, fit.slope_variance, fit.residual_variance, fit.df, alpha)
    )
    n_a, n_b = (np.where(side.n >= smallest, side.n, np.nan) for side in (a, b))
    variance = (
        np.maximum(a.residual(slope) / (n_a - 1), pooled) / n_a
        + np.maximum(b.residual(slope) / (n_b - 1), pooled) / n_b
        + (a.x - b.x) ** 2 * slope_variance
    )
    half_width = np.sqrt(variance) * boundary(1 / (1 / n_a + 1 / n_b), level, df=df)
    estimate = a.y - b.y - slope * (a.x - b.x)
    return Band(np.where(np.isnan(half_width), np.nan, estimate), half_width)


def _usual_residual(each: Spread, slope: Floats) -> Floats:
    """Less what one group has far beyond the rest, so that uneven harm cannot excuse itself."""
    own, df = each.residual(slope[..., None]), np.maximum(each.n - 1, 0)
    rest, rest_df = (part.sum(axis=-1, keepdims=True) - part for part in (own, df))
    most = np.where(rest_df >= _ENOUGH, _UNEVEN * df * rest / rest_df, np.inf)
    return np.asarray(np.minimum(own, most).sum(axis=-1))


def within_groups(cells: Floats) -> tuple[Spread, Floats]:
    """The spread within groups, pooled, and its degrees of freedom about a line."""
    each = Spread.of(cells)
    within = Spread(*(part.sum(axis=-1) for part in each))
    df = within.n - np.count_nonzero(each.n, axis=-1) - 1
    if not np.ndim(df) and df < 1:
        return within._replace(xx=0 * within.xx), np.asarray(np.nan)
    return within, np.where(df >= 1, df, np.nan)
