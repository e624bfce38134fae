"""Raw and adjusted gaps from sums. Leading axes are free: restarts, looks or reliabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenhand.fairness import sums
from evenhand.fairness.sessions import Codes
from evenhand.fairness.settings import DEFAULT_RELIABILITY, FairnessSettings
from evenhand.fairness.sums import Spread
from evenhand.stats.sequences import Estimate, Floats, boundary

_RETESTS_NEEDED = 30
_LOWEST_RELIABILITY = 0.1
_SAME_SCALE = 4.0


class Band(NamedTuple):
    """Many estimates with their half-widths. NaN is one that cannot be given."""

    estimate: Floats
    half_width: Floats

    def at(self, *index: int) -> Estimate | None:
        return Estimate.around(self.estimate[index], self.half_width[index])


class Reliability(NamedTuple):
    """The share of the reference's variance within groups that is ability, not chance."""

    value: float
    variance: float = 0
    estimated: bool = False

    @classmethod
    def of(cls, retests: Floats, settings: FairnessSettings) -> "Reliability":
        """The setting; else the slope of a second reference on the first; else the default.

        Where the two references are on different scales, their correlation stands in.
        """
        if settings.reliability is not None:
            return cls(settings.reliability)
        within, df = _within(retests)
        if df < _RETESTS_NEEDED or not within.xx or not within.yy:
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
        moved = sums.rescaled(cells, self.stretch[..., None], self.shift[..., None])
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
        within, df = _within(cells)
        xx = np.where(within.xx > 0, within.xx, np.nan)
        observed = within.xy / xx
        slope = observed / reliability.value
        variance = within.residual(observed) / df / xx + slope**2 * reliability.variance
        return cls(slope, variance / reliability.value**2, within.residual(slope) / df, df)

    @classmethod
    def raw(cls, cells: Floats) -> "Fit":
        """A slope of exactly 1, which gives score minus reference."""
        within, df = _within(cells)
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


def _within(cells: Floats) -> tuple[Spread, Floats]:
    """The spread within groups, pooled, and its degrees of freedom about a line."""
    each = Spread.of(cells)
    within = Spread(*(part.sum(axis=-1) for part in each))
    df = within.n - np.count_nonzero(each.n, axis=-1) - 1
    if not np.ndim(df) and df < 1:
        return within._replace(xx=0 * within.xx), np.asarray(np.nan)
    return within, np.where(df >= 1, df, np.nan)
