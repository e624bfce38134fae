"""A study's figures as a chart of estimates and their intervals."""

from collections.abc import Sequence

from evenhand.document import Chart
from evenhand.html import charts
from evenhand_studies.intervals import Estimate, written


def row(
    label: str, found: Estimate | None, verdict: str | None = None, form: str = "+.2f"
) -> charts.ForestRow:
    if found is None:
        return charts.ForestRow(label, None, None, None, verdict, "no estimate")
    return charts.ForestRow(label, *found, verdict, written(found, form))


def shares(rows: Sequence[charts.ForestRow], axis: str) -> Chart:
    """On a scale from 0 to 1."""
    return Chart(charts.forest(rows, label=axis, axis=axis, limits=(0, 1), form="g"))


def differences(
    rows: Sequence[charts.ForestRow], axis: str, tolerance: float | None = None, caption: str = ""
) -> Chart:
    """Around 0, over the band of what is tolerated."""
    return Chart(charts.forest(rows, label=axis, axis=axis, tolerance=tolerance), caption)
