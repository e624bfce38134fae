"""The memory of each service over a long run, with default settings."""

import logging
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.faults.sender import Event
from benchmarks.flow.latency import IN_FLIGHT
from benchmarks.flow.model import model
from benchmarks.flow.pipeline import Pipeline, bodies_of, broker_of, cpu_seconds, served
from evenhand.bus import topology
from evenhand_cli.serving import PARTS

log = logging.getLogger(__name__)

_SESSIONS_EACH = 10
_TOO_FEW = 10  # messages
_FIFTHS, _LOOKS_IN_A_FIFTH = 5, 10
_AT_A_TIME = 400
_MB = 2**20


async def memory(folder: Path, sessions: int = 50_000) -> dict[str, Any]:
    """Each service has its own process, so that any growth has a name. The store is SQLite.

    New students keep coming, each with groups, a test score and ten sessions, every other
    one too short to assess. The metrics are scraped at each look. Only the monitor is meant to
    grow, until its window of sessions is full; `monitor_growth.py` measures it from there on.
    """
    step = sessions // (_FIFTHS * _LOOKS_IN_A_FIFTH)
    counts, looks = range(step, step * _FIFTHS * _LOOKS_IN_A_FIFTH + 1, step), []
    async with model() as watched:
        settings = {"model": "openai/simulator", "api_base": watched.url, "concurrency": IN_FLIGHT}
        async with served(folder, None, dict.fromkeys(PARTS, settings)) as pipeline:
            pids = {name: pipeline.deployment.replicas[name][0].process.pid for name in PARTS}
            pids["nats-server"], visits = broker_of(os.getpid()).pid, _visits(pipeline)
            for done in counts:
                await _send(pipeline, islice(visits, step))
                await pipeline.require_graded((done + 1) // 2)
                looks.append({name: _megabytes(pid) for name, pid in pids.items()})
                log.info("%d sessions: %s", done, looks[-1])
            used = {name: round(1000 * cpu_seconds(pid) / done, 1) for name, pid in pids.items()}
    return {
        "sessions": done,
        "model calls": watched.calls,
        "MB": {name: _trend(counts, [look[name] for look in looks]) for name in pids},
        "CPU ms a session": used,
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


def _megabytes(pid: int) -> float:
    """Without the pages of program files, which the kernel loads and drops as it likes."""
    used = psutil.Process(pid).memory_info()
    return round((used.rss - used.shared) / _MB, 1)


def _trend(counts: range, sizes: list[float]) -> dict[str, Any]:
    half = len(sizes) // 2
    slope = np.polyfit(counts[half:], sizes[half:], 1)[0]
    return {
        "mean of each fifth": [round(part.mean(), 1) for part in np.array_split(sizes, _FIFTHS)],
        "most": max(sizes),
        "growth in 10,000 sessions, over the second half": round(10_000 * slope, 2),
    }
