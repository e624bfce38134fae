"""Serving the page. Like /metrics, which says all the same things, it needs no token."""

from datetime import UTC, datetime

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from evenhand.assessment import OUR_GRADER
from evenhand.html.pages import render
from evenhand.service import Context, Service
from evenhand_monitor.page.overview import overview
from evenhand_monitor.page.samples import Samples

_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}


def page(samples: Samples, grader: str | None = None) -> str:
    """For the named grader; else ours, or the first outside one if ours has graded nothing."""
    known = [samples.choices(name, "grader") for name in ("grader_info", "probe_verdict")]
    graders = sorted({*known[0], *known[1]}, key=lambda name: (name != OUR_GRADER, name))
    active = (name for name in graders if samples.total("monitor_sessions", grader=name))
    grader = grader or next(active, OUR_GRADER)
    its, tolerance = samples.about(grader=grader), samples.value("gap_tolerance_sd")
    updated = samples.value("monitor_updated_timestamp_seconds")
    return render(
        __package__,
        "monitor.html",
        grader=grader,
        graders=graders,
        everything=samples,
        its=its,
        view=overview(its, tolerance),
        tolerance=tolerance,
        updated=updated and datetime.fromtimestamp(updated, UTC),
    )


async def build(context: Context) -> Service:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def show(grader: str | None = None) -> HTMLResponse:
        return HTMLResponse(page(Samples.of(context.registry.collect()), grader), headers=_HEADERS)

    return Service(routers=[router])
