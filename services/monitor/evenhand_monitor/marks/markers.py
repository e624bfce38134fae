"""How well the markers agree, from the sessions that two of them marked."""

import math
from typing import NamedTuple

import numpy as np

from evenhand.stats.sampling import centred
from evenhand_monitor.marks.sample import DrawnSample

FEWEST_PAIRS = 10


class Markers(NamedTuple):
    """Variances, in the scale's points. A marker's leniency counts as error."""

    pairs: int
    error: float
    """Of one mark about what markers would give on average. NaN with too few pairs."""
    spread: float
    """Of single marks, within grade. Its root is the SD that gaps are given in."""

    @classmethod
    def of(cls, sample: DrawnSample) -> "Markers":
        twice = sample.scatter[np.isfinite(sample.scatter)]
        error = float(twice.mean()) if len(twice) >= FEWEST_PAIRS else math.nan
        if not len(rows := sample.marked):
            return cls(0, error, math.nan)
        _, weights = sample.weights(np.ones_like(sample.drawn))
        grades = sample.grades[rows]
        apart = centred(sample.sessions.reference[rows], weights, grades)
        freedom = len(rows) - len(np.unique(grades))
        if freedom < 1 or not np.ptp(sample.sessions.reference[rows]):
            return cls(len(twice), error, math.nan)
        averaged_out = np.nan_to_num(error) * (1 - 1 / sample.marks[rows])
        spread = np.average(apart**2 * len(rows) / freedom + averaged_out, weights=weights)
        return cls(len(twice), error, float(spread) or math.nan)

    @property
    def reliability(self) -> float:
        """The intraclass correlation of two markers' marks."""
        return float(np.clip(1 - self.error / self.spread, 0, 1))
