"""One-look tests of whether groups differ. Each takes one sample a group, of independent values.

A test that cannot be computed, as with one group or no variation, gives None.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Sample = NDArray[np.float64]

_FEWEST_FOR_SHAPIRO, _MOST_FOR_SHAPIRO = 3, 5000


@dataclass(frozen=True)
class Anova:
    f: float
    p: float
    df_between: int
    df_within: int
    ss_between: float
    ss_within: float
    r2: float
    residual_sd: float


@dataclass(frozen=True)
class Welch:
    f: float
    p: float
    df_between: int
    df_within: float


@dataclass(frozen=True)
class KruskalWallis:
    h: float
    p: float
    df: int


@dataclass(frozen=True)
class ShapiroWilk:
    w: float
    p: float
    n: int


@dataclass(frozen=True)
class BoxCox:
    shift: float
    power: float
    values: Sample


@dataclass(frozen=True)
class Contrast:
    first: int
    second: int
    difference: float
    """The first sample's mean less the second's."""
    low: float
    high: float
    p: float


def box_cox(values: Sample) -> BoxCox | None:
    """Shift so that the least is 1, then (x^power - 1) / power with the likeliest power."""
    if not _varies(values):
        return None
    shift = 1 - float(values.min())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            transformed, power = stats.boxcox(values + shift)
        except (ValueError, RuntimeError):
            return None
    usable = np.abs(transformed).max() < np.sqrt(np.finfo(float).max) / len(values)
    return BoxCox(shift, float(power), np.asarray(transformed, float)) if usable else None


def shapiro_wilk(samples: Sequence[Sample]) -> ShapiroWilk | None:
    """Of the residuals from the group means; of a fixed random 5,000, the test's limit, if more."""
    if not any(map(_varies, samples)) or sum(map(len, samples)) < _FEWEST_FOR_SHAPIRO:
        return None
    residuals = np.sort(np.concatenate([sample - sample.mean() for sample in samples]))
    if len(residuals) > _MOST_FOR_SHAPIRO:
        residuals = np.random.default_rng(0).choice(residuals, _MOST_FOR_SHAPIRO, replace=False)
    result = stats.shapiro(residuals / (np.ptp(residuals) or 1))
    return ShapiroWilk(float(result.statistic), float(result.pvalue), len(residuals))


def anova(samples: Sequence[Sample]) -> Anova | None:
    """One-way, assuming normal residuals of equal variance.

    SciPy's `f_oneway` finds the variation within groups by subtraction, so its F can be negative
    where groups lie far apart and barely vary.
    """
    if len(samples) <= 1 or not any(map(_varies, samples)):
        return None
    # Leading digits that all values share would otherwise swamp the differences.
    centred = [sample - samples[0][0] for sample in samples]
    sizes, means = np.array([len(s) for s in centred]), np.array([s.mean() for s in centred])
    between = float(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
    within = float(sum(s.var() * len(s) for s in centred))
    df = len(sizes) - 1, int(sizes.sum()) - len(sizes)
    f = between / df[0] / (within / df[1])
    r2, sd = between / (between + within), (within / df[1]) ** 0.5
    return Anova(f, float(stats.f.sf(f, *df)), *df, between, within, r2, sd)


def welch(samples: Sequence[Sample]) -> Welch | None:
    """Welch's ANOVA, which allows unequal variances. A sample that does not vary is left out."""
    samples = [sample for sample in samples if _varies(sample)]
    k = len(samples)
    if k <= 1:
        return None
    sizes, means = np.array([len(s) for s in samples]), np.array([s.mean() for s in samples])
    weights = sizes / np.array([s.var(ddof=1) for s in samples])
    shares = weights / weights.sum()
    doubt = float(((1 - shares) ** 2 / (sizes - 1)).sum()) / (k * k - 1)
    f = float(weights @ (means - shares @ means) ** 2) / (k - 1) / (1 + 2 * (k - 2) * doubt)
    return Welch(f, float(stats.f.sf(f, k - 1, 1 / (3 * doubt))), k - 1, 1 / (3 * doubt))


def kruskal_wallis(samples: Sequence[Sample]) -> KruskalWallis | None:
    """By ranks, corrected for ties."""
    if len(samples) <= 1 or not _varies(np.concatenate(samples)):
        return None
    result = stats.kruskal(*samples)
    return KruskalWallis(float(result.statistic), float(result.pvalue), len(samples) - 1)


def tukey(
    samples: Sequence[Sample], among: Sequence[int] | None = None, alpha: float = 0.05
) -> list[Contrast]:
    """Tukey's HSD in Kramer's form for unequal sizes.

    The error rate is shared by all pairs, though only those `among` some samples are returned.
    SciPy's `tukey_hsd` would integrate for every pair, and refuses a sample of one.
    """
    table = anova(samples)
    pairs = list(combinations(range(len(samples)) if among is None else among, 2))
    if table is None or not pairs:
        return []
    contrasts = []
    with warnings.catch_warnings():
        # Far in the tail, SciPy's integration complains of p-values that are as good as zero.
        warnings.simplefilter("ignore")
        ranges = stats.studentized_range(len(samples), table.df_within)
        critical = float(ranges.isf(alpha))
        for a, b in pairs:
            gap = float(samples[a].mean() - samples[b].mean())
            error = table.residual_sd * ((1 / len(samples[a]) + 1 / len(samples[b])) / 2) ** 0.5
            p = min(max(float(ranges.sf(abs(gap) / error)), 0.0), 1.0)
            contrasts.append(Contrast(a, b, gap, gap - critical * error, gap + critical * error, p))
    return contrasts


def _varies(sample: Sample) -> bool:
    return len(sample) > 1 and bool(np.ptp(sample) > 1e-13 * np.abs(sample).max())
