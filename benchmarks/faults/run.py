"""One run with faults, or one without."""

import asyncio
import logging
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import httpx

from benchmarks.faults.deployments import Deployment, one_machine
from benchmarks.faults.front import Front
from benchmarks.faults.injuries import PATIENCE, Injuries
from benchmarks.faults.mishaps import Mishaps
from benchmarks.faults.outcome import Outcome, outcome_of
from benchmarks.faults.sender import Event, Sender
from evenhand.bus.connection import Bus
from evenhand.local import web
from evenhand.settings import Settings

log = logging.getLogger(__name__)

Deploy = Callable[[Mapping[str, Any]], AbstractAsyncContextManager[Deployment]]

_SETTLE_SECONDS = 3
_REFUSALS_OF_EACH_IMAGE = 4  # two deliveries' worth


@dataclass(frozen=True)
class Shape:
    seed: int = 0
    kills: int = 3
    ack_wait: float = 10
    outage_seconds: float = 130
    duplicate_window: float = 120
    stuck_seconds: float = 20
    repair: bool = True
    model_faults: tuple[str, ...] = ("429", "500", "hang", "slow", "empty", "429 for a day")


@asynccontextmanager
async def _deployed(deploy: Deploy, shape: Shape) -> AsyncIterator[tuple[Deployment, Front]]:
    ack_wait = shape.ack_wait
    front = Front(slow_seconds=1.5 * ack_wait)
    async with web.serving(front, web.listen("127.0.0.1", 0)) as url:
        settings = {
            "model": "openai/simulator",
            "vision_model": "openai/simulator",
            "api_base": f"{url}/v1",
            "strategy": "holistic",
            "probe_budget": 0,
            "ack_wait": ack_wait,
            "model_timeout": 2.5 * ack_wait,
            "model_patience": 2,  # so that outages reach the queue's own handling of them
            "retry_delay": 0.5,
            "stuck_seconds": shape.stuck_seconds,
            "reconcile_seconds": _SETTLE_SECONDS,
        }
        async with deploy(settings) as deployment:
            yield deployment, front


async def without_faults(folder: Path, events: Sequence[Event]) -> Outcome:
    async with (
        _deployed(lambda settings: one_machine(folder, settings), Shape(ack_wait=60)) as (
            deployment,
            _,
        ),
        aclosing(Sender(deployment.urls("ingest"), random.Random(0))) as sender,
    ):
        await sender.send(events)
        await _settled(deployment, len(events))
        return await outcome_of(deployment, events)


async def with_faults(
    deploy: Deploy, events: Sequence[Event], shape: Shape
) -> tuple[Outcome, dict[str, Any]]:
    """Gives the outcome, and an account of what was done to get it."""
    chance = random.Random(shape.seed)
    shuffled, alarms = chance.sample(events, len(events)), Counter()
    async with (
        _deployed(deploy, shape) as (deployment, front),
        aclosing(Sender(deployment.urls("ingest"), random.Random(shape.seed))) as sender,
        Bus(Settings(nats_url=deployment.nats_url), "faults") as bus,
        asyncio.TaskGroup() as tasks,
    ):
        watching = tasks.create_task(_watch(deployment, alarms))
        injuries = Injuries(deployment, front, sender, bus, chance, shape.outage_seconds)
        await injuries.set_duplicate_window(shape.duplicate_window)
        mishaps, front.refusals_of_each_image = Mishaps(injuries), _REFUSALS_OF_EACH_IMAGE
        plan = [*mishaps.plan(), *injuries.plan(shape.kills, shape.model_faults)]
        if deployment.brokers:  # first, since only the broker holds what the inbox refuses later
            plan.insert(0, ("wipe all of NATS", injuries.wipe_nats))
        # Each share has sessions in it, so that every fault has work to strike.
        shuffled.sort(key=lambda event: "session_id" in event)
        for number, (name, injure) in enumerate(plan):
            log.info("%d of %d: %s", number + 1, len(plan), name)
            share, sending = shuffled[number :: len(plan)], []
            chance.shuffle(share)

            def send(share: list[Event] = share, sending: list[Any] = sending) -> Any:
                sending.append(tasks.create_task(sender.send(share, twice=0.1)))
                return sending[0]

            await injure(send)
            await asyncio.wait_for(sending[0], PATIENCE)
        log.info("Draining")
        await mishaps.clear_up()
        await asyncio.gather(
            _settled(deployment, len(events)), asyncio.sleep(shape.duplicate_window)
        )
        acknowledged = list(sender.acknowledged.values())
        await sender.resend(chance.sample(acknowledged, len(acknowledged) // 10))
        await _settled(deployment, len(events))
        watching.cancel()
        outcome = await outcome_of(deployment, acknowledged)
        if shape.repair:
            log.info("Killing during a regrade")
            await mishaps.repair(len(outcome.results))
        logs = {process.log for process in deployment.processes}
        if any("checkpoint is damaged" in written.read_text() for written in logs):
            mishaps.broken.append("a kill left the monitor's checkpoint unusable")
        return replace(outcome, broken=mishaps.broken), {
            "faults": dict(Counter(name for name, _ in plan)),
            "acknowledged": len(acknowledged),
            "ingest's answers": dict(sender.answers),
            **sender.tally,
            "model calls": dict(front.calls),
            "calls for sessions that fail or hang": dict(front.marked),
            **alarms,
        }


async def _watch(deployment: Deployment, alarms: Counter[str]) -> None:
    """Reconciliation must not cry wolf while work is in flight."""
    async with deployment.monitor() as monitor:
        while True:
            with suppress(httpx.HTTPError, ValueError):
                if (lost := await monitor.metric("evenhand_events_unaccounted")) is not None:
                    alarms.update({"looks": 1, "looks with events unaccounted for": int(lost > 0)})
                    if lost:
                        log.info("%d events are unaccounted for", lost)
            await asyncio.sleep(_SETTLE_SECONDS)


async def _settled(deployment: Deployment, events: int) -> None:
    """Until all have finished and the report is still, or nothing more has finished for long."""
    last, moved = None, time.monotonic()
    async with deployment.monitor() as monitor:
        while time.monotonic() - moved < PATIENCE / 3:
            finished = await monitor.metric("evenhand_events", state="finished")
            report = (await monitor.get("/v1/fairness")).json() if finished == events else {}
            state = finished, [report.get(name) for name in ("rows", "used", "agreement")]
            if state != last:
                last, moved = state, time.monotonic()
                log.debug("%s of %d finished", finished, events)
            elif report:
                return
            await asyncio.sleep(_SETTLE_SECONDS)
