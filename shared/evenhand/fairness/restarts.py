"""Overlapping restarts, so that a clean history cannot dilute bias that starts late.

A restart begins after every 128th compared session, in order of time. The more often 2 divides its
number, the longer it lives. So about twenty are alive at once, and whenever a change began, one of
them began close to it. Which they are depends on the data alone, not on when it arrived.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.fairness import gaps
from evenhand.fairness.sessions import Codes, Sessions, Students
from evenhand.stats.sequences import Floats

STRIDE = 128
LONGEST_STRIDE = 4096
STRIDES_LIVED = 6
REACH = STRIDES_LIVED * LONGEST_STRIDE
"""No restart looks further back than this many sessions."""
ALPHA_SHARE = 1 / 100
"""A restart's error rate, as a share of the whole series'. `benchmarks/gaps.py` checks it."""
_FIGURES_AT_ONCE = 20_000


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
        total = np.zeros((len(firsts), gaps.WIDTH))
        cells = {by: np.zeros((len(firsts), len(own), gaps.WIDTH)) for by, own in names.items()}
        if latest is None or not firsts:
            return cls(total, cells, [])
        codes = {by: latest.codes(by, own) for by, own in names.items()}
        for restart, first in enumerate(firsts):
            students = Students(latest.student[first:])
            x, y = students.mean(latest.reference[first:]), students.mean(latest.score[first:])
            each = gaps.terms(x, y)
            total[restart] = [term.sum() for term in each]
            for by, own in names.items():
                cells[by][restart] = gaps.by_code(each, codes[by][first:][students.rows], len(own))
        times = latest.ended_at
        since = [None if times is None else times[first] for first in firsts]
        return cls(total, cells, since, [len(latest) - first for first in firsts])


class Running:
    """A look after every `every` sessions, and after the last."""

    def __init__(self, sessions: Sessions, every: int) -> None:
        self._every, self._student = every, sessions.student
        self._values = np.stack([np.ones(len(sessions)), sessions.reference, sessions.score])
        self.counts = np.minimum(np.arange(0, len(sessions), every) + every, len(sessions))
        order = np.argsort(sessions.student, kind="stable")
        begins = np.diff(sessions.student[order], prepend=-1) != 0
        first = np.maximum.accumulate(np.arange(len(order)) * begins)
        so_far = np.cumsum(self._values[:, order], axis=1)
        # For each row: its student's count and sums up to it, and their first row.
        self._own, self._first = np.empty_like(so_far), np.empty_like(order)
        self._own[:, order] = so_far - (so_far - self._values[:, order])[:, first]
        self._first[order] = order[first]
        self._changes = _changes(self._own, self._values)

    @property
    def per_session(self) -> Floats:
        """By look, the students' mean of 1 / sessions."""
        n = self._own[0]
        inverse = np.cumsum(1 / n - (n > 1) / np.maximum(n - 1, 1))
        return np.asarray((inverse / np.cumsum(n == 1))[self.counts - 1])

    def whole(self, codes: Codes, groups: int) -> Floats:
        """By look and group."""
        looks = np.arange(len(codes)) // self._every
        return _accumulated(self._changes, looks, codes, (len(self.counts), groups))

    def restarted(self, codes: Codes, groups: int) -> Iterator[tuple[Codes, Floats]]:
        """The looks at which some restarts are alive, and their sums there by group."""
        return ((looks, cells) for looks, (cells,) in self.restarted_by([(codes, groups)]))

    def restarted_by(
        self, groupings: Sequence[tuple[Codes, int]]
    ) -> Iterator[tuple[Codes, list[Floats]]]:
        """The same for several groupings, in step."""
        batch: list[tuple[tuple[Codes, Floats], ...]] = []
        size = 0
        for restart in zip(*(self._restarts(*own) for own in groupings), strict=True):
            batch.append(restart)
            size += sum(len(looks) * cells.shape[1] for looks, cells in restart)
            if size >= _FIGURES_AT_ONCE:
                yield _together(batch)
                batch, size = [], 0
        if batch:
            yield _together(batch)

    def _restarts(self, codes: Codes, groups: int) -> Iterator[tuple[Codes, Floats]]:
        """The whole series less what came before; then mended for students who were there then."""
        whole, total = self.whole(codes, groups), len(codes)
        skipped = np.zeros((groups, gaps.WIDTH))
        before = np.zeros((3, int(self._student.max(initial=0)) + 1))
        for start in range(STRIDE, total, STRIDE):
            passed = slice(start - STRIDE, start)
            skipped += gaps.by_code(tuple(self._changes[:, passed]), codes[passed], groups)
            before[:, self._student[passed]] = self._own[:, passed]
            first, end = start // self._every, end_of(start)
            looks = np.arange(first, len(whole) if end >= total else end // self._every)
            if not len(looks):
                continue
            cells = whole[looks] - skipped
            back = start + np.flatnonzero(self._first[start : self.counts[looks[-1]]] < start)
            if len(back):
                since = self._own[:, back] - before[:, self._student[back]]
                mended = _changes(since, self._values[:, back]) - self._changes[:, back]
                at = back // self._every - first
                cells += _accumulated(mended, at, codes[back], (len(looks), groups))
            yield looks, cells


def _changes(own: Floats, values: Floats) -> Floats:
    """What each row adds to the sums: the terms of its student's new means, less the old."""
    n, x, y = own
    earlier_n, earlier_x, earlier_y = own - values
    weight = (earlier_n > 0) / np.maximum(earlier_n, 1)
    old = np.array(gaps.terms(earlier_x * weight, earlier_y * weight))
    old[0] = earlier_n > 0
    return np.array(gaps.terms(x / n, y / n)) - old


def _accumulated(changes: Floats, looks: Codes, codes: Codes, shape: tuple[int, int]) -> Floats:
    added = gaps.by_code(tuple(changes), looks * shape[1] + codes, shape[0] * shape[1])
    return np.cumsum(added.reshape(*shape, gaps.WIDTH), axis=0)


def _together(batch: list[tuple[tuple[Codes, Floats], ...]]) -> tuple[Codes, list[Floats]]:
    cells = [np.concatenate([own[1] for own in each]) for each in zip(*batch, strict=True)]
    return np.concatenate([restart[0][0] for restart in batch]), cells
