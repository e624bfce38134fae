"""The term's report as one printable page."""

from collections.abc import Mapping

from markupsafe import Markup

from evenhand.auditing import gap_charts, grids, incident_wording, plain
from evenhand.fairness import sentences
from evenhand.html import charts
from evenhand.html.pages import render
from evenhand_monitor.analyses.term.growth import Change, Growth, Split
from evenhand_monitor.analyses.term.report import TermReport, span

_OUTCOMES = {
    "raised": "Score raised",
    "now_counted": "Given a score",
    "removed": "Score removed",
    "unchanged": "Score kept",
    "lowered": "Score lowered",
    "still_not_counted": "Still no score",
    "waiting": "Still waiting",
}
_HEADLINES = {
    "within_tolerance": "Every group that could be compared was scored within the tolerance.",
    "not_enough_evidence": "There is not enough evidence to say that the grader was fair.",
}


def page(report: TermReport) -> str:
    appeals = report["appeals"] or {}
    return render(
        __package__,
        "term.html",
        report=report,
        headlines=headlines(report),
        span=span,
        forest=gap_charts.forest,
        grids=grids,
        plain=plain,
        incident_wording=incident_wording,
        months=_months(report),
        splits=_splits(report["growth"]),
        appeals=[(name, f"{appeals[key]:,}") for key, name in _OUTCOMES.items() if key in appeals],
    )


def headlines(report: TermReport) -> tuple[str, str]:
    """On fairness, and on growth."""
    found = sentences.counted(len(report["findings"]), "finding")
    fair = _HEADLINES.get(report["verdict"], f"The monitor has {found} against the grader.")
    if (overall := report["growth"]["overall"]) is None:
        return fair, "Too few students came often enough to measure growth."
    change = overall["points_a_month"]
    way = "rose" if change["low"] > 0 else "fell" if change["high"] < 0 else None
    size = f"{abs(change['estimate']):.1f} points a month"
    said = (
        f"Students' scores {way} by {size}"
        if way
        else f"No sure change in students' scores: {change['estimate']:+z.1f} points a month"
    )
    reach = f"95% interval {change['low']:+z.1f} to {change['high']:+z.1f}"
    return fair, f"{said} ({reach}), among {sentences.counted(overall['students'], 'student')}."


def _months(report: TermReport) -> grids.Grid:
    rows = []
    for month in report["months"]:
        own = month["fairness"]
        named = [
            f"{name} ({by}): {grids.estimate(group['finding']['gap'])} SD"
            for by, dimension in own["by"].items()
            for name, group in sentences.shown_groups(dimension).items()
            if group["verdict"] == "under_scored" and group["finding"]
        ]
        verdict = grids.Verdict(sentences.headline_verdict(own))
        rows.append(
            [
                span(month),
                f"{month['sessions']:,}",
                f"{own['students']:,}",
                verdict,
                "; ".join(named),
            ]
        )
    columns = ["Sessions of", "Sessions", "Students compared", "Gravest verdict", "Scored too low"]
    return grids.Grid("Month by month", columns, rows)


def _splits(growth: Growth) -> list[tuple[str, Markup | None, int]]:
    """All on one axis, so that the eye can compare them."""
    if growth["overall"] is None:
        return []
    splits: dict[str, Split] = {
        "Overall": {"shown": {"Everyone": growth["overall"]}, "hidden": 0},
        "By subject": growth["by_subject"],
        "By amount of tutoring": growth["by_tutoring"],
        **{f"By group: {by}": split for by, split in growth["by_group"].items()},
    }
    figures = [
        change["points_a_month"] for split in splits.values() for change in split["shown"].values()
    ]
    usual = sorted(max(-f["low"], f["high"]) for f in figures)[len(figures) // 2]
    reach = 1.1 * max(1.5 * usual, *(abs(f["estimate"]) for f in figures)) or 1
    return [
        (title, _forest(title, split["shown"], reach) if split["shown"] else None, split["hidden"])
        for title, split in splits.items()
    ]


def _forest(title: str, changes: Mapping[str, Change], reach: float) -> Markup:
    rows = [
        charts.ForestRow(
            f"{name} ({change['students']:,})",
            **change["points_a_month"],
            verdict=None,
            remark="{estimate:+z.1f} ({low:+z.1f} to {high:+z.1f})".format_map(
                change["points_a_month"]
            ),
        )
        for name, change in changes.items()
    ]
    told = "; ".join(f"{row.label}: {row.remark}" for row in rows)
    return charts.forest(rows, label=f"Growth. {title}. {told}", limits=(-reach, reach))
