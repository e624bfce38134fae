"""A group's mean of one number for each student, and whether it exceeds everyone else's.

The number is a mean or a share of the student's own, such as the share of their sessions that end
with no score. So a student counts once, however busy they are. Every interval is a confidence
sequence.
"""

from dataclasses import dataclass

import numpy as np

from evenhand.fairness.gaps import Band, Spread
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats import sequences
from evenhand.stats.sequences import Estimate, Floats, Presence

_FEWEST_FOR_A_VARIANCE = 2


@dataclass(frozen=True)
class Range:
    """The values that a student's number can take."""

    lowest: float
    highest: float
    least_sd: float
    """Keeps a run of like values from passing for certainty."""


SHARE = Range(0, 1, least_sd=0.3)


@dataclass(frozen=True)
class Measured:
    """One measure of one group. None is what there are too few students to give."""

    mean: float | None = None
    interval: Estimate | None = None
    excess: Estimate | None = None
    """The mean less everyone else's."""
    verdict: Presence = "not_enough_evidence"


def sums(students: int, total: float, squares: float) -> Floats:
    """In the layout of `gaps`, with the students' numbers as y."""
    return np.array([students, 0, total, 0, 0, squares], dtype=float)


def alone(own: Floats, values: Range, alpha: float) -> Measured:
    """The mean of at least one student, with its interval."""
    n, _, total, _, _, squares = map(float, own)
    found = sequences.mean_from_sums(n, total, squares, alpha, min_sd=values.least_sd)
    return Measured(
        total / n,
        found
        and found._replace(low=max(found.low, values.lowest), high=min(found.high, values.highest)),
    )


def against_the_rest(
    own: Floats, rest: Floats, alpha: float, settings: FairnessSettings
) -> Measured:
    """For a share that is worse the higher it is."""
    group = Spread.of(own)
    more = excess(group, Spread.of(rest), alpha, settings).at()
    return Measured(float(group.y), excess=more, verdict=verdict(more, settings))


def excess(own: Spread, rest: Spread, alpha: float, settings: FairnessSettings) -> Band:
    """How far groups' mean shares lie above the rest's. NaN where either side is too small."""
    tolerance = settings.outcome_tolerance
    smallest = max(settings.min_group_students, _FEWEST_FOR_A_VARIANCE)
    n_own, n_rest = (np.where(side.n >= smallest, side.n, np.nan) for side in (own, rest))
    # A group that has lost nothing yet still has the variance of one at the tolerance.
    floor = np.maximum((own.yy + rest.yy) / (n_own + n_rest), tolerance * (1 - tolerance))
    variance = sum(
        np.maximum(side.yy / (n - 1), floor) / n for side, n in ((own, n_own), (rest, n_rest))
    )
    width = sequences.boundary(1 / (1 / n_own + 1 / n_rest), alpha)
    return Band(own.y - rest.y, np.sqrt(variance) * width)


def verdict(more: Estimate | None, settings: FairnessSettings) -> Presence:
    """What an excess shows. With no interval, it is never `clear`."""
    if more is None:
        return "not_enough_evidence"
    if more.low > 0 and more.estimate >= settings.outcome_tolerance:
        return "found"
    return "clear" if more.high < settings.outcome_tolerance else "not_enough_evidence"
