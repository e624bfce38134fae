"""Overlapping restarts, so that a clean history cannot dilute bias that starts late.

A restart begins after every 128th compared session, in order of time. The more often 2 divides its
number, the longer it lives. So about twenty are alive at once, and whenever a change began, one of
them began close to it. Which they are depends on the data alone, not on when it arrived.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.fairness import sums
from evenhand.fairness.sessions import Sessions, Students
from evenhand.stats.sequences import Floats

STRIDE = 128
LONGEST_STRIDE = 4096
STRIDES_LIVED = 6
REACH = STRIDES_LIVED * LONGEST_STRIDE
"""No restart looks further back than this many sessions."""

ALPHA_SHARE = 1 / 100
"""A restart's error rate, as a share of the whole series'. `benchmarks/gaps.py` checks it."""


def end_of(start: int) -> int:
    """The last count of sessions at which the restart that skips `start` of them is alive."""
    return start + STRIDES_LIVED * min(start & -start, LONGEST_STRIDE)


def alive(sessions: int) -> list[int]:
    first = max(STRIDE, (sessions - REACH) // STRIDE * STRIDE)
    return [start for start in range(first, sessions, STRIDE) if sessions <= end_of(start)]


@dataclass(frozen=True)
class Restarts:
    """The sums of each restart, oldest first. A student counts once in each."""

    total: Floats
    cells: Mapping[str, Floats]
    since: Sequence[float | None]
    sessions: Sequence[int] = ()
    """How many each covers."""

    @classmethod
    def of(
        cls, latest: Sessions | None, sessions: int, names: Mapping[str, Sequence[str]]
    ) -> "Restarts":
        """`latest` ends a series of that many compared sessions; None if they have no order."""
        firsts = [] if latest is None else [s - sessions + len(latest) for s in alive(sessions)]
        firsts = [first for first in firsts if first >= 0]
        total = np.zeros((len(firsts), sums.WIDTH))
        cells = {by: np.zeros((len(firsts), len(own), sums.WIDTH)) for by, own in names.items()}
        if latest is None or not firsts:
            return cls(total, cells, [])
        codes = {by: latest.codes(by, own) for by, own in names.items()}
        for restart, first in enumerate(firsts):
            students = Students(latest.student[first:])
            x, y = students.mean(latest.reference[first:]), students.mean(latest.score[first:])
            each = sums.terms(x, y)
            total[restart] = [term.sum() for term in each]
            for by, own in names.items():
                cells[by][restart] = sums.by_code(each, codes[by][first:][students.rows], len(own))
        times = latest.ended_at
        since = [None if times is None else times[first] for first in firsts]
        return cls(total, cells, since, [len(latest) - first for first in firsts])
