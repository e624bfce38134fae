"""The critic service."""

import sqlalchemy as sa
from prometheus_client import Histogram

from evenhand import pause
from evenhand.bus.consumer import each, lanes
from evenhand.bus.topology import CRITIC_LANES
from evenhand.events.internal import DraftAssessed, SessionAssessed, Work
from evenhand.service import Context, Service
from evenhand.store import insert_new
from evenhand.store.tables.grading import assessments
from evenhand_critic.critic import Critic


async def build(context: Context) -> Service:
    critic = await Critic.open(context.models)

    latency = Histogram(
        "evenhand_assessment_latency_seconds",
        "From a live session's arrival to its final assessment.",
        buckets=(1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, 14400),
        registry=context.registry,
    )

    async def review(drafted: DraftAssessed) -> None:
        key, work = drafted.student_key, drafted.request.work
        if work.purpose == "live":
            await context.store.read(pause.require_running)
        assessed = await context.store.read_about(key, lambda db: _stored(db, work))
        if assessed is None:
            final = await critic.review(drafted)
            made = SessionAssessed(student_key=key, work=work, final=final, draft=drafted.draft)
            assessed = await context.store.write_about(key, lambda db: _keep(db, made))
            if work.purpose == "live":
                latency.observe((assessed.assessed_at - work.accepted_at).total_seconds())
        await context.bus.publish(assessed)

    return Service(lanes(CRITIC_LANES, each(DraftAssessed, review), places=4))


def _stored(connection: sa.Connection, work: Work) -> SessionAssessed | None:
    event = connection.scalar(
        sa.select(assessments.c.event).where(assessments.c.work_id == work.id)
    )
    return None if event is None else SessionAssessed.model_validate(event)


def _keep(connection: sa.Connection, assessed: SessionAssessed) -> SessionAssessed:
    """The first result stored stands, so that a piece of work has exactly one."""
    work, final = assessed.work, assessed.final
    row = {
        **work.model_dump(include={"session_id", "revision", "purpose", "run"}),
        "work_id": work.id,
        "student_key": assessed.student_key,
        "version": final.provenance and final.provenance.version,
        "status": final.status,
        "assessed_at": assessed.assessed_at,
        "event": assessed.model_dump(mode="json"),
    }
    insert_new(connection, assessments, [row])
    return _stored(connection, work) or assessed
