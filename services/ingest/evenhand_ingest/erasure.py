"""Erasing a student on request, and expiring the transcripts that sit in dead letters.

Each step is safe to repeat, and the erasure's row says which are left, so any replica can finish
what a crashed one began.
"""

import asyncio
import hashlib
import json
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter, Response, status
from nats.js.errors import APIError
from prometheus_client import Gauge
from pydantic import BaseModel, Field

from evenhand.bus import dead_letters
from evenhand.bus.confirming import is_confirmed
from evenhand.bus.connection import BROKER_ERRORS, TICKET, Bus, BusMessage
from evenhand.bus.purging import purge_everywhere, purge_retired_lane
from evenhand.bus.topology import DEAD, ERASURE_QUEUES, INBOX, INGEST_INBOX, TOMBSTONES
from evenhand.errors import UnavailableError
from evenhand.events.inbound import Id
from evenhand.events.internal import StudentErased, Work, now
from evenhand.service import Context, PeriodicJob, Service, tombstones
from evenhand.service.access import require
from evenhand.service.erasure import Retention
from evenhand.settings import Environment
from evenhand.store import Store
from evenhand.store.database import empty_journal
from evenhand.store.erasures import begin
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables import identity
from evenhand.store.tables.identity import open_erasures
from evenhand_ingest import misfiling

log = logging.getLogger(__name__)
# A worker that passed its tombstone check just before the erasure may publish just after it.
LAST_SWEEP_AFTER = timedelta(minutes=2)
_POLL_SECONDS = 0.1
_BATCH = 200
# Up to 0.2.0, a rejection from the inbox named its session where no erasure could find it.
_UNFILED = f"evenhand.dead.{INGEST_INBOX.name}.unknown"
_SESSION = re.compile(r"""^session ('(?:[^'\\]|\\.)*'|".*?"|['"].{199}|.*?): """)
_RESUME_SECONDS = 5
_ALIGN_SECONDS = 10


@dataclass(frozen=True)
class Eraser:
    store: Store
    bus: Bus

    async def erase(self, student_key: str, patience: float) -> list[str]:
        """Gives what has not finished after `patience` seconds; `resume` carries on from there."""
        await self.store.write(lambda db: begin(db, student_key))
        try:
            return await self._advance(student_key, patience)
        except (*BROKER_ERRORS, UnavailableError) as error:
            log.warning("An erasure is waiting: %s", error)
            return ["broker"]

    async def resume(self) -> None:
        finished_at = open_erasures.c.finished_at
        due = (
            sa.select(open_erasures.c.erased_key, finished_at)
            .where(finished_at.is_(None) | (finished_at < now() - LAST_SWEEP_AFTER))
            .order_by(open_erasures.c.asked_at)
            .limit(_BATCH)
        )
        for student_key, finished in await self.store.read(lambda db: db.execute(due).all()):
            await (self._close(student_key) if finished else self._advance(student_key, 0))

    async def _advance(self, student_key: str, patience: float) -> list[str]:
        ticket, inbox_end = await self._announced(student_key)
        deadline = now() + timedelta(seconds=patience)
        while (behind := await self._behind(ticket, inbox_end)) and now() < deadline:  # noqa: ASYNC110 (nothing can tell us)
            await asyncio.sleep(_POLL_SECONDS)
        if behind:
            return behind
        await purge_everywhere(self.bus, [student_key])
        if not await empty_journal(self.store):
            return ["store"]
        await self._note(student_key, finished_at=now())
        return []

    async def _announced(self, student_key: str) -> tuple[str, int]:
        """The ticket that each service confirms, and where the inbox ended when it was sent."""
        stored = open_erasures.select().filter_by(erased_key=student_key)
        row = await self.store.read(lambda db: db.execute(stored).first())
        asked_at = row.asked_at if row else now()
        ticket = hashlib.sha256(f"{student_key} {asked_at}".encode()).hexdigest()
        if row and row.sequence is not None and not await self._is_lost(ticket):
            return ticket, row.inbox_sequence or 0
        await tombstones.copy(self.store, self.bus, student_key)
        await purge_everywhere(self.bus, [student_key])  # first, so that no more goes to a model
        await misfiling.purge_streams(self.store, self.bus)  # some may be under another's key
        inbox = (await self.bus.jetstream.stream_info(INBOX.name)).state.last_seq
        message = BusMessage.of(StudentErased(student_key=student_key))
        ack = await self.bus.jetstream.publish(
            message.subject, message.body, headers={TICKET: ticket}
        )
        await self._note(student_key, sequence=ack.seq, inbox_sequence=inbox)
        return ticket, inbox

    async def _is_lost(self, ticket: str) -> bool:
        """Whether a service has not confirmed it, though nothing waits in its queue."""
        for queue in map(ERASURE_QUEUES.__getitem__, await self._unconfirmed_by(ticket)):
            state = await self.bus.jetstream.consumer_info(queue.stream.name, queue.name)
            if not (state.num_pending or state.num_ack_pending):
                return True
        return False

    async def _behind(self, ticket: str, inbox_sequence: int) -> list[str]:
        """The inbox cannot be purged by student, so all that it held must have been handled."""
        inbox = (await self.bus.jetstream.stream_info(INBOX.name)).state
        behind = ["inbox"] if inbox.messages and inbox.first_seq <= inbox_sequence else []
        return behind + await self._unconfirmed_by(ticket)

    async def _unconfirmed_by(self, ticket: str) -> list[str]:
        """The store is asked, since a broker that has lost its data reuses its numbers."""
        each = sa.select(*(is_confirmed(ticket, service) for service in ERASURE_QUEUES))
        found = await self.store.read(lambda db: db.execute(each).one())
        return [service for service, done in zip(ERASURE_QUEUES, found, strict=True) if not done]

    async def _close(self, student_key: str) -> None:
        await purge_everywhere(self.bus, [student_key])
        done = open_erasures.delete().filter_by(erased_key=student_key)
        await self.store.write(
            lambda db: db.execute(done.where(open_erasures.c.finished_at.is_not(None)))
        )

    async def _note(self, student_key: str, **progress: object) -> None:
        noted = open_erasures.update().filter_by(erased_key=student_key).values(**progress)
        await self.store.write(lambda db: db.execute(noted))


async def expire_dead_letters(bus: Bus, cutoff: datetime) -> None:
    async for letter in dead_letters.walk(bus):
        reason = letter.reason
        if letter.stored.subject == _UNFILED:
            reason = _SESSION.sub("", reason)
        expired = letter.stored.body and (arrived := _arrival(letter)) and arrived < cutoff
        if expired or reason != letter.reason:
            headers = {
                dead_letters.SUBJECT: dead_letters.original(letter.stored).subject,
                dead_letters.REASON: reason,
                "Nats-Msg-Id": f"expired-{letter.number}",  # another replica may be here too
            }
            await bus.send(BusMessage(letter.stored.subject, b"", headers))
            with suppress(APIError):  # already gone; else the next sweep finds it again
                await bus.jetstream.delete_msg(DEAD.name, letter.number)


def _arrival(letter: dead_letters.DeadLetter) -> datetime | None:
    try:
        event = json.loads(letter.stored.content)
        return Work.model_validate(event.get("request", event)["work"]).accepted_at
    except Exception:  # noqa: BLE001 (it may be dead because nothing can read it)
        return letter.died_at


class ErasureSettings(Environment):
    erasure_wait: float = Field(
        default=20,
        ge=0,
        le=600,
        description="Seconds that a request to erase a student waits for every service, before it"
        " answers 202.",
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
    # Not only at the start, since an older monitor may still be sending during an upgrade.
    retire = PeriodicJob(lambda: purge_retired_lane(context.bus), retention.sweep_seconds)
    periodic_jobs = [_alignment(context), PeriodicJob(resume, _RESUME_SECONDS), expire, retire]
    return Service(routers=[router], periodic_jobs=periodic_jobs)
