"""The grader's lanes for short answers."""

import sqlalchemy as sa

from evenhand.answers.caches import StoreCache, opinions_for
from evenhand.answers.events import ScoringRequested
from evenhand.answers.lanes import answer_lanes
from evenhand.answers.records import stored_item
from evenhand.bus.connection import BusMessage
from evenhand.bus.consumer import each_queued
from evenhand.bus.outbox import Due, publish_due
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import GRADER_LANES
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import insert_new
from evenhand.store.schema import ARRIVAL
from evenhand.store.tables.answers import answer_plans, early_answers, grader_opinions, items
from evenhand_grader.short_answers.facts import FactCheckSettings, sources_of
from evenhand_grader.short_answers.scorer import Scorer

_RELEASE_SECONDS = 2


async def build(context: Context) -> Service:
    store, model = context.store, await context.models.get()
    scorer = Scorer(model, StoreCache(store, answer_plans), sources_of(FactCheckSettings.load()))

    async def score(request: ScoringRequested, queued: QueuedWork | None) -> None:
        key = request.student_key
        if item := await store.read_about(key, lambda db: stored_item(db, request.question_id)):
            opinions = opinions_for(request, store, grader_opinions)
            await context.bus.publish(await scorer.draft(request, item, opinions, queued=queued))
        else:
            await store.write_about(key, lambda db: _set_aside(db, request))

    async def release() -> None:
        """Queues the answers whose item has now come. One that is queued twice is scored once."""
        await publish_due(store, context.bus, _ready, _forget)

    lanes = answer_lanes(GRADER_LANES, each_queued(ScoringRequested, score), model.gate.places)
    return Service(lanes, periodic_jobs=[PeriodicJob(release, _RELEASE_SECONDS)])


def _set_aside(connection: sa.Connection, request: ScoringRequested) -> None:
    row = {
        "work_id": request.work.id,
        "student_key": request.student_key,
        "question_id": request.question_id,
        "request": request.model_dump(mode="json"),
        ARRIVAL: request.work.accepted_at,
    }
    insert_new(connection, early_answers, [row])


def _ready(connection: sa.Connection, most: int) -> Due[str]:
    found = (
        sa.select(early_answers.c.work_id, early_answers.c.request)
        .join(items, items.c.question_id == early_answers.c.question_id)
        .limit(most)
    )
    return {
        work_id: [BusMessage.of(ScoringRequested.model_validate(request), f"released-{work_id}")]
        for work_id, request in connection.execute(found)
    }


def _forget(connection: sa.Connection, work_ids: list[str]) -> None:
    connection.execute(early_answers.delete().where(early_answers.c.work_id.in_(work_ids)))
