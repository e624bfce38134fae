"""A fairness report in the terminal, from its JSON: an audit's, or that of `GET /v1/fairness`."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.auditing import classic_grids, explanations, grids
from evenhand.auditing.analysis import Audit, finite
from evenhand.auditing.request import Request
from evenhand.errors import InputError
from evenhand.fairness import sentences
from evenhand.fairness.sentences import overall_verdict
from evenhand.html.verdicts import tone, wording
from evenhand.stats.sequences import GAP_VERDICTS
from evenhand.terminal import out, plain

_COLOURS = {"bad": "bold red", "warn": "yellow", "good": "green", "unknown": "dim"}
_UNWRAPPED = 400
_INTERVAL = re.compile(r" (?=\([+-]\d)")


def show_report(report: Any, *, brief: bool = False) -> None:
    """With `brief`, only the headline and the groups."""
    console = out
    if not out.is_terminal:
        console = Console(markup=False, emoji=False, highlight=False, width=_UNWRAPPED)
    if "graders" in report:
        _grid(console, grids.graders(report))
        for name, own in [*report["graders"].items(), ("the graders' average", report)]:
            _say(console, ["", f"Scores of {name}"], "bold underline")
            _one(console, own, brief=brief)
    else:
        _one(console, report, brief=brief)
    _say(console, ["", *grids.legend(report)[: 1 if brief else None]], "dim")


def _one(console: Console, report: Any, *, brief: bool) -> None:
    first, *rest = sentences.headline(report)
    colour = _COLOURS[tone(sentences.headline_verdict(report))]
    _say(console, [first], "bold" if colour == "dim" else colour)
    _say(console, [*rest, sentences.rows_used(report)])
    _say(console, (f"Note: {note}" for note in report["notes"]), "yellow")
    for explained in report.get("explanations", ()):
        _say(console, ["", explanations.title(explained)], "bold")
        _say(console, explanations.sentences(explained, report["reference_sd"]))
    for by, dimension in report["by"].items():
        _grid(console, grids.gaps(by, dimension))
        _say(console, sentences.about_dimension(dimension, report["reference_sd"]))
        drafted = any(group["draft_adjusted_gap"] for group in dimension["groups"].values())
        if drafted and not brief:
            _grid(console, grids.details(dimension))
    if brief:
        return
    _grid(console, grids.failures(report))
    figures = ", ".join(f"{name} {value}" for name, value in grids.agreement(report))
    _say(console, ["", f"Agreement with the reference: {figures}.", *grids.repeats(report)])
    if (measures := grids.fairness_measures(report)).rows:
        _grid(console, measures)
    if "alerts" in report:
        _grid(console, grids.alerts(report))
    for grid in classic_grids.classic(report):
        _grid(console, grid)


def _say(console: Console, lines: Iterable[str], style: str = "") -> None:
    for line in lines:
        console.print(Text(plain(line), style), soft_wrap=not console.is_terminal)


def _grid(console: Console, grid: grids.Grid) -> None:
    _say(console, ["", grid.title], "bold")
    if grid.rows:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, title in enumerate(grid.columns):
            figures = place and all(row[place][:1] in "+-–<>0123456789" for row in grid.rows)
            table.add_column(
                Text(plain(title)), justify="right" if figures else "left", overflow="fold"
            )
        columns = zip(grid.columns, *grid.rows, strict=True)
        tight = sum(max(map(len, column)) + 2 for column in columns) - 2 > console.width
        for row in grid.rows:
            table.add_row(*(_cell(cell, tight=tight) for cell in row))
        console.print(table)
    _say(console, grid.remarks)


def _cell(cell: str, *, tight: bool) -> Text:
    if grids.is_verdict(cell):
        return Text(wording(cell), _COLOURS[tone(cell)])
    # Short of room, an interval goes under its estimate and is not broken in the middle.
    return Text(_INTERVAL.sub("\n", plain(cell)) if tight else plain(cell))


def run(request: Request, *, as_json: bool, html: Path | None) -> bool:
    """Report, and tell whether any grader has a gap."""
    if html and html.exists() and request.file.exists() and html.samefile(request.file):
        raise InputError(f"--html would overwrite {request.file}, the table itself.")
    audit = Audit(request)
    report = finite(audit.report())
    if html:
        from evenhand.auditing.page import page
        from evenhand.spreadsheets.writing import replacing

        with replacing(html) as file:
            file.write(page(audit, report).encode(errors="replace"))
    if as_json:
        print(json.dumps(report, indent=2, allow_nan=False))
    else:
        show_report(report)
    if html:
        from evenhand.terminal import notes, plain

        notes.print(f"Wrote {plain(html)}")
    reports = [report, *report.get("graders", {}).values()]
    return any(overall_verdict(one) in GAP_VERDICTS for one in reports)
