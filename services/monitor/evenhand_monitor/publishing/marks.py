"""What anyone may read of the blind marks. No reading shares a name with the tests' figures."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import VERDICTS
from evenhand.store import Store
from evenhand_monitor.analyses.marks.figures import StudentPart
from evenhand_monitor.analyses.marks.report import (
    GapInterval,
    MarkedDimension,
    MarkedGroup,
    MarksReport,
    Obstacle,
)
from evenhand_monitor.publishing import steps
from evenhand_monitor.publishing.cells import Membership, Turnover
from evenhand_monitor.publishing.last_shown import Publication
from evenhand_monitor.publishing.steps import TOGETHER, Cell, Latest, Reading, Stepper
from evenhand_monitor.settings import GapSettings, shown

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


Parts = Mapping[str, StudentPart]


class PublishedMarks:
    """Each grader's figures against the marks, which move in steps of ten students."""

    meanings = _GAUGES

    def __init__(self, store: Store, fairness: FairnessSettings, settings: GapSettings) -> None:
        self._fairness, self._most = fairness, settings.max_group_labels
        self._publication = Publication(store, "marks", fairness, settings)
        self._parts: Mapping[str, Parts] | None = None
        self.readings: list[Reading] = []
        self.reports: dict[str, MarksReport] = {}
        """The same as the readings, by grader."""
        self.given = self.passed_over = 0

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
        at, published = time.time(), {}
        for grader, report in reports.items():
            stepper, version = self._publication.steps[grader], report.version or ""
            students = len(parts[grader]) if sizes is None else sizes[grader]
            cells = dict(self._cells(report, students, grader=grader))
            if self._parts is not None:
                members = Membership({(c.by, c.group) for c in cells if c.by}, self._fairness)
                _note(stepper, members, (self._parts.get(grader, {}), parts[grader]), version, at)
            stepper.advance(cells, at, version)
            held = stepper.shown(version)
            # Until ten of a group are marked, it shows only what the draw says of it.
            drawn = {cell[2:]: own for cell, own in held.items() if cell.kind == _DRAWN}
            marked = {cell[2:]: own for cell, own in held.items() if cell.kind == _MARKED and own}
            readings += steps.readings_of((drawn | marked).values())
            published[grader] = _report(drawn | marked)
        self._parts = parts if sizes is None else None
        await self._publication.save()
        self.readings, self.reports = readings, published
        self.given, self.passed_over = given, passed_over

    def _cells(self, report: MarksReport, drawn: int, **of: str) -> Iterator[tuple[Cell, Latest]]:
        version, marked = report.version or "", report.students
        enough, none = marked >= TOGETHER, _whole(MarksReport(), **of)
        yield Cell(_DRAWN), steps.cell(none, drawn, measured=False)
        whole = _whole(report, **of) if enough else ()
        yield Cell(_MARKED, version), steps.cell(whole, marked, measured=enough)
        for by, dimension in report.by.items():
            sizes = {name: group.students_seen for name, group in dimension.groups.items()}
            found = {name for name, group in dimension.groups.items() if group.finding}
            for name in sorted(shown(sizes, self._fairness, self._most, found)):
                group, where = dimension.groups[name], {**of, "by": by, "group": name}
                enough, seen = group.students >= TOGETHER, group.students_seen
                unmarked = MarkedGroup(students=0, students_seen=seen)
                unmarked.marks_needed = None if enough else group.marks_needed
                own = _group(group, **where) if enough or group.finding else ()
                cell = steps.cell(_group(unmarked, **where), seen, drawn, measured=True)
                yield Cell(_DRAWN, None, by, name), cell
                cell = steps.cell(own, group.students, marked, measured=enough)
                yield Cell(_MARKED, version, by, name), cell


def _note(
    stepper: Stepper,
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
            stepper.note(student, cells + [Cell(_MARKED, version)] * marked.rescored, at)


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


def _report(cells: Mapping[tuple[Any, ...], Any]) -> MarksReport:
    """From the figures that are shown, by dimension and group. What is not shown is left out."""
    whole = cells.get(("", ""), {})
    report = MarksReport(
        marked=int(steps.value(whole, "marked_sessions", "any") or 0),
        marked_twice=int(steps.value(whole, "marked_sessions", "twice") or 0),
        sd=steps.value(whole, "marks_sd"),
        reliability=steps.value(whole, "marks_reliability"),
    )
    for (by, name), own in cells.items():
        if by:
            needed = steps.value(own, "marks_needed")
            report.by.setdefault(by, MarkedDimension(groups={})).groups[name] = MarkedGroup(
                students=int(steps.value(own, "marks_students") or 0),
                students_seen=0,
                verdict=steps.choice(own, "marks_verdict", VERDICTS) or "not_enough_evidence",
                gap=GapInterval.of(steps.interval(own, "marks_gap_sd")),
                finding=GapInterval.of(steps.interval(own, "marks_finding_sd")),
                marks_needed=None if needed is None else int(needed),
                waiting_for=steps.choice(own, "marks_waiting", get_args(Obstacle)),
            )
    return report
