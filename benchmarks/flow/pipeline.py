"""Sending sessions to a deployment, and seeing them through every service."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.faults.deployments import Deployment, Replica, one_machine
from benchmarks.faults.sender import Event
from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.local import nats
from evenhand.settings import Settings
from evenhand.simulator.population import population
from tests.support.servers import Postgres
from tests.support.stack import Client

BATCH = 100
_POLL_SECONDS = 0.1
_STALL_SECONDS = 300
# In the order in which work passes them, so that none is in flight once each was seen empty.
_STAGES = (topology.GRADING, topology.DRAFTS, topology.RESULTS, topology.PEOPLE)


def bodies_of(events: Sequence[Event], size: int = BATCH) -> list[bytes]:
    return [json.dumps(events[at : at + size]).encode() for at in range(0, len(events), size)]


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it started, in user and system time."""
    parent = psutil.Process(pid)
    family = (parent, *parent.children(recursive=True))
    return sum(sum(process.cpu_times()[:4]) for process in family)


def broker_of(pid: int) -> psutil.Process:
    (broker,) = (
        p for p in psutil.Process(pid).children(recursive=True) if p.name() == "nats-server"
    )
    return broker


class Pipeline:
    def __init__(self, deployment: Deployment, bus: Bus, client: Client) -> None:
        self.deployment, self.bus = deployment, bus
        self.students = population()
        self._client = client
        self._client.timeout = httpx.Timeout(_STALL_SECONDS)
        self._jetstream = bus.client.jetstream(timeout=_STALL_SECONDS)
        self._messages: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()

    def sessions(self, count: int) -> list[Event]:
        return [student.session for student in islice(self.students, count)]

    async def post(self, bodies: Iterable[bytes]) -> int:
        """How many events were taken. A 503 is waited out, as a platform would."""
        taken = 0
        for body in bodies:
            response = await self._client.post("/v1/events", content=body)
            while response.status_code == 503:
                await asyncio.sleep(float(response.headers["Retry-After"]))
                response = await self._client.post("/v1/events", content=body)
            tally = response.raise_for_status().json()
            taken += tally["accepted"] + tally["duplicates"]
        return taken

    async def seconds_for(self, events: Sequence[Event]) -> float:
        """From the first request until the monitor and reports have taken the last result."""
        bodies, started = bodies_of(events), time.perf_counter()
        if await self.post(bodies) != len(events):
            raise RuntimeError("Not every event was accepted.")
        for stream in _STAGES:
            await self.until_at_most(stream, 0)
        return time.perf_counter() - started

    async def until_at_most(self, stream: topology.Stream, most: int) -> None:
        last, moved = None, time.monotonic()
        while (held := await self.held(stream)) > most:
            if held != last:
                last, moved = held, time.monotonic()
            elif time.monotonic() - moved > _STALL_SECONDS:
                raise RuntimeError(f"{stream.name} has stalled at {held} messages.")
            await asyncio.sleep(_POLL_SECONDS)

    async def held(self, stream: topology.Stream) -> int:
        state = (await self._jetstream.stream_info(stream.name)).state
        self._messages[stream.name] += state.messages
        self._bytes[stream.name] += state.bytes
        return state.messages

    @property
    def bytes_per_message(self) -> dict[str, int]:
        """In each stream, over the looks that found something there."""
        return {name: self._bytes[name] // count for name, count in (+self._messages).items()}

    async def require_graded(self, sessions: int) -> None:
        """Waits for each student's notice, and fails a run in which a session went ungraded."""
        async with asyncio.timeout(_STALL_SECONDS), self.deployment.monitor() as monitor:
            while await self.held(topology.NOTICES) < sessions:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            await monitor.metric_reaches("evenhand_sessions_total", sessions, status="graded")


@asynccontextmanager
async def _watching(deployment: Deployment) -> AsyncIterator[Pipeline]:
    async with (
        Bus(Settings(nats_url=deployment.nats_url), "benchmark") as bus,
        Client(deployment.urls("ingest")[0]) as client,
    ):
        yield Pipeline(deployment, bus, client)


@asynccontextmanager
async def up(folder: Path, settings: Mapping[str, Any]) -> AsyncIterator[Pipeline]:
    async with one_machine(folder / "up", settings) as deployment, _watching(deployment) as watched:
        yield watched


@asynccontextmanager
async def served(
    folder: Path,
    postgres: Postgres | None,
    settings: Mapping[str, Mapping[str, Any]],
) -> AsyncIterator[Pipeline]:
    """One nats-server, and a process for each service that `settings` names."""
    async with nats.server(folder / "nats", Settings().cache) as nats_url:
        store = postgres.new_database() if postgres else f"sqlite:///{folder}/store.db"
        deployment = Deployment(nats_url, store, postgres=postgres)
        try:
            for service, its_own in settings.items():
                await add_replica(folder, deployment, service, its_own)
            async with _watching(deployment) as watched:
                yield watched
        finally:
            deployment.kill()


async def add_replica(
    folder: Path, deployment: Deployment, service: str, settings: Mapping[str, Any]
) -> None:
    places = {"nats_url": deployment.nats_url, "database_url": deployment.database_url}
    replica = Replica(folder / f"{service}.log", ("serve", service), {**settings, **places})
    deployment.replicas.setdefault(service, []).append(replica)
    await replica.ready()
