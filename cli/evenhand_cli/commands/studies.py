"""`evenhand replay`, `tune` and `publish`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options
from evenhand_cli.run_options import StudyOptions

app = typer.Typer()


@app.command(rich_help_panel=options.STUDY)
@options.grouped
def replay(
    moments: Annotated[
        list[Path] | None,
        typer.Argument(
            help="TutorMoments' JSON Lines, Bridge's JSON, or sessions that teachers marked; "
            "by default, made-up moments."
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="The tutor: any litellm name, `local` (the default) or `simulator`; repeatable."
        ),
    ] = None,
    api_base: options.ApiBase = None,
    student_model: Annotated[
        str | None, typer.Option(help="Plays the student; by default the first model.")
    ] = None,
    judge_model: Annotated[
        str | None, typer.Option(help="Labels the tutor's turns; by default the first model.")
    ] = None,
    prompt: Annotated[
        list[str] | None,
        typer.Option(help="`plain`, `trade_off` or a text file; repeatable. By default, both."),
    ] = None,
    turns: Annotated[int, typer.Option(min=1, max=20, help="The tutor's turns in a replay.")] = 5,
    sample: Annotated[
        int | None, typer.Option(min=1, help="At most this many moments, half of each kind.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Draws another sample.")] = 0,
    marks: Annotated[
        Path | None, typer.Option(help="A table of session_id, turn, teacher and label.")
    ] = None,
    twins: Annotated[
        bool, typer.Option("--twins", help="Also replay every identity and self-deprecation twin.")
    ] = False,
    twin: Annotated[
        list[str] | None, typer.Option(help="Replay this twin, such as identity:girl; repeatable.")
    ] = None,
    humans: Annotated[bool, typer.Option(help="Score what the human tutors did, too.")] = True,
    *,
    common: StudyOptions,
) -> None:
    """See whether a model tutor knows when to help and when to hold back."""
    from functools import partial

    from evenhand_cli.models import settings_for
    from evenhand_studies.replay.design import ReplayRequest
    from evenhand_studies.replay.study import conduct

    settings = settings_for(model[0] if model else None, api_base)
    design = ReplayRequest(
        files=moments or (),
        marks=marks,
        sample=sample,
        seed=seed,
        tutors=model or [settings.model_or_default],
        student=student_model,
        judge=judge_model,
        prompts=prompt or (),
        turns=turns,
        twins=twin or (),
        all_twins=twins,
        humans=humans,
    ).design()
    common.run("replay", settings, design.plan(), partial(conduct, design))


@app.command(rich_help_panel=options.STUDY)
@options.grouped
def tune(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Sessions, test scores and groups, as `send` reads them; by default, made up."
        ),
    ] = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    strategy: options.Strategy = None,
    prompt: Annotated[
        Path | None, typer.Option(help="The prompt file to start from; by default, the one in use.")
    ] = None,
    proposer: Annotated[
        str | None, typer.Option(help="The model that writes instructions; by default --model.")
    ] = None,
    proposer_api_base: Annotated[str | None, typer.Option(help="Its server's address.")] = None,
    show_work: Annotated[
        bool,
        typer.Option("--show-work", help="Show the proposer the math of badly scored sessions."),
    ] = False,
    group: Annotated[
        list[str] | None,
        typer.Option(help="A column of groups, besides race, gender and the like. Repeatable."),
    ] = None,
    probe: Annotated[
        list[str] | None, typer.Option(help="Make twins for this probe only; repeatable.")
    ] = None,
    students: Annotated[int, typer.Option(min=1, help="The most students to use.")] = 300,
    pairs: Annotated[int, typer.Option(min=1, max=20, help="Pairs of twins a student.")] = 2,
    rounds: Annotated[int, typer.Option(min=1, help="How many proposals to try.")] = 6,
    batch: Annotated[int, typer.Option(min=4, help="Students that each is first tried on.")] = 30,
    shift_weight: Annotated[float, typer.Option(min=0, help="The penalty on twin shift.")] = 2,
    gap_weight: Annotated[float, typer.Option(min=0, help="The penalty on the worst gap.")] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**30, help="For the split and the search.")] = 0,
    *,
    common: StudyOptions,
) -> None:
    """Tune the grader's prompt for agreement and equity, and test it on held-out students.

    It writes a prompt file beside the report, and promotes nothing.
    """
    if not math.isfinite(shift_weight + gap_weight):
        raise InputError("--shift-weight and --gap-weight must be numbers.")

    from evenhand_cli.models import settings_for
    from evenhand_grader.settings import GraderSettings
    from evenhand_studies.tune.request import TuningRequest
    from evenhand_studies.tune.search import Effort

    request = TuningRequest(
        files=files or (),
        groups=group or (),
        most_students=students,
        probes=probe or (),
        pairs=pairs,
        shift_weight=shift_weight,
        gap_weight=gap_weight,
        effort=Effort(rounds, batch, seed),
        proposer=proposer,
        proposer_api_base=proposer_api_base,
        show_work=show_work,
    )
    settings = settings_for(model, api_base)
    grading = GraderSettings.load(strategy=strategy, prompt_file=prompt)
    common.run("tune", settings, *request.prepared(settings.model_or_default, grading))


@app.command(rich_help_panel=options.STUDY)
def publish(
    report: Annotated[Path, typer.Argument(help="A study's report.json, or its folder.")],
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Send a finished study's figures to the monitor, which serves them as metrics."""
    import asyncio

    from evenhand_cli import connections
    from evenhand_studies import running

    asyncio.run(running.publish(running.saved_result(report), *connections.credentials(url, data)))
