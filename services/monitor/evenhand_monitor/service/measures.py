"""The monitor's watches on unreadable images, unchecked attempts, and whether forecasts hold."""

import time
from datetime import timedelta
from functools import partial

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import Store
from evenhand_monitor.analyses.measures import (
    BOARDS,
    NEXT_SESSION,
    UNCHECKED,
    Figures,
    Subject,
    by_group,
)
from evenhand_monitor.metrics.readings import ReadingGauges
from evenhand_monitor.publishing.measures import Change, PublishedMeasures
from evenhand_monitor.records import attempts
from evenhand_monitor.settings import GapSettings

_WINDOW = timedelta(days=90)
_FORECASTS_WINDOW = timedelta(days=30)
_REFRESH_SECONDS = 300


class MeasureWatch:
    """Reads a subject's rows of the last `window`, and publishes each group's figures."""

    def __init__(self, store: Store, subject: Subject, window: timedelta = _WINDOW) -> None:
        self.settings = FairnessSettings.load(), GapSettings.load()
        self.published = PublishedMeasures(store, subject, *self.settings)
        self.figures: Figures = {}
        """Exact, so not for an open page or metric."""
        self.changes: set[Change] = set()
        """Since the last refresh. Whatever stores the rows of an unpolled subject adds to them."""
        self.took = 0.0
        """The seconds that the last figures took to work out."""
        self._store, self._subject, self._window, self._read_at = store, subject, window, now()

    async def refresh(self) -> None:
        subject, began = self._subject, now()
        changes, self.changes = self.changes, set()

        def work_out(db: sa.Connection) -> tuple[Figures, float]:
            started, students = time.monotonic(), {}
            for kind, rows in subject.rows.items():
                if subject.polled:
                    new = rows.students(db, self._read_at, began)
                    changes.update(Change(student, kind) for student in new)
                students[kind] = rows.alike(db, began - self._window)
            return by_group(subject, students, *self.settings), time.monotonic() - started

        self.figures, self.took = await self._store.read(work_out)
        self._read_at = began
        await self.published.publish(self.figures, changes)


class AttemptsWatch(MeasureWatch):
    """Counts the attempts in new results before it reads them."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, UNCHECKED)

    async def refresh(self) -> None:
        uncounted = partial(attempts.uncounted, earliest=now() - self._window)
        while counts := await self._store.read(uncounted):
            await self._store.write(partial(attempts.keep, counts=counts))
            self.changes |= {Change(own.student_key, "attempts") for own in counts if own.attempts}
        await super().refresh()


async def build(context: Context) -> Service:
    watches = (
        MeasureWatch(context.store, BOARDS),
        AttemptsWatch(context.store),
        MeasureWatch(context.store, NEXT_SESSION, _FORECASTS_WINDOW),
    )
    for watch in watches:
        await watch.published.resume()  # else an alert would lapse at each restart
        context.registry.register(ReadingGauges(watch.published))
    return Service(periodic_jobs=[PeriodicJob(own.refresh, _REFRESH_SECONDS) for own in watches])
