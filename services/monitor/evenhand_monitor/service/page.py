"""Serving the page. It is as open as /metrics, and shows only what is published there."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request, status
from fastapi.responses import HTMLResponse

from evenhand.assessment import OUR_GRADER
from evenhand.auditing import plain
from evenhand.auditing.findings import WordedFinding
from evenhand.errors import UnavailableError
from evenhand.fairness.report import FairnessReport
from evenhand.html.pages import render
from evenhand.service import Context, Service
from evenhand.service.access import viewer
from evenhand.service.navigation import MONITOR, Navigation, Place
from evenhand_monitor.analyses.gaps.trend import GapTrend
from evenhand_monitor.pages import incidents as incident_cards
from evenhand_monitor.pages import marks
from evenhand_monitor.pages.incidents import IncidentCard
from evenhand_monitor.pages.overview import findings_of, overview
from evenhand_monitor.pages.rollouts import section
from evenhand_monitor.pages.samples import Samples
from evenhand_monitor.publishing.gap_trends import PublishedTrends
from evenhand_monitor.publishing.gaps import PublishedGaps

Reports = Mapping[str, FairnessReport]

_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}


def graders_of(samples: Samples, reports: Reports) -> dict[str, list[WordedFinding]]:
    """With their findings. The one with the gravest comes first; else one that is at work."""
    named = {n for m in ("grader_info", "probe_verdict") for n in samples.choices(m, "grader")}
    found = {n: findings_of(samples.about(grader=n), reports.get(n)) for n in named or [OUR_GRADER]}

    def order(name: str) -> tuple[object, ...]:
        idle = not samples.total("monitor_sessions", grader=name)
        return (
            not found[name],
            [finding.rank for finding in found[name][:1]],
            idle,
            name != OUR_GRADER,
            name,
        )

    return {name: found[name] for name in sorted(found, key=order)}


def page(  # noqa: PLR0913
    samples: Samples,
    grader: str | None = None,
    reports: Reports | None = None,
    trend: GapTrend | None = None,
    navigation: Sequence[Place] = (),
    *,
    incidents: Sequence[IncidentCard] = (),
    versions: str = "",
) -> str:
    """For the named grader, if there is one of that name; else for the first of `graders_of`."""
    graders = graders_of(samples, reports := reports or {})
    shown = _chosen(graders, grader)
    its, tolerance = samples.about(grader=shown), samples.value("gap_tolerance_sd")
    updated = samples.value("monitor_updated_timestamp_seconds")
    return render(
        "evenhand_monitor.pages",
        "monitor.html",
        grader=shown,
        unknown=grader if grader and grader != shown else None,
        graders=graders,
        everything=samples,
        its=its,
        view=overview(its, tolerance, reports.get(shown), trend),
        trend=trend,
        notes=reports[shown]["notes"] if shown in reports else [],
        tolerance=tolerance,
        updated=updated and datetime.fromtimestamp(updated, UTC),
        marks=marks.section(its, samples, tolerance, navigation),
        plain=plain,
        navigation=navigation,
        incidents=incidents,
        versions=versions,
    )


def _chosen(graders: Mapping[str, object], asked: str | None) -> str:
    return asked if asked and asked in (*graders, OUR_GRADER) else next(iter(graders))


async def build(context: Context, published: PublishedGaps) -> Service:
    router, navigation = APIRouter(include_in_schema=False), Navigation.load()
    trends = PublishedTrends(context.store, published)

    @router.get("/", name=MONITOR, dependencies=[viewer])
    async def show(request: Request, grader: str | None = None) -> HTMLResponse:
        samples = await asyncio.to_thread(lambda: Samples.of(context.registry.collect()))
        reports, trend = published.snapshot.reports, None
        shown = _chosen(await asyncio.to_thread(graders_of, samples, reports), grader)
        stored: dict[str, Any] = {}
        with suppress(UnavailableError):  # the verdicts are still worth showing
            incidents, versions = await context.store.read(
                lambda db: (incident_cards.listed(db, shown), section(db))
            )
            cards = [incident_cards.card(own, published) for own in incidents]
            stored = {"incidents": cards, "versions": versions}
            if shown in reports:
                trend = await trends.of(shown, reports[shown])
            await published.save()
        places = navigation.places(request, MONITOR)
        text = await asyncio.to_thread(page, samples, grader, reports, trend, places, **stored)
        known = not grader or grader == shown
        return HTMLResponse(
            text, status.HTTP_200_OK if known else status.HTTP_404_NOT_FOUND, _HEADERS
        )

    return Service(routers=[router])
