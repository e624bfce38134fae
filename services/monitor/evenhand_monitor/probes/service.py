"""The monitor's probes and repeats, and its copying of sessions to a shadow grader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter

from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PROBES
from evenhand.errors import SetupError
from evenhand.events.internal import SessionAssessed, now
from evenhand.probes.battery import chosen, session_battery
from evenhand.probes.board import as_json
from evenhand.probes.phrases import Phrases
from evenhand.probes.settings import USUAL_REFERENCE_SD, ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand_monitor.batches import in_batches
from evenhand_monitor.probes import series, shadow
from evenhand_monitor.probes.bench import Bench
from evenhand_monitor.probes.metrics import ProbeMetrics
from evenhand_monitor.probes.prober import Prober
from evenhand_monitor.probes.sessions import SessionBench

MeasuredSd = Callable[[], float | None]
"""Gives the SD of the test scores, once it is known."""
_PLAN_SECONDS = 0.25


@dataclass
class Probers:
    """The monitor's probers by grader. The part that `build` makes hears results for them all."""

    context: Context
    settings: ProbeSettings
    by_grader: dict[str, Prober] = field(default_factory=dict)

    async def add(self, bench: Bench) -> Service:
        """The part that probes one more grader."""
        if not self.settings.probe_budget:
            return Service()
        prober = Prober(self.context, bench, self.settings)
        await prober.start()
        self.by_grader[bench.grader] = prober
        return Service(
            chores=[PeriodicJob(prober.send_trials, _PLAN_SECONDS)], forget=prober.forget
        )

    def repeat(self, grader: str) -> dict[str, float | None] | None:
        return self.by_grader[grader].repeat if grader in self.by_grader else None


def report(connection: sa.Connection, grader: str, settings: ProbeSettings) -> dict[str, Any]:
    """What `GET /v1/probes` gives."""
    stale_after = timedelta(hours=settings.probe_stale_hours)
    board = series.boards(connection, now(), stale_after).get(grader)
    ledger = series.ledgers(connection).get(grader)
    about = {
        "grader": grader,
        "version": ledger and ledger.version,
        "budget": settings.probe_budget,
    }
    return about | as_json(list(board.standings.values()) if board else [])


async def build(
    context: Context, probers: Probers | None = None, measured_sd: MeasuredSd | None = None
) -> Service:
    probers = probers or Probers(context, ProbeSettings.load())
    settings, by_grader = probers.settings, probers.by_grader
    if settings.shadow_copy_label == OUR_GRADER:
        raise SetupError(f"EVENHAND_SHADOW_COPY_LABEL must differ from {OUR_GRADER!r}.")
    probing = await probers.add(_session_bench(settings, measured_sd))
    context.registry.register(ProbeMetrics(context.store, settings))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/probes", dependencies=[require("read")])
    async def get_probes(grader: str = OUR_GRADER) -> dict[str, Any]:
        """Each probe's shift and verdict, and the variance between repeats."""
        return await context.store.read(lambda db: report(db, grader, settings))

    async def hear(letters: Sequence[BusMessage]) -> None:
        if not (by_grader or settings.shadow_copy_label):
            return
        results = [SessionAssessed.model_validate_json(letter.content) for letter in letters]
        for grader, prober in list(by_grader.items()):
            if its_own := [result for result in results if result.work.grader == grader]:
                await prober.hear(its_own)
        if label := settings.shadow_copy_label:
            share = settings.shadow_copy_share
            for copy in await context.store.read(
                lambda db: shadow.copies(db, results, label, share)
            ):
                await context.bus.publish(copy)

    hearing = in_batches(MONITOR_PROBES, hear)
    return Service([hearing], [router], probing.chores, probing.forget)


def _session_bench(settings: ProbeSettings, measured_sd: MeasuredSd | None) -> SessionBench:
    def reference_sd() -> float:
        return settings.probe_reference_sd or (measured_sd and measured_sd()) or USUAL_REFERENCE_SD

    phrases = Phrases.load(settings.probe_phrases)
    probes = chosen(session_battery(phrases), settings.probe_only.split(","))
    return SessionBench(probes, phrases, settings.repeat_runs, reference_sd)
