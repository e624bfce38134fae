"""Harm that leaves a group's mean alone: in its slope, its spread, its tails, or a part of it.

Students are compared at the same reference score, through a cubic that all share, so that a
curved grader is no finding against a group that merely stands elsewhere on the curve.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import Scale
from evenhand.fairness.reliability import ReliabilityRange
from evenhand.fairness.report import SHAPES, Shape, ShapeFinding, figure
from evenhand.fairness.sessions import CROSS, Codes, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import View
from evenhand.stats.betting import threshold
from evenhand.stats.sequences import Estimate, Floats, dot

Mask = NDArray[np.bool_]

FEWEST = 50
"""Students on each side of a comparison; in a tail, 20."""
_FEWEST_IN_A_TAIL = 20
_RECENT = 6000
_TAIL = 0.1
_PILE = 0.02
_ALPHA_SHARE, _BET = 0.4, 0.4
_SLOPE, _SPREAD, _TAIL_TOLERANCES = 0.15, 1.25, 2
"""The least that matters: a difference in slope, a ratio of spreads, and a gap in a tail."""


def windows_for_shape(sessions: int, sampled: Mask | None = None, *, ordered: bool) -> list[Codes]:
    """A cohort's rows that stand for all of history, and in a long series the latest too."""
    rows = np.arange(sessions)
    whole = rows if sampled is None else rows[sampled]
    return [whole, rows[-_RECENT:]] if ordered and sessions > 2 * _RECENT else [whole]


class Shapes:
    """Of these rows of the cohort. `tests` is how many groups share the error rate."""

    def __init__(
        self, cohort: Cohort, rows: Codes, scale: Scale, tests: float, settings: FairnessSettings
    ) -> None:
        self._sessions = sessions = cohort.sessions
        self._tolerance, self._fewest = (
            settings.gap_tolerance,
            max(FEWEST, settings.min_group_students),
        )
        self._alpha = settings.gap_alpha * _ALPHA_SHARE / len(SHAPES) / max(tests, 1)
        students = Students(sessions.student[rows])
        tested = students.mean(cohort.uncentred.reference[rows])
        # At a test's ceiling or floor, equal scores do not mean equal ability.
        kept = ~(_piled(tested, tested.max()) | _piled(tested, tested.min()))
        self._rows = rows[students.rows[kept]]
        x = students.mean(sessions.reference[rows])[kept]
        self._x = x = (x - tested.mean()) / scale.sd
        self._y = students.mean(sessions.score[rows])[kept] * scale.stretch / scale.sd
        self._curve: list[Floats] = [np.ones_like(x), x, x * x, x**3]
        self._averaged: Floats = 1 / np.sqrt(students.sessions[kept])
        self._clusters = [codes[self._rows] for codes in cohort.clusters.values()]

    def of(self, view: View, by: str, names: Sequence[str]) -> Iterator[tuple[str, ShapeFinding]]:
        codes = self._codes(by, names)
        sizes = np.bincount(codes, minlength=len(names))
        for column, name in enumerate(view.names):
            own = [column] if view.members is None else list(view.members[column])
            if self._fewest <= sizes[own].sum() <= len(codes) - self._fewest:
                for kind, value in self._group(np.isin(codes, own)):
                    yield name, _finding(kind, value, int(sizes[own].sum()))

    def crossings(
        self, names: Mapping[str, Sequence[str]], ranges: Mapping[str, ReliabilityRange]
    ) -> Iterator[tuple[str, str, ShapeFinding]]:
        """Those who are in two groups, and are scored lower than the two groups' gaps explain."""
        codes = {by: self._codes(by, own) for by, own in names.items() if CROSS not in by}
        large = {by: np.flatnonzero(np.bincount(own) >= self._fewest) for by, own in codes.items()}
        pairs = list(combinations([by for by in codes if len(large[by]) > 1], 2))
        if not pairs:
            return
        cells = sum(len(large[a]) * len(large[b]) for a, b in pairs)
        alpha = self._alpha * min(1, sum(map(len, large.values())) / cells)
        left = _residual(self._y, self._curve[:2])
        for a, b in pairs:
            pair, cell = np.unique(codes[a] * len(names[b]) + codes[b], return_inverse=True)
            sizes = np.bincount(cell)
            low = np.bincount(cell, left) / sizes <= -self._tolerance / 2
            for own in np.flatnonzero(low & (sizes >= self._fewest)):
                i, j = divmod(int(pair[own]), len(names[b]))
                if gap := self._crossing(codes[a] == i, codes[b] == j, ranges[a], alpha):
                    for by, name, other in ((a, names[a][i], (b, j)), (b, names[b][j], (a, i))):
                        among = f"{names[other[0]][other[1]]} ({other[0]})"
                        yield by, name, _finding("crossing", gap, int(sizes[own]), among)

    def _codes(self, by: str, names: Sequence[str]) -> Codes:
        return self._sessions.codes(by, names)[self._rows]

    def _group(self, member: Mask) -> Iterator[tuple[Shape, Estimate]]:
        x, y, base = self._x, self._y, [*self._curve, _ones(member)]
        slope = self._effect(y, _ones(member) * x, base, member, self._alpha / 2)
        if slope and abs(slope.estimate) >= _SLOPE and slope.low * slope.high > 0:
            yield "slope", slope
        # The mean of many sessions is steadier than that of few, whoever's they are.
        missed = np.abs(_residual(y, [*base, _ones(member) * x]))
        wider = self._effect(
            missed, _ones(member), [*self._curve, self._averaged], member, self._alpha
        )
        usual = max(float(missed[~member].mean()), self._tolerance)
        if wider and wider.low > 0 and wider.estimate >= (_SPREAD - 1) * usual:
            yield "spread", Estimate(*(1 + bound / usual for bound in wider))
        low, high = np.quantile(x[member], [_TAIL, 1 - _TAIL])
        tails: dict[Shape, Mask] = {"bottom": x <= low, "top": x >= high}
        for kind, tail in tails.items():
            own = tail & member
            if min(own.sum(), (tail & ~member).sum()) >= _FEWEST_IN_A_TAIL:
                gap = self._effect(y, _ones(own), [*base, _ones(tail)], own, self._alpha)
                if gap and gap.high < 0 and gap.estimate <= -_TAIL_TOLERANCES * self._tolerance:
                    yield kind, gap

    def _crossing(
        self, one: Mask, other: Mask, reliability: ReliabilityRange, alpha: float
    ) -> Estimate | None:
        both, x, y = one & other, self._x, self._y
        base = [*self._curve, _ones(one), _ones(other)]
        beyond = self._effect(y, _ones(both), base, both, alpha)
        if beyond is None or beyond.high >= 0:
            return None
        within = _residual(x, [self._curve[0], *base[-2:], _ones(both)])
        slope = float(dot(within, y)) / max(float(dot(within, within)), 1e-12)
        gaps = [
            self._effect(y - slope / own.value * x, _ones(both), self._curve[:1], both, alpha)
            for own in reliability
        ]
        found = all(gap and gap.high < 0 and gap.estimate <= -self._tolerance for gap in gaps)
        return gaps[0] if found else None

    def _effect(
        self, y: Floats, cause: Floats, base: Sequence[Floats], own: Mask, alpha: float
    ) -> Estimate | None:
        """A least-squares coefficient, with the largest of its plain and sandwich variances."""
        new = _residual(cause, base)
        if not dot(new, new) > 1e-6 * dot(cause, cause):
            return None
        weights = new / dot(new, new)
        estimate, units = float(dot(weights, y)), min(own.sum(), (~own).sum())
        errors = _residual(y, base) - estimate * new
        variance = max(((weights * errors) ** 2).sum(), dot(weights, weights) * errors.var(), 1e-18)
        margin = np.sqrt(variance) * threshold(units, alpha, _BET, units - 1)
        for codes in self._clusters:
            shares = np.bincount(codes, weights * weights)
            count = shares.sum() ** 2 / dot(shares, shares)
            if count >= 2:  # noqa: PLR2004 (one cluster has no variance)
                between = (np.bincount(codes, weights * errors) ** 2).sum() * count / (count - 1)
                margin = max(margin, np.sqrt(between) * threshold(count, alpha, _BET, count - 1))
        return Estimate.around(estimate, float(margin))


def _ones(where: Mask) -> Floats:
    return where.astype(np.float64)


def _residual(values: Floats, base: Sequence[Floats]) -> Floats:
    columns = np.array(base)
    return np.asarray(values - np.linalg.lstsq(columns @ columns.T, columns @ values)[0] @ columns)


def _piled(values: Floats, end: float) -> Mask:
    there = np.isclose(values, end, rtol=0, atol=1e-9 * np.ptp(values))
    return np.asarray(there & (there.sum() > max(_PILE * len(values), 1)))


def _finding(kind: Shape, value: Estimate, students: int, among: str | None = None) -> ShapeFinding:
    return {"kind": kind, "value": figure(value), "students": students, "among": among}
