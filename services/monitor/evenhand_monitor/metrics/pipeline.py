"""How the work is flowing: each queue's backlog and its age, dead letters, and any pause."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from nats.js.errors import NotFoundError
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import Field

from evenhand.assessment.graders import declared_graders
from evenhand.bus.connection import BROKER_ERRORS
from evenhand.bus.topology import QUEUES, outside_queue
from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Environment
from evenhand.store import pause
from evenhand_monitor.records import queues
from evenhand_monitor.records.other_services import results
from evenhand_monitor.records.queues import Backlog


class PipelineSettings(Environment):
    queue_poll_seconds: float = Field(
        default=10, gt=0, description="How often the monitor reads each queue's backlog."
    )


@dataclass(frozen=True)
class QueueSnapshot:
    taken: float
    backlogs: dict[str, Backlog]
    dead: Counter[str]
    paused_since: datetime | None


@dataclass(eq=False)
class PipelineMetrics(Collector):
    """The last reading stands while the broker is away, and its time says how old it is."""

    reading: QueueSnapshot | None = None

    def collect(self) -> Iterator[Metric]:
        reading = self.reading
        yield GaugeMetricFamily(
            "evenhand_pipeline_updated_timestamp_seconds",
            "When the queues were last read; 0 if never.",
            reading.taken if reading else 0,
        )
        if reading is None:
            return

        def age(moment: datetime | None) -> float:
            return max(0, reading.taken - moment.timestamp()) if moment else 0

        sizes, ages, dead = (
            GaugeMetricFamily(name, meaning, labels=["queue"])
            for name, meaning in (
                ("evenhand_backlog_messages", "Messages waiting or in hand."),
                ("evenhand_backlog_age_seconds", "How long the oldest of them has waited."),
                ("evenhand_dead_letters", "Messages set aside after failing."),
            )
        )
        for queue, backlog in reading.backlogs.items():
            sizes.add_metric([queue], backlog.messages)
            ages.add_metric([queue], age(backlog.oldest))
        for queue in {*reading.backlogs, *reading.dead}:
            dead.add_metric([queue], reading.dead[queue])
        yield from (sizes, ages, dead)
        since = reading.paused_since
        yield GaugeMetricFamily("evenhand_paused", "1 while scores are held back.", bool(since))
        yield GaugeMetricFamily("evenhand_paused_seconds", "How long they have been.", age(since))


async def build(context: Context) -> Service:
    metrics = PipelineMetrics()
    context.registry.register(metrics)
    outside = [
        outside_queue(name, live=live) for name in declared_graders() for live in (True, False)
    ]

    async def read() -> None:
        try:
            backlogs = {queue.name: await queues.backlog(context.bus, queue) for queue in QUEUES}
            for queue in outside:
                with suppress(NotFoundError):  # the grader service declares it, when it starts
                    backlogs[queue.name] = await queues.backlog(context.bus, queue)
            letters = await queues.dead_letters(context.bus)
        except BROKER_ERRORS as error:
            raise UnavailableError(f"The queues cannot be read ({error}).") from error
        dead = Counter({queue: own.total() for queue, own in letters.items()})
        since = await context.store.read(pause.paused_since)
        metrics.reading = QueueSnapshot(time.time(), backlogs, dead, since)

    return Service(periodic_jobs=[PeriodicJob(read, PipelineSettings.load().queue_poll_seconds)])


@dataclass(eq=False)
class PauseMetrics(Collector):
    """The last reading stands while the store is away."""

    reading: tuple[float, int] | None = None

    def read(self, connection: sa.Connection) -> None:
        scoped = [hold for hold in pause.in_force(connection) if not hold.scope.is_everything]
        seconds = (now() - scoped[0].since).total_seconds() if scoped else 0
        self.reading = seconds, results.withheld_drafts(connection)

    def collect(self) -> Iterator[Metric]:
        if self.reading:
            seconds, drafts = self.reading
            yield GaugeMetricFamily(
                "evenhand_scoped_pause_seconds",
                "The age of the oldest pause with a scope.",
                seconds,
            )
            yield GaugeMetricFamily(
                "evenhand_withheld_drafts", "Drafts set aside until they may be published.", drafts
            )
