"""Whether two independent samples are alike, which finding no difference never shows."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import nctdtrinc, stdtr, stdtrit

from evenhand.stats.agreement import finite

_QUANTILES = 2000


@dataclass(frozen=True)
class Equivalence:
    difference: float
    low: float
    """Of the 1 - 2 alpha interval, which lies inside the margin just when TOST passes."""
    high: float
    tost_p: float
    equivalent: bool
    probability_equivalent: float
    detectable_gap: float | None


def equivalence(
    a: NDArray[np.float64],
    b: NDArray[np.float64],
    margin: float,
    *,
    alpha: float = 0.05,
    power: float = 0.8,
) -> Equivalence | None:
    """Is mean(a) - mean(b) within the margin? Normal means, with variances that may differ.

    `tost_p` is the larger of two one-sided Welch tests. `probability_equivalent` is the posterior
    under Jeffreys' priors, where each mean follows its own t distribution. `detectable_gap` is
    the least true difference that a two-sided Welch test finds with the given power.
    """
    if min(len(a), len(b)) <= 1:
        return None
    # Each mean's standard error and degrees of freedom, the more certain mean first.
    (narrow, narrow_df), (wide, wide_df) = sorted(
        (float(sample.std(ddof=1)) / math.sqrt(len(sample)), len(sample) - 1) for sample in (a, b)
    )
    error = math.hypot(narrow, wide)
    if not error > 1e-13 * max(abs(a.mean()), abs(b.mean()), margin):
        return None
    difference = float(a.mean() - b.mean())
    df = 1 / ((narrow / error) ** 4 / narrow_df + (wide / error) ** 4 / wide_df)
    p = float(stdtr(df, (abs(difference) - margin) / error))
    half = error * float(stdtrit(df, 1 - alpha))

    centres = difference + narrow * stdtrit(narrow_df, (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    inside = stdtr(wide_df, (margin - centres) / wide) - stdtr(wide_df, (-margin - centres) / wide)
    needed = float(nctdtrinc(df, 1 - power, stdtrit(df, 1 - alpha / 2)))
    return Equivalence(
        difference,
        difference - half,
        difference + half,
        tost_p=p,
        equivalent=p < alpha,
        probability_equivalent=float(inside.mean()),
        detectable_gap=finite(needed * error),
    )
