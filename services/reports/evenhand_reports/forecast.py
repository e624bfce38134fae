"""From a student's standing to a range for upcoming work, in percent, and the fit of that step.

The measurement model says what share of work like their recent work a student should get right,
and how widely one session varies. A fit corrects that for the deployment: it is a logistic
regression of real results on what the model said before each, drawn towards the constants that
it would otherwise use. Its reach is the least at which the range held two results in three.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from evenhand.assessment import Assessment, Record
from evenhand.assessment.ability import Floats, blurred
from evenhand.assessment.pooling import Evidence, Pool, share_at
from evenhand.assessment.scoring import standing
from evenhand.events.reports import Forecast, Target

COVERAGE = 2 / 3
_STEP = 5
_STEADY_SD = 0.085
_STEADY_SESSIONS = 3
_FEWEST_STEPS, _UNKNOWN_STEPS = 3, 10
"""How long the next piece of work is taken to be: at least, and where sessions have no steps."""
_SESSIONS_TO_DOUBT_THE_MODEL = 4
"""With this many, a student's own scatter counts as much as the scatter that the model expects."""
_PULL = np.array([0.1, 1, 1, 1, 1])
"""Towards each earlier constant: a result's dispersion over that constant's prior variance."""
_NEWTON_STEPS = 25
_REACHES = np.linspace(0.05, 3, 119)


def percent_of(final: Assessment, evidence: Evidence | None) -> float | None:
    """The share of the session's steps that were right, or else what its score stands for."""
    if final.score is None or evidence is None:
        return None
    if not evidence.stated:
        return 100 * float(np.mean([seen.shown for seen in standing(final.observations)]))
    return 100 * float(share_at(final.score) if final.mastery is None else final.mastery)


class Outlook(NamedTuple):
    """What the measurement model expects of the next session. Shares run from 0 to 1."""

    expected: float
    dispersion: float
    """The variance of the share, over `expected * (1 - expected)`."""
    latest: float
    """The share in the latest session."""
    sessions: int
    steady: bool = False

    @classmethod
    def of(cls, pool: Pool, percents: Sequence[float]) -> Self:
        """`percents` are the results of the pool's sessions."""
        curve, weights, shares = pool.curve, pool.weights, np.array(percents) / 100
        lasting = pool.posterior.mass
        on_the_day = blurred(lasting, pool.model.error)
        on_the_day /= on_the_day.sum()
        expected = float(on_the_day @ curve)
        lengths = [len(evidence.steps) or _UNKNOWN_STEPS for _, evidence in pool.sessions]
        steps = max(float(np.average(lengths, weights=weights)), _FEWEST_STEPS)
        modelled = on_the_day @ ((curve - expected) ** 2 + curve * (1 - curve) / steps)
        scatter = weights @ (shares - np.average(shares, weights=weights)) ** 2
        trust, freedom = _SESSIONS_TO_DOUBT_THE_MODEL, weights.sum() - 1
        variance = (trust * modelled + scatter) / (trust + freedom)
        doubt = lasting @ (curve - lasting @ curve) ** 2 * variance / modelled
        return cls(
            expected,
            dispersion=float(variance / (expected * (1 - expected))),
            latest=float(shares[-1]),
            sessions=len(shares),
            steady=bool(len(shares) >= _STEADY_SESSIONS and doubt <= _STEADY_SD**2),
        )


class Fit(Record):
    """The forecast's constants. The defaults leave what the measurement model says as it is."""

    id: int | None = None
    of: Target = "session"
    coefficients: tuple[float, ...] = Field(
        default=(0, 1, 0, 0, 0),
        description="Of 1, the expected log odds, each of those over the number of sessions, "
        "and the latest session's share less the expected one.",
    )
    reach: float = Field(default=1, description="How many SDs the range runs either way.")
    results: int = Field(default=0, description="How many it was fitted to.")
    mean: float | None = Field(default=None, description="Of those results, in percent.")

    def forecast(self, outlook: Outlook) -> Forecast:
        terms, dispersion = _terms([outlook])
        middle = _logistic(terms @ self.coefficients)
        low, high = _range(middle, dispersion, self.reach)
        later = "steady" if outlook.steady else "rough"
        return Forecast(
            low=int(low[0]),
            middle=round(100 * middle[0]),
            high=int(high[0]),
            certainty="first_guess" if outlook.sessions == 1 else later,  # type: ignore[arg-type]
            of=self.of,
            fit=self.id,
        )

    def refitted(self, outlooks: Sequence[Outlook], percents: Sequence[float], of: Target) -> "Fit":
        """To the result that followed each outlook. Few results leave it near these constants."""
        (terms, dispersion), results = _terms(outlooks), np.array(percents)
        coefficients = start = np.array(self.coefficients)
        # No result's curvature exceeds a quarter, so steps by this bound cannot overshoot.
        bound = np.linalg.inv(terms.T @ terms / 4 + np.diag(_PULL))
        for _ in range(_NEWTON_STEPS):
            misses = results / 100 - _logistic(terms @ coefficients)
            coefficients = coefficients + bound @ (
                terms.T @ misses - _PULL * (coefficients - start)
            )
        low, high = _range(_logistic(terms @ coefficients), dispersion, _REACHES[:, None])
        held = ((low <= results) & (results <= high)).mean(axis=1)
        return Fit(
            of=of,
            coefficients=tuple(coefficients.round(6)),
            reach=round(_REACHES[min(int(np.searchsorted(held, COVERAGE)), len(held) - 1)], 6),
            results=len(results),
            mean=round(results.mean(), 2),
        )


def _terms(outlooks: Sequence[Outlook]) -> tuple[Floats, Floats]:
    """A row of the regression for each, and their dispersions.

    The material's prior counts most in the first sessions, so its error has terms that fade.
    """
    expected, dispersion, latest, sessions, _ = np.array(outlooks, dtype=float).T
    odds = np.log(expected / (1 - expected))
    columns = np.ones_like(odds), odds, 1 / sessions, odds / sessions, latest - expected
    return np.column_stack(columns), dispersion


def _logistic(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def _range(middle: Floats, dispersion: Floats, reach: Floats | float) -> tuple[Floats, Floats]:
    """In percent, rounded as it is shown, and never under two steps wide."""
    side = np.maximum(100 * reach * np.sqrt(dispersion * middle * (1 - middle)), _STEP)
    low, high = (_STEP * np.round((100 * middle + way * side) / _STEP) for way in (-1, 1))
    return np.clip(low, 0, 100 - 2 * _STEP), np.clip(high, 2 * _STEP, 100)
