"""One-sided tests by betting, which stay valid however often one looks.

For units of variance 1 whose sum is S, a bet b turns a wealth of 1 into exp(b S - n b^2 / 2). If
their mean is 0, the chance that the wealth ever reaches 1 / alpha is at most alpha (Ville's
inequality). The bets are spread as Normal(c / sqrt(rho), 1 / rho). With r = n / rho, their mean
wealth reaches 1 / alpha when the mean of the units is this many standard errors above 0:

    sqrt((1 + 1 / r) * (c^2 + log(1 + r) + 2 * log(1 / alpha))) - c / sqrt(r)
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evenhand.stats.sequences import Floats

_LEAN = 2.0
"""c: nearly all of the stake is on one side."""


def threshold(n: ArrayLike, alpha: ArrayLike, bet: ArrayLike | None, df: ArrayLike = 1e9) -> Floats:
    """In standard errors. It is lowest for a true mean of about `bet` SD of a unit.

    `df` widens it for an estimated variance, as in `sequences.boundary`. With no bet, it is the
    usual threshold for a single look.
    """
    with np.errstate(all="ignore"):
        units = np.asarray(n, dtype=float)
        if bet is None:
            z = np.where(units > 0, -np.vectorize(NormalDist().inv_cdf)(alpha), np.nan)
        else:
            r = units * (np.asarray(bet) / _LEAN) ** 2
            stake = _LEAN**2 + np.log1p(r) - 2 * np.log(np.asarray(alpha, dtype=float))
            z = np.sqrt((1 + 1 / r) * stake) - _LEAN / np.sqrt(r)
        freedom = np.where(np.asarray(df) >= 1, df, np.nan)
        return np.asarray(np.sqrt(freedom * np.expm1(z * z / (freedom - 0.5))))


def units_needed(n: float, excess: float, alpha: float, bet: ArrayLike | None) -> float:
    """How many units in all make the margin `excess` times narrower than it is with n."""
    needed, now = n, float(threshold(n, alpha, bet))
    for _ in range(12):  # the threshold changes slowly with n, so this settles
        needed = n * max(1, (excess * float(threshold(needed, alpha, bet)) / now) ** 2)
    return needed
