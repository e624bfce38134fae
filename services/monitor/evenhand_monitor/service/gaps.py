"""Gaps between groups: the subscriptions that feed them, their metrics and their route."""

import time
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PEOPLE, MONITOR_RESULTS
from evenhand.events import internal
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.metrics.gaps import GapMetrics
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.settings import in_batches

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


async def build(context: Context, gaps: PublishedGaps) -> Service:
    watch = gaps.watch
    await watch.refresh(watch.settings.history_wait)
    await gaps.publish()
    context.registry.register(GapMetrics(gaps))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/fairness", dependencies=[require("read")])
    async def get_fairness(query: Annotated[FairnessQuery, Query()]) -> dict[str, Any]:
        """The fairness report of one grader, in the shape that `evenhand audit --json` prints."""
        if query.filters:
            return dict(await watch.filtered(query))
        return dict(await watch.report(query.grader, _HISTORY_PATIENCE))

    async def keep(messages: Sequence[BusMessage]) -> None:
        kinds = [_KINDS.get(".".join(message.subject.split(".")[1:3])) for message in messages]
        pairs = zip(kinds, messages, strict=True)
        if events := [kind.model_validate_json(message.content) for kind, message in pairs if kind]:
            await watch.keep(events)

    async def refresh_unless_scraped() -> None:
        if abs(time.time() - watch.snapshot.taken_at) > _FRESH_SECONDS:
            await watch.refresh()

    jobs = refresh_unless_scraped, watch.save_if_due, gaps.take_note
    return Service(
        [in_batches(queue, keep) for queue in (MONITOR_RESULTS, MONITOR_PEOPLE)],
        [router],
        [PeriodicJob(job, _REFRESH_SECONDS) for job in jobs],
        forget=watch.forget,
    )
