"""Events accepted a second over HTTP, against nats-py publishing the same ones with acks."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from nats.js import JetStreamContext

from benchmarks.faults.sender import Event
from benchmarks.flow.pipeline import Pipeline, bodies_of, cpu_seconds, served

_BATCH = 500
_SUBJECT = "benchmark.events"


async def against_nats_py(folder: Path, sessions: int = 4000) -> dict[str, Any]:
    """`serve ingest` on SQLite, and one sender. The sides take turns at each batch."""
    async with served(folder, None, {"ingest": {}}) as pipeline:
        await pipeline.bus.jetstream.add_stream(name="BENCHMARK", subjects=[_SUBJECT])
        await _compare(pipeline, pipeline.sessions(_BATCH))
        students = list(islice(pipeline.students, sessions))
        return {
            "events of each kind": sessions,
            "batch": _BATCH,
            "session.ended": await _compare(pipeline, [one.session for one in students]),
            "test.scored": await _compare(pipeline, [one.tested for one in students]),
        }


async def _compare(pipeline: Pipeline, events: Sequence[Event]) -> dict[str, Any]:
    (ingest,) = pipeline.deployment.processes
    jetstream, seconds = pipeline.bus.jetstream, Counter[str]()
    before = cpu_seconds(ingest.pid)
    for body in bodies_of(events, _BATCH):
        payloads = [json.dumps(event).encode() for event in json.loads(body)]
        sides = {
            "HTTP": pipeline.post([body]),
            "nats-py, ack by ack": _ack_by_ack(jetstream, payloads),
            "nats-py, a batch in flight": _all_in_flight(jetstream, payloads),
        }
        for side, sending in sides.items():
            started = time.perf_counter()
            if await sending != len(payloads):
                raise RuntimeError(f"Not every event was stored ({side}).")
            seconds[side] += time.perf_counter() - started
    return {
        "events a second": {side: round(len(events) / took) for side, took in seconds.items()},
        "ratio": {
            side: round(took / seconds["HTTP"], 3)
            for side, took in seconds.items()
            if side != "HTTP"
        },
        "ingest's CPU ms an event": round(
            1000 * (cpu_seconds(ingest.pid) - before) / len(events), 3
        ),
    }


async def _ack_by_ack(jetstream: JetStreamContext, payloads: Sequence[bytes]) -> int:
    return len([await jetstream.publish(_SUBJECT, payload) for payload in payloads])


async def _all_in_flight(jetstream: JetStreamContext, payloads: Sequence[bytes]) -> int:
    return len(await asyncio.gather(*(jetstream.publish(_SUBJECT, one) for one in payloads)))
