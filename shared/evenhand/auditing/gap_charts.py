"""The charts of gaps that the audit, the monitor and the term's report share."""

from markupsafe import Markup

from evenhand.auditing import findings, tables
from evenhand.fairness.open_verdicts import needs
from evenhand.fairness.report import Dimension
from evenhand.html import charts


def forest(by: str, dimension: Dimension, tolerance: float) -> Markup:
    """Where a verdict rests on other evidence than the whole series', that has a row too."""
    rows = []
    for name, group in tables.listed_groups(dimension).items():
        gap, finding = tables.shown_gap(group), group["finding"]
        if finding and (finding["basis"] != "all" or finding["carried_from"]):
            if gap:
                whole = "this version" if finding["carried_from"] else "all sessions"
                rows.append(charts.ForestRow(f"{name}, {whole}", **gap, verdict=""))
            against = "group" in finding["basis"] and f"against {dimension['reference_group']}"
            against = "among schoolmates" if finding["basis"] == "schoolmates" else against
            carried = finding["carried_from"] and "an earlier version"
            label = ", ".join(
                part for part in (name, findings.since(group), against, carried) if part
            )
            rows.append(charts.ForestRow(label, **finding["gap"], verdict=group["verdict"]))
        elif gap:
            inside = -tolerance <= gap["low"] and gap["high"] <= tolerance
            remark = f"open: needs {needs(group)}" if inside and needs(group) else None
            rows.append(charts.ForestRow(name, **gap, verdict=group["verdict"], remark=remark))
        else:
            rows.append(charts.ForestRow(name, None, None, None, group["verdict"]))
    axis = "← scored too low · gap in SD · scored too high →"
    return charts.forest(rows, label=f"Adjusted gaps by {by}", tolerance=tolerance, axis=axis)
