"""What a service is: subscriptions, routes and periodic jobs, built from a context."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fastapi import APIRouter
from nats.aio.msg import Msg
from prometheus_client import CollectorRegistry

from evenhand.bus.connection import Bus
from evenhand.bus.consumer import Subscription
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.store import Store


@dataclass(frozen=True)
class Context:
    settings: Settings
    bus: Bus
    store: Store
    registry: CollectorRegistry
    models: Models


@dataclass(frozen=True)
class PeriodicJob:
    """Run at start and then every so often. A failure is logged, and the next run goes ahead."""

    run: Callable[[], Awaitable[object]]
    every_seconds: float


@dataclass(frozen=True)
class Service:
    """A service, or one part of one."""

    subscriptions: Sequence[Subscription] = ()
    routers: Sequence[APIRouter] = ()
    periodic_jobs: Sequence[PeriodicJob] = ()
    forget: Callable[[str], Awaitable[None]] | None = None
    """Drops what the part holds in memory about an erased student, before their rows go."""
    responders: Mapping[str, Callable[[Msg], Awaitable[None]]] = field(default_factory=dict)
    """By subject, what answers another service's requests. One replica gets each."""

    @classmethod
    def of(cls, *parts: "Service") -> "Service":
        async def forget(student_key: str) -> None:
            for part in parts:
                if part.forget:
                    await part.forget(student_key)

        return cls(
            [subscription for part in parts for subscription in part.subscriptions],
            [router for part in parts for router in part.routers],
            [job for part in parts for job in part.periodic_jobs],
            forget,
            {subject: one for part in parts for subject, one in part.responders.items()},
        )


Builder = Callable[[Context], Awaitable[Service]]
