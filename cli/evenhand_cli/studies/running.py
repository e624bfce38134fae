"""The course of any study: state the cost, run or resume, write the report, publish."""

import asyncio
import hashlib
import json
import os
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from rich.markup import escape

from evenhand import terminal
from evenhand.client import AsyncClient
from evenhand.errors import EvenhandError, InputError
from evenhand.events.study_results import MOST_RUNS, Study, StudyResult
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.terminal import notes, plain
from evenhand_cli import connections
from evenhand_cli.studies.flags import Flags
from evenhand_studies import cost
from evenhand_studies.bench import Bench
from evenhand_studies.findings import Findings, deliver

_SECONDS_BETWEEN_LINES = 30
Conduct = Callable[[Bench], Awaitable[Findings]]


async def send(result: StudyResult, url: str, token: str) -> None:
    async with AsyncClient(url, token) as client:
        answer = await client.json("POST", "/v1/studies", content=result.model_dump_json())
    said = f"Published to {url}: {answer['published']} of {len(result.runs)} runs."
    older = answer["published"] < len(result.runs)
    notes.print(f"{said} The monitor has newer ones." if older else said)


def saved_in(path: Path) -> StudyResult:
    """From a study's report.json, or its folder."""
    path = path / "report.json" if path.is_dir() else path
    try:
        return StudyResult.model_validate(json.loads(path.read_bytes())["publication"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a study's report.json with figures to publish.") from None


def _show_forecast(plan: Sequence[cost.Spending]) -> None:
    dollars = cost.total(plan)
    price = "at a price that is not known" if dollars is None else f"for {cost.money(dollars)}"
    notes.print(f"Cost: about {sum(each.calls for each in plan):,} calls, {price}.")
    for each in plan:
        notes.print(f"  {plain(each)}", style="dim")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line now and then."""
    done, said_at = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, said_at
        done += steps
        bar.advance(task, steps)
        if bar.disable and time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            notes.print(f"{plain(label)}: {done} of {total}")

    with terminal.progress() as bar:
        task = bar.add_task(escape(plain(label)), total=total)
        yield advance


def require_place_for(page: Path | None) -> None:
    if page and (page.is_dir() or not page.parent.is_dir()):
        raise InputError(f"{page} cannot be written: name a file in a folder that exists.")


def resume(replies: Path, *, fresh: bool) -> None:
    """Say that an interrupted run's replies will be used; or, if `fresh`, drop them."""
    if fresh:
        replies.unlink(missing_ok=True)
    elif replies.exists() and replies.stat().st_size:
        notes.print("Resuming an interrupted run; --fresh starts again.")


def run(
    study: Study, settings: Settings, flags: Flags, plan: Sequence[cost.Spending], conduct: Conduct
) -> Findings | None:
    """None after a dry run. Whatever can be refused is refused before a model is opened."""
    _show_forecast(plan)
    if flags.max_cost is not None:
        cost.check(plan, flags.max_cost)
    forecast = [{**asdict(each), "dollars": each.dollars} for each in plan]
    if flags.dry_run:
        if flags.as_json:
            print(json.dumps({"study": study, "forecast": forecast}, indent=2))
        return None
    monitor = connections.credentials(flags.url, flags.data) if flags.publish else None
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
    deliver(findings, report, folder, html=flags.html, as_json=flags.as_json)
    reused = f", and reused {meter.reused.calls:,}" if meter.reused.calls else ""
    paid = "an unknown cost" if meter.spent.unpriced_calls else cost.money(meter.spent.cost_usd)
    notes.print(f"Made {meter.spent.calls:,} calls for {paid}{reused}.")
    if not flags.replies:  # a provider may change a model and keep its name
        replies.unlink(missing_ok=True)
    if monitor:
        if len(runs) < len(findings.runs):
            notes.print(f"The monitor takes only the first {MOST_RUNS} runs.", style="yellow")
        try:
            asyncio.run(send(result, *monitor))
        except EvenhandError as error:
            raise type(error)(f"{error} To try again: evenhand publish {folder}") from None
    return findings


def _conducted(conduct: Conduct, settings: Settings, meter: cost.Meter) -> Findings:
    async def on_a_bench() -> Findings:
        async with Models(settings, meter) as models:
            return await conduct(Bench(models, meter, progress))

    try:
        return asyncio.run(on_a_bench())
    except (KeyboardInterrupt, EvenhandError):
        if meter.spent.calls:
            notes.print("The replies so far are kept. The same command goes on from here.")
        raise


def _writable(flags: Flags, settings: Settings) -> Path:
    """The folder under which the report will go. Reports may quote students."""
    require_place_for(flags.html)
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
    resume(path, fresh=fresh)
    return path
