"""The grader service."""

from collections.abc import Sequence
from operator import itemgetter

import sqlalchemy as sa

from evenhand.assessment import Assessment
from evenhand.bus.consumer import Subscription, each, lanes
from evenhand.bus.topology import GRADER_LANES
from evenhand.events.internal import DraftAssessed, GradingRequested, now
from evenhand.service import Context, Service
from evenhand.store import insert_new
from evenhand.store.grouping import Grouped
from evenhand.store.tables.grading import drafts
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings

_STORED = sa.select(drafts.c.work_id, drafts.c.sent_back, drafts.c.draft).where(
    drafts.c.work_id.in_(sa.bindparam("ids"))
)


async def build(context: Context, settings: GraderSettings | None = None) -> Service:
    grader = await Grader.open(context.models, settings or GraderSettings.load())
    label, places = grader.settings.shadow_label, grader.model.gate.places
    stored, keep = Grouped(context.store.read, _stored), Grouped(context.store.write, _keep)

    async def grade(request: GradingRequested) -> None:
        key = request.student_key
        if label:
            work = request.work.model_copy(update={"grader": label})
            request = request.model_copy(update={"work": work})
        if (draft := await stored(key, request)) is None:
            draft = await keep(key, (request, await grader.grade(request)))
        await context.bus.publish(DraftAssessed(student_key=key, request=request, draft=draft))

    handle = each(GradingRequested, grade)
    if label:
        return Service([Subscription(GRADER_LANES["shadow"], handle, workers=places)])
    return Service(lanes(GRADER_LANES, handle, places))


def _stored(
    connection: sa.Connection, requests: Sequence[GradingRequested]
) -> list[Assessment | None]:
    keys = [(request.work.id, bool(request.objections)) for request in requests]
    rows = connection.execute(_STORED, {"ids": [work_id for work_id, _ in keys]})
    found = {(row.work_id, row.sent_back): row.draft for row in rows}
    return [Assessment.model_validate(found[key]) if key in found else None for key in keys]


def _keep(
    connection: sa.Connection, made: Sequence[tuple[GradingRequested, Assessment]]
) -> list[Assessment]:
    """The first draft stored stands, should two replicas have graded the same work."""
    rows = [
        {
            "work_id": request.work.id,
            "sent_back": bool(request.objections),
            "student_key": request.student_key,
            "draft": draft,
            "drafted_at": now(),
            "words_arrived_at": request.work.accepted_at,
        }
        for request, draft in made
    ]
    rows.sort(key=itemgetter("work_id", "sent_back"))  # else two replicas could deadlock
    if insert_new(connection, drafts, rows) == len(rows):
        return [draft for _, draft in made]
    firsts = _stored(connection, [request for request, _ in made])
    return [first or draft for first, (_, draft) in zip(firsts, made, strict=True)]
