"""How much a grader disagrees with itself when it grades the same thing again."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Repeatability:
    sessions: int
    """How many were scored at least twice. No other session counts."""
    sd: float | None = None
    """The pooled within-session SD, in the scores' own units."""
    icc: float | None = None
    """ICC(1,1): the share of a single score's variance that lies between sessions."""


def repeatability(runs: Iterable[Sequence[float]] | NDArray[np.float64]) -> Repeatability:
    """From each session's scores: lists of any lengths, or rows of an array with NaN for none."""
    if not isinstance(runs, np.ndarray):
        lists = list(runs)
        runs = np.full((len(lists), max(map(len, lists), default=0)), np.nan)
        for row, scores in zip(runs, lists, strict=True):
            row[: len(scores)] = scores
    counts = np.isfinite(runs).sum(axis=1)
    repeated = np.where(np.isfinite(runs), runs, np.nan)[counts > 1]
    means = np.nanmean(repeated, axis=1)
    within = float(np.nansum((repeated - means[:, None]) ** 2))
    return repeatability_from(counts[counts > 1], means, within)


def repeatability_from(counts: ArrayLike, means: ArrayLike, within: float) -> Repeatability:
    """From each repeated session's count and mean, and the sum of squares about those means.

    One-way random effects, as runs have no identity across sessions:
    sd = sqrt(MSW) and icc = (MSB - MSW) / (MSB + (k - 1) MSW), where for N scores of n sessions
    k = (N - sum(count^2) / N) / (n - 1), the usual number of runs when they are unequal.
    """
    sizes, centres = np.asarray(counts, float), np.asarray(means, float)
    sessions, scores = len(sizes), float(sizes.sum())
    freedom = int(scores) - sessions
    if freedom < 1:
        return Repeatability(sessions)
    mean_within = max(within, 0.0) / freedom
    icc = None
    if sessions > 1:
        centres = centres - centres[0]
        mean_between = float(sizes @ (centres - sizes @ centres / scores) ** 2) / (sessions - 1)
        runs = (scores - float(sizes @ sizes) / scores) / (sessions - 1)
        total = mean_between + (runs - 1) * mean_within
        rounding = (1e-12 * float(np.abs(np.asarray(means, float)).max())) ** 2
        icc = (mean_between - mean_within) / total if total > rounding else None
    return Repeatability(sessions, math.sqrt(mean_within), icc)
