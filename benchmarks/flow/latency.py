"""Throughput when the model is slow, which should be the model's and no less."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.flow.model import model
from benchmarks.flow.pipeline import add_replica, served, up
from evenhand_cli.serving import PARTS
from tests.support.servers import postgres_server

LATENCY = 1.0
IN_FLIGHT = 32
_IN_FLIGHT_PER_GRADER = 8
_REPLICAS = (1, 2, 4)


async def against_the_limit(folder: Path, sessions: int = 640) -> dict[str, Any]:
    """`up` from cold, with the pipeline's filling and emptying counted."""
    async with (
        model(LATENCY) as watched,
        up(folder, {**watched.settings, "concurrency": IN_FLIGHT}) as pipeline,
    ):
        seconds = await pipeline.seconds_for(pipeline.sessions(sessions))
        await pipeline.require_graded(sessions)
    limit = IN_FLIGHT / LATENCY / (watched.calls / sessions)
    return {
        "sessions": sessions,
        "calls per session": watched.calls / sessions,
        "most calls in flight": watched.most_in_flight,
        "sessions a second": round(sessions / seconds, 2),
        "limit": round(limit, 2),
        "ratio": round(sessions / seconds / limit, 3),
        "ratio in the middle half of the run": round(_busy_share(watched.times), 3),
        "seconds": round(seconds, 1),
        "seconds from the first call to the last reply": round(
            watched.times[-1][1] - min(watched.times)[0], 1
        ),
    }


def _busy_share(times: list[tuple[float, float]]) -> float:
    """Without the filling and emptying, which a longer run would pay only once."""
    middle = sorted(began for began, _ in times)[len(times) // 4 : 3 * len(times) // 4 + 1]
    return (len(middle) - 1) * LATENCY / IN_FLIGHT / (middle[-1] - middle[0])


async def against_linear(folder: Path, sessions: int = 80) -> dict[str, Any]:
    """`sessions` for each grader replica. The critic has room for all that four can draft."""
    rates, sent = {}, 0
    with ExitStack() as stack:
        postgres = await asyncio.to_thread(stack.enter_context, postgres_server())
        async with model(LATENCY) as watched:
            grader = {**watched.settings, "concurrency": _IN_FLIGHT_PER_GRADER}
            others = {**watched.settings, "concurrency": IN_FLIGHT}
            settings = dict.fromkeys(PARTS, others) | {"grader": grader}
            async with served(folder, postgres, settings) as pipeline:
                for replicas in _REPLICAS:
                    while len(pipeline.deployment.replicas["grader"]) < replicas:
                        await add_replica(folder, pipeline.deployment, "grader", grader)
                    count = sessions * replicas
                    rates[replicas] = count / await pipeline.seconds_for(pipeline.sessions(count))
                    await pipeline.require_graded(sent := sent + count)
    return {
        "sessions for each replica": sessions,
        "sessions a second": {count: round(rate, 2) for count, rate in rates.items()},
        "ratio": {count: round(rate / rates[1] / count, 3) for count, rate in rates.items()},
    }
