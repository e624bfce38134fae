"""A report's figures as tables, and the sentences that go with them."""

from collections.abc import Mapping
from typing import Any

from evenhand.auditing.findings import since
from evenhand.document import Table, Verdict
from evenhand.fairness.open_verdicts import needs
from evenhand.fairness.report import Dimension, FairnessReport, Figure, Group
from evenhand.fairness.sentences import (
    counted,
    interval,
    is_compared,
    overall_verdict,
    shown_groups,
    signed,
)
from evenhand.html.pages import number

NONE = "–"

_MOST_SMALL_GROUPS = 12
_SMALLEST_P = 0.001
_FAILURES = {
    "overpositivity": ("Scores too high", "mean of score minus reference, in SD", "above"),
    "compression": ("Compression", "slope of score on ability", "below"),
    "collapse": ("Collapse", "share of students on a few scores", "above"),
    "drift": ("Drift", "distance of recent scores from earlier ones", "above"),
}
_ACCURACY = {
    "auc": "AUC",
    "r": "r",
    "qwk": "QWK",
    "kappa": "Kappa",
    "exact": "Exactly right",
    "macro_f1": "Macro-F1",
}
_AGREEMENT = ("QWK", "r", "SMD", "RMSE", "PRMSE")
_SOURCES = {
    "setting": "as given",
    "second_reference": "estimated from the second reference",
    "repeated_references": "for a student's mean, estimated from their repeated references",
    "default": "assumed. Verdicts, and the intervals of open ones, hold over a wide range. Give "
    "yours with --reliability",
}
_INTERVALS = {
    "watching": "The intervals hold however often you look.",
    "one_look": "The intervals are for one look at a finished table. If you audit it again as it "
    "grows, pass --watching.",
}


def p_value(p: float) -> str:
    return "<0.001" if p < _SMALLEST_P else f"{p:.3f}"


def estimate(figure: Figure | None) -> str:
    return signed(figure["estimate"]) if figure else NONE


def with_interval(figure: Figure | None) -> str:
    return f"{estimate(figure)} ({interval(figure)})" if figure else NONE


def listed_groups(dimension: Dimension) -> dict[str, Group]:
    """Without the long tail of groups that have no figures, which a sentence sums up."""
    groups = shown_groups(dimension)
    bare = [n for n, group in groups.items() if not (is_compared(group) or group["finding"])]
    hidden = set(bare[_MOST_SMALL_GROUPS:])
    return {name: group for name, group in groups.items() if name not in hidden}


def shown_gap(group: Group) -> Figure | None:
    """An open verdict shows every gap that is not ruled out, so that one can see why it is open."""
    is_open = group["verdict"] == "not_enough_evidence"
    return (is_open and group["plausible_gap"]) or group["adjusted_gap"]


def gaps(by: str, dimension: Dimension, *, wide: bool = False) -> Table:
    """`wide` adds the gap within clusters."""
    against = dimension["reference_group"]
    clustered = wide and any(
        group["within_cluster_gap"] for group in listed_groups(dimension).values()
    )
    rows = []
    for name, group in listed_groups(dimension).items():
        figures = [shown_gap(group), *[group["reference_gap"]] * bool(against)]
        figures += [group["within_cluster_gap"]] * clustered
        size, raw = f"{group['students']:,}", estimate(group["raw_gap"])
        verdict = Verdict(group["verdict"])
        rows.append([name, size, raw, *map(with_interval, figures), verdict, needs(group)])
        if (finding := group["finding"]) and finding["basis"].startswith("recent"):
            lately = [""] * len(figures)
            lately[1 if "group" in finding["basis"] else 0] = with_interval(finding["gap"])
            rows.append(
                [f"{name}, {since(group)}", f"{finding['students']:,}", "", *lately, verdict, ""]
            )
    columns = ["Group", "Students", "Raw", "Adjusted gap", *[f"Against {against}"] * bool(against)]
    columns += [*["Within clusters"] * clustered, "Verdict", "Needs"]
    return Table(f"Gaps by {by}, in SD", columns, rows, optional_column="Within clusters")


def periods(dimension: Dimension, whole: str) -> list[str]:
    """Which figure is for which period, where they are not all for one."""
    if not any(map(since, shown_groups(dimension).values())):
        return []
    return [f"A figure with no date is {whole}. A gap that began late hardly shows there."]


def details(dimension: Dimension) -> Table:
    groups = {name: g for name, g in shown_groups(dimension).items() if is_compared(g)}
    drafted = any(group["draft_adjusted_gap"] for group in groups.values())
    statuses = list(
        dict.fromkeys(s for g in groups.values() for s, o in g["outcomes"].items() if o["rate"])
    )
    rows = [
        [
            name,
            with_interval(group["raw_gap"]),
            with_interval(group["ability_gap"]),
            *[with_interval(group["draft_adjusted_gap"])] * drafted,
            number(group["dsm"], "+z.2f"),
            *(f"{o['rate']:.1%}" if (o := group["outcomes"].get(s)) else NONE for s in statuses),
        ]
        for name, group in groups.items()
    ]
    columns = ["Group", "Raw gap", "In units of ability", *["Draft's adjusted gap"] * drafted]
    return Table("In detail", [*columns, "DSM", *map(str.capitalize, statuses)], rows)


def failures(report: FairnessReport) -> Table:
    rows = [
        [
            title,
            measure,
            number(failure["value"]["estimate"] if failure["value"] else None, "z.2f"),
            f"{side} {failure['limit']:g}",
            Verdict(failure["verdict"]),
        ]
        for name, failure in report["failures"].items()
        for title, measure, side in [_FAILURES[name]]
    ]
    return Table("Other failures", ["Failure", "Measure", "Value", "Fails", "Verdict"], rows)


def agreement(report: FairnessReport) -> list[tuple[str, str]]:
    return [(name, number(report["agreement"].get(name.lower()), "z.2f")) for name in _AGREEMENT]


def accuracy(report: Mapping[str, Any]) -> Table:
    """An audit's figures, with intervals that count a student once."""
    rows = [
        [_ACCURACY[name], f"{own['estimate']:.2f}", f"{own['low']:.2f} to {own['high']:.2f}"]
        for name, own in report["accuracy"]["figures"].items()
        if own
    ]
    return Table("Accuracy", ["Figure", "Value", "95% interval"], rows)


def repeats(report: FairnessReport) -> list[str]:
    repeat = report["repeat"]
    if repeat.get("sd") is None:
        return ["No row has two runs, so repeats cannot be compared."] * ("sessions" in repeat)
    said = f"Graded again, a session's score varies with an SD of {repeat['sd']:.3g}"
    said += f" (ICC {number(repeat['icc'], 'z.2f')})."
    if (share := repeat.get("level_change")) is not None:
        said += f" The level changes in {share:.0%} of repeats."
    return [said]


def fairness_measures(report: Mapping[str, Any]) -> Table:
    rows = [
        [by, *(f"{m['r2']:z.3f} (p {p_value(m['p'])})" if m else NONE for m in measures.values())]
        for by, dimension in report["by"].items()
        if (measures := dimension.get("fairness_measures"))
    ]
    columns = ["By", "Overall accuracy", "Overall difference", "Conditional difference"]
    return Table("Share of the error that groups explain (RSMTool)", columns, rows)


def graders(report: Any) -> Table:
    each = [*report["graders"].items(), ("(average)", report)]
    rows = [
        [name, f"{one['used']:,}", *(v for _, v in agreement(one)), Verdict(overall_verdict(one))]
        for name, one in each
    ]
    return Table("Graders", ["Grader", "Rows", *_AGREEMENT, "Gravest verdict"], rows)


def alerts(report: FairnessReport) -> Table:
    found: list[tuple[int, str, str, Verdict | str]] = [
        *((a["row"], a["by"], a["group"], Verdict(a["verdict"])) for a in report.get("alerts", [])),
        *(
            (a["row"], a["by"], a["group"], f"scored unevenly ({a['kind']})")
            for a in report.get("shape_alerts", [])
        ),
    ]
    rows = [[f"{row:,}", *rest] for row, *rest in sorted(found, key=lambda alert: alert[0])]
    said = f"Fed these rows in order, the monitor would have raised {counted(len(found), 'alert')}."
    return Table("Alerts", ["Row", "By", "Group", "Alert"], rows, [said])


def legend(report: FairnessReport) -> list[str]:
    sd = f" ({report['reference_sd']:.3g} points)" if report["reference_sd"] else ""
    said = [
        (
            f"Gaps are in SD of the reference{sd}, each group against everyone else; negative "
            "means scored too low. Verdicts rest on the adjusted gap, which compares students of "
            "equal ability. 'Needs' is a rough count of the group's students, for a verdict."
        )
    ]
    said.append(_INTERVALS[report.get("intervals", "watching")])
    if used := sorted({f"{one['reliability']:.2f}" for one in report["by"].values()}):
        value = " to ".join(dict.fromkeys([used[0], used[-1]]))
        source = _SOURCES[report["reliability_source"]]
        said.append(f"The reference's reliability is {value}, {source}.")
    return said + ["Scores were given the reference's mean and SD."] * report["standardised"]
