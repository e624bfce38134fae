"""Each group's verdict against the marks. No test score enters here."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.fairness import restarts, verdicts
from evenhand.fairness.contrasts import ErrorRates
from evenhand.fairness.report import rounded
from evenhand.fairness.sessions import POOLED, Codes
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import View, views
from evenhand.stats.sampling import difference
from evenhand.stats.sequences import dot, informative
from evenhand_monitor.analyses.marks.comparison import Comparison, MarkedGap, Markers, SharedLine
from evenhand_monitor.analyses.marks.report import (
    GapInterval,
    MarkedDimension,
    MarkedGroup,
    MarksReport,
)
from evenhand_monitor.records.marks import DrawnSample, Mask

_SHORTEST_RESTART = restarts.STRIDE
"""In marks. A shorter one would cost time and find nothing."""
_GROUPS_DIFFER = 0.25
"""How far groups' mean scores lie apart under a fair grader, as an SD. It steers only the draw."""
_PAIR = 2


def judge(sample: DrawnSample, settings: FairnessSettings) -> MarksReport:
    """Bias that begins late would be diluted, so recent marks are also judged alone."""
    with np.errstate(all="ignore"):  # NaN is what cannot be given
        markers = Markers.of(sample)
        by = _dimensions(sample, markers, settings, settings.gap_alpha)
        marked, alpha = sample.marked, settings.gap_alpha * restarts.ALPHA_SHARE
        for skipped in restarts.alive(len(marked)):
            if len(marked) - skipped >= _SHORTEST_RESTART:
                recent = sample.take(slice(marked[skipped], None))
                _add_findings(by, _dimensions(recent, markers, settings, alpha))
        figures = math.sqrt(markers.spread), math.sqrt(markers.error), markers.reliability
    sd, error, reliability = (rounded(x) if math.isfinite(x) else None for x in figures)
    return MarksReport(
        marked=len(sample.marked),
        marked_twice=markers.pairs,
        students=sample.students(),
        sd=sd,
        marker_error=error,
        reliability=reliability,
        by=by,
    )


def carry_over(earlier: Sequence[MarksReport], current: MarksReport) -> None:
    """Put into the current report each finding that no later version's marks have cleared."""
    versions = [report.groups() for report in (*earlier, current)]
    said = [{place: group.verdict for place, group in own.items()} for own in versions]
    for (by, name), origin in verdicts.standing_findings(said).items():
        groups = current.by.setdefault(by, MarkedDimension(groups={})).groups
        now = groups.setdefault(name, MarkedGroup(students=0, students_seen=0))
        _take_finding(now, versions[origin][by, name])


def _add_findings(whole: dict[str, MarkedDimension], recent: dict[str, MarkedDimension]) -> None:
    for by, dimension in recent.items():
        for name, group in dimension.groups.items():
            own = whole[by].groups.get(name)
            if (
                own
                and group.finding
                and (not own.finding or group.verdict == "under_scored" != own.verdict)
            ):
                _take_finding(own, group)


def _take_finding(group: MarkedGroup, found: MarkedGroup) -> None:
    group.verdict, group.finding = found.verdict, found.finding
    group.marks_needed, group.waiting_for = 0, None


@dataclass(frozen=True)
class _Column:
    name: str
    member: Mask
    others: Sequence[Mask]
    """Everyone else, then any reference group."""
    mirrored: bool


def _columns(sample: DrawnSample, view: View, codes: Codes, smallest: int) -> Iterator[_Column]:
    latest = np.zeros(int(sample.sessions.student.max()) + 1, dtype=np.int64)
    latest[sample.sessions.student] = codes + 1
    sizes = np.bincount(latest, minlength=len(view.names) + 1)[1:]
    if view.members is None:
        members = {name: codes == n for n, name in enumerate(view.names) if sizes[n] >= smallest}
        members[POOLED] = sizes[codes] < smallest
    else:
        members = {n: np.isin(codes, own) for n, own in zip(view.names, view.members, strict=True)}
    for name, member in members.items():
        others = [~member]
        if view.reference_group not in (None, name):
            others.append(members.get(view.reference_group or "", member) & ~member)
        if member.any():
            yield _Column(name, member, others, np.count_nonzero(sizes) == _PAIR)


def _dimensions(
    sample: DrawnSample, markers: Markers, settings: FairnessSettings, alpha: float
) -> dict[str, MarkedDimension]:
    smallest, groups = settings.min_group_students, sample.sessions.groups
    columns = {
        (by, view.by): list(_columns(sample, view, labels.codes, smallest))
        for by, labels in groups.items()
        for view in views(by, labels.names, settings)
    }
    comparisons = sum(
        len(column.others) / (1 + column.mirrored)
        for own in columns.values()
        for column in own
        if sample.students(column.member) >= smallest
    )
    if not math.isfinite(markers.spread):  # no marks, or all alike
        return {
            name: MarkedDimension(groups={c.name: _unjudged(sample, c, settings) for c in own})
            for (_, name), own in columns.items()
        }
    lines = {by: SharedLine(sample, own.codes, markers, settings) for by, own in groups.items()}
    found = {}
    for (by, name), own in columns.items():
        decision = _Decision(sample, lines[by], settings, alpha / max(comparisons, 1))
        judged = {column.name: decision.group(column) for column in own}
        if not math.isfinite(markers.error):
            _ask_for_second_marks(judged.values())
        slope = GapInterval.of(informative(decision.slope))
        found[name] = MarkedDimension(groups=judged, slope=slope)
    return found


def _ask_for_second_marks(groups: Iterable[MarkedGroup]) -> None:
    for group in groups:
        if group.waiting_for == "marks" and group.gap:
            group.waiting_for = "second marks"


class _Decision:
    """Reaches each group's verdict. `alpha` is the error rate of one comparison."""

    def __init__(
        self, sample: DrawnSample, line: SharedLine, settings: FairnessSettings, alpha: float
    ) -> None:
        self._sample, self._line, self._settings, self._alpha = sample, line, settings, alpha
        self.slope = line.slope_interval(settings.gap_alpha)

    def group(self, column: _Column) -> MarkedGroup:
        sample, settings = self._sample, self._settings
        group = _unjudged(sample, column, settings)
        if group.waiting_for == "comparison":
            return group
        lower = difference(column.member, sample.weight * sample.stands_for, sample.grades)
        group.hints = [(float(dot(lower, self._line.score)), _GROUPS_DIFFER)]
        rates = ErrorRates.of(self._alpha, column.mirrored, settings)
        compared = [
            Comparison(sample, self._line, (column.member, other), rates).gap()
            for other in column.others
        ]
        group.hints.append((float(compared[0].gaps.estimate[0]), compared[0].error))
        if min(group.students, *map(sample.students, column.others)) < settings.min_group_students:
            return group
        group.gap, group.marks_needed = GapInterval.of(informative(compared[0].gaps.at(0))), None
        self._decide(group, compared)
        return group

    def _decide(self, group: MarkedGroup, compared: Sequence[MarkedGap]) -> None:
        """A verdict must hold at both ends of the range of reliabilities."""
        tolerance, least = self._settings.gap_tolerance, self._settings.min_slope
        for sign in (-1, 1):
            for own in compared:
                if (own.gaps.signs(tolerance) == sign).all():
                    group.verdict = verdicts.verdict_of(sign)
                    group.finding = GapInterval.of(own.gaps.at(0))
                    group.marks_needed, group.waiting_for = 0, None
                    return
        inside = all(own.gaps.inside(tolerance).all() for own in compared)
        if not self.slope or self.slope.high <= least or (inside and self.slope.low <= least):
            group.waiting_for = "slope"
        elif any(own.gaps.at(0) is None for own in compared):
            group.waiting_for = "comparison"
        elif inside and group.gap:
            group.verdict, group.marks_needed, group.waiting_for = "within_tolerance", 0, None
            group.gap.low, group.gap.high = verdicts.cleared(
                group.gap.low, group.gap.high, tolerance
            )
        else:
            growth = max(map(self._growth, compared))
            group.marks_needed = max(1, math.ceil(len(self._sample.marked) * (growth - 1)))

    def _growth(self, own: MarkedGap) -> float:
        """If the draw stays as it is."""
        margins, room = own.gaps.margins.max(axis=1).tolist(), float(self._line.slope.min())
        gap = verdicts.OpenGap(float(own.gaps.estimate[0]), margins, own.units, room)
        return verdicts.growth_needed(gap, self._alpha, self._settings)


def _unjudged(sample: DrawnSample, column: _Column, settings: FairnessSettings) -> MarkedGroup:
    """With no figures, and with what clearing it takes if it has no gap at all."""
    seen = len(np.unique(sample.sessions.student[column.member]))
    group = MarkedGroup(students=sample.students(column.member), students_seen=seen)
    if not all(other.any() for other in column.others):
        return group.model_copy(update={"waiting_for": "comparison"})
    share = float(np.average(column.member, weights=sample.chance * sample.stands_for))
    units = verdicts.units_to_clear(1, settings)
    needed = units / (share * (1 - share))
    group.marks_needed = max(settings.min_group_students, math.ceil(needed) - len(sample.marked))
    return group
