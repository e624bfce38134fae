"""A study's figures as rows of estimates and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.document import Chart
from evenhand.html import charts
from evenhand_studies.intervals import Estimate, written


@dataclass(frozen=True)
class Row:
    label: str
    estimate: Estimate | None
    verdict: str | None = None
    """Colours the row as `evenhand.html.verdicts` does. Without one, its colour judges nothing."""


def shares(rows: Sequence[Row], *, caption: str, axis: str) -> Chart:
    """On a scale from 0 to 1."""
    drawing = charts.forest(_rows(rows, ".2f"), label=caption, axis=axis, limits=(0, 1), form="g")
    return Chart(drawing, caption)


def differences(  # noqa: PLR0913
    rows: Sequence[Row],
    *,
    label: str,
    axis: str = "",
    form: str = "+.2f",
    tolerance: float | None = None,
    caption: str = "",
) -> Chart:
    """Around 0, over the band of what is tolerated. `label` is for screen readers."""
    ends = [abs(end) for row in rows for end in row.estimate or ()]
    extent = 1.05 * max([*ends, 2 * (tolerance or 0)]) or 1.0
    drawing = charts.forest(
        _rows(rows, form),
        label=label,
        axis=axis,
        tolerance=tolerance,
        limits=(-extent, extent),
        form="g",
    )
    return Chart(drawing, caption)


def _rows(rows: Sequence[Row], form: str) -> list[charts.ForestRow]:
    return [
        charts.ForestRow(row.label, *row.estimate, row.verdict, written(row.estimate, form))
        if row.estimate
        else charts.ForestRow(row.label, None, None, None, row.verdict, "no estimate")
        for row in rows
    ]
