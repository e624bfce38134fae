"""The monitor's part in blind marking: it draws the sample, and judges graders by the marks."""

import asyncio
import time

import sqlalchemy as sa
from fastapi import APIRouter

from evenhand.assessment import OUR_GRADER
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import Exact, require
from evenhand.store import Store
from evenhand.store.erasures import everyone_erased
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.analyses.marks import chances
from evenhand_monitor.analyses.marks.drawing import Drawing
from evenhand_monitor.analyses.marks.figures import KeptMarks, MarkFigures
from evenhand_monitor.analyses.marks.report import MarksReport
from evenhand_monitor.metrics.readings import ReadingGauges
from evenhand_monitor.publishing.marks import PublishedMarks
from evenhand_monitor.publishing.steps import TOGETHER
from evenhand_monitor.records.checkpoints import SlowFigures
from evenhand_monitor.records.other_services import results
from evenhand_monitor.settings import GapSettings

_REST, _REST_AFTER_A_MARK = 200, 10
"""Times as long as the work took."""
_TICK_SECONDS = 1


class MarksWatch:
    """Keeps the marks' figures up to date, and rests longer the slower they are to work out."""

    def __init__(self, store: Store, fairness: FairnessSettings, settings: GapSettings) -> None:
        self.fairness, self.settings, self.figures = fairness, settings, MarkFigures()
        self._store, self._working = store, asyncio.Lock()
        self.published = PublishedMarks(store, fairness, settings)
        self._ended_at, self._took, self._marks = 0.0, 0.0, 0
        self._kept = SlowFigures(store, "marks", KeptMarks, fairness, settings)

    async def start(self) -> None:
        """From the last figures, if they were slow to work out and no mark has come since."""
        kept = await self._kept.resume()
        if kept is None or kept.marks != await self._store.read(results.mark_count):
            await self.refresh()
            return
        self.figures = kept.figures()
        self._marks, self._took, self._ended_at = kept.marks, kept.took, time.monotonic()
        await self.published.publish(kept.reports, {}, *kept.totals, kept.sizes)

    async def tick(self) -> None:
        rested = time.monotonic() - self._ended_at
        if rested >= _REST * self._took or (
            rested >= _REST_AFTER_A_MARK * self._took
            and await self._store.read(results.mark_count) != self._marks
        ):
            await self.refresh()

    async def refresh(self) -> None:
        async with self._working:
            await self._read_again()

    async def forget(self, student_key: str) -> None:
        """When many are erased together, one pass leaves out them all."""
        async with self._working:  # figures in the making may hold them too
            if self._kept.current and student_key not in self.figures.students:
                return
            if self._kept.current and (rest := await self._store.read(self._without_the_erased)):
                await self._show(rest)
            else:
                await self._read_again()
            self._kept.require_current()

    async def _read_again(self) -> None:
        self._marks, figures, self._took = await self._store.read(self._work_out)
        await self._show(figures)
        self._ended_at = time.monotonic()

    async def _show(self, figures: MarkFigures) -> None:
        self.figures, self._kept.current = figures, False
        totals = figures.given, figures.passed_over
        await self.published.publish(figures.reports, figures.parts, *totals)
        await self._kept.keep(KeptMarks.of(figures, self._marks, self._took), self._took)

    def _work_out(self, connection: sa.Connection) -> tuple[int, MarkFigures, float]:
        began, given = time.thread_time(), results.mark_count(connection)
        figures = MarkFigures.read(connection, self.fairness, self.settings, TOGETHER)
        return given, figures, time.thread_time() - began

    def _without_the_erased(self, connection: sa.Connection) -> MarkFigures | None:
        return self.figures.without(self.figures.students & everyone_erased(connection))


async def build(context: Context, tests: Watch, watch: MarksWatch) -> Service:
    """What the `tests` show steers the draw, and has no part in the marks' verdicts."""
    drawing = Drawing(context.store, await context.store.read(Pseudonyms.stored), tests.fairness)
    await watch.start()
    context.registry.register(ReadingGauges(watch.published))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/marks", dependencies=[require("read", "analyse")])
    async def get_marks(exact: Exact, grader: str = OUR_GRADER) -> MarksReport:
        """Each group's gap and verdict against blind marks, and how well the markers agree."""
        if exact:
            return watch.figures.of(grader)
        shown = watch.published
        totals = {"given": shown.given, "passed_over": shown.passed_over}
        return shown.reports.get(grader, MarksReport()).model_copy(update=totals)

    async def draw() -> None:
        tested, marked = tests.snapshot.reports.values(), watch.figures.reports.values()
        await drawing.draw(chances.needs_of(marked, tests.fairness.gap_tolerance, tested))

    return Service(
        routers=[router],
        periodic_jobs=[PeriodicJob(job, _TICK_SECONDS) for job in (draw, watch.tick)],
        forget=watch.forget,
    )
