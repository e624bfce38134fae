"""The charts of an audit that need the table's rows, and not only the report."""

from dataclasses import replace
from typing import Any

import numpy as np

from evenhand.auditing.analysis import Audit
from evenhand.document import Block, Chart, PageOnly, Section, SideBySide
from evenhand.fairness import sentences
from evenhand.fairness.backtest import gap_over_time
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable
from evenhand.html import charts

_MOST_TRENDS = 8
_MOST_SCATTERS = 6
_MOST_DOTS = 1400
_DAY = 86_400
_GRAVITY = ("under_scored", "over_scored", "not_enough_evidence", "within_tolerance")


def scatters(audit: Audit, report: Any) -> SideBySide:
    """Everyone; then each group that is scored too low, among the rest."""
    score, reference = audit.on_the_reference_scale(audit.score), audit.columns.reference
    rows = np.flatnonzero(np.isfinite(score) & np.isfinite(reference))
    if report["students"] < audit.settings.min_group_students:
        return SideBySide([])
    if len(rows) > _MOST_DOTS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_DOTS, replace=False))
    shown = f"A random {len(rows):,} rows" if len(rows) < report["used"] else "Every row"
    scores = audit.request.scores

    def chart(caption: str, marked: list[bool] | None = None) -> Chart:
        drawing = charts.scatter(
            reference[rows].tolist(),
            score[rows].tolist(),
            label=f"Score against reference. {caption}",
            x_axis=audit.request.reference,
            y_axis=scores[0] if len(scores) == 1 else "average score",
            marked=marked,
        )
        return Chart(drawing, caption)

    found = [chart(f"{shown}. On the dashed line, the score equals the reference.")]
    for by, own in audit.groups.items():
        for name, group in report["by"][by]["groups"].items():
            if group["verdict"] == "under_scored" and len(found) < _MOST_SCATTERS:
                marked = own.codes[rows] == own.names.index(name)
                found.append(chart(f"In blue, {name} ({by}), scored too low.", marked.tolist()))
    return SideBySide(found)


def gaps_over_time(audit: Audit, report: Any) -> PageOnly:
    """The first dimension is open, and the others are folded."""
    dimensions = [
        Section(f"By {by}", [SideBySide(groups)], folded=place > 0)
        for place, (by, groups) in enumerate(_trends(audit, report).items())
    ]
    said = (
        "Each line is the gap from all the rows up to that point. Its interval holds at every "
        "point at once, and narrows as students come in."
        if dimensions
        else "No group has enough students to follow over time."
    )
    return PageOnly([Section("Gaps over time", [said, *dimensions])])


def _trends(audit: Audit, report: Any) -> dict[str, list[Block]]:
    """The gaps as evidence came in, gravest verdicts first."""
    times, table = audit.columns.ended_at, audit.table
    across = audit.columns.positions.astype(float)
    if times is not None:
        order = np.argsort(np.nan_to_num(times, nan=-np.inf), kind="stable")
        across, table = np.fmax(times[order], np.nanmin(times)) / _DAY, _in_order(audit, order)
    watching = FairnessSettings.model_construct(**dict(audit.settings))
    date = charts.date_ticks(float(np.ptp(across)))
    found: dict[str, list[Block]] = {}
    for by, trends in gap_over_time(table, watching).items():
        groups = sentences.shown_groups(report["by"][by]) if by in report["by"] else {}
        names = [name for name in groups if name in trends]
        names.sort(key=lambda name: _GRAVITY.index(groups[name]["verdict"]))
        for name in names[:_MOST_TRENDS]:
            points = [
                charts.BandPoint(across[int(p["row"]) - 1], p["estimate"], p["low"], p["high"])
                for p in trends[name]
            ]
            drawing = charts.band(
                points,
                label=f"The adjusted gap of {name} over time",
                x_axis="rows, in the file's order" if times is None else "",
                y_axis="adjusted gap so far, in SD",
                tolerance=report["tolerance"],
                verdict=groups[name]["verdict"],
                x_tick=None if times is None else date,
            )
            found.setdefault(by, []).append(Section(name, [Chart(drawing)]))
    return found


def _in_order(audit: Audit, order: Any) -> ScoreTable:
    """The groups are the named ones, so that a new order cannot change a spelling."""
    table = audit.table
    numbers = ("score", "reference", "student", "second_reference", "test_age")
    return replace(
        table,
        **{n: values[order] for n in numbers if (values := getattr(table, n)) is not None},
        groups={
            by: Labels(audit.groups[by].codes[order], audit.groups[by].names) for by in table.groups
        },
        within=table.within and table.within.take(order),
        clusters={name: own.take(order) for name, own in table.clusters.items()},
        test=table.test and table.test.take(order),
        draft=None,
        ended_at=None,
        status=None,
    )
