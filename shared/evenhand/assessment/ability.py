"""Item response theory: the posterior for a student's ability, given judged steps.

A student whose ability in this session is u gets a step of difficulty b right with probability

    P = guess + (1 - guess - slip) / (1 + exp(-(u - b) / width))

u lies around their lasting ability by the session's own error, which no number of steps removes.
Before any step is seen, the lasting ability is normal about the typical score of the material. A
share of students is far ahead of their material, which gives that prior a heavy upper tail.
Nothing here knows a student's group or enrolled grade.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.assessment import Ability, Material, Observation

Floats = NDArray[np.float64]
Rows = tuple[tuple[float, float, float, float], ...]

STEP = 4.0
GRID = np.arange(-200, 2000, STEP)
"""The abilities at which every distribution here is worked out."""
_USUAL_MATERIAL = 1000


class Steps(NamedTuple):
    """Judged steps, as columns. Where `chance`, the credit is the judge's doubt."""

    difficulty: Floats
    credit: Floats
    weight: Floats
    chance: Floats

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Steps":
        return cls.from_rows(rows_of(observations))

    @classmethod
    def from_rows(cls, rows: Rows) -> "Steps":
        return cls(*np.array(rows, dtype=float).reshape(-1, len(cls._fields)).T)


def rows_of(observations: Sequence[Observation]) -> Rows:
    return tuple(
        (seen.difficulty, seen.shown, seen.weight, float(seen.chance))
        for seen in observations
        if seen.difficulty is not None and not seen.struck
    )


class Posterior(NamedTuple):
    """A distribution of ability, as the probability at each point of `GRID`."""

    mass: Floats

    @classmethod
    def of(cls, weights: Floats) -> "Posterior":
        return cls(weights / weights.sum())

    @property
    def mean(self) -> float:
        return float(self.mass @ GRID)

    @property
    def interval(self) -> tuple[float, float]:
        """The central one that holds nine tenths."""
        low, high = np.interp((0.05, 0.95), self._below, GRID)
        return float(low), float(high)

    def between(self, low: float, high: float) -> float:
        return float(np.diff(np.interp((low, high), GRID, self._below))[0])

    @property
    def _below(self) -> Floats:
        return np.cumsum(self.mass) - self.mass / 2


def centre(model: Ability, typical: Floats | float) -> Floats | float:
    """The mean ability of those who work on material with this typical score, and are not ahead."""
    return model.mean + model.follows * (typical - _USUAL_MATERIAL)


def density(model: Ability, above_centre: Floats, lead: Floats | float) -> Floats:
    """Of the prior, but for a constant factor."""
    usual = np.exp(-((above_centre / model.sd) ** 2) / 2) / model.sd
    ahead = np.exp(-(((above_centre - lead) / model.ahead_sd) ** 2) / 2) / model.ahead_sd
    return np.asarray((1 - model.ahead) * usual + model.ahead * ahead)


def prior(model: Ability, material: Material | None) -> Floats:
    """A result from before version 0.4.0 has no material, and a model that follows none."""
    typical, lead = (material.typical, material.lead) if material else (_USUAL_MATERIAL, 0)
    return density(model, GRID - centre(model, typical), lead)


def blurred(weights: Floats, sd: float) -> Floats:
    """With normal noise of this SD added."""
    kernel = _kernel(sd)
    reach = len(kernel) // 2
    padded = weights.take(np.arange(-reach, len(weights) + reach), mode="clip")
    return np.convolve(padded, kernel, mode="valid")


@lru_cache(maxsize=16)
def _kernel(sd: float) -> Floats:
    reach = int(5 * sd / STEP)
    kernel = np.exp(-((np.arange(-reach, reach + 1) * STEP / max(sd, 1e-9)) ** 2) / 2)
    return np.asarray(kernel / kernel.sum())


def chance_right(model: Ability, difficulty: Floats, abilities: Floats) -> Floats:
    lead = (abilities - model.shift - model.stretch * difficulty) / model.width
    return np.asarray(model.guess + (1 - model.guess - model.slip) * (1 + np.tanh(lead / 2)) / 2)


def log_likelihood(model: Ability, steps: Steps, abilities: Floats) -> Floats:
    """Of each step (the last axis) at each ability, by its weight.

    Partial credit c is that share of a right step and the rest of a wrong one. Doubt is a mixture,
    cP + (1 - c)(1 - P), so a judge who cannot tell leaves the posterior as it was.
    """
    right, credit = chance_right(model, steps.difficulty, abilities), steps.credit
    doubted = np.log(credit * right + (1 - credit) * (1 - right))
    partial = credit * np.log(right) + (1 - credit) * np.log(1 - right)
    return np.asarray(steps.weight * np.where(steps.chance, doubted, partial))


def likelihood(model: Ability, steps: Steps, session_error: float) -> Floats:
    """Of one session's steps at each lasting ability, but for a constant factor."""
    logs = log_likelihood(model, steps, GRID[:, None]).sum(axis=1)
    return blurred(np.exp(logs - logs.max()), session_error)


def posterior(
    model: Ability, steps: Steps, session_error: float, material: Material | None = None
) -> Posterior:
    return Posterior.of(prior(model, material) * likelihood(model, steps, session_error))
