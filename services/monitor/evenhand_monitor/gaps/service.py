"""The monitor's watch on gaps between groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import Field

from evenhand.access import require
from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import Letter
from evenhand.bus.consumer import Subscription
from evenhand.bus.topology import MONITOR_PEOPLE, MONITOR_RESULTS
from evenhand.events import internal
from evenhand.service import Context, Service
from evenhand.settings import Environment
from evenhand.store import Store
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.gaps import records
from evenhand_monitor.gaps.report import fairness

_PEOPLE: dict[str, type[internal.Event]] = {
    "groups": internal.GroupsRecorded,
    "reference": internal.ReferenceRecorded,
    "outside": internal.OutsideScoreRecorded,
}


class GapSettings(Environment):
    reference_days: float = Field(default=7, ge=0, description="How near a test must be.")


@dataclass(eq=False)
class GapMetrics(Collector):
    store: Store
    window: timedelta

    def collect(self) -> Iterator[Metric]:
        labels = ["grader", "stage", "by", "group", "kind", "bound"]
        sessions = CounterMetricFamily("evenhand_sessions", "Sessions.", labels=["status"])
        gaps = GaugeMetricFamily("evenhand_gap_sd", "Gap against everyone else.", labels=labels)
        sizes = GaugeMetricFamily(
            "evenhand_group_students", "Students compared.", labels=["grader", "by", "group"]
        )
        with self.store.transaction() as connection:
            counts = sa.select(observed_scores.c.status, sa.func.count()).group_by("status")
            for status, count in connection.execute(counts.filter_by(grader=OUR_GRADER)):
                sessions.add_metric([status], count)
            for grader in connection.scalars(sa.select(observed_scores.c.grader).distinct()).all():
                for by, dimension in fairness(connection, grader, self.window)["by"].items():
                    for name, group in dimension["groups"].items():
                        sizes.add_metric([grader, by, name], group["students"])
                        for bound, value in (group["raw_gap"] or {}).items():
                            gaps.add_metric([grader, "final", by, name, "raw", bound], value)
        yield from (sessions, gaps, sizes)


async def build(context: Context) -> Service:
    window = timedelta(days=GapSettings.load().reference_days)
    context.registry.register(GapMetrics(context.store, window))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/fairness", dependencies=[require("read")])
    async def get_fairness(grader: str = OUR_GRADER) -> dict[str, Any]:
        return await context.store.read(lambda db: fairness(db, grader, window))

    async def keep(letters: Sequence[Letter]) -> None:
        kinds = (_PEOPLE.get(x.subject.split(".")[2], internal.SessionAssessed) for x in letters)
        events = [k.model_validate_json(x.content) for k, x in zip(kinds, letters, strict=True)]
        await context.store.write(lambda db: records.keep(db, events))

    queues = (MONITOR_RESULTS, MONITOR_PEOPLE)
    return Service([Subscription(queue, keep, batch=200) for queue in queues], [router])
