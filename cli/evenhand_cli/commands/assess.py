"""`evenhand grade` and `send`."""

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

    from evenhand_cli.grading import grade_file
    from evenhand_cli.models import settings_for
    from evenhand_grader.settings import GraderSettings
    from evenhand_ingest.importers.hints import Hints

    hints = Hints.gathered(
        mapping, column, save_mapping, students=student, tutors=tutor, day_first=day_first
    )
    if dry_run:
        from evenhand_cli.dry_run import rehearse
        from evenhand_ingest.importers.files import read_events

        rehearse(read_events(file, hints=hints), settings_for(model, api_base).model)
        return
    grading = GraderSettings.load(strategy=strategy)
    asyncio.run(
        grade_file(file, settings_for(model, api_base), grading, as_json=as_json, hints=hints)
    )


@app.command(rich_help_panel=options.ASSESS)
def send(
    file: Annotated[
        Path,
        typer.Argument(help="JSON, JSON Lines, a spreadsheet, a transcript, or a folder of them."),
    ],
    url: options.Url = None,
    wait: Annotated[bool, typer.Option("--wait", help="Print each session's result.")] = False,
    group: Annotated[
        list[str] | None,
        typer.Option(help="A column of groups, besides race, gender and the like. Repeatable."),
    ] = None,
    data: options.Data = None,
    _encoding: options.Encoding = None,
    column: options.Column = None,
    student: options.Student = None,
    tutor: options.Tutor = None,
    day_first: options.DayFirst = None,
    mapping: options.Mapping = None,
    save_mapping: options.SaveMapping = None,
    dry_run: options.DryRun = False,
    backfill: Annotated[
        bool,
        typer.Option(
            "--backfill", help="Old work: it gives way to live work, and notifies nobody."
        ),
    ] = False,
    update: Annotated[
        bool,
        typer.Option("--update", help="An event that has changed corrects the one sent before."),
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="The model for --dry-run, if not the server's.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="NAME", help="The test that a table's scores are from.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="Send one type of event, such as test.scored."),
    ] = None,
) -> None:
    """Post events from a file. Sending it again is safe, and resumes a run that was cut short."""
    import asyncio

    from evenhand_cli.connections import credentials
    from evenhand_cli.sending import of_type, send_events
    from evenhand_ingest.importers.files import read_events
    from evenhand_ingest.importers.hints import Hints

    hints = Hints.gathered(
        mapping,
        column,
        save_mapping,
        groups=group,
        students=student,
        tutors=tutor,
        test=test,
        day_first=day_first,
    )
    found = of_type(read_events(file, hints=hints), only)
    if dry_run:
        from evenhand_cli.dry_run import model_to_price, rehearse

        rehearse(found, model or model_to_price(url, data))
        return
    asyncio.run(
        send_events(found, *credentials(url, data), wait=wait, backfill=backfill, update=update)
    )
