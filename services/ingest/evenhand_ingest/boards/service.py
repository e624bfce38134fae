"""Transcribing a session's images, and then sending it on to be graded.

A regrade comes here too, so that the images that were not read are tried again. A reviewer's
own readings are taken from their decision, and go the same way.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from evenhand.bus import confirming
from evenhand.bus.connection import BusMessage
from evenhand.bus.consumer import Subscription, each_queued
from evenhand.bus.queued_work import QueuedWork
from evenhand.bus.topology import INGEST_BOARDS, INGEST_OLD_BOARDS, INGEST_REGRADED_BOARDS
from evenhand.errors import StudentErasedError
from evenhand.events.internal import BoardsReceived, GradingRequested, SessionAssessed, Work
from evenhand.results.precedence import regrade_for
from evenhand.results.regrades import request_of
from evenhand.results.stored import BOARD_LINE_END
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.schema import ARRIVAL
from evenhand.store.tables.ingest import boards, sessions
from evenhand.store.tables.reports import decisions
from evenhand.transcript import Turn
from evenhand_ingest.boards.arrival import Board, redactor_for, words_in
from evenhand_ingest.boards.transcribing import (
    Transcriber,
    joined,
    typed_turns,
    without_other_words,
)
from evenhand_ingest.redaction import roster
from evenhand_ingest.settings import WhiteboardSettings

_CORRECTIONS_SECONDS = 1
_decided = decisions.c
_UNSENT_CORRECTIONS = (
    sa.select(sessions, _decided.review, _decided.readings)
    .where(_decided.readings.is_not(None), sessions.c.turns.is_not(None))
    .where(sessions.c.session_id == _decided.session_id, sessions.c.revision == _decided.revision)
    .where(
        ~sa.exists().where(
            boards.c.session_id == _decided.session_id,
            boards.c.revision == _decided.revision,
            boards.c.review >= _decided.review,
        )
    )
    .order_by(_decided.review)
)


@dataclass(frozen=True)
class _Reader:
    context: Context
    pseudonyms: Pseudonyms
    transcriber: Transcriber | None

    async def handle(self, received: BoardsReceived, queued: QueuedWork | None) -> None:
        key, store = received.student_key, self.context.store
        if self.transcriber:  # else images have been turned off since these arrived
            await self._transcribe(received, self.transcriber, queued)
        onward = await store.write_about(key, partial(_read, received=received))
        await self.context.bus.publish(onward, f"{received.request.work.id}-boards")

    async def _transcribe(
        self, received: BoardsReceived, transcriber: Transcriber, queued: QueuedWork | None
    ) -> None:
        """Each is kept as it is read, so that an outage does not pay for it twice."""
        key, store, work = received.student_key, self.context.store, received.request.work
        redact = await self._redactor(received)
        due = ("waiting", "unreadable") if work.purpose == "regrade" else ("waiting",)
        unread = _of(work, boards) & boards.c.status.in_(due)
        following = sa.select(boards.c.number, boards.c.image).order_by("number").limit(1)
        query = following.where(unread)
        while row := await store.read_about(key, partial(_first, query=query)):
            number, image = row.number, row.image
            text = await transcriber.text(image, redact, live=work.lane == "live", queued=queued)
            keep = boards.update().where(unread, boards.c.number == number)
            keep = keep.values(
                status="read" if text else "unreadable",
                text=sa.case((boards.c[ARRIVAL].is_not(None), text)),
                model=transcriber.version,
                turn=None,  # until it is in the stored transcript
            )
            await store.write_about(key, partial(sa.Connection.execute, statement=keep))
            query = following.where(unread, boards.c.number > number)

    async def take_corrections(self) -> None:
        for row in await self.context.store.read(lambda db: db.execute(_UNSENT_CORRECTIONS).all()):
            with suppress(StudentErasedError):
                await self._correct(row)

    async def _correct(self, row: sa.Row[Any]) -> None:
        """The boards are marked last, so that after a crash all of this is done again."""
        key, store, request = row.student_key, self.context.store, request_of(row, "regrade")
        work = regrade_for(request.work, row.review)
        request = request.model_copy(update={"work": work})
        received = BoardsReceived(student_key=key, request=request, images=sum(row.images.values()))
        redact = await self._redactor(received)
        texts = {
            int(number): redact(BOARD_LINE_END.join(reading.splitlines()))
            for number, reading in row.readings.items()
        }
        onward = await store.write_about(key, partial(_corrected, received=received, texts=texts))
        await self.context.bus.send(message := BusMessage.of(onward, f"{work.id}-boards"))
        await store.write(lambda db: confirming.keep(db, "ingest", [message]))
        sent = boards.update().where(_of(work, boards), boards.c.number.in_(texts))
        await store.write(lambda db: db.execute(sent.values(review=row.review)))

    async def _redactor(self, received: BoardsReceived) -> Callable[[str], str]:
        known = await self.context.store.read(lambda db: roster.stored(db, [received.student_key]))
        redact = redactor_for(received, known, self.pseudonyms)
        if received.request.work.purpose != "regrade":
            return redact
        # The session's names were not kept, but its de-identified transcript holds none of them.
        safe = words_in(received.request.turns)
        return lambda text: redact(without_other_words(text, safe))


def _first(connection: sa.Connection, query: sa.Select[Any]) -> sa.Row[Any] | None:
    return connection.execute(query).first()


def _corrected(
    connection: sa.Connection, received: BoardsReceived, texts: Mapping[int, str]
) -> GradingRequested | SessionAssessed:
    work = received.request.work
    if (typed := _typed(connection, work)) is None:
        return received.request
    for number, text in texts.items():
        board = boards.update().where(_of(work, boards), boards.c.number == number)
        connection.execute(board.values(status="read" if text else "unreadable", text=text))
    return _joined_and_kept(connection, received, typed)


def _read(
    connection: sa.Connection, received: BoardsReceived
) -> GradingRequested | SessionAssessed:
    request = received.request
    typed = _typed(connection, request.work) if request.work.purpose == "regrade" else request.turns
    return request if typed is None else _joined_and_kept(connection, received, typed)


def _joined_and_kept(
    connection: sa.Connection, received: BoardsReceived, typed: tuple[Turn, ...]
) -> GradingRequested | SessionAssessed:
    """Once the transcript is stored whole, probes and regrades need no image.

    It is stored even if too little could be read to grade, since the student may appeal.
    """
    request, work = received.request.model_copy(update={"turns": typed}), received.request.work
    received = received.model_copy(update={"request": request})
    own, session = _of(work, boards), _of(work, sessions)
    connection.execute(boards.delete().where(own, boards.c.status == "waiting"))
    found = sa.select(boards.c.number, boards.c.role, boards.c.after, boards.c.text).where(own)
    rows = connection.execute(found.order_by("number")).all()
    texts = [row.text or "" for row in rows]
    whole = joined(received, [Board(row.role, row.after, None) for row in rows], texts)
    for row, place in zip(rows, whole.places, strict=True):
        placed = boards.update().where(own, boards.c.number == row.number).values(turn=place)
        connection.execute(placed)
    unexpired = sessions.update().where(session, sessions.c[ARRIVAL].is_not(None))
    connection.execute(unexpired.values(turns=whole.turns))
    why_not = whole.event.final.reason if isinstance(whole.event, SessionAssessed) else None
    outcome = sessions.update().where(session).values(images=whole.counts, ineligible=why_not)
    connection.execute(outcome)
    return whole.event


def _typed(connection: sa.Connection, work: Work) -> tuple[Turn, ...] | None:
    """The stored transcript less its boards, or None if it has expired."""
    if (
        stored := connection.scalar(sa.select(sessions.c.turns).where(_of(work, sessions)))
    ) is None:
        return None
    places = sa.select(boards.c.turn).where(_of(work, boards), boards.c.status == "read")
    return typed_turns(list(map(Turn.model_validate, stored)), set(connection.scalars(places)))


def _of(work: Work, table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.session_id == work.session_id) & (table.c.revision == work.revision)


async def build(context: Context) -> Service:
    transcriber = await Transcriber.open(context.models, WhiteboardSettings.load())
    reader = _Reader(context, await context.store.read(Pseudonyms.stored), transcriber)
    workers = transcriber.model.gate.places if transcriber else 1
    handle = each_queued(BoardsReceived, reader.handle)
    queues = INGEST_BOARDS, INGEST_OLD_BOARDS, INGEST_REGRADED_BOARDS
    return Service(
        [Subscription(queue, handle, workers) for queue in queues],
        periodic_jobs=[PeriodicJob(reader.take_corrections, _CORRECTIONS_SECONDS)],
    )
