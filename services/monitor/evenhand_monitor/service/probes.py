"""The monitor's probes and repeats, and its copying of sessions to outside graders."""

import asyncio
from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, HTTPException, status
from pydantic import Field

from evenhand.answers.twins import PROBES
from evenhand.assessment import OUR_GRADER
from evenhand.assessment.graders import declared_graders
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PROBES
from evenhand.errors import InputError
from evenhand.events.internal import SessionAssessed
from evenhand.probes.battery import REPEAT, battery, chosen
from evenhand.probes.phrases import Phrases
from evenhand.probes.standings import as_json
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import Exact, require
from evenhand.service.application import refusals
from evenhand.settings import Environment
from evenhand_monitor.analyses.probes.grants import GrantForecast, GrantRequest, apply_grant
from evenhand_monitor.analyses.probes.material import AnswerMaterial
from evenhand_monitor.analyses.probes.outside import OutsideGraders
from evenhand_monitor.analyses.probes.prober import MeasuredSd, Probers
from evenhand_monitor.metrics.probes import ProbeMetrics
from evenhand_monitor.publishing.probes import PublishedProbes
from evenhand_monitor.records.other_services import probe_sources
from evenhand_monitor.records.probes import report
from evenhand_monitor.settings import in_batches

__all__ = ["Probers", "build", "build_for_answers"]
_PLAN_SECONDS, _LOOK_SECONDS = 0.25, 1


async def build(
    context: Context,
    probers: Probers,
    measured_sd: MeasuredSd | None = None,
    published: PublishedProbes | None = None,
) -> Service:
    probers.measured_sd = measured_sd
    if probers.has_own_grader:
        await probers.add(probers.material_of(OUR_GRADER))
    outside = OutsideGraders(probers, declared_graders())
    await outside.start()
    published = published or PublishedProbes(context.store, probers.settings, probers.is_watched)
    context.registry.register(ProbeMetrics(published))

    async def record(messages: Sequence[BusMessage]) -> None:
        if probers.by_grader or outside.graders:
            results = [SessionAssessed.model_validate_json(each.content) for each in messages]
            await probers.record(results)
            await outside.copy_sessions(results)

    return Service(
        [in_batches(MONITOR_PROBES, record)],
        [_routes(probers, published)],
        periodic_jobs=[
            PeriodicJob(probers.follow_candidates, _LOOK_SECONDS),
            PeriodicJob(probers.send_trials, _PLAN_SECONDS),
        ],
        forget=probers.forget,
    )


def _routes(probers: Probers, published: PublishedProbes) -> APIRouter:
    router, settings = APIRouter(prefix="/v1", tags=["monitor"]), probers.settings

    @router.get("/probes", dependencies=[require("read", "analyse")])
    async def get_probes(exact: Exact, grader: str = OUR_GRADER) -> dict[str, Any]:
        """Each probe's shift and verdict, and the variance between repeats."""
        storable = grader.replace("\0", "\ufffd")
        found = await probers.context.store.read(lambda db: report(db, storable, settings))
        if exact:
            return found
        shown = (await asyncio.to_thread(published.shown)).graders.get(grader)
        return found | as_json(list(shown.standings.values()) if shown else [])

    @router.put("/probes/grant", dependencies=[require("admin")], responses=refusals(404, 409))
    async def put_grant(asked: GrantRequest) -> GrantForecast:
        """Spend at most this sum on probes now. It replaces what is left of the last; 0 ends it."""
        if not settings.probe_budget:
            raise HTTPException(status.HTTP_409_CONFLICT, "EVENHAND_PROBE_BUDGET is 0.")
        if (prober := probers.by_grader.get(asked.grader)) is None:
            known = ", ".join(probers.by_grader) or "none"
            said = f"No grader {asked.grader!r} is probed. Those that are: {known}."
            raise HTTPException(status.HTTP_404_NOT_FOUND, said)
        try:
            return await apply_grant(prober, asked)
        except InputError as error:
            raise HTTPException(status.HTTP_422_UNPROCESSABLE_CONTENT, str(error)) from None

    return router


class AnswerProbeSettings(Environment):
    answer_probe_only: str = Field(
        default="", description="The probes of short answers to run, by commas. Empty runs all."
    )
    answer_probe_sd: float = Field(
        default=560,
        gt=0,
        description="How many points make one SD for probes of short answers, on a scale where "
        "full marks are 1400.",
    )


async def build_for_answers(context: Context, probers: Probers) -> Service:
    shared, own = probers.settings, AnswerProbeSettings.load()
    material = AnswerMaterial(
        chosen(battery((*PROBES, REPEAT)), own.answer_probe_only.split(",")),
        Phrases.load(shared.probe_phrases),
        shared.repeat_runs,
        lambda: own.answer_probe_sd,
    )

    async def start_once_used() -> None:
        """Where short answers are not used, their probes would only go stale and raise alerts."""
        is_probed = material.grader in probers.by_grader
        if not is_probed and await context.store.read(probe_sources.has_items):
            await probers.add(material)

    if not shared.probe_budget:
        return Service()
    await start_once_used()
    return Service(periodic_jobs=[PeriodicJob(start_once_used, _LOOK_SECONDS)])
