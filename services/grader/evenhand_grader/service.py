"""The grader service. With no model, each session still gets its one result, which says so."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER, Assessment
from evenhand.bus.consumer import Subscription, each, each_queued, lanes
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import GRADER_LANES
from evenhand.events.internal import DraftAssessed, GradingRequested, now
from evenhand.model.long_texts import in_a_thread_if_long
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import insert_new, versions
from evenhand.store.grouping import ErasureCheck, Grouped
from evenhand.store.tables.grading import drafts
from evenhand.store.versions import DEPLOYED
from evenhand_grader.candidates import Candidates
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings

_FOLLOW_SECONDS = 1
_STORED = sa.select(drafts.c.work_id, drafts.c.sent_back, drafts.c.draft).where(
    drafts.c.work_id.in_(sa.bindparam("ids"))
)
# Not `unscored`: no judgement has failed, and there is nothing for a person to review.
NOT_ASSESSED = Assessment(
    status="ineligible", reason="Evenhand runs with no model, and only watches outside graders"
)
_PLACES = 4


class _Task(NamedTuple):
    """What the store says of a request. It is read each time, so no replica can lag."""

    grader: str | None
    """None for the work of a candidate that has been retired."""
    draft: Assessment | None
    outdated: bool
    """The draft is of a version that has been withdrawn."""


async def build(context: Context, settings: GraderSettings | None = None) -> Service:
    grader = await Grader.open(context.models, settings or GraderSettings.load())
    places = grader.model.gate.places
    look_up, keep = Grouped(context.store.read, _tasks), Grouped(context.store.write, _keep)
    graders = Candidates(context, grader)

    async def draft_of(
        request: GradingRequested, name: str, queued: QueuedWork | None
    ) -> Assessment:
        if name == DEPLOYED and not request.work.candidate:
            return await in_a_thread_if_long(request.turns, grader.grade(request, queued))
        return await graders.grade(name, request, queued)

    async def grade(request: GradingRequested, queued: QueuedWork | None) -> None:
        key = request.student_key
        name, draft, outdated = await look_up(key, request)
        if name is None:
            return
        if outdated:
            stale = drafts.delete().filter_by(work_id=request.work.id)
            await context.store.write(lambda db: db.execute(stale))
        if draft is None or outdated:
            draft = await keep(key, (request, await draft_of(request, name, queued)))
        await context.bus.publish(DraftAssessed(student_key=key, request=request, draft=draft))

    handle = each_queued(GradingRequested, grade)
    await graders.start()
    trials = Subscription(GRADER_LANES["candidate"], handle, workers=max(1, places // 2))
    return Service(
        [*lanes(GRADER_LANES, handle, places), trials],
        periodic_jobs=[PeriodicJob(graders.follow, _FOLLOW_SECONDS)],
    )


def _tasks(connection: sa.Connection, requests: Sequence[GradingRequested]) -> list[_Task]:
    stored, in_force = _stored(connection, requests), versions.in_force(connection).name
    retired = versions.retired(connection) if any(r.work.candidate for r in requests) else set()
    withdrawn = versions.withdrawn(connection) if any(stored) else set()
    tasks = []
    for request, draft in zip(requests, stored, strict=True):
        work, made = request.work, draft and draft.provenance
        name = work.grader if work.candidate and work.grader != OUR_GRADER else in_force
        outdated = bool(request.releases and made and made.version in withdrawn)
        given_up = work.candidate and work.grader in retired
        tasks.append(_Task(None if given_up else name, draft, outdated))
    return tasks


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


async def build_without_a_model(context: Context) -> Service:
    erasures = ErasureCheck(context.store)

    async def pass_on(request: GradingRequested) -> None:
        key = request.student_key
        await erasures.require_unerased(key)
        await context.bus.publish(
            DraftAssessed(student_key=key, request=request, draft=NOT_ASSESSED)
        )

    return Service(lanes(GRADER_LANES, each(GradingRequested, pass_on), _PLACES))
