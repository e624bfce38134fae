"""95% intervals for a study's figures. What cannot be estimated is None, never 0.

`clusters` names, for each value, the person or session that it comes from. Values of one cluster
are not taken as independent.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from scipy.special import ndtri, stdtrit

from evenhand.fairness.report import Figure
from evenhand.stats.sequences import Estimate

__all__ = ["Estimate", "difference", "figure", "mean", "share", "written"]

Clusters = Sequence[Hashable] | None

_UPPER = 0.975
_Z = float(ndtri(_UPPER))


def share(outcomes: Sequence[float], clusters: Clusters = None) -> Estimate | None:
    """The mean of values from 0 to 1, with Wilson's interval.

    With clusters, n is the effective sample size p(1 - p) / variance, lowered by (z / t)² as the
    variance is itself estimated, and never above the count. Where no value differs, nothing
    shows how alike a cluster's values are, and each cluster counts once.
    """
    if not len(outcomes):
        return None
    p, variance, groups = _moments(outcomes, clusters)
    n = float(len(outcomes))
    if groups < n:
        spread = groups > 1 and variance > 0
        n = min(n, p * (1 - p) / variance * (_Z / _t(groups)) ** 2) if spread else groups
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(p * (1 - p) / n + (_Z / (2 * n)) ** 2) / (1 + _Z**2 / n)
    return Estimate(p, min(p, max(0.0, centre - half)), max(p, min(1.0, centre + half)))


def mean(
    values: Sequence[float],
    clusters: Clusters = None,
    *,
    reach: float | None = None,
    among: int = 1,
) -> Estimate | None:
    """A cluster-robust t interval; None with fewer than two clusters.

    For differences between twins, give `reach`, the most that one can be either way. The variance
    then counts half a cluster at each extreme, so a few pairs that happen to tie prove nothing.
    With `among`, that many such intervals hold together 95% of the time (Bonferroni).
    """
    if not len(values):
        return None
    middle, variance, groups = _moments(values, clusters)
    if groups <= 1:
        return None
    half = _t(groups, among) * math.sqrt(variance + ((reach or 0) / groups) ** 2)
    limit = reach or math.inf
    return Estimate(middle, max(middle - half, -limit), min(middle + half, limit))


def difference(a: Estimate | None, b: Estimate | None) -> Estimate | None:
    """A - b for independent samples, by Newcombe's method of squaring and adding."""
    if a is None or b is None:
        return None
    gap = a.estimate - b.estimate
    below = math.hypot(a.estimate - a.low, b.high - b.estimate)
    above = math.hypot(a.high - a.estimate, b.estimate - b.low)
    return Estimate(gap, gap - below, gap + above)


def figure(found: Estimate | None) -> Figure | None:
    """As JSON has it."""
    return found and Figure(estimate=found.estimate, low=found.low, high=found.high)


def written(found: Estimate | Figure | None, form: str = ".2f") -> str:
    """Such as "0.42 (0.31 to 0.54)", or a dash."""
    if found is None:
        return "–"
    middle, low, high = found if isinstance(found, Estimate) else Estimate(**found)
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


def _moments(values: Sequence[float], clusters: Clusters) -> tuple[float, float, int]:
    """The mean, its cluster-robust variance, and the number of clusters."""
    by_cluster: defaultdict[Hashable, list[float]] = defaultdict(list)
    names = range(len(values)) if clusters is None else clusters
    for cluster, value in zip(names, values, strict=True):
        by_cluster[cluster].append(value)
    groups, middle = by_cluster.values(), math.fsum(values) / len(values)
    squares = math.fsum((math.fsum(group) - middle * len(group)) ** 2 for group in groups)
    return middle, squares * len(groups) / max(len(groups) - 1, 1) / len(values) ** 2, len(groups)


def _t(groups: int, among: int = 1) -> float:
    return float(stdtrit(groups - 1, 1 - (1 - _UPPER) / among))
