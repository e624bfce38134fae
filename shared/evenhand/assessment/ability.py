"""Item response theory: the posterior for a student's ability, given judged steps.

A student whose ability in this session is u gets a step of difficulty b right with probability

    P = guess + (1 - guess - slip) / (1 + exp(-(u - b) / width))

Their lasting ability is normal in the population, and u lies around it by the session's own error,
which no number of steps removes. Nothing here knows a student's group or enrolled grade.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.assessment import Ability, Observation

Floats = NDArray[np.float64]

_GRID = np.linspace(-6, 6, 241)  # in SDs of the prior


class Steps(NamedTuple):
    """Judged steps, as columns. Where `chance`, the credit is the judge's doubt."""

    difficulty: Floats
    credit: Floats
    weight: Floats
    chance: Floats

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Steps":
        rows = [
            (seen.difficulty, seen.shown, seen.weight, seen.chance)
            for seen in observations
            if seen.difficulty is not None and not seen.struck
        ]
        return cls(*np.array(rows, dtype=float).reshape(-1, len(cls._fields)).T)


class Posterior(NamedTuple):
    """The mean, and the central interval that holds nine tenths."""

    mean: float
    low: float
    high: float


def log_likelihood(model: Ability, steps: Steps, abilities: Floats) -> Floats:
    """Of each step (the last axis) at each ability, by its weight.

    Partial credit c is that share of a right step and the rest of a wrong one. Doubt is a mixture,
    cP + (1 - c)(1 - P), so a judge who cannot tell leaves the posterior as it was.
    """
    lead = (abilities - model.shift - model.stretch * steps.difficulty) / model.width
    right = model.guess + (1 - model.guess - model.slip) * (1 + np.tanh(lead / 2)) / 2
    credit = steps.credit
    doubted = np.log(credit * right + (1 - credit) * (1 - right))
    partial = credit * np.log(right) + (1 - credit) * np.log(1 - right)
    return np.asarray(steps.weight * np.where(steps.chance, doubted, partial))


def posterior(model: Ability, steps: Steps, session_error: float) -> Posterior:
    in_session = math.hypot(model.sd, session_error)
    abilities = model.mean + in_session * _GRID[:, None]
    logs = log_likelihood(model, steps, abilities).sum(axis=1) - _GRID**2 / 2
    mass = np.exp(logs - logs.max())
    mass /= mass.sum()
    # Given the session's ability, the lasting one is normal about a value nearer to the mean.
    unit = model.sd**2 / in_session
    blur = max(session_error / model.sd, 1e-3)
    blurred = np.convolve(mass, np.exp(-((_GRID / blur) ** 2) / 2), mode="same")
    below = (np.cumsum(blurred) - blurred / 2) / blurred.sum()
    places = (mass @ _GRID, *np.interp((0.05, 0.95), below, _GRID))
    return Posterior(*(float(model.mean + unit * place) for place in places))
