"""The six sums from which every gap follows. They add and subtract, so they can be kept live.

The last axis of an array of sums is n, x, y, xx, xy, yy, where x is the reference and y the score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evenhand.fairness.sessions import Codes
from evenhand.stats.sequences import Floats

WIDTH = 6
_ROUNDING = 1e-12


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
