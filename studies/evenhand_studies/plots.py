"""A study's figures as rows of estimates and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from evenhand.html import charts
from evenhand_studies.intervals import Estimate, written


@dataclass(frozen=True)
class Row:
    label: str
    estimate: Estimate | None
    verdict: str | None = None
    """Colours the row as `evenhand.html.verdicts` does. Without one, its colour judges nothing."""


def shares(rows: Sequence[Row], *, label: str, axis: str = "", form: str = ".2f") -> Markup:
    """On a scale from 0 to 1. `label` is for screen readers."""
    return charts.forest(
        _rows(rows, form), label=label, axis=axis, limits=(0, 1), form=_ticks(form)
    )


def differences(
    rows: Sequence[Row],
    *,
    label: str,
    axis: str = "",
    form: str = "+.2f",
    tolerance: float | None = None,
) -> Markup:
    """Around 0, over the band of what is tolerated."""
    ends = [abs(end) for row in rows for end in row.estimate or ()]
    reach = 1.05 * max([*ends, 2 * (tolerance or 0)]) or 1.0
    drawn = {"label": label, "axis": axis, "form": _ticks(form)}
    return charts.forest(_rows(rows, form), tolerance=tolerance, limits=(-reach, reach), **drawn)


def _rows(rows: Sequence[Row], form: str) -> list[charts.ForestRow]:
    return [
        charts.ForestRow(row.label, *row.estimate, row.verdict, written(row.estimate, form))
        if row.estimate
        else charts.ForestRow(row.label, None, None, None, row.verdict, "no estimate")
        for row in rows
    ]


def _ticks(form: str) -> str:
    return form if form.endswith("%") else "g"
