"""Seeing an erasure through: the tombstone, the streams, and every service's tables.

Each step is safe to repeat, and the erasure's row says which are left, so any replica can finish
what a crashed one began.
"""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from evenhand.bus.connection import BROKER_ERRORS, Bus, BusMessage
from evenhand.bus.purging import purge
from evenhand.bus.topology import ERASURE_QUEUES, ERASURES, INBOX, STREAMS, TOMBSTONES
from evenhand.errors import UnavailableError
from evenhand.events.internal import StudentErased, now
from evenhand.service import tombstones
from evenhand.store import Store
from evenhand.store.erasures import begin
from evenhand.store.journal import empty_journal
from evenhand.store.tables.erasures import open_erasures

log = logging.getLogger(__name__)

# A worker that passed its tombstone check just before the erasure may publish just after it.
LAST_SWEEP_AFTER = timedelta(minutes=2)
_POLL_SECONDS = 0.1
_BATCH = 200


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
        places = await self._announced(student_key)
        deadline = now() + timedelta(seconds=patience)
        while (behind := await self._behind(*places)) and now() < deadline:  # noqa: ASYNC110 (the broker cannot tell us)
            await asyncio.sleep(_POLL_SECONDS)
        if behind:
            return behind
        await self._purge(student_key)
        if not await empty_journal(self.store):
            return ["store"]
        await self._note(student_key, finished_at=now())
        return []

    async def _announced(self, student_key: str) -> tuple[int, int]:
        """The erasure's place in its stream, and where the inbox then ended."""
        stored = open_erasures.select().filter_by(erased_key=student_key)
        row = await self.store.read(lambda db: db.execute(stored).first())
        if row and row.sequence is not None:
            return row.sequence, row.inbox_sequence or 0
        await tombstones.copy(self.store, self.bus, student_key)
        await self._purge(student_key)  # first, so that no more of it goes to a model
        inbox = (await self.bus.jetstream.stream_info(INBOX.name)).state.last_seq
        letter = BusMessage.of(StudentErased(student_key=student_key))
        ack = await self.bus.jetstream.publish(letter.subject, letter.body)
        await self._note(student_key, sequence=ack.seq, inbox_sequence=inbox)
        return ack.seq, inbox

    async def _behind(self, sequence: int, inbox_sequence: int) -> list[str]:
        """The services that have not yet acknowledged the erasure.

        The inbox cannot be purged by student, so all that it held must have been handled.
        """
        inbox = (await self.bus.jetstream.stream_info(INBOX.name)).state
        behind = ["inbox"] if inbox.messages and inbox.first_seq <= inbox_sequence else []
        for service, queue in ERASURE_QUEUES.items():
            floor = (await self.bus.jetstream.consumer_info(ERASURES.name, queue.name)).ack_floor
            if floor is None or floor.stream_seq < sequence:
                behind.append(service)
        return behind

    async def _purge(self, student_key: str) -> None:
        for stream in STREAMS:
            if stream not in (INBOX, ERASURES, TOMBSTONES):
                await purge(self.bus, stream, student_key)

    async def _close(self, student_key: str) -> None:
        await self._purge(student_key)
        done = open_erasures.delete().filter_by(erased_key=student_key)
        await self.store.write(
            lambda db: db.execute(done.where(open_erasures.c.finished_at.is_not(None)))
        )

    async def _note(self, student_key: str, **progress: object) -> None:
        noted = open_erasures.update().filter_by(erased_key=student_key).values(**progress)
        await self.store.write(lambda db: db.execute(noted))
