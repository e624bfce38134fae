"""The monitor's watch on gaps between groups."""

import time
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PEOPLE, MONITOR_RESULTS
from evenhand.events import internal
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.settings import GapSettings, in_batches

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
_HISTORY_PATIENCE = 1


async def build(context: Context, watch: Watch | None = None) -> Service:
    watch = watch or Watch(context.store, FairnessSettings.load(), GapSettings.load())
    await watch.refresh(watch.settings.history_wait)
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
        [PeriodicJob(job, _REFRESH_SECONDS) for job in (refresh_unless_scraped, watch.save_if_due)],
        forget=watch.forget,
    )
