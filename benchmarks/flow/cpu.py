"""Sessions for each CPU second, against a loop that makes the same model calls and nothing else."""

import asyncio
import sys
from pathlib import Path
from subprocess import PIPE
from typing import Any

from benchmarks.flow.latency import IN_FLIGHT
from benchmarks.flow.model import model
from benchmarks.flow.pipeline import cpu_seconds, up

_WARM_UP = 40
_ROUNDS = 3


async def against_bare_litellm(folder: Path, sessions: int = 600) -> dict[str, Any]:
    """The sides take turns, so that both meet the same machine. Ours includes its nats-server."""
    ours, bare, sent, file = [], [], 0, folder / "requests.jsonl"
    async with (
        model() as watched,
        up(folder, {**watched.settings, "concurrency": IN_FLIGHT}) as pipeline,
    ):
        command = (sys.executable, "-m", "benchmarks.flow.bare", watched.url, str(IN_FLIGHT))
        loop = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
        (process,) = pipeline.deployment.processes
        try:
            for count in (_WARM_UP, *[sessions // _ROUNDS] * _ROUNDS):
                watched.bodies, before = [], cpu_seconds(process.pid)
                await pipeline.seconds_for(pipeline.sessions(count))
                await pipeline.require_graded(sent := sent + count)
                ours.append((cpu_seconds(process.pid) - before) / count)
                file.write_bytes(b"\n".join(watched.bodies))
                watched.bodies = None
                loop.stdin.write(f"{file}\n".encode())
                bare.append(float(await loop.stdout.readline()) / count)
        finally:
            loop.kill()
            await loop.wait()
    del ours[0], bare[0]
    return {
        "sessions": sent - _WARM_UP,
        "calls per session": watched.calls / 2 / sent,
        "CPU ms a session": {
            "evenhand": round(1000 * sum(ours) / _ROUNDS, 1),
            "bare litellm": round(1000 * sum(bare) / _ROUNDS, 1),
        },
        "ratio": round(sum(bare) / sum(ours), 3),
        "ratio in each round": [round(b / o, 3) for b, o in zip(bare, ours, strict=True)],
    }
