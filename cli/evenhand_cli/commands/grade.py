"""`evenhand grade`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.ASSESS)
def grade(
    file: Annotated[Path, typer.Argument(help="Sessions, in any form that `send` takes.")],
    model: options.Model = None,
    api_base: options.ApiBase = None,
    strategy: Annotated[
        str | None, typer.Option(help="`rubric` (the default) or `holistic`.")
    ] = None,
    as_json: options.Json = False,
    _encoding: options.Encoding = None,
    column: options.Column = None,
    student: options.Student = None,
    tutor: options.Tutor = None,
    day_first: options.DayFirst = None,
    mapping: options.Mapping = None,
    save_mapping: options.SaveMapping = None,
    dry_run: options.DryRun = False,
) -> None:
    """Run the grader and critic on a file of sessions, with no broker."""
    import asyncio

    from evenhand_cli.event_tables.hints import Hints
    from evenhand_cli.grading import grade_file
    from evenhand_cli.models import settings_for
    from evenhand_grader.settings import GraderSettings

    hints = Hints.gathered(
        mapping, column, save_mapping, students=student, tutors=tutor, day_first=day_first
    )
    if dry_run:
        from evenhand_cli.dry_run import rehearse
        from evenhand_cli.event_files import read_events

        rehearse(read_events(file, hints=hints), settings_for(model, api_base).model)
        return
    grading = GraderSettings.load(strategy=strategy)
    asyncio.run(
        grade_file(file, settings_for(model, api_base), grading, as_json=as_json, hints=hints)
    )
