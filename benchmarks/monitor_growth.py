"""What the whole monitor costs as its history grows. Made-up data, SQLite, no model.

python benchmarks/monitor_growth.py [--sessions 100000 1000000] [--rate 3.86] [--rounds 8]

Each history gets a real `evenhand serve monitor` and a nats-server, and all run side by side. A
round is 15 seconds of sessions, with their groups, tests, feedback and probes, and then one
request each for /metrics and /v1/fairness. A student is erased in every fourth round.

Then the monitor is killed and started again, with an incident open. That start lasts until it shows
gaps, has reconciled, has counted a new student's session and has fallen quiet.

The peak memory of four things that read all of history is measured too: a filtered report and an
explanation in the monitor's process, and `report` and `export` in their own. Last, the monitor's
verdicts are compared with those of the audit that `export` prints.
"""

import argparse
import asyncio
import json
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import histories
import httpx
import psutil
import sqlalchemy as sa
from traffic import Traffic

from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import Bus
from evenhand.bus.topology import ERASURE_QUEUES
from evenhand.fairness.explaining.sides import Target
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sentences import every_group
from evenhand.local import nats
from evenhand.local.children import free_port
from evenhand.settings import Settings
from evenhand.store import Store
from evenhand.store.tables.monitor import checkpoint_stamps, incident_findings
from evenhand_monitor.records import incidents, queues

TEN_MILLION_A_MONTH = 10_000_000 / (30 * 86_400)
ROUND_SECONDS = 15
QUIET_SECONDS, QUIET_SHARE = 3, 0.05
MOST_GROWTH, MOST_MEGABYTES, MOST_MEMORY_GROWTH = 1.5, 1000, 1.3
EVENHAND = [sys.executable, "-m", "evenhand_cli"]
# A child's peak memory starts from its parent's, so a small process stands between.
_WEIGHING = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


@dataclass
class Cost:
    """In CPU seconds, but for the memory."""

    start: float
    round: float
    sessions_a_round: float
    megabytes: dict[str, float]
    """The peak, by what had been done."""
    report: FairnessReport


class Monitor(subprocess.Popen):
    def __init__(self, nats_url: str, file: Path) -> None:
        port, token = free_port(), secrets.token_hex()
        given = {"NATS_URL": nats_url, "DATABASE_URL": f"sqlite:///{file}", "TOKEN": token}
        given["LOG_LEVEL"] = "WARNING"
        super().__init__(
            [*EVENHAND, "serve", "monitor", "--port", str(port)],
            env=os.environ | {f"EVENHAND_{name}": value for name, value in given.items()},
        )
        self.client = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=3600,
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
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    async def get(self, path: str) -> Any:
        return (await self.client.get(path)).raise_for_status().json()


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
        await monitor.get("/v1/fairness")


def open_incident(connection: sa.Connection) -> None:
    """One that has been explained, as it is within seconds of being found."""
    target, gap = Target("race", "C"), {"estimate": -0.3, "low": -0.4, "high": -0.2}
    evidence = {"basis": "rest", "gap": gap, "students": 1000, "reference_sd": 100}
    incidents.begin(connection, OUR_GRADER, histories.VERSION, target, evidence)
    explain_as(connection, dict.fromkeys(("gap", "since", "probes")))


def explain_as(connection: sa.Connection, explanation: dict[str, None] | None) -> None:
    connection.execute(incident_findings.update().values(explanation=explanation))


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
        while await queues.waiting(bus, ERASURE_QUEUES["monitor"]):  # noqa: ASYNC110
            await asyncio.sleep(1)  # on a busy machine, a monitor at work can seem quiet
        await monitor.quiet()
        await together.wait()
        before = monitor.seconds()
        await rounds(monitor, traffic, options.rounds, options.rate)
        after = await monitor.counted(sessions + traffic.sessions)
        seen = await monitor.scrape()
        if seen["events_unaccounted"] or not seen['probe_calls_total{grader="evenhand"}']:
            sys.exit("The monitor lost events, or ran no probe.")
        each_round = (after - before) / options.rounds, traffic.sessions / options.rounds
        report, megabytes = await monitor.get("/v1/fairness"), {"Rounds": monitor.peak_megabytes()}
        if (await monitor.get(f"/v1/fairness?version={histories.VERSION}"))["used"] != report[
            "used"
        ]:
            sys.exit("The filtered report left out sessions.")
        megabytes["Filtered report"] = monitor.peak_megabytes()
        monitor.kill()

        await store.write(open_incident)
        await together.wait()
        monitor = await stack.enter_async_context(started(url, file))
        if (await monitor.get("/v1/fairness"))["agreement"] != report["agreement"]:
            sys.exit("The restart changed the figures.")
        for _ in range(histories.SESSIONS_A_STUDENT):
            await traffic.session()
        await monitor.counted(sessions + traffic.sessions)
        start, report = await monitor.quiet(), await monitor.get("/v1/fairness")
        await store.write(lambda connection: explain_as(connection, None))
        await monitor.get("/v1/explanations")
        megabytes["explain"] = monitor.peak_megabytes()
        if not (await store.read(incidents.every))[0].explanation.get("gap"):
            sys.exit("The incident was not examined.")
        return Cost(start, *each_round, megabytes, report)


def weighed(file: Path, *arguments: str) -> tuple[float, str]:
    """A command's peak megabytes, and what it told the user."""
    env = os.environ | {"EVENHAND_DATABASE_URL": f"sqlite:///{file}"}
    command = [sys.executable, "-c", _WEIGHING, *EVENHAND, *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout), done.stderr


def commands(file: Path, cost: Cost) -> bool:
    """Adds their memory to the cost. Gives whether the audit reached the monitor's verdicts."""
    cost.megabytes["export"], said = weighed(file, "export", str(file.with_suffix(".csv")))
    arguments = shlex.split(said.rpartition("To analyse them: evenhand")[2])
    audited = json.loads(subprocess.check_output([*EVENHAND, *arguments, "--json"]))
    ours, theirs = (
        {place[:2]: place[2] for place in every_group(r)} for r in (cost.report, audited)
    )
    same = [own["verdict"] == theirs[place]["verdict"] for place, own in ours.items()]
    apart = max(
        abs(gap[bound] - theirs[place]["adjusted_gap"][bound])
        for place, own in ours.items()
        if (gap := own["adjusted_gap"])
        for bound in ("estimate", "low", "high")
    )
    verdicts = dict(Counter(own["verdict"] for own in ours.values()))
    print(
        f"Of {audited['used']:,} sessions, the audit gave {sum(same)} of the monitor's {len(same)} "
        f"verdicts, {verdicts}. No gap or bound differed by more than {apart:.1e} SD.",
        flush=True,
    )
    period = "--from", "2000-01-01", "--to", f"{datetime.now(UTC):%F}"
    cost.megabytes["report"] = weighed(file, "report", *period, "--json")[0]
    return all(same) and ours.keys() == theirs.keys()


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
        histories.write(file, sessions)
    with closing(Store.at(file)) as store, store.transaction() as connection:
        has_checkpoint = connection.execute(checkpoint_stamps.select()).first()
    if not has_checkpoint:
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
        slower = times(dict(zip(files, costs, strict=True)))
        agreed = [commands(file, cost) for file, cost in zip(files.values(), costs, strict=True)]
    print(
        "\n| Peak MB | " + " | ".join(f"{n:,}" for n in files) + " | The last against the first |"
    )
    print("| --- " * (len(files) + 2) + "|")
    peaks = {what: [cost.megabytes[what] for cost in costs] for what in costs[0].megabytes}
    for what, each in peaks.items():
        print(
            f"| {what} | "
            + " | ".join(f"{own:.0f}" for own in each)
            + f" | {each[-1] / each[0]:.2f} |"
        )
    level = all(
        max(each) <= min(MOST_MEMORY_GROWTH * each[0], MOST_MEGABYTES) for each in peaks.values()
    )
    if slower > MOST_GROWTH or not level or not all(agreed):
        sys.exit(
            f"Missed: the audit's verdicts, and at most {MOST_GROWTH} times the first's time, "
            f"{MOST_MEMORY_GROWTH} times its memory and {MOST_MEGABYTES} MB."
        )


def times(costs: dict[int, Cost]) -> float:
    """Prints them, and gives the largest ratio to the first's."""
    print(
        "| Sessions | CPU s to start | Against the first | CPU ms a round | A session "
        "| Against the first |\n" + "| --- " * 6 + "|"
    )
    first, ratios = next(iter(costs.values())), []
    for sessions, cost in costs.items():
        ratios += [cost.start / first.start, cost.round / first.round]
        start = f"{cost.start:.1f} | {ratios[-2]:.2f}"
        each = f"{cost.round * 1000:.0f} | {cost.round * 1000 / cost.sessions_a_round:.1f}"
        print(f"| {sessions:,} | {start} | {each} | {ratios[-1]:.2f} |", flush=True)
    return max(ratios)


if __name__ == "__main__":
    main()
