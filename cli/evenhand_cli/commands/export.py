"""`evenhand export`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.CHECK)
def export(
    out: Annotated[
        Path | None,
        typer.Argument(help="A .csv, .tsv, .xlsx or .parquet file; else CSV is printed."),
    ] = None,
    grader: Annotated[str, typer.Option(help="Whose scores.")] = "evenhand",
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Also the scores of earlier versions.")
    ] = False,
    current: Annotated[
        bool,
        typer.Option("--current", help="Each session's score now, with your ids and no groups."),
    ] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="Only what has changed since that --current export."),
    ] = None,
    data: options.Data = None,
) -> None:
    """Write the monitor's scores, test scores and groups for `audit`; or the current scores."""
    from evenhand_cli.exporting import export_current, export_table

    if not current and since is None:
        export_table(out, grader, data, all_versions=all_versions)
    elif grader != "evenhand" or all_versions:
        raise InputError(
            "Current scores are those that Evenhand gave students. Leave out --grader and "
            "--all-versions."
        )
    else:
        export_current(out, since, data)
