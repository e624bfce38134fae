"""The options by which `pause`, `regrade` and `compare` are narrowed."""

from datetime import datetime
from typing import Annotated, Any

import typer

from evenhand.errors import InputError

_PANEL = "Scope (never a demographic group)"
_DAY = ["%Y-%m-%d"]

Subjects = Annotated[
    list[str] | None, typer.Option("--subject", help="Repeatable.", rich_help_panel=_PANEL)
]
Version = Annotated[
    str | None,
    typer.Option("--version", help="The grader version that scored it.", rich_help_panel=_PANEL),
]
First = Annotated[
    datetime | None,
    typer.Option(
        "--from", formats=_DAY, help="The first day, by `ended_at` in UTC.", rich_help_panel=_PANEL
    ),
]
Last = Annotated[
    datetime | None,
    typer.Option("--to", formats=_DAY, help="The last day.", rich_help_panel=_PANEL),
]
Students = Annotated[
    list[str] | None,
    typer.Option("--student", help="The platform's id. Repeatable.", rich_help_panel=_PANEL),
]
Incident = Annotated[
    int | None,
    typer.Option("--incident", help="Its version, days and subjects.", rich_help_panel=_PANEL),
]


def _refuse(given: str | None) -> None:
    if given is not None:
        from evenhand.store.scopes import NEVER_BY_GROUP

        raise InputError(NEVER_BY_GROUP)


Group = Annotated[str | None, typer.Option("--group", "--by", hidden=True, callback=_refuse)]
"""There only so that whoever tries it is told why not."""


def scope_of(
    subjects: list[str] | None,
    version: str | None,
    first: datetime | None,
    last: datetime | None,
    students: list[str] | None,
    incident: int | None,
) -> dict[str, Any]:
    """As the routes take it."""
    days = {"first_day": first and str(first.date()), "last_day": last and str(last.date())}
    given = {"subjects": subjects or None, "version": version, "students": students or None}
    limits = {**given, **days, "incident": incident}
    return {name: value for name, value in limits.items() if value is not None}
