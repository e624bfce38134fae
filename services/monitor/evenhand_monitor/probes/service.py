"""The monitor's probes and repeats, and its copying of sessions to other graders."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.graders import declared_graders
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PROBES
from evenhand.errors import SetupError
from evenhand.events.internal import SessionAssessed, now
from evenhand.probes.board import as_json
from evenhand.probes.settings import ProbeSettings
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.batches import in_batches
from evenhand_monitor.probes import series, shadow, spending
from evenhand_monitor.probes.metrics import ProbeMetrics
from evenhand_monitor.probes.outside import OutsideWatch
from evenhand_monitor.probes.probers import MeasuredSd, Probers

__all__ = ["MeasuredSd", "Probers", "build", "report"]


def report(connection: sa.Connection, grader: str, settings: ProbeSettings) -> dict[str, Any]:
    """What `GET /v1/probes` gives."""
    stale_after = timedelta(hours=settings.probe_stale_hours)
    board = series.boards(connection, now(), stale_after).get(grader)
    ledger = series.ledgers(connection).get(grader)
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
    outside, ours = OutsideWatch(probers, declared_graders()), probers.bench_of(OUR_GRADER)
    await _watch_the_copied(probers, taken=(OUR_GRADER, *outside.graders))
    own = await probers.add(ours) if probers.has_own_grader else Service()
    context.registry.register(ProbeMetrics(context.store, settings, probers.is_watched))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/probes", dependencies=[require("read")])
    async def get_probes(grader: str = OUR_GRADER) -> dict[str, Any]:
        """Each probe's shift and verdict, and the variance between repeats."""
        storable = grader.replace("\0", "\ufffd")
        return await context.store.read(lambda db: report(db, storable, settings))

    async def hear(letters: Sequence[BusMessage]) -> None:
        if not (by_grader or outside.graders or settings.shadow_copy_label):
            return
        results = [SessionAssessed.model_validate_json(letter.content) for letter in letters]
        for grader, prober in list(by_grader.items()):
            if its_own := [result for result in results if result.work.grader == grader]:
                await prober.hear(its_own)
        await outside.hear(results)
        if label := settings.shadow_copy_label:
            share = settings.shadow_copy_share
            for copy in await context.store.read(
                lambda db: shadow.copies(db, results, label, share)
            ):
                await context.bus.publish(copy)

    hearing = Service([in_batches(MONITOR_PROBES, hear)], [router, spending.routes(probers)])
    return Service.of(hearing, own, await outside.start(), probers.candidates())


async def _watch_the_copied(probers: Probers, taken: Sequence[str]) -> None:
    if (label := probers.settings.shadow_copy_label) is None:
        return
    if label in taken:
        raise SetupError(f"EVENHAND_SHADOW_COPY_LABEL must differ from {label!r}.")

    async def copied() -> list[str]:
        return [label]

    probers.shadowing.append(copied)
    await probers.watch(label)
