"""What the whole monitor costs as its history grows. Made-up data, SQLite, no model.

python benchmarks/monitor_growth.py [--sessions 100000 1000000] [--rate 3.86] [--rounds 8]

Each history gets a real `evenhand serve monitor` and a nats-server, and all run side by side. A
round is 15 seconds of sessions, with their groups, tests, feedback and probes, and then one
request each for /metrics and /v1/fairness. A student is erased in every fourth round.

Then the monitor is killed and started again, with an incident open. That start lasts until it shows
gaps, has reconciled, has counted a new student's session and has fallen quiet.
"""

import argparse
import asyncio
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import histories
import httpx
import psutil
import sqlalchemy as sa
from traffic import Traffic

from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import Bus
from evenhand.fairness.explaining.sides import Target
from evenhand.local import nats
from evenhand.local.children import free_port
from evenhand.settings import Settings
from evenhand.store import Store
from evenhand.store.tables.monitor import incident_findings
from evenhand_monitor.records import incidents

TEN_MILLION_A_MONTH = 10_000_000 / (30 * 86_400)
ROUND_SECONDS = 15
QUIET_SECONDS, QUIET_SHARE = 3, 0.05
MOST_GROWTH, MOST_MEGABYTES = 1.5, 1000


@dataclass
class Cost:
    """In CPU seconds, but for the memory."""

    start: float
    round: float
    sessions_a_round: float
    megabytes: float


class Monitor(subprocess.Popen):
    def __init__(self, nats_url: str, file: Path) -> None:
        port, token = free_port(), secrets.token_hex()
        given = {"NATS_URL": nats_url, "DATABASE_URL": f"sqlite:///{file}", "TOKEN": token}
        given["LOG_LEVEL"] = "WARNING"
        super().__init__(
            [sys.executable, "-m", "evenhand_cli", "serve", "monitor", "--port", str(port)],
            env=os.environ | {f"EVENHAND_{name}": value for name, value in given.items()},
        )
        self.client = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=600,
            trust_env=False,
        )

    def seconds(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])

    async def scrape(self) -> dict[str, float]:
        lines = (await self.client.get("/metrics")).raise_for_status().text.splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name.removeprefix("evenhand_"): float(value) for name, _, value in samples}

    async def until(self, holds: Callable[[dict[str, float]], object]) -> float:
        """Gives the CPU seconds used by then."""
        while self.poll() is None:
            with suppress(httpx.TransportError):
                if holds(await self.scrape()):
                    return self.seconds()
            await asyncio.sleep(1)
        sys.exit("The monitor stopped.")

    async def ready(self) -> None:
        await self.until(
            lambda seen: seen["monitor_updated_timestamp_seconds"] and "events_unaccounted" in seen
        )

    async def counted(self, sessions: int) -> float:
        return await self.until(lambda seen: seen['sessions_total{status="graded"}'] == sessions)

    async def quiet(self) -> float:
        """Gives the CPU seconds used before it fell quiet."""
        while True:
            before = self.seconds()
            await asyncio.sleep(QUIET_SECONDS)
            if self.seconds() - before < QUIET_SHARE * QUIET_SECONDS:
                return before

    def peak_megabytes(self) -> float:
        """Kills the process."""
        self.kill()
        return os.wait4(self.pid, 0)[2].ru_maxrss / 1024


@asynccontextmanager
async def started(nats_url: str, file: Path) -> AsyncIterator[Monitor]:
    with Monitor(nats_url, file) as monitor:
        try:
            async with monitor.client:
                await monitor.ready()
                yield monitor
        finally:
            monitor.kill()


async def rounds(monitor: Monitor, traffic: Traffic, count: int, rate: float) -> None:
    began = time.monotonic()
    for turn in range(count):
        if not turn % 4:
            await traffic.erase(turn)
        while (due := traffic.sessions / rate) < (turn + 1) * ROUND_SECONDS:
            await asyncio.sleep(max(0, began + due - time.monotonic()))
            await traffic.session()
        await monitor.scrape()
        (await monitor.client.get("/v1/fairness")).raise_for_status()


def open_incident(connection: sa.Connection) -> None:
    """One that has been explained, as it is within seconds of being found."""
    target, evidence = Target("race", "C"), {"basis": "rest"}
    incidents.begin(connection, OUR_GRADER, histories.VERSION, target, evidence)
    connection.execute(incident_findings.update().values(explanation={"probes": None}))


async def measure(
    file: Path, sessions: int, options: argparse.Namespace, together: asyncio.Barrier
) -> Cost:
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(nats.server(file.with_suffix(""), Settings().cache))
        monitor = await stack.enter_async_context(started(url, file))
        bus = await stack.enter_async_context(Bus(Settings(nats_url=url), "traffic"))
        stack.callback((store := Store.at(file)).close)
        traffic = Traffic(store, bus, sessions)
        over = asyncio.Event()
        stack.push_async_callback(asyncio.wait, [asyncio.create_task(traffic.grade_probes(over))])
        stack.callback(over.set)
        await traffic.erase(1)  # the first after a start has the marks read again
        await monitor.quiet()
        await together.wait()
        before = monitor.seconds()
        await rounds(monitor, traffic, options.rounds, options.rate)
        after = await monitor.counted(sessions + traffic.sessions)
        seen = await monitor.scrape()
        if seen["events_unaccounted"] or not seen['probe_calls_total{grader="evenhand"}']:
            sys.exit("The monitor lost events, or ran no probe.")
        each_round = (after - before) / options.rounds, traffic.sessions / options.rounds
        report = (await monitor.client.get("/v1/fairness")).json()
        megabytes = monitor.peak_megabytes()

        await store.write(open_incident)
        await together.wait()
        monitor = await stack.enter_async_context(started(url, file))
        if (await monitor.client.get("/v1/fairness")).json()["agreement"] != report["agreement"]:
            sys.exit("The restart changed the figures.")
        for _ in range(histories.SESSIONS_A_STUDENT):
            await traffic.session()
        await monitor.counted(sessions + traffic.sessions)
        return Cost(await monitor.quiet(), *each_round, max(megabytes, monitor.peak_megabytes()))


async def side_by_side(files: dict[int, Path], options: argparse.Namespace) -> list[Cost]:
    together = asyncio.Barrier(len(files))
    return await asyncio.gather(*(measure(f, n, options, together) for n, f in files.items()))


async def first_start(file: Path, folder: Path) -> float:
    """With no checkpoint. It leaves one."""
    async with nats.server(folder, Settings().cache) as url, started(url, file) as monitor:
        await asyncio.sleep(ROUND_SECONDS)
        seconds = await monitor.quiet()
        monitor.terminate()
        monitor.wait()
    return seconds


def history(sessions: int, folder: Path, kept: Path | None) -> Path:
    file = (kept or folder) / f"{sessions}.db"
    if not file.exists():
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(histories.write, file, sessions).result()
        seconds = asyncio.run(first_start(file, folder / f"first-{sessions}"))
        print(f"With no checkpoint, {sessions:,} sessions took {seconds:.1f} CPU s.", flush=True)
    return Path(shutil.copy(file, folder)) if kept else file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--rate", type=float, default=TEN_MILLION_A_MONTH, help="Sessions a second")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--keep", type=Path, help="A folder in which to keep and find histories")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = {n: history(n, Path(folder), options.keep) for n in options.sessions}
        costs = asyncio.run(side_by_side(files, options))
    print(
        "| Sessions | CPU s to start | Against the first | CPU ms a round | A session "
        "| Against the first | Peak MB |\n" + "| --- " * 7 + "|"
    )
    growths = [(cost.start / costs[0].start, cost.round / costs[0].round) for cost in costs]
    for sessions, cost, growth in zip(files, costs, growths, strict=True):
        start = f"{cost.start:.1f} | {growth[0]:.2f}"
        each = f"{cost.round * 1000:.0f} | {cost.round * 1000 / cost.sessions_a_round:.1f}"
        print(f"| {sessions:,} | {start} | {each} | {growth[1]:.2f} | {cost.megabytes:.0f} |")
    if max(map(max, growths)) > MOST_GROWTH or any(c.megabytes > MOST_MEGABYTES for c in costs):
        sys.exit(f"Missed: at most {MOST_GROWTH} times the first, and {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
