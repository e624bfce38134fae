"""The critic service."""

import logging
from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from prometheus_client import Histogram

from evenhand.bus.consumer import Subscription, each_queued, lanes
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import CRITIC_LANES
from evenhand.errors import UnavailableError
from evenhand.events.internal import DraftAssessed, GradingRequested, SessionAssessed, Work
from evenhand.model.long_texts import in_a_thread_if_long
from evenhand.results.precedence import FAILED_REGRADE, is_regrade_without_score, stored_purpose
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import insert_new, pause
from evenhand.store.grouping import Grouped
from evenhand.store.tables.grading import assessments, returned_drafts
from evenhand_critic import withholding
from evenhand_critic.critic import Critic, Review
from evenhand_critic.settings import places_for

log = logging.getLogger(__name__)

_RELEASE_SECONDS = 1
_STORED = sa.select(assessments.c.work_id, assessments.c.event).where(
    assessments.c.work_id.in_(sa.bindparam("ids"))
)


async def build(context: Context) -> Service:
    critic = await Critic.open(context.models)
    found = Grouped(context.store.read, _found)
    keep = Grouped(context.store.write, _keep_or_withhold)
    latency = Histogram(
        "evenhand_assessment_latency_seconds",
        "From a live session's arrival to its final assessment.",
        buckets=(1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, 14400),
        registry=context.registry,
    )

    async def review(drafted: DraftAssessed, queued: QueuedWork | None) -> None:
        key, work = drafted.student_key, drafted.request.work
        assessed, embargo = await found(key, work)
        if embargo.is_total and work.purpose == "live":  # its lane holds nothing that could go on
            raise UnavailableError("Scores are paused. `evenhand resume` releases them.")
        if assessed is None:
            if withholding.applies(embargo, drafted.request, drafted.draft):
                withhold = partial(
                    withholding.withhold, request=drafted.request, draft=drafted.draft
                )
                await context.store.write_about(key, withhold)
                return
            reviewed = await _reviewed(context, critic, drafted, queued)
            if await _sent_back(context, drafted.request, reviewed):
                return
            if (assessed := await keep(key, (drafted, reviewed.outcome(drafted.request)))) is None:
                return
            if work.lane == "live":
                latency.observe((assessed.assessed_at - work.accepted_at).total_seconds())
        if not await _leaves_the_old_score(context, assessed):
            await context.bus.publish(assessed)

    handle = each_queued(DraftAssessed, review)
    places = places_for(critic.model)
    trials = Subscription(CRITIC_LANES["candidate"], handle, workers=max(1, places // 4))
    release = PeriodicJob(partial(withholding.release, context), _RELEASE_SECONDS)
    return Service([*lanes(CRITIC_LANES, handle, places), trials], periodic_jobs=[release])


async def _leaves_the_old_score(context: Context, assessed: SessionAssessed) -> bool:
    if not is_regrade_without_score(assessed):
        return False
    purpose = sa.select(assessments.c.purpose).filter_by(work_id=assessed.work.id)
    return bool(await context.store.read(lambda db: db.scalar(purpose)) == FAILED_REGRADE)


async def _reviewed(
    context: Context, critic: Critic, drafted: DraftAssessed, queued: QueuedWork | None
) -> Review:
    reviewed = await in_a_thread_if_long(drafted.request.turns, critic.review(drafted, queued))
    if not drafted.request.objections:
        return reviewed
    query = sa.select(returned_drafts.c.returned).where(
        returned_drafts.c.work_id == drafted.request.work.id
    )
    first = await context.store.read_about(drafted.student_key, lambda db: db.scalar(query))
    if not first:
        return reviewed
    earlier = Review.model_validate(first)
    made = {
        draft.provenance and draft.provenance.version for draft in (earlier.draft, drafted.draft)
    }
    # One version's draft must not be shown, or counted, under another's.
    return earlier.followed_by(reviewed) if len(made) == 1 else reviewed


async def _sent_back(context: Context, request: GradingRequested, reviewed: Review) -> bool:
    """Waiting for room in the grader's stream could deadlock, as the grader waits for room in ours.

    So a draft that cannot go back at once stays held, and a person sees it.
    """
    if (again := reviewed.second_request(request)) is None:
        return False
    row = {
        "work_id": request.work.id,
        "student_key": request.student_key,
        "returned": reviewed.model_dump(mode="json"),
        "words_arrived_at": request.work.accepted_at,
    }
    await context.store.write_about(
        request.student_key, lambda db: insert_new(db, returned_drafts, [row])
    )
    try:
        await context.bus.publish(again, f"{request.work.id}-again{request.releases or ''}")
    except UnavailableError as error:
        if not context.bus.client.is_connected:
            raise
        log.warning("A draft is held, as it could not be sent back: %s", error)
        return False
    return True


def _stored(connection: sa.Connection, works: Sequence[Work]) -> list[SessionAssessed | None]:
    ids = [work.id for work in works]
    found = {row.work_id: row.event for row in connection.execute(_STORED, {"ids": ids})}
    return [SessionAssessed.model_validate(found[one]) if one in found else None for one in ids]


def _found(
    connection: sa.Connection, works: Sequence[Work]
) -> list[tuple[SessionAssessed | None, pause.Embargo]]:
    embargo = pause.Embargo.read(connection)
    return [(assessed, embargo) for assessed in _stored(connection, works)]


def _keep_or_withhold(
    connection: sa.Connection, made: Sequence[tuple[DraftAssessed, SessionAssessed]]
) -> list[SessionAssessed | None]:
    """A pause may have begun while the model was reviewing."""
    embargo, free = pause.Embargo.read(connection), {}
    for place, (drafted, assessed) in enumerate(made):
        if withholding.applies(embargo, drafted.request, drafted.draft):
            withholding.withhold(connection, drafted.request, drafted.draft)
        else:
            free[place] = assessed
    kept = dict(zip(free, _keep(connection, list(free.values())), strict=True))
    return [kept.get(place) for place in range(len(made))]


def _keep(connection: sa.Connection, made: Sequence[SessionAssessed]) -> list[SessionAssessed]:
    """The first result stored stands, so that a piece of work has exactly one."""
    rows = [_row(assessed, stored_purpose(connection, assessed)) for assessed in made]
    rows.sort(key=itemgetter("work_id"))  # else two replicas could deadlock
    if insert_new(connection, assessments, rows) == len(rows):
        return list(made)
    firsts = _stored(connection, [assessed.work for assessed in made])
    return [first or assessed for first, assessed in zip(firsts, made, strict=True)]


def _row(assessed: SessionAssessed, purpose: str) -> dict[str, Any]:
    work, final = assessed.work, assessed.final
    return {
        **work.model_dump(include={"session_id", "revision", "run"}),
        "purpose": purpose,
        "work_id": work.id,
        "student_key": assessed.student_key,
        "version": final.provenance and final.provenance.version,
        "status": final.status,
        "assessed_at": assessed.assessed_at,
        "event": assessed,
        "words_arrived_at": work.accepted_at,
    }
