"""The course of any study: state the cost, run or resume, write the report, publish."""

import asyncio
import hashlib
import json
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evenhand.errors import EvenhandError, InputError
from evenhand.events.study_results import MOST_RUNS, Study, StudyResult
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.spreadsheets.writing import replacing
from evenhand_cli import api, long_runs
from evenhand_cli.studies import publishing, showing
from evenhand_cli.studies.flags import Flags
from evenhand_cli.terminal import notes
from evenhand_studies import cost
from evenhand_studies.bench import Bench, Findings

Conduct = Callable[[Bench], Awaitable[Findings]]


def run(
    study: Study, settings: Settings, flags: Flags, plan: Sequence[cost.Spending], conduct: Conduct
) -> Findings | None:
    """None after a dry run. Whatever can be refused is refused before a model is opened."""
    showing.forecast(plan)
    if flags.max_cost is not None:
        cost.check(plan, flags.max_cost)
    forecast = [{**asdict(each), "dollars": each.dollars} for each in plan]
    if flags.dry_run:
        if flags.as_json:
            print(json.dumps({"study": study, "forecast": forecast}, indent=2))
        return None
    monitor = api.credentials(flags.url, flags.data) if flags.publish else None
    shelf = _writable(flags, settings)
    replies = flags.replies or _unfinished(study, settings, plan, fresh=flags.fresh)
    meter = cost.Meter(replies, flags.max_cost)
    findings = _conducted(conduct, settings, meter)

    now = datetime.now(UTC)
    runs = list(findings.runs[:MOST_RUNS])
    result = StudyResult(study=study, finished_at=now, simulated=meter.simulated, runs=runs)
    report = {
        "study": study,
        "simulated": meter.simulated,
        **findings.report,
        "forecast": forecast,
        "usage": (meter.spent + meter.reused).model_dump(),
        "publication": result.model_dump(mode="json"),
    }
    folder = flags.out or shelf / f"{study}-{now:%Y%m%d-%H%M%S}-{os.getpid()}"
    _deliver(report, findings, folder, flags)
    reused = f", and reused {meter.reused.calls:,}" if meter.reused.calls else ""
    paid = "an unknown cost" if meter.spent.unpriced_calls else cost.money(meter.spent.cost_usd)
    notes.print(f"Made {meter.spent.calls:,} calls for {paid}{reused}.")
    if not flags.replies:  # a provider may change a model and keep its name
        replies.unlink(missing_ok=True)
    if monitor:
        if len(runs) < len(findings.runs):
            notes.print(f"The monitor takes only the first {MOST_RUNS} runs.", style="yellow")
        try:
            asyncio.run(publishing.send(result, *monitor))
        except EvenhandError as error:
            raise type(error)(f"{error} To try again: evenhand publish {folder}") from None
    return findings


def _conducted(conduct: Conduct, settings: Settings, meter: cost.Meter) -> Findings:
    async def on_a_bench() -> Findings:
        async with Models(settings, meter) as models:
            return await conduct(Bench(models, meter, showing.progress))

    try:
        return asyncio.run(on_a_bench())
    except (KeyboardInterrupt, EvenhandError):
        if meter.spent.calls:
            notes.print("The replies so far are kept. The same command goes on from here.")
        raise


def _writable(flags: Flags, settings: Settings) -> Path:
    """The folder under which the report will go. Reports may quote students."""
    long_runs.require_place_for(flags.html)
    shelf = flags.out or (flags.data or settings.data) / "studies"
    if shelf.exists() and not shelf.is_dir():
        raise InputError(f"{shelf} is a file, and --out names a folder.")
    if not flags.out:
        shelf.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shelf.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(shelf, os.W_OK):
        raise InputError(f"{shelf} cannot be written. Name another folder with --out.")
    return shelf


def _unfinished(
    study: Study, settings: Settings, plan: Sequence[cost.Spending], *, fresh: bool
) -> Path:
    """Where a run keeps its replies until it ends. The plan tells one run from another."""
    name = hashlib.sha256(repr((settings.api_base, list(plan))).encode()).hexdigest()[:16]
    path = settings.cache / study / f"{name}.jsonl"
    long_runs.resume(path, fresh=fresh)
    return path


def _deliver(report: dict[str, Any], findings: Findings, folder: Path, flags: Flags) -> None:
    written = json.dumps(report, indent=2, allow_nan=False)
    files = {"report.json": f"{written}\n", "report.html": findings.page, **findings.files}
    places = {folder / name: text for name, text in files.items()}
    folder.mkdir(mode=0o700, exist_ok=True)
    for path, text in (places | ({flags.html: findings.page} if flags.html else {})).items():
        with replacing(path) as file:
            file.write(text.encode(errors="replace"))
    if flags.as_json:
        print(written)
    else:
        showing.findings(findings)
    notes.print(f"Wrote {', '.join(files)} in {folder}")
