"""The monitor's probes and repeats, and its copying of sessions to a shadow grader."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import sqlalchemy as sa
from fastapi import APIRouter
from prometheus_client import CollectorRegistry

from evenhand.access import require
from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import Letter
from evenhand.bus.topology import MONITOR_PROBES
from evenhand.errors import SetupError
from evenhand.events.internal import SessionAssessed, now
from evenhand.probes.battery import chosen, session_battery
from evenhand.probes.board import as_json
from evenhand.probes.phrases import Phrases
from evenhand.probes.settings import USUAL_REFERENCE_SD, ProbeSettings
from evenhand.service import Chore, Context, Service
from evenhand_monitor.batches import in_batches
from evenhand_monitor.gaps.watch import watch_of
from evenhand_monitor.probes import series, shadow
from evenhand_monitor.probes.bench import Bench
from evenhand_monitor.probes.metrics import ProbeMetrics
from evenhand_monitor.probes.prober import Prober
from evenhand_monitor.probes.sessions import SessionBench

_PLAN_SECONDS = 0.25
_PROBERS: WeakKeyDictionary[CollectorRegistry, WeakValueDictionary[str, Prober]] = (
    WeakKeyDictionary()
)


async def probe_with(context: Context, bench: Bench) -> Service:
    """The part that probes a grader. The part that `build` makes hears results and publishes."""
    settings = ProbeSettings.load()
    if not settings.probe_budget:
        return Service()
    prober = Prober(context, bench, settings)
    await prober.start()
    _probers(context)[bench.grader] = prober
    return Service(chores=[Chore(prober.send_trials, _PLAN_SECONDS)], forget=prober.forget)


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


async def build(context: Context) -> Service:
    settings = ProbeSettings.load()
    if settings.shadow_copy_label == OUR_GRADER:
        raise SetupError(f"EVENHAND_SHADOW_COPY_LABEL must differ from {OUR_GRADER!r}.")
    probing = await probe_with(context, _session_bench(context, settings))
    probers = _probers(context)
    context.registry.register(ProbeMetrics(context.store, settings))
    watch_of(context).repeat = lambda grader: probers[grader].repeat if grader in probers else None
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/probes", dependencies=[require("read")])
    async def get_probes(grader: str = OUR_GRADER) -> dict[str, Any]:
        """Each probe's shift and verdict, and the variance between repeats."""
        return await context.store.read(lambda db: report(db, grader, settings))

    async def hear(letters: Sequence[Letter]) -> None:
        if not (probers or settings.shadow_copy_label):
            return
        results = [SessionAssessed.model_validate_json(letter.content) for letter in letters]
        for grader, prober in list(probers.items()):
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


def _probers(context: Context) -> WeakValueDictionary[str, Prober]:
    """By grader. Each lives as long as its part does."""
    return _PROBERS.setdefault(context.registry, WeakValueDictionary())


def _session_bench(context: Context, settings: ProbeSettings) -> SessionBench:
    def reference_sd() -> float:
        return settings.probe_reference_sd or watch_of(context).reference_sd() or USUAL_REFERENCE_SD

    phrases = Phrases.load(settings.probe_phrases)
    probes = chosen(session_battery(phrases), settings.probe_only.split(","))
    return SessionBench(probes, phrases, settings.repeat_runs, reference_sd)
