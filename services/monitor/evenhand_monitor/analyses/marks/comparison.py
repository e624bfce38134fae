"""A group's gap against the marks, and how well the markers agree with each other.

gap = difference in mean score - slope * difference in mean mark

Every session gives the first difference. The second is prediction-powered: the session's score and
the student's usual one predict the mark, and the marked sessions correct the prediction.
"""

import math
from typing import NamedTuple

import numpy as np

from evenhand.fairness.contrasts import FEW_CLUSTERS, ErrorRates, Gaps, room_at
from evenhand.fairness.sessions import Codes, Labels
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sampling import centred, difference, kish, powered
from evenhand.stats.sequences import Estimate, Floats, boundary, dot
from evenhand_monitor.records.marks import DrawnSample, Mask

FEWEST_PAIRS = 10
_UNMEASURED = (0.8, 0.5, 1.0)
"""The marks' likeliest reliability and its range, until enough sessions are marked twice."""
_LOWEST_RELIABILITY = 0.1
_ROUNDING = 1e-12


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


class SharedLine:
    """The line of score on performance that a dimension's groups share, in SD of the marks.

    Its arrays hold the figure at the likeliest reliability, then at each end of its range. A
    measured one has no range: the doubt about it is in the slope's variance.
    """

    def __init__(
        self, sample: DrawnSample, groups: Codes, markers: Markers, settings: FairnessSettings
    ) -> None:
        rows, grades = sample.marked, sample.grades
        everyone, weights = sample.weights(np.ones_like(sample.drawn))
        weights, unit = weights / weights.sum(), np.sqrt(markers.spread)
        self.mark, self.score = sample.sessions.reference[rows] / unit, sample.sessions.score / unit
        if settings.standardise:
            apart = centred(self.score, everyone, grades)
            self.score = self.score / (np.sqrt(np.average(apart**2, weights=everyone)) or 1)
        cells = groups[rows], grades[rows]
        x, y = (centred(values, weights, *cells) for values in (self.mark, self.score[rows]))
        students = sample.students()
        self.df = students - sum(len(np.unique(own)) for own in cells)
        inflation = students / self.df if self.df >= 1 else np.nan
        xx, xy = (inflation * dot(weights, product) for product in (x * x, x * y))
        xx = xx if xx > _ROUNDING else np.float64(np.nan)
        known, root = np.column_stack([self.score, sample.usual / unit]), np.sqrt(weights)
        seen = np.column_stack([y, centred(known[rows, 1], weights, *cells)])
        fitted = np.linalg.lstsq(
            np.nan_to_num(seen * root[:, None]), np.nan_to_num(x * root), 1e-6
        )[0]
        self.predicted = known @ fitted
        self._left = [
            centred(own, everyone, groups, grades) for own in (self.score, self.predicted)
        ]
        self.mark_left = (x - seen @ fitted) * np.sqrt(inflation)
        self.pooled = float(dot(weights, self.mark_left**2))

        error = markers.error / markers.spread * dot(weights, 1 / sample.marks[rows]) / xx
        reliability, doubt = np.array(_UNMEASURED), 0.0
        if np.isfinite(error):
            reliability = np.array([max(1 - error, _LOWEST_RELIABILITY)])
            doubt = error**2 * (2 / markers.pairs + 2 / max(self.df, 1))
        pulls = np.bincount(sample.sessions.student[rows], weights * x * (y - xy / xx * x))
        self.slope: Floats = xy / xx / reliability
        self.slope_variance: Floats = (
            inflation**3 * dot(pulls, pulls) / xx**2 + self.slope**2 * doubt
        ) / reliability**2

    def score_left(self, units: Codes, coefficients: Floats, count: int = 0) -> Floats:
        """By reliability and unit, what all sessions' scores add to a gap by chance."""
        score, predicted = (np.bincount(units, coefficients * own, count) for own in self._left)
        return np.asarray(score - np.outer(self.slope, predicted))

    def slope_interval(self, alpha: float) -> Estimate | None:
        reach = np.sqrt(self.slope_variance[0]) * boundary(self.df, alpha, df=self.df)
        return Estimate.around(self.slope[0], reach)


class MarkedGap(NamedTuple):
    """A group's gap against the marks, and how precise it is."""

    gaps: Gaps
    """By reliability, as in `SharedLine`."""
    units: float
    """As many single marks as would be as precise."""
    error: float
    """The standard error, at the likeliest reliability."""


class Comparison:
    """One side's gap against the other."""

    def __init__(
        self, sample: DrawnSample, line: SharedLine, sides: tuple[Mask, Mask], rates: ErrorRates
    ) -> None:
        self._sample, self._line, self._sides, self._rates = sample, line, sides, rates
        self._weights = sample.weights(*sides)

    def gap(self) -> MarkedGap:
        """Schools and tutors widen it as they do a gap against a test."""
        sample = self._sample
        plain = self._within(sample.grades)
        estimate, margins = plain.gaps.estimate, plain.gaps.margins
        for labels in sample.sessions.clusters.values():
            wide, count = self._clustered(labels)
            if count < FEW_CLUSTERS:  # reach as far as the gap within them does
                strata = (labels.codes + 1) * (sample.grades.max() + 1) + sample.grades
                inner = self._within(strata).gaps
                wide = np.fmin(wide, inner.margins + np.abs(estimate - inner.estimate))
            margins = np.maximum(margins, wide)
        return plain._replace(gaps=plain.gaps._replace(margins=margins))

    def _coefficients(self, strata: Codes) -> tuple[Floats, Floats]:
        member, rows = self._sides[0], self._sample.marked
        return (
            difference(member, self._weights[0], strata),
            difference(member[rows], self._weights[1], strata[rows]),
        )

    def _within(self, strata: Codes, variance: Floats | None = None, df: float = 1e9) -> MarkedGap:
        """Each side's variance is its own or the pooled one, whichever is larger."""
        line, rows, student = self._line, self._sample.marked, self._sample.sessions.student
        of_all, of_marked = self._coefficients(strata)
        in_marks = powered(of_all, line.predicted, of_marked, line.predicted[rows], line.mark)
        from_marks = sum(
            max(_squares(student[rows], own * line.mark_left), line.pooled * dot(own, own))
            for own in (of_marked * side[rows] for side in self._sides)
        )
        noise = line.slope**2 * from_marks + (line.score_left(student, of_all) ** 2).sum(axis=1)
        units = 1 / _squares(student[rows], of_marked)
        if variance is not None:
            variance = np.maximum(variance, noise)
            units, noise = units * noise[0] / variance[0], variance
        total = noise + in_marks**2 * line.slope_variance
        room = room_at(line.slope, line.slope_variance)
        margins = self._rates.margins(total, units, min(df, line.df), room)
        estimate = dot(of_all, line.score) - line.slope * in_marks
        gaps = Gaps(estimate, margins, margins[2], room)
        return MarkedGap(gaps, units, float(np.sqrt(total[0])))

    def _clustered(self, labels: Labels) -> tuple[Floats, float]:
        """The margins when one cluster at a time is left out, and their effective number."""
        sample, line, rows = self._sample, self._line, self._sample.marked
        alone = len(labels.names) + sample.sessions.student
        cluster = np.where(labels.codes < 0, alone, labels.codes)
        of_all, of_marked = self._coefficients(sample.grades)
        count, moves, numbers = int(cluster.max()) + 1, [], []
        for side in self._sides:
            sizes = np.bincount(cluster[rows], self._weights[1] * side[rows], count)
            left = np.maximum(1 - sizes / sizes.sum(), 1e-3)
            scores = line.score_left(cluster, of_all * side, count)
            marks = np.bincount(cluster[rows], of_marked * side[rows] * line.mark_left, count)
            moves.append((scores - np.outer(line.slope, marks)) / left)
            numbers.append(kish(sizes))
        variance = ((moves[0] + moves[1]) ** 2).sum(axis=1)
        margins = self._within(sample.grades, variance, min(numbers) - 1).gaps.margins
        return margins, kish(np.bincount(cluster[rows], self._weights[1]))


def _squares(units: Codes, values: Floats) -> np.float64:
    totals = np.bincount(units, values)
    return dot(totals, totals)
