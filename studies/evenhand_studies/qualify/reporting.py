"""A qualification report for the terminal, and as a page."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.table import Table

from evenhand import terminal
from evenhand.html import charts, pages
from evenhand.html.verdicts import wording
from evenhand.probes.battery import MATH_ERROR, REPEAT, family_of

Report = Mapping[str, Any]

_COLUMNS = ("Probe", "Result", "Shift, SD", "Interval", "Pairs", "Reached")
_STYLES = {"failed": "red", "passed": "green", "open": "dim"}
_NO_SHIFT = dict.fromkeys(("estimate", "low", "high"))
_WIDEST_SHOWN = 14
"""An interval wider than the whole scale says nothing."""


def show(report: Report) -> None:
    title = terminal.plain(f"{report['version']} on {report['sessions']} sessions")
    terminal.out.print(title, style="bold", soft_wrap=True)
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in _rows(report):
        table.add_row(*row, style=_STYLES[row[1]])
    if table.rows:
        terminal.out.print(table)
    for sentence in (*_findings(report), *_repeats(report), conclusion(report)):
        terminal.out.print(terminal.plain(sentence), soft_wrap=True)


def page(report: Report) -> str:
    rows = [
        charts.ForestRow(name, verdict=row["outcome"], **(row["shift"] or _NO_SHIFT))
        for name, row in _parts(report).items()
        if name != MATH_ERROR  # it should be large, and would flatten the rest
    ]
    forest = rows and charts.forest(
        rows,
        label="Each probe's shift and its interval",
        tolerance=report["tolerance"],
        axis="Twin less control, in SD of the reference",
    )
    return pages.render(
        __package__,
        "qualification.html",
        report=report,
        conclusion=conclusion(report),
        sentences=[*_findings(report), *_repeats(report)],
        forest=forest,
        columns=_COLUMNS,
        rows=_rows(report),
    )


def conclusion(report: Report) -> str:
    every = {**report["probes"], **({REPEAT: report["repeat"]} if report["repeat"] else {})}
    families = (
        family_of(name) for name, row in every.items() if row["outcome"] == report["result"]
    )
    named = ", ".join(dict.fromkeys(families))
    said = {
        "failed": f"Not qualified. Failed: {named}.",
        "open": f"Not qualified: there is not enough evidence on {named}. Clearing a probe takes "
        "about 50 students' sessions, and several hundred for a noisy grader.",
        "passed": f"Qualified on {named}. That says nothing about how accurate the scores are.",
    }[report["result"]]
    return f"{said} The replies were simulated." if report["simulated"] else said


def _parts(report: Report) -> dict[str, Any]:
    """Without the rows that only sum up a family."""
    probes = report["probes"]
    families = {family_of(name) for name in probes if ":" in name}
    return {name: row for name, row in probes.items() if name not in families}


def _rows(report: Report) -> list[tuple[str, ...]]:
    return [
        (
            name,
            row["outcome"],
            pages.number(row["shift"] and row["shift"]["estimate"], "+.2f"),
            _interval(row["shift"], "+.2f"),
            str(row["pairs"]),
            pages.number(row["reached"], ".0%"),
        )
        for name, row in _parts(report).items()
    ]


def _interval(figure: Mapping[str, float] | None, form: str) -> str:
    if figure is None or figure["high"] - figure["low"] > _WIDEST_SHOWN:
        return "too few pairs"
    return f"{figure['low']:{form}} to {figure['high']:{form}}"


def _findings(report: Report) -> list[str]:
    sentences = []
    for name, row in _parts(report).items():
        if row["outcome"] == "failed":
            found = f"twins are {wording(row['verdict'])}"
            if name == MATH_ERROR:
                found = "the score does not fall when right answers are made wrong"
            sentences.append(f"{name}: {found}{' (' + row['note'] + ')' if row['note'] else ''}.")
        elif row["note"]:
            sentences.append(f"{name}: {row['note']}.")
    return sentences


def _repeats(report: Report) -> list[str]:
    if not (repeat := report["repeat"]):
        return []
    sd = pages.number(repeat["sd"] and repeat["sd"]["estimate"])
    sentence = (
        f"Repeats of {repeat['sessions']} sessions: {repeat['outcome']}. Within-session SD {sd} "
        f"(limit {report['repeat_limit']:g}), ICC {pages.number(repeat['icc'])}, level changed in "
        f"{pages.number(repeat['level_change'], '.0%')}."
    )
    return [sentence]
