import argparse
import asyncio
import sys
import tempfile
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import chdir
from pathlib import Path

from benchmarks import timing
from benchmarks.audit import Cost
from benchmarks.flow.model import model
from benchmarks.flow.pipeline import up
from benchmarks.timing import inputs
from benchmarks.timing.measuring import RowFailedError, Stage
from benchmarks.timing.table import TABLE, chosen, matches, without_a_row
from evenhand.bus import topology

# Enough goes to people that each queue has a case, and too little to probes to disturb a row.
_SERVICE = {"review_sample": 0.3, "blind_sample": 1, "probe_budget": 1e-6}


async def failures_at(size: str, patterns: Sequence[str]) -> int:
    folder, names = Path.cwd(), inputs.SIZES[size]._asdict()
    inputs.write(folder, inputs.SIZES[size])
    stage = Stage({"model": "simulator"}, names)
    failures = await _failures_among(chosen(TABLE["alone"], patterns), stage, size)
    served = list(chosen(TABLE["served"], patterns))
    if served or any(matches(row, patterns) for row in TABLE["filling"]):
        async with model() as candidate, up(folder, stage.settings | _SERVICE) as pipeline:
            await pipeline.bus.jetstream.publish(topology.INBOX_SUBJECT, b"for the dead letters")
            names |= {"url": pipeline.deployment.urls("ingest")[0], "api_base": candidate.url}
            stage = Stage(stage.settings | {"data": folder / "up/data"}, names, pipeline)
            failures += await _failures_among([*TABLE["filling"], *served], stage, size)
    return failures


async def _failures_among(rows: Iterable[str], stage: Stage, size: str) -> int:
    failures = 0
    for row in rows:
        try:
            figures = " | ".join(map(_cell, await stage.measure(row)))
        except RowFailedError as error:
            figures = f"failed: {' '.join(str(error).split())} |"
            failures += 1
        print(f"| `{textwrap.shorten(row, 70)}` | {size} | {figures} |", flush=True)
    return failures


def _cell(cost: Cost | None) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" if cost else ""


parser = argparse.ArgumentParser(description=timing.__doc__)
parser.add_argument("patterns", nargs="*", metavar="PATTERN")
parser.add_argument("--size", choices=inputs.SIZES, help="by default, both")
parser.add_argument("--check", action="store_true")
arguments = parser.parse_args()
faults = 0
if arguments.check or not arguments.patterns:
    lacking = asyncio.run(without_a_row())
    print(f"Without a row: {', '.join(lacking) or 'nothing'}.\n")
    faults = len(lacking)
if not arguments.check:
    print("| Row | Size | Its own process | In `up` |\n| --- | --- | --- | --- |")
    for name in [arguments.size] if arguments.size else inputs.SIZES:
        with tempfile.TemporaryDirectory(prefix="evenhand-timing-") as scratch, chdir(scratch):
            faults += asyncio.run(failures_at(name, arguments.patterns))
sys.exit(bool(faults))
