"""The critic's lanes for short answers."""

from collections.abc import Iterable

import sqlalchemy as sa
from prometheus_client import Counter

from evenhand.answers.caches import opinions_for
from evenhand.answers.events import AnswerDrafted, ScoringRequested
from evenhand.answers.lanes import answer_lanes
from evenhand.answers.results import AnswerAssessment
from evenhand.bus.consumer import each_queued
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import CRITIC_LANES
from evenhand.events.internal import SessionAssessed
from evenhand.service import Context, Service
from evenhand.store import insert_new, pause
from evenhand.store.schema import ARRIVAL
from evenhand.store.tables.answers import answer_results, critic_opinions, scored_items
from evenhand_critic.settings import places_for
from evenhand_critic.short_answers.verifier import Verifier, VerifierSettings

_STUDENTS_A_STEP = 10


async def build(context: Context) -> Service:
    store, verifier = context.store, await Verifier.open(context.models, VerifierSettings.load())
    finished = Counter(
        "evenhand_answers", "Live short answers finished.", ["status"], registry=context.registry
    )
    flagged = Counter(
        "evenhand_answer_flags", "Flags on live short answers.", ["flag"], registry=context.registry
    )
    students: set[int] = set()
    uncounted: list[str] = []

    def count_flags(student_key: str, flags: Iterable[str]) -> None:
        """In steps, or two scrapes would show what was wrong with one student's answer."""
        students.add(hash(student_key))
        uncounted.extend(flags)
        if len(students) >= _STUDENTS_A_STEP:
            students.clear()
            while uncounted:
                flagged.labels(uncounted.pop()).inc()

    async def review(drafted: AnswerDrafted, queued: QueuedWork | None) -> None:
        key, work = drafted.student_key, drafted.request.work
        if work.purpose == "live":
            await store.read(pause.require_running)
        assessed = await store.read_about(key, lambda db: _stored(db, work.id))
        if assessed is None:
            opinions = opinions_for(drafted.request, store, critic_opinions)
            final = await verifier.review(drafted, opinions, queued)
            if isinstance(final, ScoringRequested):
                await context.bus.publish(final, f"{work.id}-replan-{len(final.disputes)}")
                return
            assessed = await store.write_about(key, lambda db: _keep(db, drafted, final))
            if work.purpose == "live":
                finished.labels(final.status).inc()
                count_flags(key, final.flags)
        await context.bus.publish(assessed)

    places = places_for(verifier.model)
    return Service(answer_lanes(CRITIC_LANES, each_queued(AnswerDrafted, review), places))


def _stored(connection: sa.Connection, work_id: str) -> SessionAssessed | None:
    event = connection.scalar(sa.select(answer_results.c.event).filter_by(work_id=work_id))
    return None if event is None else SessionAssessed.model_validate(event)


def _keep(
    connection: sa.Connection, drafted: AnswerDrafted, final: AnswerAssessment
) -> SessionAssessed:
    """The first result stored stands, so that an answer has exactly one."""
    work = drafted.request.work
    assessed = SessionAssessed(
        student_key=drafted.student_key,
        work=work,
        final=final.on_the_scale(),
        draft=drafted.draft.on_the_scale(),
    )
    row = {
        "work_id": work.id,
        "student_key": drafted.student_key,
        "purpose": work.purpose,
        "status": final.status,
        "assessed_at": assessed.assessed_at,
        "result": final.model_dump(mode="json"),
        "event": assessed.model_dump(mode="json"),
        ARRIVAL: work.accepted_at,
    }
    item = drafted.item.model_dump(mode="json", exclude_defaults=True)
    insert_new(connection, scored_items, [{"digest": drafted.item.digest, "item": item}])
    insert_new(connection, answer_results, [row])
    return _stored(connection, work.id) or assessed
