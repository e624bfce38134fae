"""The queues for outside graders, and their daily quota. Their results go to the monitor alone."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from prometheus_client import Counter

from evenhand.assessment import Assessment
from evenhand.assessment.graders import declared_graders
from evenhand.bus.consumer import Subscription, each_queued
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import declare_queue, outside_queue
from evenhand.errors import UnavailableError
from evenhand.events.internal import GradingRequested, OutsideScoreRecorded, SessionAssessed, now
from evenhand.service import Context, Service
from evenhand.store import Store, insert_new
from evenhand.store.grouping import ErasureCheck
from evenhand.store.tables.grading import outside_calls, outside_results
from evenhand_grader.outside.grader import OutsideGrader

_OUTCOMES = ("graded", "unscored", "postponed")


def used_up(grader: str, most: int) -> UnavailableError:
    tomorrow = now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    said = f"The grader {grader!r} has had its {most} calls for today (`calls_per_day`)."
    return UnavailableError(said, (tomorrow - now()).total_seconds())


@dataclass(frozen=True)
class DailyQuota:
    store: Store
    grader: str
    most: int | None

    async def take(self) -> None:
        if self.most is not None and not await self.store.write(self._take):
            raise used_up(self.grader, self.most)

    def _take(self, connection: sa.Connection) -> int:
        today = {"grader": self.grader, "day": now().date().isoformat()}
        calls = outside_calls.c.calls
        insert_new(connection, outside_calls, [{**today, "calls": 0}])
        one_more = outside_calls.update().filter_by(**today).where(calls < self.most)
        return connection.execute(one_more.values(calls=calls + 1)).rowcount


@dataclass(frozen=True)
class _Caller:
    context: Context
    name: str
    grader: OutsideGrader
    gradings: Counter
    erasures: ErasureCheck

    async def live(self, request: GradingRequested, queued: QueuedWork | None) -> None:
        """The first result stored stands, so that a redelivery is not paid for again."""
        store, key, work = self.context.store, request.student_key, request.work
        which = {"grader": self.name, "session_id": work.session_id, "revision": work.revision}
        stored = outside_results.select().filter_by(**which)
        if (row := await store.read_about(key, lambda db: db.execute(stored).first())) is None:
            final = await self._assess(request, queued)
            version = self.grader.declared.series or None
            said = {"score": final.score, "reason": final.reason, "version": version}
            new = {**which, **said, "student_key": key, "assessed_at": now()}

            def keep(connection: sa.Connection) -> sa.Row[Any]:
                insert_new(connection, outside_results, [new])
                return connection.execute(stored).one()

            row = await store.write_about(key, keep)
        about = {"ended_at": work.ended_at, "course": work.course}
        await self.context.bus.publish(OutsideScoreRecorded.model_validate(row._asdict() | about))

    async def probe(self, request: GradingRequested, queued: QueuedWork | None) -> None:
        key = request.student_key
        await self.erasures.require_unerased(key)
        final = await self._assess(request, queued)
        await self.erasures.require_unerased(key)
        await self.context.bus.publish(
            SessionAssessed(student_key=key, work=request.work, final=final)
        )

    async def _assess(self, request: GradingRequested, queued: QueuedWork | None) -> Assessment:
        try:
            final = await self.grader.assess(request, queued)
        except UnavailableError:
            self.gradings.labels(self.name, "postponed").inc()
            raise
        self.gradings.labels(self.name, final.status).inc()
        return final


async def build(context: Context) -> Service:
    if not (graders := declared_graders()):
        return Service()
    gradings = Counter(
        "evenhand_outside_gradings",
        "Gradings asked of an outside grader, probes included.",
        ["grader", "outcome"],
        registry=context.registry,
    )
    subscriptions = []
    for name, declared in graders.items():
        quota = DailyQuota(context.store, name, declared.calls_per_day)
        grader = await OutsideGrader.open(name, declared, context.models, quota.take)
        caller = _Caller(context, name, grader, gradings, ErasureCheck(context.store))
        for outcome in _OUTCOMES:
            gradings.labels(name, outcome)
        for live, handle in ((True, caller.live), (False, caller.probe)):
            queue = outside_queue(name, live=live)
            await declare_queue(context.bus.jetstream, queue, context.settings)
            handler = each_queued(GradingRequested, handle)
            subscriptions.append(Subscription(queue, handler, workers=declared.concurrency))
    return Service(subscriptions)
