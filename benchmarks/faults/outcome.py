"""What a run left behind, and how that differs from what was promised."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from benchmarks.faults.deployments import Deployment
from benchmarks.faults.sender import Event
from evenhand.results.stored import session_result
from evenhand.store import Store
from evenhand.store.tables.grading import assessments

STATES = ("accepted", "finished", "pending", "dead")


@dataclass(frozen=True)
class Outcome:
    results: dict[str, tuple[Any, ...] | None]
    """Each session's status, revision and score."""
    counts: dict[str, Any]
    figures: dict[str, Any]
    broken: Sequence[str] = ()
    """What went wrong on the way, and left no trace in the rest."""


async def outcome_of(deployment: Deployment, events: Sequence[Event]) -> Outcome:
    async with deployment.monitor() as monitor:
        counts = {state: await monitor.metric("evenhand_events", state=state) for state in STATES}
        counts["unaccounted"] = await monitor.metric("evenhand_events_unaccounted")
        counts["sessions counted"] = await monitor.metric("evenhand_sessions_total")
        report = (await monitor.get("/v1/fairness")).raise_for_status().json()
    names = {event["session_id"] for event in events if "session_id" in event}
    # In a thread, as this loop also serves the other run's model.
    counts["assessments"], results = await asyncio.to_thread(_stored, deployment, names)
    return Outcome(results, counts, dict(_cumulative(report)))


def _stored(deployment: Deployment, names: set[str]) -> tuple[int, dict[str, Any]]:
    with closing(Store(deployment.database_url)) as store, store.transaction() as connection:
        count = connection.scalar(sa.select(sa.func.count(assessments.c.work_id)))
        found = {name: session_result(connection, name) for name in names}
    return count, {n: r and (r["status"], r["revision"], r["score"]) for n, r in found.items()}


def _cumulative(report: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((name, report[name]) for name in ("rows", "used"))
    for part in ("dropped", "agreement"):
        yield from ((f"{part}: {name}", value) for name, value in report[part].items())
    for by, dimension in report["by"].items():
        for name, group in dimension["groups"].items():
            yield from ((f"{by} {name}: {key}", group[key]) for key in ("students", "dsm"))
            for gap in ("raw_gap", "adjusted_gap"):
                for bound, value in (group[gap] or {}).items():
                    yield f"{by} {name}: {gap} {bound}", value


def breaches(run: Outcome, clean: Outcome, events: Sequence[Event]) -> list[str]:
    """Against the sender's ledger, and against a run of the same events with no faults."""
    sessions = [event["session_id"] for event in events if "session_id" in event]
    expected = dict.fromkeys(("accepted", "finished"), len(events))
    expected |= dict.fromkeys(("pending", "dead", "unaccounted"), 0)
    expected |= {"sessions counted": len(set(sessions)), "assessments": len(sessions)}
    found = [f"{k}: {run.counts[k]}, not {v}" for k, v in expected.items() if run.counts[k] != v]
    found += run.broken
    if run.figures["used"] != len(set(sessions)):
        found.append(f"the report used {run.figures['used']} sessions")
    for name, result in run.results.items():
        if not result or result[0] != "graded" or result != clean.results[name]:
            found.append(f"{name}: {result}, not {clean.results[name]}")
    for name in sorted({*run.figures, *clean.figures}):
        ours, theirs = run.figures.get(name), clean.figures.get(name)
        numbers = isinstance(ours, float) and isinstance(theirs, float)
        if not (math.isclose(ours, theirs, abs_tol=1e-8) if numbers else ours == theirs):
            found.append(f"{name}: {ours}, not {theirs}")
    return found
