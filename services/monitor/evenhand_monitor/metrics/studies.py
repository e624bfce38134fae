"""The results that studies have published, as Prometheus metrics."""

import asyncio
from collections.abc import Callable, Iterator

import sqlalchemy as sa
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.events.study_results import StudyResult
from evenhand.store import Store
from evenhand_monitor.records import studies

_RUN = ["study", "model", "variant"]


class StudyMetrics(Collector):
    """A copy of the table, which only this process writes, so a scrape never waits for it."""

    def __init__(self, store: Store) -> None:
        self.results: list[StudyResult] = []
        self._store, self._changing = store, asyncio.Lock()

    async def change(self, how: Callable[[sa.Connection], int]) -> int:
        async with self._changing:
            count, self.results = await self._store.write(
                lambda db: (how(db), studies.standing(db))
            )
        return count

    def collect(self) -> Iterator[Metric]:
        info = GaugeMetricFamily(
            "evenhand_study_info", "A published run.", labels=[*_RUN, "method", "simulated"]
        )
        finished = GaugeMetricFamily(
            "evenhand_study_finished_timestamp_seconds", "When it ended.", labels=_RUN
        )
        figures = GaugeMetricFamily(
            "evenhand_study_figure", "What it found.", labels=[*_RUN, "measure", "subject", "bound"]
        )
        for result in self.results:
            (run,) = result.runs
            labels = [result.study, run.model, run.variant]
            info.add_metric([*labels, run.method, str(result.simulated).lower()], 1)
            finished.add_metric(labels, result.finished_at.timestamp())
            for figure in run.figures:
                for bound in ("estimate", "low", "high"):
                    if (value := getattr(figure, bound)) is not None:
                        figures.add_metric([*labels, figure.measure, figure.subject, bound], value)
        yield from (info, finished, figures)
