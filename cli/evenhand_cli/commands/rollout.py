"""`evenhand pause`, `resume`, `candidates`, `compare`, `promote`, `rollback` and `regrade`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options
from evenhand_cli.operating import scoping

app = typer.Typer()
candidates = typer.Typer(help="Register, list or retire the graders that are tried in shadow.")
Name = Annotated[str, typer.Argument(help="The candidate's name, and its `grader` label.")]
Reason = Annotated[str | None, typer.Option(help="For the log.")]
File = Annotated[Path | None, typer.Option(metavar="FILE", help="In place of the one in force.")]
# EVENHAND_URL is not read, as a shell that has it set may also be meant to reach the store.
Url = Annotated[
    str | None, typer.Option("--url", help="Go through this address, and not to the store.")
]


app.add_typer(candidates, name="candidates", rich_help_panel=options.OPERATE)


@candidates.command()
def add(
    name: Name,
    model: Annotated[str | None, typer.Option(help="In place of the one in force.")] = None,
    api_base: options.ApiBase = None,
    prompt: File = None,
    rubric: File = None,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From `evenhand calibrate`.")
    ] = None,
    share: Annotated[
        float, typer.Option(min=0, max=1, help="Of students whose new sessions it grades too.")
    ] = 1,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Register a candidate and start shadowing. Its key comes from the grader's environment."""
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    files = {"prompt": prompt, "rubric": rubric, "calibration": calibration}
    texts = {kind: rollouts.text_of(file) for kind, file in files.items() if file}
    given = {"model": model, "api_base": api_base, "share": share, **texts}
    connections.with_client(url, data, partial(rollouts.add, name, given))


@candidates.command("list")
def listing(
    as_json: options.Json = False, url: options.Url = None, data: options.Data = None
) -> None:
    """Show the grader in force, the candidates, and every promotion and rollback."""
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    connections.with_client(url, data, partial(rollouts.show, as_json=as_json))


@candidates.callback(invoke_without_command=True)
def by_default(
    context: typer.Context,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    if context.invoked_subcommand is None:
        listing(as_json, url, data)
    elif data or context.get_parameter_source("url").name == "COMMANDLINE":  # type: ignore[union-attr]
        raise InputError(f"Give --url and --data after `{context.invoked_subcommand}`.")


@candidates.command()
def retire(name: Name, url: options.Url = None, data: options.Data = None) -> None:
    """Stop shadowing a candidate, and take it out of /metrics."""
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    connections.with_client(url, data, partial(rollouts.retire, name))


@app.command(rich_help_panel=options.OPERATE)
@options.grouped
def compare(
    name: Name,
    sessions: Annotated[
        int, typer.Option(min=0, max=5000, help="Stored sessions to grade first; 0 grades none.")
    ] = 300,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only give the cost.")] = False,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
    *,
    scope: scoping.SessionScope,
) -> None:
    """Grade the same sessions with a candidate and the grader in force, and show what changes.

    The figures cover every session that both have graded. Exits 1 if `promote` would refuse.
    """
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    asked = scope.as_body() | {"sessions": sessions, "dry_run": dry_run}
    if connections.with_client(url, data, partial(rollouts.compare, name, asked, as_json=as_json)):
        raise typer.Exit(1)


@app.command(rich_help_panel=options.OPERATE)
def promote(
    name: Annotated[str, typer.Argument(help="A candidate; or `deployed`, for the settings.")],
    reason: Reason = None,
    override: Annotated[
        str | None, typer.Option(metavar="REASON", help="Promote one found worse or unfair.")
    ] = None,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Put a candidate in force on every replica, with no restart."""
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    connections.with_client(url, data, partial(rollouts.promote, name, reason, override))


@app.command(rich_help_panel=options.OPERATE)
def rollback(reason: Reason = None, url: options.Url = None, data: options.Data = None) -> None:
    """Return to the grader that was in force before the last promotion."""
    from evenhand_cli import connections
    from evenhand_cli.operating import rollouts

    connections.with_client(url, data, partial(rollouts.roll_back, reason))


class Status(StrEnum):
    GRADED = "graded"
    HELD = "held"
    UNSCORED = "unscored"


@app.command(rich_help_panel=options.OPERATE)
@options.grouped
def regrade(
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
    *,
    scope: scoping.ScoreScope,
) -> None:
    """Assess the sessions in a scope again, with the grader version that is in force."""
    from evenhand_cli.operating import regrading

    how = {"name": name, "only": list(map(str, only or ())), "dry_run": dry_run}
    regrading.regrade(scope.as_body() | how, url, data, wait=wait)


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
    from evenhand_cli.operating import regrading

    regrading.show(name, out, url, data)


@app.command(rich_help_panel=options.OPERATE)
@options.grouped
def pause(
    reason: Annotated[str | None, typer.Option(help="Shown to whoever resumes.")] = None,
    status: Annotated[
        bool, typer.Option("--status", help="Only say if scores are paused.")
    ] = False,
    url: Url = None,
    data: options.Data = None,
    *,
    scope: scoping.ScoreScope,
) -> None:
    """Hold scores back from students: all, or those in a scope. Nothing is lost."""
    from evenhand_cli import connections
    from evenhand_cli.operating import pausing

    url = connections.url_unless_store(url, data)
    if status:
        pausing.show(url, data)
    else:
        pausing.begin(reason, url, data, scope.as_body())


@app.command(rich_help_panel=options.OPERATE)
def resume(
    url: Url = None,
    data: options.Data = None,
    only: Annotated[
        str | None, typer.Option("--id", help="End this pause alone, as `pause --status` names it.")
    ] = None,
    override: Annotated[
        str | None,
        typer.Option(
            metavar="REASON", help="Resume although the version in force has an incident."
        ),
    ] = None,
) -> None:
    """Release what `pause` held back. A score from a version found bad is regraded first."""
    from evenhand_cli import connections
    from evenhand_cli.operating import pausing

    pausing.end(connections.url_unless_store(url, data), data, only, override)
