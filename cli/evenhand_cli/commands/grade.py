"""`evenhand grade`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.ASSESS)
def grade(
    file: Annotated[Path, typer.Argument(help="session.ended events.")],
    model: options.Model = None,
    api_base: options.ApiBase = None,
    strategy: Annotated[
        str | None, typer.Option(help="`rubric` (the default) or `holistic`.")
    ] = None,
    as_json: options.Json = False,
    _encoding: options.Encoding = None,
) -> None:
    """Run the grader and critic on a file of sessions, with no broker."""
    import asyncio

    from evenhand_cli.grading import grade_file
    from evenhand_cli.models import settings_for
    from evenhand_grader.settings import GraderSettings

    grading = GraderSettings.load(strategy=strategy)
    asyncio.run(grade_file(file, settings_for(model, api_base), grading, as_json=as_json))
