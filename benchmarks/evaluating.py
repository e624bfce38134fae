"""What the benchmarks that call `evaluate` share: their options, their run and their cases."""

import argparse
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import public_data

from evenhand.errors import EvenhandError
from evenhand.probes.shipped import Session
from evenhand.settings import Settings
from evenhand.transcript import Turn
from evenhand_studies import running
from evenhand_studies.evaluate.cases import Cases, Label
from evenhand_studies.evaluate.contestants import ModelPool
from evenhand_studies.run_record import RunRecord


def parser(description: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--model", default="local")
    made.add_argument("--api-base")
    made.add_argument("--replies", type=Path, help="where replies are kept")
    public_data.add_option(made)
    return made


def run(options: argparse.Namespace, work: Callable[[ModelPool], Awaitable[None]]) -> None:
    """Replies outlast the run, so that a longer one reuses a shorter one's."""

    async def pooled(record: RunRecord) -> None:
        async with ModelPool(record) as pool:
            await work(pool)

    try:
        settings = Settings.load(model=options.model, api_base=options.api_base)
        replies = options.replies or settings.cache / "grading-benchmark.jsonl"
        record = RunRecord(
            "benchmark", settings, keep_replies_in=replies, progress=running.show_progress
        )
        with running.completed(record, pooled):
            pass
    except (EvenhandError, OSError) as error:
        raise SystemExit(str(error)) from None


def cases(
    chats: Mapping[str, Sequence[Turn]], labels: Sequence[Label] = (), name: str = "", **more: Any
) -> Cases:
    """The turns reach the grader as they are, since public data needs none of ingest's care."""
    sessions = {own: Session(own, "0", tuple(turns)) for own, turns in chats.items()}
    return Cases(sessions, labels, name, list(sessions), **more)
