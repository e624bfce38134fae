"""A run at a terminal: state its cost, run or resume it, write the report, and publish."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.markup import escape

from evenhand import terminal
from evenhand.client import AsyncClient
from evenhand.errors import EvenhandError, InputError
from evenhand.events.study_results import MOST_RUNS, Study, StudyResult
from evenhand.terminal import notes, plain
from evenhand_studies import cost
from evenhand_studies.findings import Findings, deliver
from evenhand_studies.run_record import RunRecord

T = TypeVar("T")
Conduct = Callable[[RunRecord], Awaitable[Findings]]
"""A study that is ready to run."""


def state_cost(record: RunRecord) -> None:
    """Say what the run will cost, and refuse it if its budget cannot be kept."""
    notes.print(f"Cost: {'up to ' * record.may_end_early}{cost.summed(record.plan)}.")
    for each in record.plan:
        notes.print(f"  {plain(each)}", style="dim")
    record.check_budget()


@contextmanager
def completed(record: RunRecord, work: Callable[[RunRecord], Awaitable[T]]) -> Iterator[T]:
    """Do or resume the work, and give its result. Replies are kept if the block fails."""
    if record.resumes:
        notes.print("Resuming an interrupted run; --fresh starts again.")
    replies = record.replies
    try:
        yield asyncio.run(record.run(work))
    except (KeyboardInterrupt, EvenhandError):
        if replies.spent.calls:
            notes.print("The replies so far are kept. The same command goes on from here.")
        raise
    spent = replies.spent
    paid = "an unknown cost" if spent.unpriced_calls else cost.money(spent.cost_usd)
    reused = f", and reused {replies.reused.calls:,}" if replies.reused.calls else ""
    notes.print(f"Made {spent.calls:,} calls for {paid}{reused}.")
    record.finish()


@contextmanager
def show_progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    with terminal.progress() as bar:
        yield partial(bar.advance, bar.add_task(escape(plain(label)), total=total))


@dataclass(frozen=True, kw_only=True)
class Destination:
    """Where a study's findings go."""

    data: Path
    """Without `out`, the report gets a new folder under this one."""
    out: Path | None = None
    html: Path | None = None
    as_json: bool = False
    monitor: tuple[str, str] | None = None
    """The address and token to publish with."""

    def prepare(self) -> None:
        """Make the folder, for its owner alone, as reports may quote students."""
        require_place_for(self.html)
        folder = self.out or self.data / "studies"
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and --out names a folder.")
        if not self.out:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InputError(f"{folder} cannot be written. Name another folder with --out.")

    def folder_for(self, result: StudyResult) -> Path:
        name = f"{result.study}-{result.finished_at:%Y%m%d-%H%M%S}-{os.getpid()}"
        return self.out or self.data / "studies" / name


def require_place_for(page: Path | None) -> None:
    if page and (page.is_dir() or not page.parent.is_dir()):
        raise InputError(f"{page} cannot be written: name a file in a folder that exists.")


def run_study(study: Study, record: RunRecord, conduct: Conduct, to: Destination) -> None:
    """Whatever can be refused is refused before a model is opened."""
    to.prepare()
    with completed(record, conduct) as findings:
        result = StudyResult(
            study=study,
            finished_at=datetime.now(UTC),
            simulated=record.simulated,
            runs=list(findings.runs[:MOST_RUNS]),
        )
        report = {
            "study": study,
            "simulated": record.simulated,
            **findings.report,
            "forecast": record.forecast,
            "usage": record.usage.model_dump(),
            "publication": result.model_dump(mode="json"),
        }
        folder = to.folder_for(result)
        deliver(findings, report, folder, html=to.html, as_json=to.as_json)
    if to.monitor:
        if len(findings.runs) > MOST_RUNS:
            notes.print(f"The monitor takes only the first {MOST_RUNS} runs.", style="yellow")
        try:
            asyncio.run(publish(result, *to.monitor))
        except EvenhandError as error:
            raise type(error)(f"{error} To try again: evenhand publish {folder}") from None


async def publish(result: StudyResult, url: str, token: str) -> None:
    async with AsyncClient(url, token) as client:
        answer = await client.json("POST", "/v1/studies", content=result.model_dump_json())
    said = f"Published to {url}: {answer['published']} of {len(result.runs)} runs."
    older = answer["published"] < len(result.runs)
    notes.print(f"{said} The monitor has newer ones." if older else said)


def saved_result(path: Path) -> StudyResult:
    """From a study's report.json, or its folder."""
    path = path / "report.json" if path.is_dir() else path
    try:
        return StudyResult.model_validate(json.loads(path.read_bytes())["publication"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a study's report.json with figures to publish.") from None
