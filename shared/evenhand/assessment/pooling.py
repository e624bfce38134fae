"""A student's standing: the model in `ability`, over several sessions of one subject.

Ability wanders between sessions as a random walk, which allows for growth. Each session's
likelihood is carried forward through that walk, and the product meets the prior once, at the end.
So the material says where a student probably is now, and repeating it adds nothing.

A score that does not follow from steps (a holistic one, a reviewer's, or one of version 0.2.0) is
a normal reading of ability. Whoever gave it had seen the material, so it brings no prior.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from evenhand.assessment import Ability, Assessment, Material, Record, Scoring, scale
from evenhand.assessment.ability import (
    GRID,
    Floats,
    Posterior,
    Rows,
    Steps,
    blurred,
    chance_right,
    likelihood,
    prior,
    rows_of,
)
from evenhand.assessment.scoring import Z, conversion, raw_score, standing

MOST_SESSIONS = 40
"""The walk leaves earlier ones with next to no weight."""
_WALK_A_MONTH, _WALK_A_SESSION = 25, 10
"""SDs of the change in a student's ability, in points of the rubric's scale. Both are assumed."""
_MONTH = timedelta(days=30)
_NO_MODEL = Scoring(floor=0, span=0, error=50)
_SHARES_AT_OUTER_CUTS = (0.6, 0.9)
_SUREST = 0.02
_STEP_INFORMATION = 0.16
"""About what one step tells of ability, in units of the curve's width."""
_FLATTEST = 0.05
"""Of a curve, for each width. Beyond it, a step says too little to place the student."""
_NEVER_RULED_OUT = 1e-100


class Evidence(Record):
    """All that one graded session says of ability. It holds none of the student's words."""

    scoring: Scoring = _NO_MODEL
    steps: Rows = Field(default=(), description="Each as a row of `Steps`.")
    stated: tuple[float, float] | None = Field(
        default=None,
        description="A score that the steps do not give, and its SD, on the rubric's scale.",
    )

    @classmethod
    def of(cls, final: Assessment, *, reviewed: bool = False) -> Self | None:
        if final.score is None:
            return None
        scoring, counted = final.scoring or _NO_MODEL, standing(final.observations)
        steps = rows_of(counted)
        shift, stretch = conversion(scoring)
        score = (final.score - shift) / stretch
        if scoring.ability and steps:
            rounding = 10.0 ** -scale.current().decimals / stretch
            if not reviewed or abs(raw_score(scoring, counted) - score) <= rounding:
                return cls(scoring=scoring, steps=steps)
        width = (final.interval.high - final.interval.low) / stretch if final.interval else 0
        sd = max(width / (2 * Z), _NO_MODEL.error)
        return cls(scoring=scoring, steps=steps, stated=(score, sd))


class Session(NamedTuple):
    at: datetime
    evidence: Evidence


class Standing(Record):
    """A student's ability as of their latest session, with its 90% interval."""

    score: float
    low: float
    high: float
    sessions: int = Field(description="How many were pooled.")


@dataclass(frozen=True)
class Pool:
    """One student's graded sessions in a subject, oldest first, and never none."""

    sessions: Sequence[Session]

    @cached_property
    def model(self) -> Scoring:
        """The newest constants and calibration, by which every session's steps are read."""
        return max(
            (evidence.scoring for _, evidence in reversed(self.sessions)),
            key=lambda own: (bool(own.material), bool(own.ability), own != _NO_MODEL),
        ).model_copy(update={"floor": 0, "span": 0, "material": None})

    @cached_property
    def weights(self) -> Floats:
        """How much of each session's evidence is left after the walk. The newest has 1.

        These are a Kalman filter's, as if each session were a normal reading.
        """
        weights, precision = np.ones(len(self.sessions)), 0.0
        for place, ((_, evidence), walk) in enumerate(zip(self.sessions, self._walks, strict=True)):
            left = 1 / (1 + precision * walk**2)
            weights[:place] *= left
            precision = left * precision + 1 / _variance(evidence, self.model)
        return weights

    @cached_property
    def posterior(self) -> Posterior:
        carried = np.ones_like(GRID)
        for (_, evidence), walk in zip(self.sessions, self._walks, strict=True):
            carried = blurred(carried, walk) * _likelihood(evidence, self.model)
            carried = carried / carried.max() + _NEVER_RULED_OUT
        return Posterior.of(self._prior * carried)

    @property
    def standing(self) -> Standing:
        """On the scale that is reported. A calibration's measured error can widen it."""
        (shift, stretch), line = conversion(self.model), self.model.calibration
        believed = np.array([self.posterior.mean, *self.posterior.interval])
        score, low, high = shift + stretch * believed
        least = Z * line.error / math.sqrt(self.weights.sum()) if line else 0
        widened = score, min(low, score - least), max(high, score + least)
        score, low, high = map(scale.current().reported, widened)
        return Standing(score=score, low=low, high=high, sessions=len(self.sessions))

    @cached_property
    def curve(self) -> Floats:
        """The share of work like the student's recent work that is right, at each ability."""
        curves = [_curve(evidence, self.model) for _, evidence in self.sessions]
        return np.asarray(self.weights @ curves / self.weights.sum())

    def readings(self) -> list[float]:
        """What each session alone says of ability, on the scale that is reported.

        A session's score is drawn towards its material, so a change in scores understates growth.
        These are not drawn anywhere: each is one step of Fisher scoring from the student's ability
        over all of the sessions.
        """
        at_once = Pool([Session(self.sessions[0].at, evidence) for _, evidence in self.sessions])
        usual, (shift, stretch) = at_once.posterior.mean, conversion(self.model)
        return [shift + stretch * _reading(own, self.model, usual) for _, own in self.sessions]

    @cached_property
    def _walks(self) -> list[float]:
        """The SD of the change in ability before each session."""
        times = [at for at, _ in self.sessions]
        months = ((at - before) / _MONTH for before, at in zip([times[0], *times], times))  # noqa: B905
        return [math.sqrt(_WALK_A_SESSION**2 + _WALK_A_MONTH**2 * gap) for gap in months]

    @property
    def _prior(self) -> Floats:
        from_steps = [
            (evidence.scoring.material, weight)
            for (_, evidence), weight in zip(self.sessions, self.weights, strict=True)
            if not evidence.stated
        ]
        if not (from_steps and self.model.ability):
            return np.ones_like(GRID)
        if not (known := [(own, weight) for own, weight in from_steps if own]):
            return prior(self.model.ability, None)
        grade, typical, lead = np.average(
            [(own.grade, own.typical, own.lead) for own, _ in known],
            weights=[weight for _, weight in known],
            axis=0,
        )
        return prior(self.model.ability, Material(grade=grade, typical=typical, lead=lead))


def share_at(reported: Floats | float) -> Floats:
    """By convention, the share of work that is right, for a score that comes with no steps."""
    low, high = _SHARES_AT_OUTER_CUTS
    own = scale.current()
    first, last = (own.cuts[0], own.cuts[-1]) if len(own.cuts) > 1 else own.range
    return np.asarray(np.clip(low + (high - low) * (reported - first) / (last - first), 0, 1))


def _stated(evidence: Evidence, model: Scoring) -> tuple[float, float] | None:
    """At the face value that it was reported with, in the units of the pool's model."""
    if evidence.stated is None:
        return None
    (score, sd), (its_shift, its_stretch) = evidence.stated, conversion(evidence.scoring)
    shift, stretch = conversion(model)
    return (its_shift + its_stretch * score - shift) / stretch, sd * its_stretch / stretch


def _likelihood(evidence: Evidence, model: Scoring) -> Floats:
    if stated := _stated(evidence, model):
        score, sd = stated
        return np.asarray(np.exp(-(((GRID - np.clip(score, GRID[0], GRID[-1])) / sd) ** 2) / 2))
    return _of_steps(evidence, model.ability or Ability(), model.error)


@lru_cache(maxsize=1024)
def _of_steps(evidence: Evidence, ability: Ability, session_error: float) -> Floats:
    """Kept, since a report pools the same sessions again for each point of its trend."""
    return likelihood(ability, Steps.from_rows(evidence.steps), session_error)


def _variance(evidence: Evidence, model: Scoring) -> float:
    if stated := _stated(evidence, model):
        return stated[1] ** 2
    steps = sum(weight for _, _, weight, _ in evidence.steps)
    width = (model.ability or Ability()).width
    return model.error**2 + width**2 / (_STEP_INFORMATION * steps)


def _curve(evidence: Evidence, model: Scoring) -> Floats:
    """The share of this session's work that is right, at each ability."""
    if model.ability and evidence.steps:
        return _right_on(tuple(difficulty for difficulty, *_ in evidence.steps), model.ability)
    own, (shift, stretch) = evidence.scoring, conversion(model)
    reported, (its_shift, its_stretch) = shift + stretch * GRID, conversion(own)
    if own.span:
        share = ((reported - its_shift) / its_stretch - own.floor) / own.span
    else:
        share = share_at(reported)
    return np.clip(share, _SUREST, 1 - _SUREST)


@lru_cache(maxsize=256)
def _right_on(difficulties: tuple[float, ...], ability: Ability) -> Floats:
    return np.asarray(chance_right(ability, np.array(difficulties), GRID[:, None]).mean(axis=1))


def _reading(evidence: Evidence, model: Scoring, usual: float) -> float:
    if stated := _stated(evidence, model):
        return stated[0]
    curve, width = blurred(_curve(evidence, model), model.error), (model.ability or Ability()).width
    expected, slope = (np.interp(usual, GRID, own) for own in (curve, np.gradient(curve, GRID)))
    credit = Steps.from_rows(evidence.steps).credit.mean()
    return float(usual + (credit - expected) / max(slope, _FLATTEST / width))
