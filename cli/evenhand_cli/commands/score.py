"""`evenhand score`, and the commands for items and their plans."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()

_INTERRUPTED = 130
_CALIBRATE_ON = 8

Items = Annotated[
    Path, typer.Argument(help="YAML, or a table of question_id, question, reference_answer.")
]
Teacher = Annotated[
    str | None,
    typer.Option(metavar="COL", help="The teacher's scores; by default `teacher_score`."),
]
CalibrateOn = Annotated[
    int,
    typer.Option(min=0, metavar="N", help="Teacher-scored answers that calibrate each item."),
]


@app.command(rich_help_panel=options.ASSESS)
def score(
    items: Items,
    answers: Annotated[
        Path, typer.Argument(help="A table of answer_id, question_id, answer; or a quiz's export.")
    ],
    model: options.Model = None,
    api_base: options.ApiBase = None,
    out: Annotated[
        Path | None,
        typer.Option(help="A .csv or .xlsx to write. Without --json: ANSWERS-scored, here."),
    ] = None,
    teacher: Teacher = None,
    calibrate_on: CalibrateOn = _CALIBRATE_ON,
    facts: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Check claims against this text file or folder."),
    ] = None,
    search: Annotated[
        str | None, typer.Option(metavar="PROVIDER", help="Check claims by a web search.")
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the path taken.")] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Ask the model again, in place of resuming.")
    ] = False,
    as_json: options.Json = False,
    _encoding: options.Encoding = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADER",
            help="The column of a field, or of the answers to a question's id. Repeatable.",
        ),
    ] = None,
) -> None:
    """Score short answers, for feedback in class. It is not for exams."""
    import asyncio

    from evenhand.answers.sheets import scored_name
    from evenhand_cli.models import settings_for
    from evenhand_cli.short_answers.scoring import Job, score_sheet
    from evenhand_grader.short_answers.facts import FactCheckSettings
    from evenhand_ingest.importers.hints import Hints

    job = Job(
        items=items,
        answers=answers,
        out=out or (None if as_json else scored_name(answers)),
        teacher=teacher,
        calibrate_on=calibrate_on,
        facts=FactCheckSettings.load(fact_files=facts or None, fact_search=search),
        as_json=as_json,
        trace=trace,
        fresh=fresh,
        columns={
            name: said[-1] for name, said in Hints.gathered(None, column, None).columns.items()
        },
    )
    try:
        asyncio.run(score_sheet(job, settings_for(model, api_base)))
    except KeyboardInterrupt:
        again = "the same command without --fresh" if fresh else "the same command"
        typer.echo(f"Stopped. Run {again} to go on from here.", err=True)
        raise typer.Exit(_INTERRUPTED) from None


@app.command(rich_help_panel=options.ASSESS)
def plan(
    items: Items,
    answers: Annotated[
        Path | None, typer.Argument(help="Answers with a teacher's scores, to calibrate on.")
    ] = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    teacher: Teacher = None,
    calibrate_on: CalibrateOn = _CALIBRATE_ON,
) -> None:
    """Print how each item will be scored, as YAML that you can edit and pin."""
    import asyncio

    from evenhand_cli.models import settings_for
    from evenhand_cli.short_answers.planning import Teaching, print_plans

    teaching = Teaching(answers, teacher, calibrate_on) if answers else None
    asyncio.run(print_plans(items, teaching, settings_for(model, api_base)))


@app.command(rich_help_panel=options.ASSESS)
def pin(
    items: Items,
    plans: Annotated[
        Path | None, typer.Argument(help="Plans that you edited; by default, as `plan` prints.")
    ] = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
) -> None:
    """Check plans, and keep them beside ITEMS to be used as they stand."""
    import asyncio

    from evenhand_cli.models import settings_for
    from evenhand_cli.short_answers.planning import pin_plans

    asyncio.run(pin_plans(items, plans, settings_for(model, api_base)))


@app.command(rich_help_panel=options.RUN)
def register(items: Items, url: options.Url = None, data: options.Data = None) -> None:
    """Register items and their pinned plans, so that `answer.submitted` events are scored."""
    import asyncio

    from evenhand_cli.connections import credentials
    from evenhand_cli.short_answers.planning import register_items

    asyncio.run(register_items(items, *credentials(url, data)))
