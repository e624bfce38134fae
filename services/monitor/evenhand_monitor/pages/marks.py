"""The marks' part of the monitor's page. It shows the published verdicts, and reaches none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from evenhand.auditing import plain
from evenhand.auditing.findings import WordedFinding
from evenhand.auditing.inexact import RoundedDown
from evenhand.html import charts
from evenhand.html.pages import render
from evenhand.service.navigation import BLIND, Place
from evenhand_monitor.analyses.marks.comparison import FEWEST_PAIRS
from evenhand_monitor.analyses.marks.report import CAVEAT, MarkedGroup, MarksReport
from evenhand_monitor.publishing.steps import TOGETHER

_OBSTACLES = {
    "marks": "",
    "second marks": "some of them by a second marker",
    "slope": "Scores do not yet clearly follow the marks",
    "comparison": "Too few others, or too few schools, to compare with",
}


@dataclass(frozen=True)
class GroupLine:
    row: charts.ForestRow
    students: int
    needed: str


def findings(report: MarksReport) -> list[WordedFinding]:
    """A high group only mirrors a low one, so it is left out of a dimension that has one."""
    found = [(by, finding) for by in report.by for finding in _findings(report, by)]
    low = {by for by, finding in found if finding.kind == "under_scored"}
    return [finding for by, finding in found if finding.kind == "under_scored" or by not in low]


def undecided(report: MarksReport) -> int:
    """Groups with no verdict count as open questions only once somebody has begun to mark."""
    verdicts = [group.verdict for own in report.by.values() for group in own.groups.values()]
    return verdicts.count("not_enough_evidence") if report.marked else 0


def section(report: MarksReport, tolerance: float, places: Sequence[Place] = ()) -> Markup:
    lines = {
        by: [_line(name, group) for name, group in dimension.groups.items()]
        for by, dimension in report.by.items()
    }
    forests = {
        by: charts.forest(
            [line.row for line in own],
            label=f"Gaps against blind marks, by {by}",
            tolerance=tolerance,
            axis="Gap, in SD of the marks",
        )
        for by, own in lines.items()
        if any(line.row.estimate is not None for line in own)
    }
    text = render(
        __package__,
        "marks.html",
        report=report,
        marked=RoundedDown(report.marked),
        marked_twice=RoundedDown(report.marked_twice),
        lines=lines,
        forests=forests,
        marking=next((place.address for place in places if place.name == BLIND), None),
        points=plain.points,
        caveat=CAVEAT,
        together=TOGETHER,
        fewest_pairs=FEWEST_PAIRS,
    )
    return Markup(text)  # noqa: S704 (the template has escaped it)


def _findings(report: MarksReport, by: str) -> Iterator[WordedFinding]:
    for name, group in report.by[by].groups.items():
        if not group.finding:
            continue
        gap, low, high = group.finding.estimate, group.finding.low, group.finding.high
        size = f"{plain.points(gap, report.sd)} {'lower' if gap < 0 else 'higher'}"
        said = (
            f"They are scored {size} than others whose work markers rate alike (interval "
            f"{low:+.2f} to {high:+.2f} SD)."
        )
        title = f"Against blind marks, {name} ({by}) is scored too {'low' if gap < 0 else 'high'}"
        yield WordedFinding(
            "under_scored" if gap < 0 else "over_scored", title, (said,), size=abs(gap)
        )


def _line(name: str, group: MarkedGroup) -> GroupLine:
    gap = group.finding or group.gap
    bounds = gap.model_dump() if gap else dict.fromkeys(("estimate", "low", "high"))
    how_many = f"About {float(f'{group.marks_needed:.2g}'):,.0f}" if group.marks_needed else ""
    why = _OBSTACLES[group.waiting_for] if group.waiting_for else ""
    needed = ", ".join(filter(None, (how_many, why))) or "None"
    return GroupLine(
        charts.ForestRow(name, **bounds, verdict=group.verdict), RoundedDown(group.students), needed
    )
