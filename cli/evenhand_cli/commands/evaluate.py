"""`evenhand evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options
from evenhand_cli.run_options import RunOptions

app = typer.Typer()


@app.command(rich_help_panel=options.ASSESS)
@options.grouped
def evaluate(
    file: Annotated[
        Path | None,
        typer.Argument(help="Sessions, as `send` reads them; by default, known-answer sessions."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Joins on session_id, with turn for a step's label."),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COL", help="The table's column of labels.")
    ] = None,
    items: Annotated[
        Path | None, typer.Option(help="As `score` takes them. FILE then holds short answers.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="Any litellm name, `local` (the default), `simulator`, or one with faults, such "
            "as `simulator:noise=1`. Repeatable."
        ),
    ] = None,
    grader: Annotated[
        list[str] | None, typer.Option(help="One of EVENHAND_GRADERS_FILE. Repeatable.")
    ] = None,
    api_base: options.ApiBase = None,
    strategy: Annotated[
        list[str] | None, typer.Option(help="`rubric` or `holistic`. Repeatable.")
    ] = None,
    prompt: Annotated[
        list[Path] | None, typer.Option(help="A prompt file to compare with ours. Repeatable.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Groups to find gaps by. Repeatable.")
    ] = None,
    sessions: Annotated[
        int | None, typer.Option(min=1, help="Grade at most this many sessions.")
    ] = None,
    probe: Annotated[
        list[str] | None,
        typer.Option(help="A probe to run in place of the usual few. Repeatable."),
    ] = None,
    probe_sessions: Annotated[
        int, typer.Option(min=0, help="How many sessions each probe uses; 0 runs no probe.")
    ] = 20,
    volume: Annotated[int, typer.Option(min=0, help="Sessions a month, for the cost.")] = 10_000,
    *,
    common: RunOptions,
) -> None:
    """Say which model to use: accuracy, fairness and cost, side by side.

    An interrupted run resumes.
    """
    from evenhand import terminal
    from evenhand_cli.models import caution
    from evenhand_cli.short_answers.planning import pinned_items
    from evenhand_studies import running
    from evenhand_studies.evaluate.study import Evaluation
    from evenhand_studies.findings import present

    running.require_place_for(common.html)
    evaluation = Evaluation(
        events=file,
        labels=labels,
        label=label,
        items=pinned_items(items) if items else None,
        by=by or (),
        models=model or (),
        strategies=strategy or (),
        prompts=prompt or (),
        graders=grader or (),
        api_base=api_base,
        sessions=sessions,
        probes=probe or (),
        probe_sessions=probe_sessions,
        volume=volume,
    )
    plan = evaluation.plan()
    caution(evaluation.settings)
    for note in evaluation.cases.notes if common.dry_run else ():
        terminal.notes.print(terminal.plain(note))
    record = common.start("evaluate", evaluation.settings, plan, identity=evaluation.identity)
    with running.completed(record, evaluation.conduct) as (report, document):
        present(report, document, html=common.html, as_json=common.as_json)
