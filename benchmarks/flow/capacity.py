"""What one session costs each service, the broker and PostgreSQL, with the default strategy."""

import asyncio
import os
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
import sqlalchemy as sa

from benchmarks.flow.latency import IN_FLIGHT
from benchmarks.flow.model import model
from benchmarks.flow.pipeline import Pipeline, broker_of, cpu_seconds, served
from evenhand.bus import topology
from evenhand.store import Store
from evenhand.store.schema import metadata
from evenhand_cli.serving import PARTS
from tests.support.servers import postgres_server

_WARM_UP = 40
_LOOK_SECONDS = 0.5
_MB = 2**20


async def of_each_service(folder: Path, sessions: int = 1000) -> dict[str, Any]:
    """Each session comes with its student's groups and a test score."""
    with ExitStack() as stack:
        postgres = await asyncio.to_thread(stack.enter_context, postgres_server())
        async with model() as watched:
            settings = {**watched.settings, "concurrency": IN_FLIGHT}
            async with served(folder, postgres, dict.fromkeys(PARTS, settings)) as pipeline:
                await pipeline.seconds_for(pipeline.sessions(_WARM_UP))
                await pipeline.require_graded(_WARM_UP)
                pids, url = _pids(pipeline), pipeline.deployment.database_url
                stored = _sizes(url)
                cpu = {name: cpu_seconds(pid) for name, pid in pids.items()}
                events = [e for one in islice(pipeline.students, sessions) for e in one.events]
                looking = asyncio.create_task(_look_at_streams(pipeline))
                await pipeline.seconds_for(events)
                await pipeline.require_graded(_WARM_UP + sessions)
                looking.cancel()
                cpu = {name: cpu_seconds(pid) - cpu[name] for name, pid in pids.items()}
                memory = {name: psutil.Process(pids[name]).memory_info().rss for name in PARTS}
                grown = {name: size - stored[name] for name, size in _sizes(url).items()}
    return {
        "sessions": sessions,
        "calls per session": watched.calls / (_WARM_UP + sessions),
        "CPU ms a session": {name: round(1000 * used / sessions, 1) for name, used in cpu.items()},
        "resident MB": {name: size // _MB for name, size in memory.items()},
        "store bytes a session": {name: size // sessions for name, size in grown.items() if size},
        "stream bytes a message": pipeline.bytes_per_message,
    }


async def _look_at_streams(pipeline: Pipeline) -> None:
    while True:
        for stream in (topology.DRAFTS, topology.RESULTS, topology.PEOPLE):
            await pipeline.held(stream)
        await asyncio.sleep(_LOOK_SECONDS)


def _pids(pipeline: Pipeline) -> dict[str, int]:
    deployment = pipeline.deployment
    postmaster = (deployment.postgres.folder / "postmaster.pid").read_text().split()[0]
    services = {name: replicas[0].process.pid for name, replicas in deployment.replicas.items()}
    return services | {"nats-server": broker_of(os.getpid()).pid, "PostgreSQL": int(postmaster)}


def _sizes(url: str) -> dict[str, int]:
    """Each table with its indexes, once rows that were replaced or deleted are gone."""
    with closing(Store(url)) as store, store.engine.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM FULL")
        return {
            name: connection.scalar(sa.select(sa.func.pg_total_relation_size(name)))
            for name in metadata.tables
        }
