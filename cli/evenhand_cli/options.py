"""Options that several commands share, and the panels of `--help`."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

RUN = "Run"
ASSESS = "Assess"
CHECK = "Check fairness"
OPERATE = "Operate"
STUDY = "Study"

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        help="Any litellm name; `local` (the default: small, for trying things out); "
        "`local:OWNER/REPO` or `local:FILE.gguf`; or `simulator`. `up` and `serve` also take "
        "`none`, to watch outside graders alone.",
    ),
]
ApiBase = Annotated[str | None, typer.Option("--api-base", help="The model server's address.")]
Strategy = Annotated[str | None, typer.Option("--strategy", help="`rubric` or `holistic`.")]
Data = Annotated[
    Path | None, typer.Option("--data", help="The folder in which `up` keeps its data.")
]
Port = Annotated[int | None, typer.Option("--port", min=0, max=65535, help="8000 by default.")]
Url = Annotated[
    str | None,
    typer.Option("--url", envvar="EVENHAND_URL", help="Evenhand's address; by default `up`'s."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_READING = "Reading the file"
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER",
        help="Which column holds a field; `FIELD=` for none. Repeatable.",
        rich_help_panel=_READING,
    ),
]
Student = Annotated[
    list[str] | None,
    typer.Option(
        "--student",
        metavar="NAME",
        help="The speaker who is the student. Repeatable.",
        rich_help_panel=_READING,
    ),
]
Tutor = Annotated[
    list[str] | None,
    typer.Option(
        "--tutor",
        metavar="NAME",
        help="A speaker who is a tutor. Repeatable.",
        rich_help_panel=_READING,
    ),
]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first", help="For a date such as 03/04/2026.", rich_help_panel=_READING
    ),
]
Mapping = Annotated[
    Path | None,
    typer.Option(
        "--mapping",
        metavar="FILE",
        help="Take these options from a file.",
        rich_help_panel=_READING,
    ),
]
SaveMapping = Annotated[
    Path | None,
    typer.Option(
        "--save-mapping",
        metavar="FILE",
        help="Save these options to a file.",
        rich_help_panel=_READING,
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only show how the file is read, and the model's cost.")
]


def _assume(context: typer.Context, encoding: str | None) -> None:
    if encoding:
        from evenhand.spreadsheets.encodings import assuming

        context.with_resource(assuming(encoding))


Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding", callback=_assume, help="Of text files, such as cp1252 or mac-roman."
    ),
]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, so that a set of them is declared only once.

    Typer sees each of its fields as an option, and the command is given the dataclass.
    """
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def with_groups(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    flat = [each for name in own for each in fields.get(name, {name: own[name]}).values()]
    with_groups.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    with_groups.__annotations__ = {each.name: each.annotation for each in flat}
    return with_groups
