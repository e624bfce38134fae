"""The options by which `pause`, `regrade` and `compare` are narrowed."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any

import typer

from evenhand.errors import InputError

_PANEL = "Scope (never a demographic group)"
_DAY = ["%Y-%m-%d"]


def _option(*names: str, said: str, **more: Any) -> Any:
    return typer.Option(*names, help=said, rich_help_panel=_PANEL, **more)


def _refuse(given: str | None) -> None:
    if given is not None:
        from evenhand.store.scopes import NEVER_BY_GROUP

        raise InputError(NEVER_BY_GROUP)


@dataclass(frozen=True, kw_only=True)
class SessionScope:
    subjects: Annotated[list[str] | None, _option("--subject", said="Repeatable.")] = None
    first_day: Annotated[
        datetime | None,
        _option("--from", said="The first day, by `ended_at` in UTC.", formats=_DAY),
    ] = None
    last_day: Annotated[datetime | None, _option("--to", said="The last day.", formats=_DAY)] = None
    students: Annotated[
        list[str] | None, _option("--student", said="The platform's id. Repeatable.")
    ] = None
    incident: Annotated[
        int | None, _option("--incident", said="Its version, days and subjects.")
    ] = None
    group: Annotated[str | None, typer.Option("--group", "--by", hidden=True, callback=_refuse)] = (
        None
    )
    """There only so that whoever tries it is told why not."""

    def as_body(self) -> dict[str, Any]:
        """The limits that were given, as the routes take them."""
        return {
            name: str(value.date()) if isinstance(value, datetime) else value
            for name, value in asdict(self).items()
            if value not in (None, [])
        }


@dataclass(frozen=True, kw_only=True)
class ScoreScope(SessionScope):
    version: Annotated[
        str | None, _option("--version", said="The grader version that scored it.")
    ] = None
