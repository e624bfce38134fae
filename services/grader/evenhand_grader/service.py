"""The grader service."""

import sqlalchemy as sa

from evenhand.assessment import Assessment
from evenhand.bus.consumer import Subscription, each, lanes
from evenhand.bus.topology import GRADER_LANES
from evenhand.events.internal import DraftAssessed, GradingRequested, now
from evenhand.service import Context, Service
from evenhand.store import insert_new
from evenhand.store.tables.grading import drafts
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings


async def build(context: Context) -> Service:
    grader = await Grader.open(context.models, GraderSettings.load())
    label, places = grader.settings.shadow_label, grader.model.gate.places

    async def grade(request: GradingRequested) -> None:
        key = request.student_key
        if label:
            work = request.work.model_copy(update={"grader": label})
            request = request.model_copy(update={"work": work})
        draft = await context.store.read_about(key, lambda db: _stored(db, request))
        if draft is None:
            made = await grader.grade(request)
            draft = await context.store.write_about(key, lambda db: _keep(db, request, made))
        await context.bus.publish(DraftAssessed(student_key=key, request=request, draft=draft))

    handle = each(GradingRequested, grade)
    if label:
        return Service([Subscription(GRADER_LANES["shadow"], handle, workers=places)])
    return Service(lanes(GRADER_LANES, handle, places))


def _stored(connection: sa.Connection, request: GradingRequested) -> Assessment | None:
    draft = connection.scalar(
        sa.select(drafts.c.draft).where(
            drafts.c.work_id == request.work.id, drafts.c.sent_back == bool(request.objections)
        )
    )
    return None if draft is None else Assessment.model_validate(draft)


def _keep(connection: sa.Connection, request: GradingRequested, draft: Assessment) -> Assessment:
    """The first draft stored stands, should two replicas have graded the same work."""
    row = {
        "work_id": request.work.id,
        "sent_back": bool(request.objections),
        "student_key": request.student_key,
        "draft": draft.model_dump(mode="json"),
        "drafted_at": now(),
        "words_arrived_at": request.work.accepted_at,
    }
    insert_new(connection, drafts, [row])
    return _stored(connection, request) or draft
