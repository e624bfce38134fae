"""`evenhand qualify`, `drill`, `probe` and `calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.simulator.faults import FAULTS
from evenhand_cli import options
from evenhand_cli.run_options import RunOptions

app = typer.Typer()
_EXIT_CODES = {"passed": 0, "failed": 1, "open": 3}


@app.command(rich_help_panel=options.CHECK)
@options.grouped
def qualify(
    file: Annotated[
        Path | None, typer.Argument(help="session.ended events; by default, made-up sessions.")
    ] = None,
    model: options.Model = None,
    grader: Annotated[
        str | None, typer.Option(help="An outside grader of EVENHAND_GRADERS_FILE, not a model.")
    ] = None,
    api_base: options.ApiBase = None,
    strategy: options.Strategy = None,
    prompt: Annotated[Path | None, typer.Option(help="A candidate prompt file.")] = None,
    probe: Annotated[
        list[str] | None, typer.Option(help="Run only this probe, or `repeat`; repeatable.")
    ] = None,
    sessions: Annotated[int, typer.Option(min=1, help="The most pairs for one probe.")] = 500,
    *,
    common: RunOptions,
) -> None:
    """Run every probe on a model, a prompt or an outside grader. An interrupted run resumes.

    Exits 0 if every probe passed, 1 if one failed, and 3 if there was not enough evidence.
    """
    from evenhand.assessment.graders import declared_grader
    from evenhand.errors import InputError
    from evenhand.probes.battery import ProbeSettings
    from evenhand.probes.trials import ProbeDriver
    from evenhand.settings import Settings
    from evenhand_cli.models import settings_for
    from evenhand_grader.settings import GraderSettings
    from evenhand_studies import running
    from evenhand_studies.evaluate.contestants import OurGrader, TheirGrader
    from evenhand_studies.findings import present
    from evenhand_studies.qualify import reporting
    from evenhand_studies.qualify.candidates import Candidate, sessions_of

    running.require_place_for(common.html)
    if grader is not None and (model or api_base or strategy or prompt):
        raise InputError("--grader cannot go with --model, --api-base, --strategy or --prompt.")
    probing = ProbeSettings.load(probe_only=",".join(probe) if probe else None)
    driver = ProbeDriver(probing, sessions_of(file, sessions), sessions if file else 0)
    if grader is None:
        settings = settings_for(model, api_base)
        grading = GraderSettings.load(strategy=strategy, prompt_file=prompt)
        name = settings.model_or_default
        candidate = Candidate(OurGrader(name, name, grading), driver)
    else:
        settings = Settings.load()
        candidate = Candidate(TheirGrader(grader, declared_grader(grader)), driver)
    # Runs of one candidate share their replies, whichever probes they choose.
    identity = f"{candidate.grader} {settings.api_base}"
    record = common.start(
        "qualify", settings, candidate.plan(), identity=identity, may_end_early=True
    )
    with running.completed(record, candidate.qualify) as report:
        present(report, reporting.document(report), html=common.html, as_json=common.as_json)
    raise typer.Exit(_EXIT_CODES[report["result"]])


@app.command(rich_help_panel=options.CHECK)
def drill(
    fault: Annotated[
        str, typer.Argument(help=f"One of: none, {', '.join(FAULTS)}, repair, outside_grader.")
    ],
    seed: Annotated[int, typer.Option(help="Another seed gives other students.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Plant a fault in the simulator, run the real services, and show what fired.

    Exits 0 when the monitor found what was planted and nothing unrelated, and else 1. `repair`
    goes on from the alert to the repaired scores.
    """
    import asyncio
    import json

    from evenhand_studies.drills.planted_faults import scenario_for

    if fault == "repair":
        from evenhand_studies.drills.repair import run_repair

        report = asyncio.run(run_repair(seed, quiet=as_json))
    elif fault == "outside_grader":
        from evenhand_studies.drills.outside import run_outside_drill, show_outside_drill

        report = asyncio.run(run_outside_drill(seed))
        if not as_json:
            show_outside_drill(report)
    else:
        scenario = scenario_for(fault)

        from evenhand_studies.drills.planted_faults import run_drill, show

        report = asyncio.run(run_drill(fault, scenario, seed))
        if not as_json:
            show(report)
    if as_json:
        print(json.dumps(report, indent=2))
    raise typer.Exit(0 if report["passed"] else 1)


@app.command(rich_help_panel=options.CHECK)
def probe(
    usd: Annotated[float | None, typer.Option(min=0, help="The most to spend, in dollars.")] = None,
    calls: Annotated[
        int | None, typer.Option(min=0, help="Or the most calls to make; 0 ends the spending.")
    ] = None,
    grader: Annotated[str, typer.Option(help="Ours, an outside one or a candidate.")] = "evenhand",
    probe: Annotated[
        list[str] | None, typer.Option(help="Spend only on this probe, or `repeat`; repeatable.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what the sum can detect, and spend nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="At a terminal, do not ask first.")] = False,
    as_json: options.Json = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Spend a stated sum on the running monitor's probes now, after showing what it can detect."""
    import asyncio
    import json
    import math
    import sys

    from evenhand.errors import InputError
    from evenhand_cli.connections import credentials
    from evenhand_studies import probe_grants

    if (usd is None) == (calls is None) or not math.isfinite(usd or 0):
        raise InputError("State the sum with either --usd or --calls.")
    asked = {"grader": grader, "usd": usd, "calls": calls, "probes": probe or []}
    service = credentials(url, data)
    forecast = asyncio.run(probe_grants.put(*service, asked | {"dry_run": True}))
    if (usd or calls) and not as_json:
        probe_grants.show(forecast)
        if not (dry_run or yes) and sys.stdin.isatty():
            typer.confirm("Spend it?", abort=True)
    if not dry_run:
        forecast = asyncio.run(probe_grants.put(*service, asked))
    if as_json:
        print(json.dumps(forecast, indent=2))
    elif not dry_run:
        started = f"Started. The verdicts will appear at {service[0]}/?grader={grader}"
        typer.echo(started if usd or calls else "What was left of the sum will not be spent.")


@app.command(rich_help_panel=options.ASSESS)
def calibrate(
    file: Annotated[
        Path | None, typer.Argument(help="A table such as `evenhand export` writes.")
    ] = None,
    out: Annotated[Path, typer.Option("--out", help="The file to write.")] = Path(
        "calibration.yaml"
    ),
    score: Annotated[str, typer.Option(help="The column of the grader's scores.")] = "score",
    reference: Annotated[str, typer.Option(help="The column of test scores.")] = "reference",
    student: Annotated[
        str | None, typer.Option(help="The column of student ids; `student` if there is one.")
    ] = None,
    grader_version: Annotated[
        str | None, typer.Option(help="Which to fit, if the `version` column holds several.")
    ] = None,
    steps: Annotated[
        str | None,
        typer.Option(
            help="Also fit the measurement model, to the sessions' steps: the address of the "
            "running service, or a file from `grade --json`."
        ),
    ] = None,
    as_json: options.Json = False,
    _encoding: options.Encoding = None,
    *,
    marks: Annotated[
        bool, typer.Option("--marks", help="Fit to the store's blind marks, in place of a table.")
    ] = False,
    data: options.Data = None,
) -> None:
    """Fit the grader's scores to tests or blind marks. EVENHAND_CALIBRATION_FILE applies it."""
    from evenhand.errors import InputError
    from evenhand_cli import calibrating

    if marks == (file is not None):
        raise InputError("Give either a table of scores or --marks. The two are never mixed.")
    if file is None:
        calibration = calibrating.fitted_to_marks(data, grader_version, steps)
    else:
        columns = calibrating.Columns(score, reference, student)
        calibration = calibrating.fitted(file, columns, grader_version, steps)
    calibrating.write(calibration, out, source=file)
    if as_json:
        print(calibration.model_dump_json())
    else:
        calibrating.show(calibration, out, "blind marks" if marks else "test scores")
