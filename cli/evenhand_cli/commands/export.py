"""`evenhand export`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.CHECK)
def export(
    out: Annotated[
        Path | None, typer.Argument(help="A .csv, .tsv or .xlsx file; else CSV is printed.")
    ] = None,
    grader: Annotated[str, typer.Option(help="Whose scores.")] = "evenhand",
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Also the scores of earlier versions.")
    ] = False,
    data: options.Data = None,
) -> None:
    """Write the monitor's scores, test scores and groups as one table, for `audit`."""
    from evenhand_cli.exporting import export_table

    export_table(out, grader, data, all_versions=all_versions)
