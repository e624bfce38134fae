"""`evenhand report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()

_DAY = ["%Y-%m-%d"]


@app.command(rich_help_panel=options.CHECK)
def report(
    first: Annotated[
        datetime, typer.Option("--from", formats=_DAY, help="The first day, by `ended_at` in UTC.")
    ],
    last: Annotated[datetime, typer.Option("--to", formats=_DAY, help="The last day.")],
    html: Annotated[
        Path | None, typer.Option(help="The page; by default report-FROM-TO.html, unless --json.")
    ] = None,
    as_json: options.Json = False,
    grader: Annotated[
        str | None, typer.Option(help="Whose scores; by default ours, else the busiest grader's.")
    ] = None,
    data: options.Data = None,
) -> None:
    """Write a term's report for a board: fairness, what was done, appeals, and growth."""
    import pydantic_core

    from evenhand.spreadsheets.writing import replacing
    from evenhand_cli.folder import located
    from evenhand_cli.stores import current_store
    from evenhand_cli.terminal import notes, plain
    from evenhand_monitor.term.page import headlines, page
    from evenhand_monitor.term.records import Term
    from evenhand_monitor.term.report import written

    term = Term(first.date(), last.date())
    with current_store(located(data)) as store, store.transaction() as connection:
        found = written(connection, term, grader)
    if as_json:
        print(pydantic_core.to_json(found, indent=2, inf_nan_mode="null").decode())
    else:
        html = html or Path(f"report-{term.first}-{term.last}.html")
        print(*headlines(found), found["caution"], sep="\n")
    if html:
        with replacing(html) as file:
            file.write(page(found).encode(errors="replace"))
        notes.print(f"Wrote {plain(html)}")
