"""The monitor's watch on what students say about their forecasts."""

import asyncio
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_FEEDBACK
from evenhand.events.reports import Feedback, ForecastRated, ResultReported, ReviewRequested
from evenhand.fairness.measures import Measured
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import Exact, require
from evenhand.settings import Environment
from evenhand.store import Store
from evenhand_monitor.analyses.measures import ALL, FEEDBACK, Figures, GroupFigures
from evenhand_monitor.metrics.readings import ReadingGauges
from evenhand_monitor.publishing.measures import Change
from evenhand_monitor.records import feedback
from evenhand_monitor.records.checkpoints import SlowFigures
from evenhand_monitor.service.measures import MeasureWatch
from evenhand_monitor.settings import in_batches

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
        default=90,
        gt=0,
        le=36_500,
        description="How many days of students' feedback the monitor's figures cover.",
    )


class FeedbackWatch(MeasureWatch):
    """A route gives its exact figures, so they follow each answer and each erasure closely."""

    def __init__(self, store: Store) -> None:
        self.days = FeedbackSettings.load().feedback_days
        super().__init__(store, FEEDBACK, timedelta(days=self.days))
        self._rested_at = 0.0
        self._left_out: set[str] = set()
        self._working = asyncio.Lock()
        self._kept = SlowFigures[Figures](store, "feedback", Figures, self.days, *self.settings)

    async def start(self) -> None:
        """From the last figures, if they were slow to work out."""
        if kept := await self._kept.resume():
            self.figures = kept
            await self.published.publish(kept, ())
            self._rest()
        else:
            await self.refresh()

    async def keep(self, events: Sequence[Feedback]) -> None:
        await self._store.write(lambda db: feedback.keep(db, events))
        self.changes |= {Change(own.student_key, own.topic.partition(".")[2]) for own in events}

    async def tick(self) -> None:
        if time.monotonic() >= self._rested_at:
            await self.refresh()

    async def refresh(self) -> None:
        async with self._working:
            left_out = await self._store.read(feedback.erased_with_feedback)
            await super().refresh()
            self._left_out = left_out
            self._rest()
            await self._kept.keep(self.figures, self.took)

    def _rest(self) -> None:
        students = sum(self.figures[ALL][ALL].students.values())
        self._rested_at = time.monotonic() + _REST_PER_STUDENT * students

    async def forget(self, student_key: str) -> None:
        """When many are erased together, one refresh leaves out them all."""
        async with self._working:  # until they are left out of the checkpoint too
            if student_key in self._left_out and self._kept.current:
                return
        if await self._store.read(lambda db: feedback.has_any(db, student_key)):
            await self.refresh()
            self._kept.require_current()


def _group(own: GroupFigures) -> dict[str, Any]:
    figures = {name: _figure(own.measures.get(name)) for name in FEEDBACK.measures}
    return {"students": own.students, "figures": figures}


def _figure(found: Measured | None) -> dict[str, float | None] | None:
    if found is None or found.mean is None:
        return None
    _, low, high = found.interval or (None, None, None)
    return {"estimate": found.mean, "low": low, "high": high}


async def build(context: Context) -> Service:
    watch = FeedbackWatch(context.store)
    await watch.start()
    context.registry.register(ReadingGauges(watch.published))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/feedback", dependencies=[require("read", "analyse")])
    async def get_feedback(exact: Exact) -> dict[str, Any]:
        """Forecast error and "felt wrong" rates by group, from what students report themselves."""
        by = {
            dimension: {name: _group(own) for name, own in groups.items()}
            for dimension, groups in (watch.figures if exact else watch.published.figures).items()
        }
        return {"days": watch.days, "by": by}

    async def keep(messages: Sequence[BusMessage]) -> None:
        await watch.keep(
            [
                _EVENTS[own.subject.split(".")[2]].model_validate_json(own.content)
                for own in messages
            ]
        )

    return Service(
        subscriptions=[in_batches(MONITOR_FEEDBACK, keep)],
        routers=[router],
        periodic_jobs=[PeriodicJob(watch.tick, _TICK_SECONDS)],
        forget=watch.forget,
    )
