"""Runs the same events with faults and without, and exits 1 if the promise was broken."""

import argparse
import asyncio
import json
import logging
import sys
import tempfile
from pathlib import Path

from benchmarks.faults import run
from benchmarks.faults.deployments import cluster
from benchmarks.faults.outcome import breaches
from benchmarks.faults.sender import events_of
from tests.support.servers import Postgres, postgres_server


async def compare(options: argparse.Namespace, folder: Path, postgres: Postgres) -> bool:
    events = events_of(options.sessions, options.seed)
    shape = run.Shape(options.seed, options.kills, outage_seconds=options.outage)
    clean, (hurt, account) = await asyncio.gather(
        run.without_faults(folder / "clean", events),
        run.with_faults(lambda s: cluster(folder / "faults", s, postgres, 2), events, shape),
    )
    broken = breaches(hurt, clean, events)
    report = {**account, **hurt.counts, "figures compared": len(clean.figures)}
    print(json.dumps(report | {"breaches": len(broken), "first": broken[:30]}, indent=2))
    return not broken and not account["accepted again"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=3, help="of each service, and of a leader")
    parser.add_argument("--outage", type=float, default=130, help="seconds without NATS")
    parser.add_argument("--keep", type=Path, help="a new folder for the logs and the streams")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.ERROR)
    run.log.setLevel(logging.DEBUG)
    with tempfile.TemporaryDirectory() as scratch, postgres_server() as postgres:
        kept = asyncio.run(compare(options, (options.keep or Path(scratch)).absolute(), postgres))
    sys.exit(0 if kept else 1)


main()
