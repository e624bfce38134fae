"""The monitor's watch on gaps between groups."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query
from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PEOPLE, MONITOR_RESULTS
from evenhand.errors import EvenhandError
from evenhand.events import internal
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand_monitor.batches import in_batches
from evenhand_monitor.gaps.filters import FairnessQuery
from evenhand_monitor.gaps.metrics import Exposition
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_monitor.gaps.watch import Watch

_KINDS: dict[str, type[internal.Event]] = {
    "people.groups": internal.GroupsRecorded,
    "people.reference": internal.ReferenceRecorded,
    "people.outside": internal.OutsideScoreRecorded,
    "assessed.live": internal.SessionAssessed,
    "assessed.regrade": internal.SessionAssessed,
    "assessed.shadow": internal.SessionAssessed,
}
_REFRESH_SECONDS = 10
_FRESH_SECONDS = 30
_SCRAPE_PATIENCE = 5
_HISTORY_PATIENCE = 1


class GapMetrics(Collector):
    """Current figures; or, if the store is slow or away, the last ones, so no alert resolves."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._loop, self._loop_thread = asyncio.get_running_loop(), threading.current_thread()

    def collect(self) -> Iterator[Metric]:
        watch = self._watch
        if threading.current_thread() is not self._loop_thread:
            with suppress(TimeoutError, EvenhandError):
                refreshing = watch.refresh(_HISTORY_PATIENCE)
                asyncio.run_coroutine_threadsafe(refreshing, self._loop).result(_SCRAPE_PATIENCE)
        return Exposition(watch.fairness, watch.settings).of(watch.snapshot)


async def build(context: Context, watch: Watch | None = None) -> Service:
    watch = watch or Watch(context.store, FairnessSettings.load(), GapSettings.load())
    await watch.refresh(watch.settings.history_wait)
    context.registry.register(GapMetrics(watch))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/fairness", dependencies=[require("read")])
    async def get_fairness(query: Annotated[FairnessQuery, Query()]) -> dict[str, Any]:
        """The fairness report of one grader, in the shape that `evenhand audit --json` prints."""
        if query.filters:
            return dict(await watch.filtered(query))
        return dict(await watch.report(query.grader, _HISTORY_PATIENCE))

    async def keep(letters: Sequence[BusMessage]) -> None:
        kinds = [_KINDS.get(".".join(letter.subject.split(".")[1:3])) for letter in letters]
        pairs = zip(kinds, letters, strict=True)
        if events := [kind.model_validate_json(letter.content) for kind, letter in pairs if kind]:
            await watch.keep(events)

    async def refresh_unless_scraped() -> None:
        if abs(time.time() - watch.snapshot.taken_at) > _FRESH_SECONDS:
            await watch.refresh()

    return Service(
        [in_batches(queue, keep) for queue in (MONITOR_RESULTS, MONITOR_PEOPLE)],
        [router],
        [PeriodicJob(refresh_unless_scraped, _REFRESH_SECONDS)],
        forget=watch.forget,
    )
