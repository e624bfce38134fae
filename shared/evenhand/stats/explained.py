"""RSMTool's three fairness measures: how much of a grader's error the groups explain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import fdtrc

_MOST_GROUPS = 500
_LEVELS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Explained:
    r2: float
    """The gain in adjusted R squared from knowing the group. It may be slightly negative."""
    p: float


@dataclass(frozen=True)
class FairnessMeasures:
    overall_score_accuracy: Explained | None = None
    """Of the squared error."""
    overall_score_difference: Explained | None = None
    """Of the error."""
    conditional_score_difference: Explained | None = None
    """Of the error, among rows with the same reference score."""


def fairness_measures(
    score: ArrayLike, reference: ArrayLike, groups: ArrayLike
) -> FairnessMeasures:
    """Least squares on the rows, which are taken to be independent.

    Each distinct reference score is a category, so the conditional measure needs repeated ones.
    """
    m, h = np.asarray(score, float), np.asarray(reference, float)
    used = np.isfinite(m) & np.isfinite(h)
    names, group = np.unique(np.asarray(groups)[used], return_inverse=True)
    if not 1 < len(names) <= _MOST_GROUPS:
        return FairnessMeasures()
    error, same = m[used] - h[used], np.zeros_like(group)
    level = np.unique(h[used], return_inverse=True)[1]
    return FairnessMeasures(
        _explained(error**2, group, same),
        _explained(error, group, same),
        _explained(error, group, level),
    )


def _explained(
    y: NDArray[np.float64], group: NDArray[np.intp], level: NDArray[np.intp]
) -> Explained | None:
    """Compare y ~ level + group with y ~ level, the levels absorbed by taking out their means."""
    sizes = np.bincount(level)
    residual = y - (np.bincount(level, y) / sizes)[level]
    before = float(residual @ residual)
    if not before > 1e-20 * float(y @ y):
        return None
    strengths, directions = np.linalg.eigh(_group_information(group, level, sizes))
    real = strengths > 1e-12 * len(y) + 1e-9
    gained = float(
        ((np.bincount(group, residual) @ directions[:, real]) ** 2 / strengths[real]).sum()
    )
    added = int(real.sum())
    left = len(y) - len(sizes) - added
    if not added or left < 1:
        return None
    after = max(before - gained, 0.0)
    r2 = (before / (left + added) - after / left) / float(y.var(ddof=1))
    return Explained(r2, float(fdtrc(added, left, gained / added / (after / left))) if after else 0)


def _group_information(
    group: NDArray[np.intp], level: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.float64]:
    """X'X of the group indicators within levels. A level with one row adds nothing."""
    count = int(group.max()) + 1
    shared = (sizes > 1)[level]
    group, level = group[shared], (np.cumsum(sizes > 1) - 1)[level[shared]]
    information = np.diag(np.bincount(group, minlength=count).astype(float))
    for first in range(0, int((sizes > 1).sum()), _LEVELS_AT_ONCE):
        part = (level >= first) & (level < first + _LEVELS_AT_ONCE)
        cell = (level[part] - first) * count + group[part]
        cells = np.bincount(cell, minlength=(cell.max() // count + 1) * count).reshape(-1, count)
        information -= cells.T @ (cells / cells.sum(axis=1, keepdims=True))
    return information
