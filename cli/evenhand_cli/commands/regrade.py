"""`evenhand regrade` and `corrections`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options
from evenhand_cli.operating import scoping

app = typer.Typer()

# EVENHAND_URL is not read, as a shell that has it set may also be meant to reach the store.
Url = Annotated[
    str | None, typer.Option("--url", help="Go through this address, and not to the store.")
]


class Status(StrEnum):
    GRADED = "graded"
    HELD = "held"
    UNSCORED = "unscored"


@app.command(rich_help_panel=options.OPERATE)
def regrade(
    first: scoping.First = None,
    last: scoping.Last = None,
    name: Annotated[
        str | None, typer.Option(help="Names the run. Repeat it to take up one that is unfinished.")
    ] = None,
    only: Annotated[list[Status] | None, typer.Option(help="Only sessions so ended.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Give the count and the cost, and queue nothing.")
    ] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and count the results.")] = False,
    data: options.Data = None,
    url: Url = None,
    subjects: scoping.Subjects = None,
    version: scoping.Version = None,
    students: scoping.Students = None,
    incident: scoping.Incident = None,
    _group: scoping.Group = None,
) -> None:
    """Assess the sessions in a scope again, with the grader version that is in force."""
    from evenhand_cli.operating import regrading

    scope = scoping.scope_of(subjects, version, first, last, students, incident)
    regrading.regrade(regrading.Order(scope, name, only or (), dry_run, wait), url, data)


@app.command(rich_help_panel=options.OPERATE)
def corrections(
    name: Annotated[
        str | None, typer.Argument(help="A run; with none, the runs are listed.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .tsv or .xlsx file.")] = None,
    data: options.Data = None,
    url: Url = None,
) -> None:
    """List each score of a regrade, before and after."""
    from evenhand_cli.operating import correction_lists

    correction_lists.show(name, out, url, data)
