"""Pauses of some of the scores, and the work that waits on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.events.internal import now
from evenhand.store import pause
from evenhand.store.tables.grading import withheld_work

WITHHELD = sa.select(sa.func.count()).select_from(withheld_work)


@dataclass(eq=False)
class PauseMetrics(Collector):
    """The last reading stands while the store is away."""

    reading: tuple[float, int] | None = None

    def read(self, connection: sa.Connection) -> None:
        scoped = [hold for hold in pause.in_force(connection) if not hold.scope.is_everything]
        seconds = (now() - scoped[0].since).total_seconds() if scoped else 0
        self.reading = seconds, connection.execute(WITHHELD).scalar_one()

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
