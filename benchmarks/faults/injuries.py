"""The faults. Each is given the sending of a share of the events, and strikes during it."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil
from nats.js.api import StreamInfo

from benchmarks.faults.deployments import Deployment
from benchmarks.faults.front import Front
from benchmarks.faults.sender import Sender
from evenhand.bus import topology
from evenhand.bus.connection import BROKER_ERRORS, Bus
from tests.support.stack import eventually

Send = Callable[[], "asyncio.Task[None]"]
Injury = Callable[[Send], Awaitable[None]]

PATIENCE = 900


@dataclass
class Injuries:
    deployment: Deployment
    front: Front
    sender: Sender
    bus: Bus
    chance: random.Random
    outage_seconds: float

    def plan(self, kills: int, modes: Sequence[str]) -> list[tuple[str, Injury]]:
        """Every fault that applies, with each service killed `kills` times, in a seeded order."""
        plan = [(f"kill -9 {name}", self._kill(name)) for name in self.deployment.replicas] * kills
        plan += [(f"model: {mode}", self._model(mode)) for mode in modes]
        plan.append(("fill the stream", self._fill_stream))
        if self.deployment.brokers:
            plan += [("kill -9 the stream's leader", self._kill_leader)] * kills
            plan += [("stop all of NATS", self._stop_nats), ("crash PostgreSQL", self._crash_store)]
        else:
            plan.append(("kill -9 nats-server", self._kill_own_broker))
        self.chance.shuffle(plan)
        return plan

    async def stream(self, stream: topology.Stream = topology.GRADING) -> StreamInfo:
        async def answered() -> StreamInfo | None:
            with suppress(*BROKER_ERRORS):
                if not (info := await self.bus.jetstream.stream_info(stream.name)).cluster:
                    return info
                return info if info.cluster.leader or not info.cluster.name else None

        return await eventually(answered, PATIENCE)

    async def reshape(self, stream: topology.Stream, **changes: Any) -> None:
        async def changed() -> StreamInfo | None:
            with suppress(*BROKER_ERRORS):
                config = (await self.stream(stream)).config.evolve(**changes)
                return await self.bus.jetstream.update_stream(config)

        await eventually(changed, PATIENCE)

    async def _under_way(self, send: Send) -> None:
        """Returns at a random moment soon after the model is next called."""
        before, sending = self.front.calls.total(), send()
        await eventually(lambda: self.front.calls.total() > before or sending.done(), PATIENCE)
        await asyncio.sleep(self.chance.uniform(0, 0.3))

    def _kill(self, service: str) -> Injury:
        async def kill(send: Send) -> None:
            await self._under_way(send)
            await self.chance.choice(self.deployment.replicas[service]).kill_and_restart()

        return kill

    def _model(self, mode: str) -> Injury:
        async def fail(send: Send) -> None:
            felt = "given up" if mode == "hang" else mode
            self.front.mode = mode
            send()
            await eventually(lambda: self.front.calls[felt], PATIENCE)
            await asyncio.sleep(self.outage_seconds / 5)
            self.front.mode = "well"

        return fail

    async def _fill_stream(self, send: Send) -> None:
        self.front.mode = "500"  # so that nothing leaves the stream
        # Lowering a limit below what the stream holds would itself drop messages.
        await self.reshape(topology.GRADING, max_bytes=(await self.stream()).state.bytes + 4096)
        before = self.sender.answers["503"]
        send()
        await eventually(lambda: self.sender.answers["503"] > before + 3, PATIENCE)
        await self.reshape(topology.GRADING, max_bytes=-1)
        self.front.mode = "well"

    async def _kill_leader(self, send: Send) -> None:
        stream = self.chance.choice((topology.GRADING, topology.DRAFTS, topology.RESULTS))
        leader = (await self.stream(stream)).cluster.leader
        await self._under_way(send)
        self.deployment.brokers.kill(leader)
        await self.stream(stream)
        self.deployment.brokers.start(leader)

    async def wipe_nats(self, send: Send) -> None:
        window = (await self.stream()).config.duplicate_window
        await self._under_way(send)
        await asyncio.to_thread(self.deployment.brokers.wipe)
        await self.set_duplicate_window(window)

    async def set_duplicate_window(self, seconds: float) -> None:
        for stream in (topology.GRADING, topology.DRAFTS, topology.RESULTS, topology.PEOPLE):
            await self.reshape(stream, duplicate_window=seconds)

    async def _stop_nats(self, send: Send) -> None:
        await self._under_way(send)
        await asyncio.to_thread(self.deployment.brokers.stop)
        await asyncio.sleep(self.outage_seconds)
        self.deployment.brokers.start()
        await self.stream()

    async def _crash_store(self, send: Send) -> None:
        await self._under_way(send)
        await asyncio.to_thread(self.deployment.postgres.stop)
        await asyncio.sleep(self.outage_seconds / 10)
        await asyncio.to_thread(self.deployment.postgres.start)

    async def _kill_own_broker(self, send: Send) -> None:
        children = psutil.Process(self.deployment.processes[0].pid).children(recursive=True)
        (broker,) = (child for child in children if child.name() == "nats-server")
        await self._under_way(send)
        broker.kill()
        await self.stream()
