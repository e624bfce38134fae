"""`evenhand pause` and `resume`."""

from typing import Annotated

import typer

from evenhand_cli import options
from evenhand_cli.operating import scoping

app = typer.Typer()


@app.command(rich_help_panel=options.OPERATE)
def pause(
    reason: Annotated[str | None, typer.Option(help="Shown to whoever resumes.")] = None,
    status: Annotated[
        bool, typer.Option("--status", help="Only say if scores are paused.")
    ] = False,
    url: options.Url = None,
    data: options.Data = None,
    subjects: scoping.Subjects = None,
    version: scoping.Version = None,
    first: scoping.First = None,
    last: scoping.Last = None,
    students: scoping.Students = None,
    incident: scoping.Incident = None,
    _group: scoping.Group = None,
) -> None:
    """Hold scores back from students: all, or those in a scope. Nothing is lost."""
    from evenhand_cli import pausing

    if status:
        pausing.show(url, data)
    else:
        scope = scoping.scope_of(subjects, version, first, last, students, incident)
        pausing.begin(reason, url, data, scope)


@app.command(rich_help_panel=options.OPERATE)
def resume(
    url: options.Url = None,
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
    from evenhand_cli import pausing

    pausing.end(url, data, only, override)
