"""Keeping a copy of a message until those at the end of its route say that they have stored it.

The broker's word is not enough, since it can lose what it has acknowledged. A message has a ticket,
which all the messages of one piece of work share, and the last service confirms that in the store.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

import pydantic_core
import sqlalchemy as sa

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import route_of
from evenhand.events.internal import now
from evenhand.store import insert_new, upsert
from evenhand.store.database import erased
from evenhand.store.misfiled import live_id
from evenhand.store.tables.deliveries import confirmations, unconfirmed


def keep(connection: sa.Connection, sender: str, sent: Sequence[BusMessage]) -> None:
    gone = erased(connection, {message.student_key or "" for message in sent})
    moment = now()
    copies = {m.ticket: _copy(m, moment) for m in sent if m.ticket and m.student_key not in gone}
    # In key order, here and below, so that two replicas cannot deadlock.
    insert_new(connection, unconfirmed[sender], [copies[ticket] for ticket in sorted(copies)])


def _copy(message: BusMessage, moment: datetime) -> dict[str, Any]:
    event = pydantic_core.from_json(message.content)
    work = event.get("request", event).get("work", event)  # a reported score is its own work
    arrived = work.get("accepted_at")
    return {
        "ticket": message.ticket,
        "student_key": message.student_key,
        "work_id": work.get("grader")
        and live_id(work["session_id"], work["revision"], work["grader"]),
        "route": route_of(message.subject),
        "sent_at": moment,
        "words_arrived_at": datetime.fromisoformat(arrived) if arrived else moment,
        "subject": message.subject,
        "headers": dict(message.headers),
        "body": message.body,
    }


def confirm(connection: sa.Connection, service: str, handled: Iterable[BusMessage]) -> None:
    tickets = sorted({message.ticket for message in handled if message.ticket})
    rows = [{"ticket": ticket, "confirmed_at": now()} for ticket in tickets]
    upsert(connection, confirmations[service], rows)


def is_confirmed(ticket: sa.ColumnElement[str] | str, service: str) -> sa.ColumnElement[bool]:
    return sa.exists().where(confirmations[service].c.ticket == ticket)


def forget(connection: sa.Connection, sender: str, tickets: Collection[str]) -> None:
    copies = unconfirmed[sender]
    connection.execute(copies.delete().where(copies.c.ticket.in_(tickets)))
