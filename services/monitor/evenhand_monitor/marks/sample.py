"""The sessions that could have been drawn, with their chances and any marks."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.sessions import Codes, Sessions
from evenhand.stats.sampling import means
from evenhand.stats.sequences import Floats

Mask = NDArray[np.bool_]

_DRAWS_A_ROUND = 20


@dataclass(frozen=True)
class DrawnSample:
    """In the order of the draw. A session's `reference` is the mean of its marks."""

    sessions: Sessions
    usual: Floats
    """The mean score of all the student's sessions."""
    chance: Floats
    weight: Floats
    """How much the session counts: less, the more of them its student has had."""
    stands_for: Floats
    """More than 1 where only a random part of the sessions was read."""
    drawn: Mask
    marks: Floats
    scatter: Floats
    """The variance of the session's marks; NaN unless it has two."""

    def take(self, rows: slice | NDArray[Any]) -> "DrawnSample":
        columns = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return DrawnSample(self.sessions.take(rows), *columns)

    @cached_property
    def marked(self) -> Codes:
        return np.flatnonzero(self.marks)

    @cached_property
    def grades(self) -> Codes:
        within = self.sessions.within
        return within.codes + 1 if within else np.zeros(len(self.chance), dtype=np.int64)

    def students(self, among: Mask | None = None) -> int:
        """Those with a mark."""
        rows = self.marked if among is None else self.marked[among[self.marked]]
        return len(np.unique(self.sessions.student[rows]))

    def weights(self, *sides: Mask) -> tuple[Floats, Floats]:
        """For comparing these sides: those of all sessions, and those of the marked ones.

        Within a round of the draw, a mark counts by the inverse of its chance. Chances change
        between rounds, and markers fall behind, so a whole round counts by how precisely it
        compares the sides, alike for both. Otherwise the leanest weeks would drown the rest.
        """
        rounds, size = self._rounds, self.weight * self.stands_for
        inverse, count = self.weight / self.chance, int(rounds[-1]) + 1
        usual, variance = means(inverse, size, rounds), np.zeros(count)
        for side in sides:
            own = means(inverse, size * side, rounds)
            variance += np.where(own, own, usual) * size.sum() / (size @ side)
        precision = np.any(sides, axis=0) / variance[rounds]
        return precision * size * self._answered[rounds], (precision * inverse)[self.marked]

    @cached_property
    def _rounds(self) -> Codes:
        return np.asarray((np.cumsum(self.drawn) - self.drawn) // _DRAWS_A_ROUND)

    @cached_property
    def _answered(self) -> Floats:
        """The share of each round's draws that have been marked."""
        return means(np.minimum(self.marks, 1), self.drawn.astype(float), self._rounds)
