"""The memory of `evenhand up` over a long run."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.faults.sender import Event
from benchmarks.flow.capacity import look_at_streams
from benchmarks.flow.latency import IN_FLIGHT
from benchmarks.flow.model import model
from benchmarks.flow.pipeline import Pipeline, bodies_of, broker_of, cpu_seconds, up
from evenhand.bus import topology

log = logging.getLogger(__name__)

_SESSIONS_EACH = 10
_TOO_FEW = 10  # messages
_LOOKS = 50
_WARM_UP_LOOKS = 10
_AT_A_TIME = 400
_MB = 2**20


async def memory(folder: Path, sessions: int = 100_000, window: int = 0) -> dict[str, Any]:
    """The `holistic` strategy, whose one call a session is the cheapest way through every service.

    New students keep coming, each with groups, a test score and ten sessions, every other
    one too short to assess. The metrics are scraped at each look. The monitor holds up to
    twice its window of 100,000 compared sessions, so a run under 400,000 needs a smaller `window`.
    """
    looks, step = [], sessions // _LOOKS
    async with model() as watched:
        settings = {**watched.settings, "concurrency": IN_FLIGHT, "strategy": "holistic"}
        if window:
            settings["under"] = (sys.executable, "-m", "benchmarks.flow.small_windows", str(window))
        async with up(folder, settings) as pipeline:
            process = psutil.Process(pipeline.deployment.processes[0].pid)
            broker, visits = broker_of(process.pid), _visits(pipeline)
            before = cpu_seconds(process.pid)
            looking = asyncio.create_task(look_at_streams(pipeline, every_seconds=5))
            for done in range(step, step * _LOOKS + 1, step):
                await _send(pipeline, islice(visits, step))
                await pipeline.require_graded((done + 1) // 2)
                sizes = (round(one.memory_info().rss / _MB, 1) for one in (process, broker))
                looks.append((done, *sizes))
                log.info("%d sessions: %s MB, and nats-server %s MB", *looks[-1])
            looking.cancel()
            used = cpu_seconds(process.pid) - before
            stored = Path(pipeline.deployment.database_url.removeprefix("sqlite:///"))
            store_bytes = (await asyncio.to_thread(stored.stat)).st_size
    counts, ours, brokers = np.array(looks[_WARM_UP_LOOKS - 1 :]).T
    return {
        "sessions": done,
        "model calls": watched.calls,
        "warm-up": int(counts[0]),
        "evenhand MB": _trend(counts, ours),
        "nats-server MB": _trend(counts, brokers),
        "CPU ms a session": round(1000 * used / done, 1),
        "store bytes a session": store_bytes // done,
        "stream bytes a message": pipeline.bytes_per_message,
        "looks": [" ".join(map(str, look)) for look in looks],
    }


def _visits(pipeline: Pipeline) -> Iterator[list[Event]]:
    """The events that come with each session."""
    for student in pipeline.students:
        yield student.events
        for visit in range(1, _SESSIONS_EACH):
            again = student.session | {"session_id": f"{student.session['session_id']}-{visit}"}
            yield [again | {"messages": again["messages"][:_TOO_FEW]} if visit % 2 else again]


async def _send(pipeline: Pipeline, visits: Iterator[list[Event]]) -> None:
    """No faster than they are graded, as a backlog would be the broker's memory and not history."""
    while some := [event for visit in islice(visits, _AT_A_TIME) for event in visit]:
        await pipeline.until_at_most(topology.GRADING, _AT_A_TIME)
        await pipeline.post(bodies_of(some))
    await pipeline.seconds_for([])


def _trend(counts: np.ndarray, sizes: np.ndarray) -> dict[str, float]:
    return {
        "after warm-up": sizes[0],
        "at the end": sizes[-1],
        "most": sizes.max(),
        "mean of each quarter": [round(part.mean(), 1) for part in np.array_split(sizes, 4)],
        "growth in 10,000 sessions": round(10_000 * np.polyfit(counts, sizes, 1)[0], 2),
    }
