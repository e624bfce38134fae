"""`evenhand tune`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options
from evenhand_cli.studies import flags

app = typer.Typer()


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
    from evenhand_cli.tune.tuning import Tuning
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
