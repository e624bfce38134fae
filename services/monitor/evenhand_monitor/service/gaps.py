"""Gaps between groups: the subscriptions that feed them, their metrics and their route."""

import asyncio
import time
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, status
from pydantic import Field

from evenhand.assessment import scale
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import MONITOR_PEOPLE, MONITOR_RESULTS
from evenhand.errors import InputError
from evenhand.events import internal
from evenhand.probes.battery import ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import Exact, require
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.analyses.term.records import MonitorSettings
from evenhand_monitor.metrics.gaps import GapMetrics
from evenhand_monitor.publishing import term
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


class PeriodQuery(FairnessQuery):
    month: str | None = Field(
        default=None,
        pattern=r"^[1-9]\d{3}-(0[1-9]|1[0-2])$",
        description="Such as 2026-03. It goes with no other filter, needs only the `read` scope, "
        "and gives figures in steps of ten students.",
    )


async def build(context: Context, gaps: PublishedGaps) -> Service:
    watch, reading_a_month = gaps.watch, asyncio.Lock()
    stale_hours = ProbeSettings.load().probe_stale_hours
    in_force = MonitorSettings(watch.fairness, watch.settings, stale_hours, scale.current())
    await context.store.write(in_force.keep)
    await watch.refresh(watch.settings.history_wait)
    await gaps.publish()
    context.registry.register(GapMetrics(gaps))
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.get("/fairness", dependencies=[require("read", "analyse")])
    async def get_fairness(query: Annotated[PeriodQuery, Query()], exact: Exact) -> dict[str, Any]:
        """The fairness report of one grader, in the shape that `evenhand audit --json` prints.

        Exact figures and filters need the `analyse` scope. `read` gets steps of ten students.
        """
        if query.filters.keys() - {"month"} and not exact:
            raise HTTPException(
                status.HTTP_403_FORBIDDEN,
                "A filter needs the `analyse` scope, as two filtered reports can reveal a student. "
                "Ask for a whole month, such as `month=2026-03`.",
            )
        if query.month:
            if len(query.filters) > 1:
                raise InputError("`month` goes with no other filter. Use `from` and `to`.")
            first = date.fromisoformat(f"{query.month}-01")
            async with reading_a_month:
                found = await asyncio.to_thread(term.month, context.store, query.grader, first)
            return {**found, "filters": query.filters}
        if query.filters:
            return dict(await watch.filtered(query))
        latest = await watch.report(query.grader, _HISTORY_PATIENCE)
        return dict(latest if exact else await gaps.report(query.grader, latest))

    async def keep(messages: Sequence[BusMessage]) -> None:
        kinds = [_KINDS.get(".".join(message.subject.split(".")[1:3])) for message in messages]
        pairs = zip(kinds, messages, strict=True)
        if events := [kind.model_validate_json(message.content) for kind, message in pairs if kind]:
            await watch.keep(events)

    async def refresh_unless_scraped() -> None:
        if abs(time.time() - watch.snapshot.taken_at) > _FRESH_SECONDS:
            await watch.refresh()

    jobs = watch.count_set_aside, refresh_unless_scraped, watch.save_if_due, gaps.take_note
    return Service(
        [in_batches(queue, keep) for queue in (MONITOR_RESULTS, MONITOR_PEOPLE)],
        [router],
        [PeriodicJob(job, _REFRESH_SECONDS) for job in jobs],
        forget=watch.forget,
    )
