"""From the gaps of one view to each group's verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.gaps import Band, Fit, Reliability, difference
from evenhand.fairness.groups import POOLED
from evenhand.fairness.report import Basis, Dimension, Finding, Group, WidestGap, figure, rounded
from evenhand.fairness.restarts import ALPHA_SHARE
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.sums import Spread
from evenhand.fairness.views import REFERENCE_GROUP, REST, View
from evenhand.stats import sequences
from evenhand.stats.sequences import Estimate, Floats

_ENOUGH_FOR_A_SPREAD = 30
_PLANNING_SD = 0.5
"""How far students of equal ability are taken to be scored apart, until that can be measured."""
_BASES: tuple[tuple[Basis, ...], ...] = (
    ("all", "reference_group"),
    ("recent", "recent_reference_group"),
)


@dataclass(frozen=True)
class Cells:
    """The sums of one dimension's groups, in SD of the reference."""

    scores: Floats
    """By window and group. The first window is the whole series, and the rest are restarts."""
    drafts: Floats
    small: NDArray[np.bool_]
    reliability: Reliability
    since: Sequence[float | None]


def no_figures(students: int = 0) -> Group:
    return {
        "students": students,
        "students_seen": 0,
        "dsm": None,
        "raw_gap": None,
        "adjusted_gap": None,
        "ability_gap": None,
        "reference_gap": None,
        "draft_raw_gap": None,
        "draft_adjusted_gap": None,
        "verdict": "not_enough_evidence",
        "robust": False,
        "finding": None,
        "students_needed": None,
        "waiting_for": "students",
        "outcomes": {},
    }


class GapDecision:
    """`alpha` is the error rate of one comparison."""

    def __init__(self, view: View, cells: Cells, alpha: float, settings: FairnessSettings) -> None:
        self._view, self._cells, self._alpha, self._settings = view, cells, alpha, settings
        smallest, shares = (
            settings.min_group_students,
            np.array([1, *[ALPHA_SHARE] * len(cells.since)]),
        )
        self._one, self._other = one, other = view.sides(cells.scores, cells.small)
        ends = map(Reliability, (settings.reliability_low, settings.reliability_high))
        fits = [Fit.of(cells.scores, own) for own in (cells.reliability, *ends)]
        bands = [difference(one, other, fit, alpha * shares, smallest) for fit in fits]
        self._fit, self._adjusted = fits[0], bands[0]
        signs = np.array([sequences.direction(*band, settings.gap_tolerance) for band in bands])
        self._signs, self._robust = signs[0], (signs == signs[0]).all(axis=0)
        self._raw = difference(one[0], other[0], Fit.raw(cells.scores[0]), alpha, smallest)
        drafted = view.sides(cells.drafts, cells.small)
        self._draft_raw, self._draft_adjusted = (
            difference(*drafted, fit, alpha, smallest)
            for fit in (Fit.raw(cells.drafts), Fit.of(cells.drafts, cells.reliability))
        )
        slopes = self._fit.slope_band(settings.gap_alpha * shares)
        self._slope = slopes.at(0)
        self._tracks_ability = _tracks_ability(slopes, settings)

    def dimension(self) -> Dimension:
        found = {name: self._group(column) for column, name in enumerate(self._view.columns)}
        pooled = found.pop(POOLED)
        return {
            "groups": found,
            "pooled": pooled if self._view.members is None else None,
            "widest_gap": self._widest(),
            "slope": figure(self._slope),
            "reliability": rounded(self._cells.reliability.value),
            "reference_group": self._view.reference_group,
            "overlapping": self._view.members is not None,
        }

    def _group(self, column: int) -> Group:
        students = int(self._one[0, 0, column, 0])
        group, gap = no_figures(students), self._adjusted.at(0, REST, column)
        group["raw_gap"] = figure(self._raw.at(REST, column))
        if gap is None:
            if students >= self._settings.min_group_students:
                group["waiting_for"] = "slope" if group["raw_gap"] else "comparison"
            else:
                group["students_needed"] = self._needed_at_best(students)
            return group
        gaps: list[Estimate | None] = [gap]
        if self._view.reference_group is not None and column != self._view.reference_column:
            gaps.append(self._adjusted.at(0, REFERENCE_GROUP, column))
            group["reference_gap"] = figure(gaps[-1])
        group["adjusted_gap"] = figure(gap)
        group["ability_gap"] = figure(_ratio(gap, self._slope))
        group["draft_raw_gap"] = figure(self._draft_raw.at(REST, column))
        group["draft_adjusted_gap"] = figure(self._draft_adjusted.at(REST, column))
        if self._signs[..., column].any():
            self._find(group, column)
        else:
            self._clear(group, column, gaps)
        return group

    def _find(self, group: Group, column: int) -> None:
        """Harm comes first; then robust evidence, the whole series, and the strongest restart."""
        signs = self._signs[..., column]
        sign = -1 if (signs < 0).any() else 1

        def weight(place: tuple[int, int]) -> tuple[bool, bool, float]:
            size, half_width = (float(part[*place, column]) for part in self._adjusted)
            return bool(self._robust[*place, column]), not place[0], abs(size) - half_width

        window, basis = max(((int(w), int(b)) for w, b in np.argwhere(signs == sign)), key=weight)
        since = self._cells.since[window - 1] if window else None
        gap = figure(self._adjusted.at(window, basis, column))
        group["verdict"] = "under_scored" if sign < 0 else "over_scored"
        group["robust"] = bool(self._robust[window, basis, column])
        group["students_needed"], group["waiting_for"] = 0, None
        group["finding"] = gap and Finding(
            basis=_BASES[window > 0][basis],
            gap=gap,
            students=int(self._one[window, 0, column, 0]),
            since=_moment(since),
            carried_from=None,
        )

    def _clear(self, group: Group, column: int, gaps: Sequence[Estimate | None]) -> None:
        needed = 0
        for basis, gap in enumerate(gaps):
            if gap is None:
                group["waiting_for"] = "reference_group"
                return
            own = group["students"]
            units = 1 / (1 / own + 1 / self._other[0, basis, column, 0])
            more = sequences.students_needed(gap, units, self._settings.gap_tolerance, self._alpha)
            needed = max(needed, math.ceil(round(more * own / units, 6)))
        hopeless = self._slope is None or self._slope.estimate <= self._settings.min_slope
        if not self._tracks_ability and (hopeless or not needed):
            group["waiting_for"] = "slope"
            return
        group["students_needed"] = needed
        if not needed:
            group["verdict"], group["waiting_for"] = "within_tolerance", None

    def _needed_at_best(self, students: int) -> int:
        """For a group with no figures: what clearing it takes if it has no gap at all."""
        smallest, tolerance = self._settings.min_group_students, self._settings.gap_tolerance
        sd = float(np.sqrt(self._fit.residual_variance[0]))
        if not (self._fit.df[0] >= _ENOUGH_FOR_A_SPREAD and math.isfinite(sd)):
            sd = _PLANNING_SD
        half_width = sd / math.sqrt(smallest) * float(sequences.boundary(smallest, self._alpha))
        gap = Estimate(0, -half_width, half_width)
        return (
            smallest - students + sequences.students_needed(gap, smallest, tolerance, self._alpha)
        )

    def _widest(self) -> WidestGap | None:
        """Its interval allows for the choice of the widest pair among all."""
        cells, smallest = self._cells.scores[0], self._settings.min_group_students
        each, large = Spread.of(cells), np.flatnonzero(cells[:, 0] >= smallest)
        if self._view.members is not None or len(large) <= 1:
            return None
        order = large[np.argsort((each.y - self._fit.slope[0] * each.x)[large], kind="stable")]
        lowest, highest = order[0], order[-1]
        alpha = self._settings.gap_alpha / math.comb(len(large), 2)
        fit = Fit.of(cells, self._cells.reliability)
        one, other = (cells[None, None, column] for column in (highest, lowest))
        if (gap := figure(difference(one, other, fit, alpha, smallest).at(0, 0))) is None:
            return None
        return {**gap, "highest": self._view.names[highest], "lowest": self._view.names[lowest]}


def _tracks_ability(slopes: Band, settings: FairnessSettings) -> bool:
    """The series' slope is surely above the minimum, and no restart's is surely below it."""
    slope, half_width = slopes
    fallen = (slope + half_width < settings.min_slope).any()
    return bool(slope[0] - half_width[0] > settings.min_slope and not fallen)


def _ratio(gap: Estimate, slope: Estimate | None) -> Estimate | None:
    if slope is None or slope.low <= 0:
        return None
    ends = [a / b for a, b in product(gap[1:], slope[1:])]
    return Estimate(gap.estimate / slope.estimate, min(ends), max(ends))


def _moment(seconds: float | None) -> str | None:
    try:
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()
    except (ValueError, OverflowError, OSError):
        return None
