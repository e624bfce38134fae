"""How the work is flowing: backlogs, dead letters, pauses, and whether any event is lost."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.events.internal import now
from evenhand.store import pause
from evenhand_monitor.analyses.reconciliation import Books
from evenhand_monitor.records.other_services import results
from evenhand_monitor.records.queues import QueueSnapshot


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


@dataclass(eq=False)
class ReconciliationMetrics(Collector):
    """Accepted events by state. An event counts as lost once two counts in a row miss it."""

    books: Books
    shown: tuple[dict[str, int], int, float] | None = None
    _last_unaccounted = 0

    async def refresh(self) -> None:
        if self.shown is None:
            await self.books.resume()
        balance = await self.books.look()
        # Work that the critic sends back flows against the count, and can slip past one look.
        lost = min(balance.unaccounted, self._last_unaccounted)
        self._last_unaccounted = balance.unaccounted
        states = balance.states | {"pending": balance.pending + balance.unaccounted - lost}
        self.shown = states, lost, now().timestamp()
        await self.books.save()

    def collect(self) -> Iterator[Metric]:
        if self.shown is None:  # no count yet must not read as nothing lost
            return
        states, lost, when = self.shown
        events = GaugeMetricFamily("evenhand_events", "Accepted events.", labels=["state"])
        for state, count in states.items():
            events.add_metric([state], count)
        yield events
        yield GaugeMetricFamily(
            "evenhand_events_unaccounted", "Accepted, and not finished, pending or dead.", lost
        )
        yield GaugeMetricFamily(
            "evenhand_reconciled_timestamp_seconds", "When events were last counted.", when
        )
