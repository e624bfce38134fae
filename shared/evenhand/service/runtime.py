"""Running services: the one place where the real broker, store and models are wired in."""

import asyncio
import logging
import signal
import socket
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, ProcessCollector
from pydantic import Field

from evenhand.assessment import scale
from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.bus.consumer import Consumer
from evenhand.bus.pulling import cancel
from evenhand.errors import SetupError, UnavailableError
from evenhand.local import web
from evenhand.model import provider
from evenhand.model.launch import Models
from evenhand.model.metrics import ModelMetrics
from evenhand.observability import tracing
from evenhand.service import (
    Builder,
    Context,
    PeriodicJob,
    Service,
    erasure,
    memory,
    resending,
    tombstones,
)
from evenhand.service.access import Tokens
from evenhand.service.application import application
from evenhand.settings import Environment, Settings
from evenhand.store import Store, migrate, pseudonyms

log = logging.getLogger(__name__)

_CONNECTION_CHECK_SECONDS = 2


class Startup(Environment):
    startup_wait: float = Field(
        default=60, gt=0, description="Seconds that a starting service waits for NATS or the store."
    )


@dataclass
class Running:
    """Services that are up."""

    context: Context
    url: str = ""
    _stopped: asyncio.Event = field(default_factory=asyncio.Event)
    _cause: SetupError | None = None

    def stop(self, cause: SetupError | None = None) -> None:
        self._cause = self._cause or cause
        self._stopped.set()

    async def wait(self) -> None:
        """Until a signal or `stop`; raises the error that stopped a consumer, if one did."""
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self.stop)
        try:
            await self._stopped.wait()
        finally:  # a second signal ends the process without waiting for the drain
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.remove_signal_handler(number)
        if self._cause:
            raise self._cause


async def provision(store: Store, bus: Bus) -> None:
    """Bring the store's schema and the streams up to this version, and apply every tombstone."""
    await asyncio.to_thread(migrate.upgrade, store)
    await asyncio.to_thread(pseudonyms.create_key, store)
    await bus.declare()
    await tombstones.align(store, bus)


@asynccontextmanager
async def running(
    name: str,
    builders: Mapping[str, Sequence[Builder]],
    settings: Settings,
    tokens: Tokens,
    listener: socket.socket,
) -> AsyncIterator[Running]:
    """Start services; on leaving, stop taking work and let what is in hand finish."""
    settings = settings.model_copy(update={"port": listener.getsockname()[1]})
    patience = Startup.load().startup_wait
    scale.current()  # a bad file stops the start, not the first event
    async with AsyncExitStack() as stack:
        stack.enter_context(tracing.exporting(name))
        store = Store.of(settings)
        stack.callback(store.close)
        models = await stack.enter_async_context(Models(settings))
        bus = await stack.enter_async_context(Bus(settings, name, patience))
        await _prepare(store, bus, patience)
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(ModelMetrics(models))
        up = Running(Context(settings, bus, store, registry, models))
        release = PeriodicJob(memory.release, memory.RELEASE_SECONDS)
        services = [Service(periodic_jobs=[_connection_check(bus), release])]
        for owner, its_builders in builders.items():
            parts = [await build(up.context) for build in its_builders]
            services += parts
            services += (own.part(up.context, owner, parts) for own in (erasure, resending))
        for model in models.opened.values():
            await provider.warm_up(model.endpoint)
        stack.enter_context(memory.tuned())
        for service in services:
            for subscription in service.subscriptions:
                Consumer(bus, subscription, up.stop, store).attach()
            for subject, respond in service.responders.items():
                await bus.client.subscribe(subject, queue=subject, cb=respond)
        for service in services:
            for periodic_job in service.periodic_jobs:
                stack.push_async_callback(cancel, asyncio.create_task(_repeat(periodic_job, up)))
        routers = [router for service in services for router in service.routers]
        app = application(up.context, routers, tokens, next(iter(builders)))
        up.url = await stack.enter_async_context(web.serving(app, listener))
        yield up


async def _prepare(store: Store, bus: Bus, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            if bus.settings.provision:
                return await provision(store, bus)
            return await asyncio.to_thread(migrate.require_current, store)
        except UnavailableError as error:
            if time.monotonic() > deadline:
                raise
            log.warning("Waiting to start: %s", error)
            await asyncio.sleep(1)


def _connection_check(bus: Bus) -> PeriodicJob:
    async def check() -> None:
        if bus.client.is_closed:  # the client never reconnects after an error from the server
            raise SetupError(f"NATS closed the connection ({bus.client.last_error}).")

    return PeriodicJob(check, _CONNECTION_CHECK_SECONDS)


async def _repeat(periodic_job: PeriodicJob, up: Running) -> None:
    while True:
        try:
            await periodic_job.run()
        except (UnavailableError, *BROKER_ERRORS) as error:
            log.warning("A periodic job is waiting: %s", error)
        except SetupError as error:
            up.stop(error)
        except Exception:
            log.exception("A periodic job failed")
        await asyncio.sleep(periodic_job.every_seconds)
