"""Putting a grader's scores on the reference scale. The fit is never shown anyone's group."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import Self

import numpy as np
from pydantic import Field

from evenhand.assessment import Ability, Assessment, Line, Scoring, scale
from evenhand.assessment.ability import Floats, Steps, centre, density, log_likelihood
from evenhand.assessment.scoring import raw_score
from evenhand.errors import InputError
from evenhand.stats.sampling import kish
from evenhand.versioned import Versioned, digest

CALIBRATED = "+calibration"
"""What a grader's version holds once a calibration is applied."""
LEAST_STUDENTS = 30
_SHIFT_SD = 150
_Z = NormalDist().inv_cdf(0.95)


class Calibration(Versioned):
    grader: str | None = Field(default=None, description="The version that it was fitted for.")
    line: Line
    ability: Ability | None = Field(default=None, description="If it was fitted to the steps.")
    students: int
    correlation: float
    mean_excess: float = Field(description="Mean score less mean reference; above 0, overpositive.")

    def applied(self, scoring: Scoring) -> Scoring:
        ability = scoring.ability and (self.ability or scoring.ability)
        return scoring.model_copy(update={"calibration": self.line, "ability": ability})

    def fingerprinted(self) -> Self:
        """As release 0.2.0 took it, so that a file of that release keeps its series."""
        content = self.model_dump_json(exclude=None if self.ability else {"ability"})
        return self.model_copy(update={"version": f"{self.version}.{digest(content)}"})


def fit(
    students: Sequence[str],
    scores: Sequence[float],
    references: Sequence[float],
    grader: str | None,
    weights: Sequence[float] | None = None,
) -> Calibration:
    """Linear equating: calibrated scores get the mean and SD of the reference scores.

    A regression would shrink scores toward the mean, and so under-score any group whose mean is
    high. Each student counts once, however many sessions they have. A sample that was drawn
    with unequal chances brings its own `weights`.
    """
    sessions = Counter(students)
    if len(sessions) < LEAST_STUDENTS:
        raise InputError(
            f"A calibration needs {LEAST_STUDENTS} students with both a score and a reference "
            f"score; there are {len(sessions)}."
        )
    if len(set(scores)) == 1 or len(set(references)) == 1:
        raise InputError("The scores or the reference scores are all the same: there is no scale.")
    weights = weights or [1 / sessions[student] for student in students]
    effective = kish(np.bincount(np.unique(students, return_inverse=True)[1], weights))
    centre, target = fmean(scores, weights), fmean(references, weights)
    given, wanted = [s - centre for s in scores], [r - target for r in references]

    def covariance(ones: list[float], others: list[float]) -> float:
        return fmean([one * other for one, other in zip(ones, others, strict=True)], weights)

    spread, wanted_spread = (math.sqrt(covariance(each, each)) for each in (given, wanted))
    correlation = min(1.0, covariance(given, wanted) / (spread * wanted_spread))
    if correlation <= math.tanh(_Z / math.sqrt(max(effective - 3, 1))):
        raise InputError(
            f"The scores do not clearly follow the reference scores (r = {correlation:.2f} over "
            f"{len(sessions)} students). Stretching them would only stretch noise."
        )
    slope = wanted_spread / spread
    # The second factor allows for the two figures that were fitted on these same students.
    error = wanted_spread * math.sqrt(2 * (1 - correlation) * (1 + 4 / effective))
    decimals = scale.current().decimals + 1
    line = Line(
        intercept=round(target - slope * centre, 3),
        slope=round(slope, 6),
        error=round(error, decimals),
    )
    return Calibration(
        version="calibration",
        grader=grader,
        line=line,
        students=len(sessions),
        correlation=round(correlation, 3),
        mean_excess=round(centre - target, decimals),
    )


def fit_to_steps(
    students: Sequence[str],
    results: Sequence[Assessment],
    references: Sequence[float],
    grader: str | None,
    weights: Sequence[float] | None = None,
) -> Calibration:
    """The measurement model by maximum likelihood, then the line on the scores that it gives."""
    scorings = [result.scoring for result in results if result.scoring and result.scoring.ability]
    if len(scorings) < len(results):
        raise InputError("Some of these results hold no judged steps. Fit them without --steps.")
    before = fit(students, [result.score or 0 for result in results], references, grader, weights)
    sessions = Counter(students)
    shares = np.array(weights or [1 / sessions[student] for student in students])
    shares *= len(sessions) / shares.sum()
    steps = [Steps.of(result.observations) for result in results]
    shift, stretch = scale.current().conversion
    abilities = (np.array(references) - shift) / stretch
    start = _likeliest_prior(scorings, abilities, shares)
    ability = _likeliest(start, scorings[0].error, steps, abilities, shares)
    rescored = [
        shift
        + stretch * raw_score(scoring.model_copy(update={"ability": ability}), result.observations)
        for scoring, result in zip(scorings, results, strict=True)
    ]
    fitted = fit(students, rescored, references, grader, weights)
    return fitted.model_copy(update={"ability": ability, "mean_excess": before.mean_excess})


def _likeliest_prior(scorings: Sequence[Scoring], references: Floats, shares: Floats) -> Ability:
    """Where students lie for the material that they work on, and how many are far ahead of it.

    A weak prior holds each figure near the rubric's, for all may have had one grade's material.
    """
    from scipy import optimize, special

    start = scorings[0].ability or Ability()
    materials = [scoring.material for scoring in scorings if scoring.material]
    if len(materials) < len(scorings):
        raise InputError("Some of these results are of a grader from before 0.4.0. Regrade them.")
    typical, lead = np.array([(each.typical, each.lead) for each in materials]).T
    excess = float(np.average(references - centre(start, typical), weights=shares))
    usual = float(centre(Ability(mean=0, follows=1), float(np.average(typical, weights=shares))))

    def model(moved: Floats) -> Ability:
        fitted = {
            "mean": start.mean + excess + start.sd * moved[0] - usual * moved[1],
            "follows": start.follows + moved[1],
            "sd": start.sd * math.exp(moved[2]),
            "ahead_sd": start.ahead_sd * math.exp(moved[2]),
            "ahead": start.ahead and special.expit(special.logit(start.ahead) + moved[3]),
        }
        return start.model_copy(update={name: float(value) for name, value in fitted.items()})

    def loss(moved: Floats) -> float:
        own = model(moved)
        each = density(own, references - centre(own, typical), lead) + np.finfo(float).tiny
        return float(moved @ moved / 2 - shares @ np.log(each))

    return model(optimize.minimize(loss, np.zeros(4), bounds=[(-6, 6), *[(-3, 3)] * 3]).x)


def _likeliest(
    start: Ability, error: float, sessions: Sequence[Steps], references: Floats, shares: Floats
) -> Ability:
    """Where the steps' difficulties really lie, how far apart, and how sharply one parts students.

    The references stand for each student's ability, and the session's own error is integrated
    out. A weak prior again holds each figure near the rubric's.
    """
    from scipy import optimize, special

    steps = Steps(*map(np.concatenate, zip(*sessions, strict=True)))
    counts = [len(each.credit) for each in sessions]
    firsts, usual = np.cumsum([0, *counts[:-1]]), float(steps.difficulty.mean())
    nodes, masses = np.polynomial.hermite_e.hermegauss(15)
    abilities = np.repeat(references, counts) + error * nodes[:, None]

    def model(moved: Floats) -> Ability:
        stretch, width = 1 + moved[1], start.width * math.exp(moved[2])
        shift = usual * (1 - stretch) + _SHIFT_SD * moved[0]
        fitted = {"stretch": stretch, "shift": shift, "width": width}
        return start.model_copy(update={name: float(value) for name, value in fitted.items()})

    def loss(moved: Floats) -> float:
        each = np.add.reduceat(log_likelihood(model(moved), steps, abilities), firsts, axis=1)
        return float(moved @ moved / 2 - shares @ special.logsumexp(each, 0, masses[:, None]))

    found = optimize.minimize(loss, np.zeros(3), bounds=[(-6, 6), (-1, 3), (-2, 3)])
    return Ability(**{name: round(value, 4) for name, value in model(found.x)})
