"""Serving the page. It is as open as /metrics, and shows only what is published there."""

import asyncio

from fastapi import APIRouter, Request, status
from fastapi.responses import HTMLResponse

from evenhand.errors import UnavailableError
from evenhand.probes.standings import with_families
from evenhand.service import Context, Service
from evenhand.service.access import viewer
from evenhand.service.navigation import MONITOR, Navigation
from evenhand.store import pause
from evenhand_monitor.metrics.pipeline import PipelineMetrics
from evenhand_monitor.pages import incidents, rollouts
from evenhand_monitor.pages.monitor import Figures, StoredParts, page
from evenhand_monitor.publishing.gap_trends import PublishedTrends
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.publishing.marks import PublishedMarks
from evenhand_monitor.publishing.probes import PublishedProbes

_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}


async def build(
    context: Context,
    gaps: PublishedGaps,
    probes: PublishedProbes,
    marks: PublishedMarks,
    pipeline: PipelineMetrics,
) -> Service:
    router, navigation = APIRouter(include_in_schema=False), Navigation.load()
    trends = PublishedTrends(context.store, gaps)

    def current_figures() -> Figures:
        boards = probes.shown().graders
        return Figures(
            gaps=gaps.current(),
            tolerance=gaps.fairness.gap_tolerance,
            probes={name: with_families(own.standings.values()) for name, own in boards.items()},
            marks=marks.reports,
            marks_given=marks.given,
            marks_passed_over=marks.passed_over,
            queues=pipeline.reading,
        )

    async def stored_parts(figures: Figures, grader: str) -> StoredParts:
        report = figures.gaps.reports.get(grader)
        try:
            listed, versions, pauses = await context.store.read(
                lambda db: (incidents.listed(db, grader), rollouts.section(db), pause.in_force(db))
            )
            # The trend is of the scores that stand, which a returned version's mostly are not.
            returned = any(own.follows and not own.ending for own in listed)
            trend = await trends.of(grader, report) if report and not returned else None
        except UnavailableError:  # the verdicts are still worth showing
            return StoredParts()
        cards = [incidents.card(incident, gaps) for incident in listed]
        await gaps.save()
        return StoredParts(cards, versions, trend, pauses)

    @router.get("/", name=MONITOR, dependencies=[viewer])
    async def show(request: Request, grader: str | None = None) -> HTMLResponse:
        figures = await asyncio.to_thread(current_figures)
        shown = await asyncio.to_thread(figures.grader_to_show, grader)
        stored, places = await stored_parts(figures, shown), navigation.places(request, MONITOR)
        text = await asyncio.to_thread(page, figures, grader, stored, places)
        known = not grader or grader == shown
        return HTMLResponse(
            text, status.HTTP_200_OK if known else status.HTTP_404_NOT_FOUND, _HEADERS
        )

    return Service(routers=[router])
