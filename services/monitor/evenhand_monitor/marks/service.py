"""The monitor's part in blind marking: it draws the sample, and judges graders by the marks."""

from fastapi import APIRouter

from evenhand.assessment import OUR_GRADER
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_monitor.gaps.watch import Watch
from evenhand_monitor.marks import chances
from evenhand_monitor.marks.drawing import Drawing
from evenhand_monitor.marks.report import MarksReport
from evenhand_monitor.marks.watch import MarksWatch

_TICK_SECONDS = 1


async def build(context: Context, tests: Watch) -> Service:
    """What the `tests` show steers the draw, and has no part in the marks' verdicts."""
    watch = MarksWatch(context.store, tests.fairness, tests.settings)
    drawing = Drawing(context.store, await context.store.read(Pseudonyms.stored), tests.fairness)
    await watch.start()
    context.registry.register(watch.metrics)
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/marks", dependencies=[require("read")])
    async def get_marks(grader: str = OUR_GRADER) -> MarksReport:
        """Each group's gap and verdict against blind marks, and how well the markers agree."""
        return watch.figures.of(grader)

    async def draw() -> None:
        tested, marked = tests.snapshot.reports.values(), watch.figures.reports.values()
        await drawing.draw(chances.needs_of(marked, tests.fairness.gap_tolerance, tested))

    return Service(
        routers=[router],
        chores=[PeriodicJob(job, _TICK_SECONDS) for job in (draw, watch.tick)],
        forget=watch.forget,
    )
