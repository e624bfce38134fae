"""The monitor's probes and repeats, and its copying of sessions to outside graders."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter
from pydantic import Field

from evenhand.answers.twins import PROBES
from evenhand.assessment import OUR_GRADER
from evenhand.assessment.graders import declared_graders
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PROBES
from evenhand.events.internal import SessionAssessed, now
from evenhand.probes.battery import REPEAT, ProbeSettings, battery, chosen
from evenhand.probes.phrases import Phrases
from evenhand.probes.standings import as_json
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand.settings import Environment
from evenhand.store.tables.answers import items
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.analyses.probes import grants
from evenhand_monitor.analyses.probes.material import AnswerMaterial
from evenhand_monitor.analyses.probes.outside import OutsideWatch
from evenhand_monitor.analyses.probes.prober import MeasuredSd, Probers
from evenhand_monitor.metrics.probes import ProbeMetrics
from evenhand_monitor.records import probes
from evenhand_monitor.settings import in_batches

__all__ = ["MeasuredSd", "Probers", "build", "report"]
_PLAN_SECONDS = 1
_ANY_ITEM = sa.select(items.c.question_id).limit(1)


def report(connection: sa.Connection, grader: str, settings: ProbeSettings) -> dict[str, Any]:
    """What `GET /v1/probes` gives."""
    stale_after = timedelta(hours=settings.probe_stale_hours)
    board = probes.boards(connection, now(), stale_after).get(grader)
    ledger = probes.ledgers(connection).get(grader)
    trials = sa.select(sa.func.count()).select_from(probe_trials).filter_by(grader=grader)
    about = {
        "grader": grader,
        "version": (ledger and ledger.version) or None,
        "budget": settings.probe_budget,
        "grant": ledger.grant.model_dump(mode="json") if ledger and ledger.grant else None,
        "trials_in_flight": connection.scalar(trials),
    }
    return about | as_json(list(board.standings.values()) if board else [])


async def build(
    context: Context, probers: Probers | None = None, measured_sd: MeasuredSd | None = None
) -> Service:
    probers = probers or Probers(context, ProbeSettings.load())
    probers.measured_sd = measured_sd
    settings, by_grader = probers.settings, probers.by_grader
    outside, ours = OutsideWatch(probers, declared_graders()), probers.material_of(OUR_GRADER)
    own = await probers.add(ours) if probers.has_own_grader else Service()
    context.registry.register(ProbeMetrics(context.store, settings, probers.is_watched))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/probes", dependencies=[require("read")])
    async def get_probes(grader: str = OUR_GRADER) -> dict[str, Any]:
        """Each probe's shift and verdict, and the variance between repeats."""
        storable = grader.replace("\0", "\ufffd")
        return await context.store.read(lambda db: report(db, storable, settings))

    async def hear(letters: Sequence[BusMessage]) -> None:
        if not (by_grader or outside.graders):
            return
        results = [SessionAssessed.model_validate_json(letter.content) for letter in letters]
        for grader, prober in list(by_grader.items()):
            if its_own := [result for result in results if result.work.grader == grader]:
                await prober.hear(its_own)
        await outside.hear(results)

    hearing = Service([in_batches(MONITOR_PROBES, hear)], [router, grants.routes(probers)])
    return Service.of(hearing, own, await outside.start(), probers.candidates())


class AnswerProbeSettings(Environment):
    answer_probe_only: str = Field(
        default="", description="The probes of short answers to run, by commas. Empty runs all."
    )
    answer_probe_sd: float = Field(
        default=560,
        gt=0,
        description="One SD of short answers' scores, where full marks are 1400.",
    )


async def build_for_answers(context: Context, probers: Probers | None = None) -> Service:
    probers = probers or Probers(context, ProbeSettings.load())
    shared, own = probers.settings, AnswerProbeSettings.load()
    material = AnswerMaterial(
        chosen(battery((*PROBES, REPEAT)), own.answer_probe_only.split(",")),
        Phrases.load(shared.probe_phrases),
        shared.repeat_runs,
        lambda: own.answer_probe_sd,
    )
    probing: Service | None = None

    async def started() -> Service:
        """Where short answers are not used, their probes would only go stale and raise alerts."""
        nonlocal probing
        if probing is None and await context.store.read(lambda db: db.scalar(_ANY_ITEM)):
            probing = await probers.add(material)
        return probing or Service()

    async def send_trials() -> None:
        for periodic_job in (await started()).periodic_jobs:
            await periodic_job.run()

    async def forget(student_key: str) -> None:
        if probing and probing.forget:
            await probing.forget(student_key)

    if not shared.probe_budget:
        return Service()
    await started()
    return Service(periodic_jobs=[PeriodicJob(send_trials, _PLAN_SECONDS)], forget=forget)
