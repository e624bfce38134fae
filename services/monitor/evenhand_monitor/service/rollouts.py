"""The routes and jobs by which the grader is changed."""

from collections.abc import Collection
from datetime import timedelta
from functools import partial
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, status

from evenhand.assessment import OUR_GRADER
from evenhand.bus import notes
from evenhand.events.internal import now
from evenhand.fairness.explaining.explanation import under_scored
from evenhand.fairness.report import FairnessReport
from evenhand.probes.battery import ProbeSettings, family_of
from evenhand.results import corrections
from evenhand.results.corrections import RegradeListing, RegradeProgress
from evenhand.results.regrades import RegradeRequest, RegradeSummary, request_regrade
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand.store import Store, versions
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.analyses.probes.prober import Probers
from evenhand_monitor.analyses.rollouts import comparison, promotion, regrading, twins
from evenhand_monitor.analyses.rollouts.comparison import CandidateComparison, ProbeRecord
from evenhand_monitor.analyses.rollouts.promotion import (
    GraderInForce,
    PromotionRequest,
    RollbackRequest,
)
from evenhand_monitor.analyses.rollouts.shadowing import Shadowing, ShadowProgress, ShadowRequest
from evenhand_monitor.metrics.pipeline import PauseMetrics
from evenhand_monitor.records import candidates, probes
from evenhand_monitor.records.candidates import RegisteredCandidate, Registration

_JOB_SECONDS = 1
_HISTORY_PATIENCE = 1


async def build(context: Context, probers: Probers, watch: Watch) -> Service:
    store, shadowing, metrics = context.store, Shadowing(context, probers), PauseMetrics()
    context.registry.register(metrics)
    jobs = (
        shadowing.copy_new,
        partial(regrading.carry_on, context),
        partial(store.read, metrics.read),
    )
    return Service(
        routers=[_routes(context, shadowing, watch), _regrade_routes(context)],
        periodic_jobs=[PeriodicJob(job, _JOB_SECONDS) for job in jobs],
    )


def _routes(context: Context, shadowing: Shadowing, watch: Watch) -> APIRouter:
    router, store = APIRouter(prefix="/v1", tags=["repair"]), context.store
    compared = partial(_compared, watch, shadowing.probers.settings)

    @router.get("/candidates", dependencies=[require("read")])
    async def list_candidates() -> dict[str, list[RegisteredCandidate]]:
        """Every candidate that has been registered, oldest first."""
        return {"candidates": await store.read(candidates.listed)}

    @router.put("/candidates/{name}", dependencies=[require("admin")])
    async def register_candidate(name: str, given: Registration) -> RegisteredCandidate:
        """Every grader builds it, and it grades copies of new sessions, which no student sees."""
        return await store.write(lambda db: candidates.register(db, name, given))

    @router.delete("/candidates/{name}", dependencies=[require("admin")])
    async def retire_candidate(name: str) -> RegisteredCandidate:
        """Stop shadowing it, and take it out of /metrics."""
        return await store.write(lambda db: candidates.retire(db, name))

    @router.post("/candidates/{name}/shadow", dependencies=[require("admin")])
    async def shadow_stored(name: str, asked: ShadowRequest | None = None) -> ShadowProgress:
        """Have stored sessions graded by the candidate, and by the grader in force if need be."""
        return await shadowing.stored(name, asked or ShadowRequest())

    @router.get("/candidates/{name}/comparison", dependencies=[require("analyse")])
    async def get_comparison(name: str) -> CandidateComparison:
        """The candidate against the grader in force, on the sessions that both have graded."""
        judged = await _judged(store, watch, name)
        return await store.read(lambda db: compared(db, name, judged))

    @router.get("/rollouts", dependencies=[require("read")])
    async def get_rollouts() -> GraderInForce:
        """Which grader is in force, and every change of it."""
        return await store.read(promotion.standing)

    @router.post("/rollouts/promote", dependencies=[require("admin")])
    async def promote(asked: PromotionRequest) -> GraderInForce:
        """Put a candidate in force on every replica. One found worse or unfair is refused."""
        asked.reason = await notes.from_staff(context.bus, asked.reason)
        asked.override = await notes.from_staff(context.bus, asked.override)
        if asked.name == versions.DEPLOYED:
            return await store.write(lambda db: promotion.promote(db, asked))
        judged = await _judged(store, watch, asked.name)
        found = await store.read(lambda db: compared(db, asked.name, judged))
        return await store.write(lambda db: promotion.promote(db, asked, found, judged))

    @router.post("/rollouts/rollback", dependencies=[require("admin")])
    async def roll_back(asked: RollbackRequest | None = None) -> GraderInForce:
        """Return to the grader that was in force before the last promotion."""
        asked = asked or RollbackRequest()
        asked.reason = await notes.from_staff(context.bus, asked.reason)
        return await store.write(lambda db: promotion.roll_back(db, asked))

    return router


async def _judged(store: Store, watch: Watch, name: str) -> FairnessReport:
    """The monitor's report on a candidate. A finding under an earlier name is not shaken off."""
    version = (await store.read(lambda db: candidates.find(db, name))).version
    for own in await store.read(candidates.listed):
        if version and own.version == version and own.name != name:
            earlier = await watch.report(own.name, _HISTORY_PATIENCE)
            if under_scored(earlier):
                return earlier
    return await watch.report(name, _HISTORY_PATIENCE)


def _compared(
    watch: Watch,
    probing: ProbeSettings,
    connection: sa.Connection,
    name: str,
    judged: FairnessReport,
) -> CandidateComparison:
    """`judged` is the monitor's own report on the candidate."""
    candidate, in_force = candidates.find(connection, name), versions.in_force(connection).version
    both = comparison.read(connection, candidate, in_force, watch.settings.reference_days)
    ids = [pair.candidate.session_id for pair in both]
    ours, theirs = (
        _probes(connection, *grader, ids, probing)
        for grader in ((OUR_GRADER, in_force), (name, candidate.version))
    )
    figures = comparison.figures(both, (ours, theirs), watch.fairness)
    return CandidateComparison(
        candidate=name,
        version=candidate.version,
        in_force=in_force,
        known_harm=promotion.known_harm(connection, candidate.version, judged, figures["gaps"]),
        **figures,
    )


def _regrade_routes(context: Context) -> APIRouter:
    router, store = APIRouter(prefix="/v1/regrades", tags=["repair"]), context.store

    @router.post("", dependencies=[require("admin")])
    async def regrade(asked: RegradeRequest) -> RegradeSummary:
        """Grade the sessions in a scope again, with the version in force; or count and price it."""
        return await request_regrade(store, asked)

    @router.get("", dependencies=[require("read")])
    async def list_regrades() -> dict[str, list[RegradeProgress]]:
        """The latest runs, newest first."""
        return {"regrades": await store.read(corrections.latest_runs)}

    @router.get("/{name:path}", dependencies=[require("read")])
    async def get_regrade(
        name: str,
        limit: Annotated[int, Query(ge=0, le=10_000)] = 1000,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> RegradeListing:
        """How far a run has got, and each of its scores before and after."""
        if found := await store.read(lambda db: corrections.listing(db, name, limit, offset)):
            return found
        raise HTTPException(status.HTTP_404_NOT_FOUND, corrections.NO_SUCH_RUN)

    return router


def _probes(
    connection: sa.Connection,
    grader: str,
    version: str | None,
    session_ids: Collection[str],
    settings: ProbeSettings,
) -> ProbeRecord:
    stale_after = timedelta(hours=settings.probe_stale_hours)
    probed = probes.by_grader(connection, now(), stale_after).get(grader)
    standings = probed.standings.values() if probed else ()
    failed = {family_of(own.probe) for own in standings if own.outcome == "failed"}
    return ProbeRecord(twins.readings(connection, version, session_ids), failed)
