"""`evenhand qualify`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()

_EXIT_CODES = {"passed": 0, "failed": 1, "open": 3}


@app.command(rich_help_panel=options.CHECK)
def qualify(
    file: Annotated[
        Path | None, typer.Argument(help="session.ended events; by default, made-up sessions.")
    ] = None,
    model: options.Model = None,
    grader: Annotated[
        str | None, typer.Option(help="An outside grader of EVENHAND_GRADERS_FILE, not a model.")
    ] = None,
    api_base: options.ApiBase = None,
    strategy: Annotated[str | None, typer.Option(help="`rubric` or `holistic`.")] = None,
    prompt: Annotated[Path | None, typer.Option(help="A candidate prompt file.")] = None,
    probe: Annotated[
        list[str] | None, typer.Option(help="Run only this probe, or `repeat`; repeatable.")
    ] = None,
    sessions: Annotated[int, typer.Option(min=1, help="The most pairs for one probe.")] = 500,
    replies: Annotated[
        Path | None, typer.Option(help="Keep the model's replies in this file, and reuse them.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Do not resume an interrupted run.")
    ] = False,
    as_json: options.Json = False,
    html: Annotated[Path | None, typer.Option(help="Write the report as one page.")] = None,
    _encoding: options.Encoding = None,
) -> None:
    """Run every probe on a model, a prompt or an outside grader. An interrupted run resumes.

    Exits 0 if every probe passed, 1 if one failed, and 3 if there was not enough evidence.
    """
    import asyncio
    import json

    from evenhand.assessment.graders import declared_grader
    from evenhand.errors import InputError
    from evenhand.probes.settings import ProbeSettings
    from evenhand.settings import Settings
    from evenhand_cli import long_runs
    from evenhand_cli.models import settings_for
    from evenhand_cli.qualify import presentation
    from evenhand_cli.qualify.candidate import Candidate, sessions_of
    from evenhand_cli.qualify.outside import OutsideCandidate
    from evenhand_grader.settings import GraderSettings

    long_runs.require_place_for(html)
    probing = ProbeSettings.load(probe_only=",".join(probe) if probe else None)
    candidate: Candidate | OutsideCandidate
    if grader is None:
        grading = GraderSettings.load(strategy=strategy, prompt_file=prompt)
        candidate = Candidate(settings_for(model, api_base), grading, probing)
    elif model or api_base or strategy or prompt:
        raise InputError("--grader cannot go with --model, --api-base, --strategy or --prompt.")
    else:
        candidate = OutsideCandidate(grader, declared_grader(grader), Settings.load(), probing)
    chosen, unfinished = sessions_of(file, sessions), candidate.unfinished_replies
    if fresh or not replies:
        long_runs.resume(unfinished, fresh=fresh)
    report = asyncio.run(candidate.qualify(chosen, replies or unfinished, sessions if file else 0))
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        presentation.show(report)
    if html:
        html.write_text(presentation.page(report), encoding="utf-8")
    if not replies:  # a provider may change a model and keep its name, so the next run asks again
        unfinished.unlink(missing_ok=True)
    raise typer.Exit(_EXIT_CODES[report["result"]])
