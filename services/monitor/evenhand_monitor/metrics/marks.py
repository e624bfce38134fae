"""The figures from the marks, as Prometheus metrics. None shares a name with the tests' figures."""

import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import VERDICTS
from evenhand.store import Store
from evenhand_monitor import settings as labels
from evenhand_monitor.analyses.marks.report import MarkedGroup, MarksReport, Obstacle
from evenhand_monitor.publishing import steps as gauges
from evenhand_monitor.publishing.cells import Groups, Membership, Turnover
from evenhand_monitor.publishing.last_shown import Publication
from evenhand_monitor.publishing.steps import TOGETHER, Cell, Latest, Reading, Stepper
from evenhand_monitor.settings import GapSettings

_DRAWN, _MARKED = "drawn", "marked"
_GAUGES = {
    "marks_given": "Blind marks, and those of them that found too little to judge.",
    "marked_sessions": "Sessions in the figures that are marked at all, and twice.",
    "marks_sd": "The SD of the marks, in the scale's points.",
    "marks_reliability": "The correlation between two markers of one session.",
    "marks_gap_sd": "A group's gap against blind marks, in their SD. Negative is too low.",
    "marks_finding_sd": "The gap behind a verdict of under_scored or over_scored.",
    "marks_verdict": "1 for the group's verdict against blind marks.",
    "marks_waiting": "1 for what an open verdict waits for.",
    "marks_students": "The group's students with a mark.",
    "marks_needed": "Roughly how many more sessions, of all groups, the verdict needs marked.",
}


class StudentPart(NamedTuple):
    """What one student adds to a grader's figures."""

    groups: Groups | None = None
    sessions: int = 0
    marked: tuple[float, ...] = ()


Parts = Mapping[str, StudentPart]


class MarkMetrics(Collector):
    def __init__(self, store: Store, fairness: FairnessSettings, settings: GapSettings) -> None:
        self._fairness, self._most = fairness, settings.max_group_labels
        self._publication = Publication(store, "marks", fairness, settings)
        self._parts: Mapping[str, Parts] | None = None
        self._shown: list[Reading] = []

    async def publish(
        self,
        reports: Mapping[str, MarksReport],
        parts: Mapping[str, Parts],
        given: int,
        passed_over: int,
        sizes: Mapping[str, int] | None = None,
    ) -> None:
        """A checkpoint has no `parts`, only their `sizes`."""
        await self._publication.load()
        self._publication.keep_only(reports)
        readings: list[Reading] = [
            ("marks_given", given, {"kind": "all"}),
            ("marks_given", passed_over, {"kind": "passed_over"}),
        ]
        at = time.time()
        for grader, report in reports.items():
            steps, version = self._publication.steps[grader], report.version or ""
            students = len(parts[grader]) if sizes is None else sizes[grader]
            cells = dict(self._cells(report, students, grader=grader))
            if self._parts is not None:
                members = Membership({(c.by, c.group) for c in cells if c.by}, self._fairness)
                _note(steps, members, (self._parts.get(grader, {}), parts[grader]), version, at)
            steps.advance(cells, at, version)
            shown = steps.shown(version)
            # Until ten of a group are marked, it shows only what the draw says of it.
            drawn = {cell[2:]: own for cell, own in shown.items() if cell.kind == _DRAWN}
            marked = {cell[2:]: own for cell, own in shown.items() if cell.kind == _MARKED and own}
            readings += gauges.readings_of((drawn | marked).values())
        self._parts = parts if sizes is None else None
        await self._publication.save()
        self._shown = readings

    def collect(self) -> Iterator[Metric]:
        return gauges.gauges(_GAUGES, self._shown)

    def _cells(self, report: MarksReport, drawn: int, **of: str) -> Iterator[tuple[Cell, Latest]]:
        version, marked = report.version or "", report.students
        enough, none = marked >= TOGETHER, _whole(MarksReport(), **of)
        yield Cell(_DRAWN), gauges.cell(none, drawn, measured=False)
        whole = _whole(report, **of) if enough else ()
        yield Cell(_MARKED, version), gauges.cell(whole, marked, measured=enough)
        for by, dimension in report.by.items():
            sizes = {name: group.students_seen for name, group in dimension.groups.items()}
            found = {name for name, group in dimension.groups.items() if group.finding}
            for name in sorted(labels.shown(sizes, self._fairness, self._most, found)):
                group, where = dimension.groups[name], {**of, "by": by, "group": name}
                enough, seen = group.students >= TOGETHER, group.students_seen
                unmarked = MarkedGroup(students=0, students_seen=seen)
                unmarked.marks_needed = None if enough else group.marks_needed
                own = _group(group, **where) if enough or group.finding else ()
                cell = gauges.cell(_group(unmarked, **where), seen, drawn, measured=True)
                yield Cell(_DRAWN, None, by, name), cell
                cell = gauges.cell(own, group.students, marked, measured=enough)
                yield Cell(_MARKED, version, by, name), cell


def _note(
    steps: Stepper,
    members: Membership,
    parts: tuple[Parts, Parts],
    version: str,
    at: float,
) -> None:
    for student in parts[0].keys() | parts[1].keys():
        was, now = (own.get(student, StudentPart()) for own in parts)
        if was != now:
            drawn = Turnover(was.groups, now.groups, was[1:] != now[1:])
            before, after = (own.groups if own.marked else None for own in (was, now))
            marked = Turnover(before, after, was.marked != now.marked)
            cells = [Cell(_DRAWN, None, *place) for place in members.touched(drawn)]
            cells += [Cell(_MARKED, version, *place) for place in members.touched(marked)]
            steps.note(student, cells + [Cell(_MARKED, version)] * marked.rescored, at)


def _whole(report: MarksReport, **of: str) -> Iterator[Reading]:
    yield "marked_sessions", report.marked, {**of, "times": "any"}
    yield "marked_sessions", report.marked_twice, {**of, "times": "twice"}
    yield "marks_sd", report.sd, of
    yield "marks_reliability", report.reliability, of


def _group(found: MarkedGroup, **of: str) -> Iterator[Reading]:
    for name, gap in (("marks_gap_sd", found.gap), ("marks_finding_sd", found.finding)):
        yield from ((name, value, {**of, "bound": bound}) for bound, value in gap or ())
    for verdict in VERDICTS:
        yield "marks_verdict", verdict == found.verdict, {**of, "verdict": verdict}
    for obstacle in get_args(Obstacle):
        yield "marks_waiting", obstacle == found.waiting_for, {**of, "reason": obstacle}
    yield "marks_students", found.students, of
    yield "marks_needed", found.marks_needed, of
