"""What an update and a scrape cost the gap monitor as its history grows. Made-up data, SQLite.

python benchmarks/monitor_growth.py [--sessions 100000 1000000]
"""

import argparse
import asyncio
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context

import numpy as np
from worlds import GROUPS, World

from evenhand.events.internal import Event, GroupsRecorded, OutsideScoreRecorded, ReferenceRecorded
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store, migrate
from evenhand_monitor.gaps.metrics import Exposition
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_monitor.gaps.watch import Watch

START = datetime(2026, 3, 2, tzinfo=UTC)
UPDATES, STUDENTS_AN_UPDATE = 15, 60


def key(student: int) -> str:
    """Scattered, as pseudonyms are."""
    return f"{(student + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"


def fill(url: str, sessions: int) -> None:
    """Straight into the tables: a million events through the broker would measure the broker."""
    table = World().draw(sessions // 3, 0)
    keys = [key(student) for student in range(sessions // 3)]
    first = np.unique(table.student, return_index=True)[1]
    day, race = f"{START:%F %T.%f}", table.groups["race"].codes
    said = '{{"race": "{}", "gender": "{}"}}'
    rows = {
        "student_groups VALUES (?, 'platform', 0, ?)": [
            (own, said.format(GROUPS[race[row]], "fm"[row % 2]))
            for own, row in zip(keys, first, strict=True)
        ],
        "reference_scores VALUES (?, ?, 0, ?)": [
            (own, day, 700 + 100 * table.reference[row])
            for own, row in zip(keys, first, strict=True)
        ],
        "observed_scores VALUES ('old', ?1, '', ?2, 0, 0, ?3, ?3, 'graded', ?4, NULL)": [
            (f"s{row}", keys[student], f"{day[:-6]}{row % 10**6:06}", 700 + 100 * table.score[row])
            for row, student in enumerate(table.student)
        ],
    }
    with closing(Store(url)) as store:
        migrate.upgrade(store)
        with store.transaction(writes=True) as connection:
            connection.exec_driver_sql("PRAGMA cache_size=-400000")
            for statement, values in rows.items():
                connection.exec_driver_sql(f"INSERT INTO {statement}", values)


def arrivals(update: int) -> list[Event]:
    events: list[Event] = []
    for n in range(update * STUDENTS_AN_UPDATE, (update + 1) * STUDENTS_AN_UPDATE):
        student, ended_at = key(10**8 + n), START + timedelta(hours=1, seconds=n)
        scored = {"session_id": f"new{n}", "grader": "old", "score": 650 + n % 150}
        events += [
            GroupsRecorded(student_key=student, groups={"race": (GROUPS[n % 5],)}),
            ReferenceRecorded(student_key=student, score=600 + n % 200, taken_at=START),
            OutsideScoreRecorded(student_key=student, ended_at=ended_at, **scored),
        ]
    return events


async def watched(url: str) -> tuple[float, float, float]:
    with closing(Store(url)) as store:
        watch = Watch(store, FairnessSettings.model_construct(), GapSettings.model_construct())
        began = time.process_time()
        await watch.refresh()
        loading, costs = time.process_time() - began, []
        for update in range(UPDATES):
            events, began = arrivals(update), time.process_time()
            await watch.keep(events)
            list(Exposition(watch.fairness, watch.settings).of(await watch.refresh()))
            costs.append(time.process_time() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return loading, statistics.median(costs), peak


def measure(url: str) -> tuple[float, float, float]:
    return asyncio.run(watched(url))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, nargs="+", default=[100_000, 1_000_000])
    print("| Sessions | Start, CPU s | Update and scrape, CPU ms | Against the first | Peak MB |")
    print("| --- | --- | --- | --- | --- |")
    costs = []
    for sessions in parser.parse_args().sessions:
        # A new process for each step, so that the peak is the monitor's own.
        processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
        with tempfile.TemporaryDirectory() as folder, processes:
            url = f"sqlite:///{folder}/store.db"
            processes.submit(fill, url, sessions).result()
            loading, cost, peak = processes.submit(measure, url).result()
        costs.append(cost)
        figures = f"{loading:.1f} | {cost * 1000:.0f} | {cost / costs[0]:.2f} | {peak:.0f}"
        print(f"| {sessions:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
