"""How well scores agree with a reference, by the definitions of ETS's RSMTool.

Scores are taken as they are: never rounded, trimmed or dropped for being zero. A figure that
cannot be computed is None.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Moments:
    """All that most of the figures need. The variances and the covariance divide by n."""

    n: int
    mean_score: float
    mean_reference: float
    var_score: float
    var_reference: float
    covariance: float

    @classmethod
    def of(cls, score: ArrayLike, reference: ArrayLike) -> "Moments":
        """Of the rows that have both."""
        m, h = _complete(score, reference)
        if not len(m):
            return cls(0, 0, 0, 0, 0, 0)
        covariance = float(np.mean((m - m.mean()) * (h - h.mean())))
        means, variances = (float(m.mean()), float(h.mean())), (float(m.var()), float(h.var()))
        return cls(len(m), *means, *variances, covariance)

    @property
    def sd_score(self) -> float | None:
        return self._sd(self.var_score, self.mean_score)

    @property
    def sd_reference(self) -> float | None:
        return self._sd(self.var_reference, self.mean_reference)

    def _sd(self, variance: float, mean: float) -> float | None:
        """With n - 1. None, not a rounding error, when all values are the same."""
        if self.n <= 1 or not math.sqrt(max(variance, 0)) > _ROUNDING * abs(mean):
            return None
        return finite(math.sqrt(variance * self.n / (self.n - 1)))


@dataclass(frozen=True)
class Agreement:
    n: int
    qwk: float | None = None
    r: float | None = None
    smd: float | None = None
    rmse: float | None = None
    prmse: float | None = None
    r2: float | None = None


def agreement(score: ArrayLike, reference: ArrayLike, second: ArrayLike | None = None) -> Agreement:
    """Over the rows with a score and a reference. `second` is NaN where there is none."""
    figures = agreement_from(Moments.of(score, reference))
    return figures if second is None else replace(figures, prmse=prmse(score, reference, second))


def agreement_from(moments: Moments) -> Agreement:
    """Every figure but PRMSE.

    With M the score, H the reference and d = mean(M) - mean(H):
    QWK = 2 cov(M, H) / (var(M) + var(H) + d^2), SMD = d / sd(H), R2 = 1 - MSE / var(H).
    """
    if not moments.n:
        return Agreement(0)
    shift = moments.mean_score - moments.mean_reference
    apart = moments.var_score + moments.var_reference + shift * shift
    mse = max(apart - 2 * moments.covariance, 0.0)
    sd_score, sd_reference = moments.sd_score, moments.sd_reference
    qwk = r = None
    if sd_score and sd_reference:
        r = moments.covariance / math.sqrt(moments.var_score) / math.sqrt(moments.var_reference)
        r = min(max(r, -1.0), 1.0)
    if moments.n > 1 and math.sqrt(max(apart, 0)) > _ROUNDING * abs(moments.mean_reference):
        qwk = 2 * moments.covariance / apart
    return Agreement(
        moments.n,
        qwk=finite(qwk),
        r=finite(r),
        smd=finite(shift / sd_reference) if sd_reference else None,
        rmse=finite(math.sqrt(mse)),
        r2=finite(1 - mse / moments.var_reference) if sd_reference else None,
    )


def dsm(everyone: Moments, mean_score: float, mean_reference: float) -> float | None:
    """A group's difference of standardised means: its mean z of score less that of reference."""
    if not everyone.sd_score or not everyone.sd_reference:
        return None
    return finite(
        (mean_score - everyone.mean_score) / everyone.sd_score
        - (mean_reference - everyone.mean_reference) / everyone.sd_reference
    )


def error_variance(reference: ArrayLike, second: ArrayLike) -> float | None:
    """Of one reference score: half the mean squared difference between the two."""
    first, other = _complete(reference, second)
    return finite(np.mean((first - other) ** 2) / 2) if len(first) else None


def reliability(reference: ArrayLike, second: ArrayLike) -> float | None:
    """Of one reference score, as its correlation with a parallel one."""
    return agreement(second, reference).r


def prmse(score: ArrayLike, reference: ArrayLike, second: ArrayLike) -> float | None:
    """The share of the true scores' variance that the score predicts.

    Only some rows need a second reference. With c references on a row, their mean H, C = sum(c)
    and the error variance e: PRMSE = 1 - MSE / V, where MSE = (sum(c (H - M)^2) - n e) / C and
    V = (sum(c (H - mean(H))^2) - (n - 1) e) / (C - sum(c^2) / C).
    """
    m, first, other = (np.asarray(x, float) for x in (score, reference, second))
    used = np.isfinite(m) & np.isfinite(first)
    m, first, other = m[used], first[used], other[used]
    error = error_variance(first, other)
    if error is None or len(m) <= 1:
        return None
    twice = np.isfinite(other)
    counts, h = 1.0 + twice, np.where(twice, (first + other) / 2, first)
    total = counts.sum()
    mse = (counts @ (h - m) ** 2 - len(m) * error) / total
    h = h - h[0]
    spread = counts @ (h - counts @ h / total) ** 2 - (len(m) - 1) * error
    return finite(1 - mse * (total - counts @ counts / total) / spread) if spread > 0 else None


def finite(value: float | np.floating | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _complete(a: ArrayLike, b: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x, y = np.asarray(a, float), np.asarray(b, float)
    both = np.isfinite(x) & np.isfinite(y)
    return x[both], y[both]
