"""The marks' part of the monitor's page. The verdicts are read from the metrics, never reached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from markupsafe import Markup

from evenhand.auditing import plain
from evenhand.auditing.findings import WordedFinding
from evenhand.html import charts
from evenhand.html.pages import render
from evenhand.service.navigation import BLIND, Place
from evenhand_monitor.analyses.marks.comparison import FEWEST_PAIRS
from evenhand_monitor.analyses.marks.report import CAVEAT, Obstacle
from evenhand_monitor.pages.samples import Samples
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
    students: float | None
    needed: str


def findings(its: Samples) -> list[WordedFinding]:
    """From the samples of one grader. A high group only mirrors a low one, where there is one."""
    found = [(by, t) for by in its.choices("marks_verdict", "by") for t in _findings(its, by)]
    low = {by for by, told in found if told.kind == "under_scored"}
    return [told for by, told in found if told.kind == "under_scored" or by not in low]


def undecided(its: Samples) -> int:
    """They are open questions only once somebody has begun to mark."""
    begun = its.total("marked_sessions")
    return int(begun and its.total("marks_verdict", verdict="not_enough_evidence"))


def section(
    its: Samples, everything: Samples, tolerance: float | None, places: Sequence[Place] = ()
) -> Markup:
    lines = {by: list(_lines(its.about(by=by))) for by in its.choices("marks_verdict", "by")}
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
        its=its,
        everything=everything,
        lines=lines,
        forests=forests,
        marking=next((place.address for place in places if place.name == BLIND), None),
        points=plain.points,
        caveat=CAVEAT,
        together=TOGETHER,
        fewest_pairs=FEWEST_PAIRS,
    )
    return Markup(text)  # noqa: S704 (the template has escaped it)


def _findings(its: Samples, by: str) -> Iterator[WordedFinding]:
    for name in its.about(by=by).choices("marks_finding_sd", "group"):
        gap, low, high = (own or 0 for own in its.bounds("marks_finding_sd", by=by, group=name))
        size = f"{plain.points(gap, its.value('marks_sd'))} {'lower' if gap < 0 else 'higher'}"
        said = (
            f"They are scored {size} than others whose work markers rate alike (interval "
            f"{low:+.2f} to {high:+.2f} SD)."
        )
        title = f"Against blind marks, {name} ({by}) is scored too {'low' if gap < 0 else 'high'}"
        yield WordedFinding(
            "under_scored" if gap < 0 else "over_scored", title, (said,), size=abs(gap)
        )


def _lines(dimension: Samples) -> Iterator[GroupLine]:
    for name in dimension.choices("marks_verdict", "group"):
        own = dimension.about(group=name)
        figure = "marks_finding_sd" if own.value("marks_finding_sd") else "marks_gap_sd"
        row = charts.ForestRow(name, *own.bounds(figure), own.verdict("marks_verdict"))
        needed = own.value("marks_needed")
        why = (_OBSTACLES[x] for x in get_args(Obstacle) if own.value("marks_waiting", reason=x))
        said = filter(None, [needed and f"About {float(f'{needed:.2g}'):,.0f}", *why])
        yield GroupLine(row, own.value("marks_students"), ", ".join(map(str, said)) or "None")
