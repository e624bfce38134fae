"""`evenhand report`, `explain` and `incidents`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()
incidents = typer.Typer(help="What was found, who took it on, what was done and how it ended.")
app.add_typer(incidents, name="incidents", rich_help_panel=options.OPERATE)

Number = Annotated[int, typer.Argument(help="The incident's number.")]
Who = Annotated[str | None, typer.Option("--as", help="Your name; by default your login.")]
OnlyOpen = Annotated[bool, typer.Option("--open", help="Leave out those that have ended.")]
_DAY = ["%Y-%m-%d"]


@app.command(rich_help_panel=options.CHECK)
def report(
    first: Annotated[
        datetime, typer.Option("--from", formats=_DAY, help="A day of the first month, in UTC.")
    ],
    last: Annotated[datetime, typer.Option("--to", formats=_DAY, help="A day of the last month.")],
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

    from evenhand import terminal
    from evenhand.html import pages
    from evenhand_cli.operating.terms import term_report
    from evenhand_monitor.analyses.term.records import Term
    from evenhand_monitor.pages.term import document

    term = Term(first.date(), last.date())
    found = term_report(term, grader, data)
    shown = document(found)
    if as_json:
        print(pydantic_core.to_json(found, indent=2, inf_nan_mode="null").decode())
    else:
        html = html or Path(f"report-{term.first}-{term.last}.html")
        terminal.show(*shown.summary)
    if (whole := term.in_whole_months()) != term:
        terminal.notes.print(f"A report covers whole months: {whole.first} to {whole.last}.")
    if html:
        pages.write(shown, html)
        terminal.notes.print(f"Wrote {terminal.plain(html)}")


@app.command(rich_help_panel=options.CHECK)
def explain(
    grader: Annotated[str, typer.Option(help="Whose scores.")] = "evenhand",
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Say since when, where and through what each under-scored group is scored too low."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data, as_json=as_json).explain(grader)


@incidents.callback(invoke_without_command=True)
def list_by_default(
    context: typer.Context,
    only_open: OnlyOpen = False,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    given = {"as_json": as_json, "url": url, "data": data, "only_open": only_open}
    if (command := context.invoked_subcommand) is None:
        list_all(only_open, as_json, url, data)
    else:  # so that an option before the subcommand is not silently dropped
        context.default_map = {command: {name: value for name, value in given.items() if value}}


@incidents.command("list")
def list_all(
    only_open: OnlyOpen = False,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """List the incidents, newest first. This is the default."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data, as_json=as_json).list(only_open=only_open)


@incidents.command()
def show(
    number: Number,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Show one incident: its evidence, explanation, scope and log."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data, as_json=as_json).show(number)


@incidents.command()
def ack(
    number: Number, who: Who = None, url: options.Url = None, data: options.Data = None
) -> None:
    """Say that you have taken an incident on. This silences nothing."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data).add(number, "acknowledge", who)


@incidents.command()
def note(
    number: Number,
    text: Annotated[str, typer.Argument(help="Name no student in it.")],
    who: Who = None,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Add a note to an incident."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data).add(number, "notes", who, text)


@incidents.command()
def close(
    number: Number,
    reason: Annotated[str, typer.Argument(help="Why there is nothing to repair.")],
    who: Who = None,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """End an incident whose finding has lapsed, as when the test scores were wrong."""
    from evenhand_cli.operating.incidents import Monitor

    Monitor(url, data).add(number, "close", who, reason)
