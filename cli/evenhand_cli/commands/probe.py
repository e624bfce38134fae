"""`evenhand probe`."""

from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.CHECK)
def probe(
    usd: Annotated[float | None, typer.Option(min=0, help="The most to spend, in dollars.")] = None,
    calls: Annotated[
        int | None, typer.Option(min=0, help="Or the most calls to make; 0 ends the spending.")
    ] = None,
    grader: Annotated[str, typer.Option(help="Ours, an outside one or a candidate.")] = "evenhand",
    probe: Annotated[
        list[str] | None, typer.Option(help="Spend only on this probe, or `repeat`; repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what the sum can detect, and spend nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="At a terminal, do not ask first.")] = False,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Spend a stated sum on the running monitor's probes now, after showing what it can detect."""
    import asyncio
    import json
    import math
    import sys

    from evenhand.errors import InputError
    from evenhand_cli import granting
    from evenhand_cli.api import credentials

    if (usd is None) == (calls is None) or not math.isfinite(usd or 0):
        raise InputError("State the sum with either --usd or --calls.")
    asked = {"grader": grader, "usd": usd, "calls": calls, "probes": probe or []}
    service = credentials(url, data)
    told = asyncio.run(granting.put(*service, asked | {"dry_run": True}))
    if (usd or calls) and not as_json:
        granting.show(told)
        if not (dry_run or yes) and sys.stdin.isatty():
            typer.confirm("Spend it?", abort=True)
    if not dry_run:
        told = asyncio.run(granting.put(*service, asked))
    if as_json:
        print(json.dumps(told, indent=2))
    elif not dry_run:
        started = f"Started. The verdicts will appear at {service[0]}/?grader={grader}"
        typer.echo(started if usd or calls else "What was left of the sum will not be spent.")
