"""Counting every accepted event, and mending what the broker has lost."""

import asyncio
import json
from collections import Counter
from typing import Any

import sqlalchemy as sa

from evenhand.answers.events import ScoringRequested
from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import Assessment
from evenhand.bus import dead_letters
from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import InputError
from evenhand.events.internal import Event, SessionAssessed, Work
from evenhand.results.origin import ANSWER, SESSION, Origin
from evenhand.results.regrades import request_of
from evenhand.results.stored import latest_assessment
from evenhand.store import Store
from evenhand.store.tables.answers import answers
from evenhand.store.tables.ingest import receipts, sessions
from evenhand.terminal import notes, out
from evenhand_cli.operating.dead_letters import give_up
from evenhand_monitor.analyses.reconciliation import Balance, Books


async def reconcile(store: Store, bus: Bus, *, repair: bool, write_off: bool, as_json: bool) -> int:
    """Gives the number of events that are still unaccounted for."""
    books = Books(store, bus)
    balance = await _settled(books)
    if balance.unaccounted and (repair or write_off):
        if balance.pending and write_off:
            raise InputError("Lost events cannot be told from pending ones. Let the queues empty.")
        lost = await _not_dead_letters(bus, balance)
        if write_off:
            with store.transaction(writes=True) as connection:
                for origin in lost:
                    give_up(connection, origin)
        else:
            await _repair(store, bus, lost)
        balance = await _settled(books)
    counts = {**balance.states, "unaccounted": balance.unaccounted}
    lines = (f"{state:<12}{count:>9}" for state, count in counts.items())
    out.print(json.dumps(counts) if as_json else "\n".join(lines), soft_wrap=True)
    if balance.unaccounted and not repair:
        notes.print("Some events are lost. `evenhand reconcile --repair` recovers what it can.")
    return balance.unaccounted


async def _settled(books: Books) -> Balance:
    if not (balance := await books.look()).unaccounted:
        return balance
    await asyncio.sleep(1)  # work that the critic sends back can slip past one look
    return await books.look()


async def _not_dead_letters(bus: Bus, balance: Balance) -> list[Origin]:
    dead = {
        Origin.of_message(dead_letters.original(letter.stored))
        async for letter in dead_letters.walk(bus)
    }
    rows = sorted(balance.unfinished.values(), key=lambda row: row.accepted_at)
    return [origin for row in rows if (origin := Origin(**row._asdict())) not in dead]


async def _repair(store: Store, bus: Bus, lost: list[Origin]) -> None:
    """One that was only pending is then queued twice, which every stage allows for."""
    queued = 0
    wanted: Counter[str] = Counter()
    since = None
    for origin in lost:
        with store.transaction(writes=True) as connection:
            if (event := _rebuilt(connection, origin)) is None:
                marked = receipts.update().where(origin.receipt).values(fate="lost")
                arrived = connection.scalar(marked.returning(receipts.c.accepted_at))
                wanted[origin.type] += 1
                since = since or arrived
            else:
                origin.set_aside(connection, None)
        if event:
            await bus.send(BusMessage.of(event).anew())
            queued += 1
    notes.print(f"Queued {queued} sessions and answers again.")
    if since:
        kinds = ", ".join(f"{count} {kind}" for kind, count in wanted.items())
        notes.print(
            f"The store has no copy of {kinds}. Have the platform send again all that it has sent "
            f"since {since:%Y-%m-%d %H:%M} UTC, or give them up with --write-off."
        )


def _rebuilt(connection: sa.Connection, origin: Origin) -> Event | None:
    """The message that takes a session or an answer on from where it had got to."""
    if origin.type == ANSWER:
        return _scoring_request(connection, origin)
    if origin.type != SESSION or origin.name is None:
        return None
    if assessed := latest_assessment(connection, origin.name, origin.revision):
        return assessed
    query = sessions.select().filter_by(session_id=origin.name, revision=origin.revision)
    row: sa.Row[Any] = connection.execute(query).one()
    if row.ineligible:
        final = Assessment(status="ineligible", reason=row.ineligible)
        return SessionAssessed(student_key=row.student_key, work=Work(**row._asdict()), final=final)
    return None if row.turns is None else request_of(row, "live")


def _scoring_request(connection: sa.Connection, origin: Origin) -> ScoringRequested | None:
    query = answers.select().filter_by(answer_id=origin.name, revision=origin.revision)
    row = connection.execute(query).first()
    if row is None or row.answer is None:
        return None
    work = Work(
        session_id=row.answer_id,
        revision=row.revision,
        ended_at=row.submitted_at,
        accepted_at=row.accepted_at,
        grader=ANSWER_GRADER,
    )
    return ScoringRequested(
        student_key=row.student_key, work=work, question_id=row.question_id, answer=row.answer
    )
