"""The monitor's watch on what students say about their forecasts."""

import asyncio
import time
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter
from pydantic import Field

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_FEEDBACK
from evenhand.events.internal import now
from evenhand.events.reports import Feedback, ForecastRated, ResultReported, ReviewRequested
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand.settings import Environment
from evenhand.store import Store
from evenhand_monitor.analyses.feedback import EVERYONE, Figures, figures
from evenhand_monitor.metrics.feedback import FeedbackMetrics
from evenhand_monitor.records import feedback
from evenhand_monitor.records.checkpoints import SlowFigures
from evenhand_monitor.settings import GapSettings, in_batches

_EVENTS: dict[str, type[Feedback]] = {
    "rating": ForecastRated,
    "result": ResultReported,
    "appeal": ReviewRequested,
}
_TICK_SECONDS = 1
_REST_PER_STUDENT = 0.002
"""Seconds: some 200 times what a student's feedback takes to work through."""


class FeedbackSettings(Environment):
    feedback_days: float = Field(
        default=90, gt=0, le=36_500, description="How far back the feedback figures look."
    )


class FeedbackWatch:
    """Figures are worked out in the background, so a scrape costs the same at any size."""

    def __init__(self, store: Store) -> None:
        self.days = FeedbackSettings.load().feedback_days
        self.figures: Figures = {}
        self._store, self._settings = store, (FairnessSettings.load(), GapSettings.load())
        self.metrics = FeedbackMetrics(store, *self._settings)
        self.givers: set[tuple[str, str]] = set()
        """The students whose feedback was stored since the last refresh, each with its kind."""
        self._rested_at = 0.0
        self._left_out: set[str] = set()
        self._working = asyncio.Lock()
        self._kept = SlowFigures[Figures](store, "feedback", Figures, self.days, *self._settings)

    async def start(self) -> None:
        """From the last figures, if they were slow to work out."""
        if (kept := await self._kept.resume()) is None:
            await self.refresh()
        else:
            await self._show(kept, ())

    async def tick(self) -> None:
        if time.monotonic() >= self._rested_at:
            await self.refresh()

    async def refresh(self) -> None:
        since = now() - timedelta(days=self.days)

        def work_out(connection: sa.Connection) -> tuple[set[str], Figures, float]:
            began, left_out = time.monotonic(), feedback.erased_with_feedback(connection)
            found = figures(feedback.said_since(connection, since), *self._settings)
            return left_out, found, time.monotonic() - began

        async with self._working:
            givers, self.givers = self.givers, set()
            self._left_out, found, took = await self._store.read(work_out)
            await self._show(found, givers)
            await self._kept.keep(found, took)

    async def _show(self, found: Figures, givers: Collection[tuple[str, str]]) -> None:
        self.figures = found
        await self.metrics.publish(found, givers)
        students = sum(found[EVERYONE][EVERYONE].students.values())
        self._rested_at = time.monotonic() + _REST_PER_STUDENT * students

    async def forget(self, student_key: str) -> None:
        """When many are erased together, one refresh leaves out them all."""
        async with self._working:  # until they are left out of the checkpoint too
            if student_key in self._left_out and self._kept.current:
                return
        if await self._store.read(lambda db: feedback.has_any(db, student_key)):
            await self.refresh()
            self._kept.require_current()


async def build(context: Context) -> Service:
    watch = FeedbackWatch(context.store)
    await watch.start()
    context.registry.register(watch.metrics)
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/feedback", dependencies=[require("read")])
    async def get_feedback() -> dict[str, Any]:
        """Forecast error and "felt wrong" rates by group, from what students report themselves."""
        return {"days": watch.days, "by": watch.figures}

    async def keep(letters: Sequence[BusMessage]) -> None:
        events = [_EVENTS[x.subject.split(".")[2]].model_validate_json(x.content) for x in letters]
        await context.store.write(lambda db: feedback.keep(db, events))
        watch.givers |= {(own.student_key, own.topic.partition(".")[2]) for own in events}

    return Service(
        subscriptions=[in_batches(MONITOR_FEEDBACK, keep)],
        routers=[router],
        periodic_jobs=[PeriodicJob(watch.tick, _TICK_SECONDS)],
        forget=watch.forget,
    )
