"""`evenhand replay`, `tune` and `publish`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options
from evenhand_cli.studies import flags

app = typer.Typer()


@app.command(rich_help_panel=options.STUDY)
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
    as_json: options.Json = False,
    out: flags.Out = None,
    html: flags.Html = None,
    replies: flags.Replies = None,
    fresh: flags.Fresh = False,
    dry_run: flags.DryRun = False,
    max_cost: flags.MaxCost = None,
    publish: flags.Publish = False,
    url: options.Url = None,
    data: options.Data = None,
    _encoding: options.Encoding = None,
) -> None:
    """See whether a model tutor knows when to help and when to hold back."""
    from functools import partial

    from evenhand.errors import InputError
    from evenhand.probes.battery import ProbeSettings
    from evenhand.probes.phrases import Phrases
    from evenhand_cli.models import settings_for
    from evenhand_cli.studies import running
    from evenhand_studies.replay.design import Design
    from evenhand_studies.replay.moment_files import read_moments
    from evenhand_studies.replay.moments import balanced
    from evenhand_studies.replay.prompts import Roles
    from evenhand_studies.replay.study import conduct
    from evenhand_studies.replay.twins import SELF_DEPRECATION, chosen

    found, roles = read_moments(moments or (), marks), Roles.shipped()
    prompts = list(dict.fromkeys(map(roles.tutor, prompt or roles.tutors)))
    if len({each.name for each in prompts}) < len(prompts):
        raise InputError("Two prompts have the same name. Rename one of the files.")
    phrases = Phrases.load(ProbeSettings.load().probe_phrases)
    wanted = chosen([*(twin or ()), *([SELF_DEPRECATION, "identity"] if twins else ())], phrases)
    drawn = balanced(found.moments, sample, seed) if sample else found.moments
    settings = settings_for(model[0] if model else None, api_base)
    first = settings.model or "local"
    design = Design(
        moments=drawn,
        tutors=list(dict.fromkeys([first, *(model or ())[1:]])),
        student=student_model or first,
        judge=judge_model or first,
        prompts=prompts,
        turns=turns,
        twins=wanted,
        humans=humans,
        left_out=found.left_out,
        roles=roles,
        phrases=phrases,
    )
    common = flags.Flags(
        as_json=as_json,
        out=out,
        html=html,
        replies=replies,
        fresh=fresh,
        dry_run=dry_run,
        max_cost=max_cost,
        publish=publish,
        url=url,
        data=data,
    )
    running.run("replay", settings, common, design.plan(), partial(conduct, design))


@app.command(rich_help_panel=options.STUDY)
def tune(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Sessions, test scores and groups, as `send` reads them; by default, made up."
        ),
    ] = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    strategy: Annotated[str | None, typer.Option(help="`rubric` or `holistic`.")] = None,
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
    as_json: options.Json = False,
    out: flags.Out = None,
    html: flags.Html = None,
    replies: flags.Replies = None,
    fresh: flags.Fresh = False,
    dry_run: flags.DryRun = False,
    max_cost: flags.MaxCost = None,
    publish: flags.Publish = False,
    url: options.Url = None,
    data: options.Data = None,
    _encoding: options.Encoding = None,
) -> None:
    """Tune the grader's prompt for agreement and equity, and test it on held-out students.

    It writes a prompt file beside the report, and promotes nothing.
    """
    if not math.isfinite(shift_weight + gap_weight):
        raise InputError("--shift-weight and --gap-weight must be numbers.")

    from evenhand_cli.models import settings_for
    from evenhand_cli.studies.tuning import Tuning
    from evenhand_grader.settings import GraderSettings
    from evenhand_studies.tune.search import Effort

    Tuning(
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
    ).run(
        settings_for(model, api_base),
        GraderSettings.load(strategy=strategy, prompt_file=prompt),
        flags.Flags(
            as_json=as_json,
            out=out,
            html=html,
            replies=replies,
            fresh=fresh,
            dry_run=dry_run,
            max_cost=max_cost,
            publish=publish,
            url=url,
            data=data,
        ),
    )


@app.command(rich_help_panel=options.STUDY)
def publish(
    report: Annotated[Path, typer.Argument(help="A study's report.json, or its folder.")],
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Send a finished study's figures to the monitor, which serves them as metrics."""
    import asyncio

    from evenhand_cli import connections
    from evenhand_cli.studies import running

    asyncio.run(running.send(running.saved_in(report), *connections.credentials(url, data)))
