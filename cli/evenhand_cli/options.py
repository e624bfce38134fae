"""Options that several commands share, and the panels of `--help`."""

from pathlib import Path
from typing import Annotated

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
        "`local:OWNER/REPO` or `local:FILE.gguf`; or `simulator`.",
    ),
]
ApiBase = Annotated[str | None, typer.Option("--api-base", help="The model server's address.")]
Data = Annotated[
    Path | None, typer.Option("--data", help="The folder in which `up` keeps its data.")
]
Port = Annotated[int | None, typer.Option("--port", min=0, max=65535, help="8000 by default.")]
Url = Annotated[
    str | None,
    typer.Option("--url", envvar="EVENHAND_URL", help="Evenhand's address; by default `up`'s."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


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
