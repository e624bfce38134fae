"""Transcribing a session's images, and then sending it on to be graded."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from evenhand.bus.consumer import Subscription, each_queued
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import INGEST_BOARDS, INGEST_OLD_BOARDS
from evenhand.events.internal import BoardsReceived, GradingRequested, Work
from evenhand.service import Context, Service
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.schema import ARRIVAL
from evenhand.store.tables.ingest import boards, sessions
from evenhand_ingest.boards.arrival import Board, redactor_for
from evenhand_ingest.boards.transcribing import SessionWithBoards, Transcriber, joined
from evenhand_ingest.redaction import roster
from evenhand_ingest.settings import WhiteboardSettings


@dataclass(frozen=True)
class _Reader:
    context: Context
    pseudonyms: Pseudonyms
    transcriber: Transcriber | None

    async def handle(self, received: BoardsReceived, queued: QueuedWork | None) -> None:
        key, store = received.student_key, self.context.store
        if self.transcriber:  # else images have been turned off since these arrived
            await self._transcribe(received, self.transcriber, queued)
        whole = await store.write_about(key, partial(_joined_and_kept, received=received))
        await self.context.bus.publish(whole.event, f"{received.request.work.id}-boards")

    async def _transcribe(
        self, received: BoardsReceived, transcriber: Transcriber, queued: QueuedWork | None
    ) -> None:
        """Each is kept as it is read, so that an outage does not pay for it twice."""
        key, store, work = received.student_key, self.context.store, received.request.work
        known = await store.read(lambda db: roster.stored(db, [key]))
        redact = redactor_for(received, known, self.pseudonyms)
        waiting = _of(work, boards) & (boards.c.status == "waiting")
        first = (
            sa.select(boards.c.number, boards.c.image).where(waiting).order_by("number").limit(1)
        )
        while row := await store.read_about(key, lambda db: db.execute(first).first()):
            text = await transcriber.text(
                row.image, redact, live=work.lane == "live", queued=queued
            )
            keep = boards.update().where(waiting, boards.c.number == row.number)
            keep = keep.values(
                status="read" if text else "unreadable",
                text=sa.case((boards.c[ARRIVAL].is_not(None), text)),
                model=transcriber.version,
            )
            await store.write_about(key, partial(sa.Connection.execute, statement=keep))


def _joined_and_kept(connection: sa.Connection, received: BoardsReceived) -> SessionWithBoards:
    """Once the transcript is stored whole, probes and regrades need no image."""
    work = received.request.work
    own, session = _of(work, boards), _of(work, sessions)
    connection.execute(boards.delete().where(own, boards.c.status == "waiting"))
    found = sa.select(boards.c.number, boards.c.role, boards.c.after, boards.c.text).where(own)
    rows = connection.execute(found.order_by("number")).all()
    whole = joined(received, [Board(r.role, r.after, None) for r in rows], [r.text for r in rows])
    for row, place in zip(rows, whole.places, strict=True):
        placed = boards.update().where(own, boards.c.number == row.number).values(turn=place)
        connection.execute(placed)
    change: dict[str, Any] = {"images": whole.counts}
    if isinstance(whole.event, GradingRequested):
        unexpired = sessions.update().where(session, sessions.c[ARRIVAL].is_not(None))
        connection.execute(unexpired.values(turns=whole.event.turns))
    else:
        change["ineligible"] = whole.event.final.reason
    connection.execute(sessions.update().where(session).values(change))
    return whole


def _of(work: Work, table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.session_id == work.session_id) & (table.c.revision == work.revision)


async def build(context: Context) -> Service:
    transcriber = await Transcriber.open(context.models, WhiteboardSettings.load())
    reader = _Reader(context, await context.store.read(Pseudonyms.stored), transcriber)
    workers = transcriber.model.gate.places if transcriber else 1
    handle, queues = each_queued(BoardsReceived, reader.handle), (INGEST_BOARDS, INGEST_OLD_BOARDS)
    return Service([Subscription(queue, handle, workers) for queue in queues])
