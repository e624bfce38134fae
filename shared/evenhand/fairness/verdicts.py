"""From the gaps of one view to each group's verdict.

The functions here are the rules that hold for any reference, whether a test or blind marks.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.fairness.contrasts import (
    LEAST_PLANNED_ROOM,
    Contrast,
    Gaps,
    bet_on_a_gap,
    bet_on_none,
    robust_signs,
    robustly_inside,
    schoolmate_signs,
    shared_with_schoolmates,
)
from evenhand.fairness.gaps import Fit, Spread
from evenhand.fairness.reliability import ReliabilityRange
from evenhand.fairness.report import (
    Basis,
    Dimension,
    Figure,
    Finding,
    Group,
    WidestGap,
    figure,
    moment,
    rounded,
)
from evenhand.fairness.restarts import ALPHA_SHARE
from evenhand.fairness.sessions import POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import REFERENCE_GROUP, REST, Layout, View
from evenhand.stats.betting import threshold, units_needed
from evenhand.stats.sequences import GAP_VERDICTS, Estimate, Floats, Verdict, informative

Key = TypeVar("Key")
_CLUSTERS_DOMINATE = 1.5
_WIDE_RANGE, _WORTH_STATING = 0.1, 2
"""Knowing the reliability is the next step if it is this unsure, and would halve the students."""
_ENOUGH_FOR_A_SPREAD = 30
_USUAL_THRESHOLD = 2.7
"""About how many standard errors the margin for clearing is, when the monitor clears a group."""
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
    reliability: ReliabilityRange
    since: Sequence[float | None]
    layout: Layout
    draft_layout: Layout
    within_clusters: Sequence[Floats]


def no_figures(students: int = 0) -> Group:
    return {
        "students": students,
        "students_seen": 0,
        "dsm": None,
        "raw_gap": None,
        "adjusted_gap": None,
        "plausible_gap": None,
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
        "within_cluster_gap": None,
        "shape": [],
    }


def verdict_of(sign: int) -> Verdict:
    return "under_scored" if sign < 0 else "over_scored"


def cleared(low: float, high: float, tolerance: float) -> tuple[float, float]:
    """A cleared gap's interval. The tests for clearing have ruled out all that lies beyond."""
    return max(low, -tolerance), min(high, tolerance)


class OpenGap(NamedTuple):
    """One that has no verdict yet."""

    estimate: float
    margins: Sequence[float]
    """As in `Gaps`."""
    units: float
    slope: float


def growth_needed(open_gap: OpenGap, alpha: float, settings: FairnessSettings) -> float:
    """How many times the evidence must grow for a verdict, if the gap stays as it is.

    A gap at the tolerance's edge would need no end, so the margin is never asked to shrink below
    a quarter of the tolerance.
    """
    gap, margins, units, slope = open_gap
    size, tolerance = abs(gap), settings.gap_tolerance
    bet: ArrayLike | None
    if size >= tolerance:
        excess, bet = margins[int(gap > 0)] / size, bet_on_a_gap(settings)
    else:
        limit = tolerance * _planned_room(slope)
        unit_sd = margins[2] / _USUAL_THRESHOLD * math.sqrt(units)
        excess = margins[2] / max(limit - size, min(limit, tolerance / 4))
        alpha, bet = settings.gap_alpha, bet_on_none(_planned_room(slope), unit_sd, settings)
    return units_needed(units, excess, alpha, bet) / units if math.isfinite(excess) else 1


def _planned_room(slope: float) -> float:
    return min(max(slope, LEAST_PLANNED_ROOM), 1)


def units_to_clear(start: int, settings: FairnessSettings, sd: float = _PLANNING_SD) -> float:
    """What clearing takes with no gap at all, and never fewer than `start`."""
    excess = sd / math.sqrt(start) / settings.gap_tolerance
    bet = bet_on_none(1, sd, settings)
    return _units_to_clear(start, excess, settings.gap_alpha, None if bet is None else float(bet))


@lru_cache
def _units_to_clear(start: int, excess: float, alpha: float, bet: float | None) -> float:
    return units_needed(start, excess * float(threshold(start, alpha, bet)), alpha, bet)


def standing_findings(
    versions: Sequence[Mapping[Key, Verdict]], in_service: Collection[int] = ()
) -> dict[Key, int]:
    """For each group with a finding that stands, the index of the version that it was found in.

    `versions` has each version's verdicts, oldest first. A finding outlives its version until a
    later one clears the group or has a finding of its own. No later one can clear the finding of
    a version that is still `in_service`.
    """
    found: dict[Key, int] = {}
    for index, verdicts in enumerate(versions):
        for group, verdict in verdicts.items():
            if verdict in GAP_VERDICTS:
                found[group] = index
            elif verdict == "within_tolerance" and found.get(group) not in in_service:
                found.pop(group, None)
    return found


class GapDecision:
    """Reaches each group's verdict in a view. `alpha` is the error rate of one comparison."""

    def __init__(self, view: View, cells: Cells, alpha: float, settings: FairnessSettings) -> None:
        self._view, self._cells, self._alpha, self._settings = view, cells, alpha, settings
        shares = np.array([1, *[ALPHA_SHARE] * len(cells.since)])
        if not settings.watching:  # one look spends all of its error rate, so restarts take theirs
            alpha /= shares.sum()
        overall = shared_with_schoolmates(alpha, cells.within_clusters)
        self._contrast = Contrast(view, cells.scores, cells.small, cells.layout, settings)
        fits = [Fit.of(cells.scores, own.with_restarts(cells.scores)) for own in cells.reliability]
        rates = np.append(overall, alpha * shares[1:])
        self._adjusted, *self._ends = (self._contrast.gaps(fit, rates) for fit in fits)
        self._fit, self._signs = fits[0], robust_signs(self._ends, settings.gap_tolerance)
        self._inside = robustly_inside(self._ends, settings.gap_tolerance)[0]
        self._reliability = cells.reliability.given(cells.scores[0])
        whole, likeliest = cells.scores[0], self._reliability.likeliest
        self._whole_fit = Fit.of(whole, likeliest)
        unrestarted = Contrast(view, whole, cells.small, cells.layout.first(), settings)
        self._raw, self._within = unrestarted.gaps(Fit.raw(whole), alpha), None
        self._schoolmates = np.zeros(len(view.columns), dtype=np.int8)
        if cells.within_clusters:
            layouts = map(cells.layout.first().among, cells.within_clusters)
            inner = [Contrast(view, whole, cells.small, own, settings) for own in layouts]
            self._within = inner[0].gaps(self._whole_fit, overall)
            ends = [Fit.of(whole, end) for end in self._reliability.ends]
            self._schoolmates = schoolmate_signs(inner, ends, overall, settings.gap_tolerance)
        drafted = Contrast(view, cells.drafts, cells.small, cells.draft_layout, settings)
        self._draft_raw, self._draft_adjusted = (
            drafted.gaps(fit, alpha)
            for fit in (Fit.raw(cells.drafts), Fit.of(cells.drafts, likeliest))
        )
        slopes = self._fit.slope_band(settings.gap_alpha * shares)
        self._slope = slopes.at(0)
        self._score_sd = max(float(Spread.of(whole.sum(axis=0)).sd_y), 1)
        self._slope_fell = (slopes.estimate + slopes.half_width < settings.min_slope).any()

    def dimension(self) -> Dimension:
        found = {name: self._group(column) for column, name in enumerate(self._view.columns)}
        pooled = found.pop(POOLED)
        return {
            "groups": found,
            "pooled": pooled if self._view.members is None else None,
            "widest_gap": self._widest(),
            "slope": self._figure(self._slope),
            "reliability": rounded(self._reliability.likeliest.value),
            "reliability_range": [rounded(end.value) for end in self._reliability.ends],
            "reference_group": self._view.reference_group,
            "overlapping": self._view.members is not None,
        }

    def _figure(self, interval: Estimate | None) -> Figure | None:
        """Scores on a wider scale than the reference's leave room for wider intervals."""
        return figure(informative(interval, self._score_sd))

    def _group(self, column: int) -> Group:
        students = int(self._contrast.students[0, column])
        group, gap = no_figures(students), self._adjusted.at(0, REST, column)
        group["raw_gap"] = self._figure(raw := self._raw.at(REST, column))
        if self._within is not None:
            group["within_cluster_gap"] = self._figure(self._within.at(REST, column))
        if gap is None and not self._schoolmates[column]:
            if students >= self._settings.min_group_students:
                group["waiting_for"] = "slope" if raw else "comparison"
                if np.isfinite(self._adjusted.independent[0, REST, column]):
                    group["waiting_for"] = "clusters"
            else:
                group["students_needed"] = self._needed_at_best(students)
            return group
        if gap is None:
            self._find_among_schoolmates(group, column)
            return group
        gaps: list[Estimate | None] = [gap]
        if self._view.reference_group is not None and column != self._view.reference_column:
            gaps.append(self._adjusted.at(0, REFERENCE_GROUP, column))
            group["reference_gap"] = self._figure(gaps[-1])
        group["adjusted_gap"] = self._figure(gap)
        ends = [own for end in self._ends if (own := end.at(0, REST, column))]
        low, high = min(own.low for own in (gap, *ends)), max(own.high for own in (gap, *ends))
        group["plausible_gap"] = self._figure(Estimate(gap.estimate, low, high))
        group["ability_gap"] = figure(informative(_ratio(gap, self._slope)))
        group["draft_raw_gap"] = self._figure(self._draft_raw.at(REST, column))
        group["draft_adjusted_gap"] = self._figure(self._draft_adjusted.at(REST, column))
        signs, among_schoolmates = self._signs[..., column], self._schoolmates[column]
        if among_schoolmates and not np.isin(signs, (-1, among_schoolmates)).any():
            self._find_among_schoolmates(group, column)
        elif signs.any():
            self._find(group, column)
        else:
            self._clear(group, column, gaps)
        return group

    def _find(self, group: Group, column: int) -> None:
        """Harm comes first; then the whole series, and the strongest restart."""
        signs = self._signs[..., column]
        sign = -1 if (signs < 0).any() else 1

        def weight(place: tuple[int, int]) -> tuple[bool, float]:
            size, margins = self._adjusted.estimate[*place, column], self._adjusted.margins
            return not place[0], float(abs(size) - margins[int(sign > 0), *place, column])

        window, basis = max(((int(w), int(b)) for w, b in np.argwhere(signs == sign)), key=weight)
        since = self._cells.since[window - 1] if window else None
        gap = figure(self._adjusted.at(window, basis, column))
        students = int(self._contrast.students[window, column])
        _give_finding(
            group, sign, gap and _finding(_BASES[window > 0][basis], gap, students, since)
        )

    def _find_among_schoolmates(self, group: Group, column: int) -> None:
        gap = figure(self._within and self._within.at(REST, column))
        sign = int(self._schoolmates[column])
        _give_finding(group, sign, gap and _finding("schoolmates", gap, group["students"]))

    def _clear(self, group: Group, column: int, gaps: Sequence[Estimate | None]) -> None:
        if None in gaps:
            group["waiting_for"] = "reference_group"
            return
        tolerance, own = self._settings.gap_tolerance, (slice(len(gaps)), column)
        inside, likeliest = self._inside[own].all(), self._adjusted
        slope, least = self._slope, self._settings.min_slope
        is_bounded = all(map(self._figure, gaps))
        if not slope or self._slope_fell or (slope.low if inside else slope.estimate) <= least:
            group["waiting_for"] = "slope"
        elif inside and is_bounded:
            group["verdict"], group["waiting_for"] = "within_tolerance", None
            group["students_needed"] = 0
            shown = group["adjusted_gap"], group["reference_gap"], group["ability_gap"]
            for gap in filter(None, (*shown, group["plausible_gap"])):
                gap["low"], gap["high"] = cleared(gap["low"], gap["high"], tolerance)
        elif self._only_small_in_points(own):
            group["waiting_for"] = "ability_gap"
        elif is_bounded and (
            likeliest.signs(tolerance)[:, *own].any() or likeliest.inside(tolerance)[0, *own].all()
        ):
            group["waiting_for"] = "reference"
            sides = [np.trunc(end.estimate[0, *own] / tolerance).clip(-1, 1) for end in self._ends]
            if np.array_equal(sides[0], sides[1]):  # more students would settle it too
                group["students_needed"] = self._needed(column, len(gaps), self._ends)
        elif (likeliest.margins[2] > _CLUSTERS_DOMINATE * likeliest.independent)[0, *own].any():
            group["waiting_for"] = "clusters"
        else:
            group["students_needed"] = needed = self._needed(column, len(gaps), self._ends)
            students, low, high = group["students"], *(e.value for e in self._reliability.ends)
            if_stated = students + self._needed(column, len(gaps), [likeliest])
            if high - low > _WIDE_RANGE and students + needed > _WORTH_STATING * if_stated:
                group["waiting_for"] = "reference"

    def _only_small_in_points(self, own: tuple[slice, int]) -> bool:
        """Surely not 0, too small for a finding, and too large in ability to be cleared."""
        tolerance, size = self._settings.gap_tolerance, np.abs(self._adjusted.estimate[0, *own])
        sure = robust_signs(self._ends, 0)[0, *own] != 0
        return bool((sure & (size < tolerance) & (size >= tolerance * self._fit.slope[0])).any())

    def _needed(self, column: int, bases: int, ends: Sequence[Gaps]) -> int:
        growth = 1.0
        for end, basis in product(ends, range(bases)):
            at = 0, basis, column
            margins, units = end.margins[:, *at].tolist(), self._contrast.units[at]
            gap = OpenGap(end.estimate[at], margins, units, float(end.room[0, 0, 0]))
            growth = max(growth, growth_needed(gap, self._alpha, self._settings))
        return max(1, math.ceil(round(self._contrast.students[0, column] * (growth - 1), 6)))

    def _needed_at_best(self, students: int) -> int:
        """For a group with no figures: what clearing it takes if it has no gap at all."""
        settings = self._settings
        sd = float(np.sqrt(self._fit.residual_variance[0])) / _planned_room(self._fit.slope[0])
        if not (self._fit.df[0] >= _ENOUGH_FOR_A_SPREAD and math.isfinite(sd)):
            sd = _PLANNING_SD
        needed = units_to_clear(settings.min_group_students, settings, sd)
        return math.ceil(round(needed, 6)) - students

    def _widest(self) -> WidestGap | None:
        """Its interval allows for the choice of the widest pair among all."""
        cells, smallest = self._cells.scores[0], self._settings.min_group_students
        each, large = Spread.of(cells), np.flatnonzero(cells[:, 0] >= smallest)
        if self._view.members is not None or len(large) <= 1:
            return None
        order = large[np.argsort((each.y - self._fit.slope[0] * each.x)[large], kind="stable")]
        lowest, highest = order[0], order[-1]
        alpha = self._settings.gap_alpha / math.comb(len(large), 2)
        pair = replace(self._view, reference_group=self._view.names[lowest])
        contrast = Contrast(
            pair, cells, self._cells.small, self._cells.layout.first(), self._settings
        )
        gap = self._figure(contrast.gaps(self._whole_fit, alpha).at(REFERENCE_GROUP, highest))
        if gap is None:
            return None
        return {**gap, "highest": self._view.names[highest], "lowest": self._view.names[lowest]}


def _finding(basis: Basis, gap: Figure, students: int, since: float | None = None) -> Finding:
    return Finding(basis=basis, gap=gap, students=students, since=moment(since), carried_from=None)


def _give_finding(group: Group, sign: int, finding: Finding | None) -> None:
    group["verdict"], group["finding"], group["robust"] = verdict_of(sign), finding, True
    group["students_needed"], group["waiting_for"] = 0, None


def _ratio(gap: Estimate, slope: Estimate | None) -> Estimate | None:
    if slope is None or slope.low <= 0:
        return None
    ends = [a / b for a, b in product(gap[1:], slope[1:])]
    return Estimate(gap.estimate / slope.estimate, min(ends), max(ends))
