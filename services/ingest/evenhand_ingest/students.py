"""Erasing a student on request, and expiring the transcripts that sit in dead letters."""

from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter, Response, status
from prometheus_client import Gauge
from pydantic import BaseModel, Field

from evenhand.bus.topology import TOMBSTONES
from evenhand.events.inbound import Id
from evenhand.events.internal import now
from evenhand.service import Context, PeriodicJob, Service, tombstones
from evenhand.service.access import require
from evenhand.service.expiry import Retention
from evenhand.settings import Environment
from evenhand.store import erasures
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables import identity
from evenhand.store.tables.erasures import open_erasures
from evenhand_ingest.erasing import Eraser
from evenhand_ingest.expired_letters import expire_dead_letters

_RESUME_SECONDS = 5
_ALIGN_SECONDS = 10


class ErasureSettings(Environment):
    erasure_wait: float = Field(
        default=20, ge=0, le=600, description="Seconds that a DELETE waits for every service."
    )


class Erasure(BaseModel):
    status: Literal["erased", "erasing"]
    waiting_for: list[str] = Field(description="What has not finished; it will, unasked.")


def _alignment(context: Context) -> PeriodicJob:
    """For a store or a broker that is put back under running services."""
    stored, aligned = sa.select(sa.func.count()).select_from(identity.tombstones), None

    async def counts() -> object:
        published = (await context.bus.jetstream.stream_info(TOMBSTONES.name)).state.messages
        return published, await context.store.read(lambda db: db.scalar(stored))

    async def align() -> None:
        nonlocal aligned
        if (before := await counts()) != aligned:
            await tombstones.align(context.store, context.bus, every_table=False)
            aligned = before if before == await counts() else None

    return PeriodicJob(align, _ALIGN_SECONDS)


async def build(context: Context) -> Service:
    await context.store.write(erasures.announce_anew)
    pseudonyms = await context.store.read(Pseudonyms.stored)
    eraser, patience = Eraser(context.store, context.bus), ErasureSettings.load().erasure_wait
    router = APIRouter(prefix="/v1", tags=["students"])

    @router.delete(
        "/students/{student_id:path}",
        dependencies=[require("admin")],
        responses={202: {"model": Erasure, "description": "It goes on unasked."}},
    )
    async def erase_student(student_id: Id, response: Response) -> Erasure:
        """Erase the student for good. 200 once nothing is left; 202 while something is behind."""
        behind = await eraser.erase(pseudonyms.student(student_id), patience)
        if behind:
            response.status_code = status.HTTP_202_ACCEPTED
        return Erasure(status="erasing" if behind else "erased", waiting_for=behind)

    unfinished = Gauge(
        "evenhand_erasures_unfinished", "Erasures still under way.", registry=context.registry
    )
    oldest = Gauge(
        "evenhand_erasure_oldest_seconds", "The age of the oldest.", registry=context.registry
    )

    async def resume() -> None:
        waiting = sa.select(sa.func.count(), sa.func.min(open_erasures.c.asked_at))
        waiting = waiting.where(open_erasures.c.finished_at.is_(None))
        count, since = await context.store.read(lambda db: db.execute(waiting).one())
        unfinished.set(count)
        oldest.set((now() - since).total_seconds() if since else 0)
        await eraser.resume()

    retention = Retention.load()
    expire = PeriodicJob(
        lambda: expire_dead_letters(context.bus, retention.cutoff), retention.sweep_seconds
    )
    chores = [_alignment(context), PeriodicJob(resume, _RESUME_SECONDS), expire]
    return Service(routers=[router], chores=chores)
