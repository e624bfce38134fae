"""Receipts: which events have been taken, so that the same one is never taken twice."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from enum import Enum
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.bus.connection import BusMessage
from evenhand.bus.outbox import Due
from evenhand.errors import UnavailableError
from evenhand.results.origin import Origin
from evenhand.store import insert_new
from evenhand.store.database import erased
from evenhand.store.tables.answers import answers
from evenhand.store.tables.ingest import boards, outbox, receipts, sessions
from evenhand_ingest.admission import Admitted
from evenhand_ingest.boards.arrival import rows_of

Key = tuple[str, int]
"""A receipt's key and revision."""

GRACE = timedelta(seconds=15)
"""How long a message in the outbox is left to whoever is publishing it."""


def _chosen(table: sa.Table) -> sa.ColumnElement[bool]:
    return table.c.key.in_(sa.bindparam("_keys")) & (table.c.revision == sa.bindparam("_revision"))


_PUBLISHED = receipts.update().where(_chosen(receipts)).values(published=True, fate=None)
_SENT = outbox.delete().where(_chosen(outbox))


class _Receipt(NamedTuple):
    digest: str
    accepted_at: datetime
    published: bool = False
    fate: str | None = None


class Novelty(Enum):
    NEW = "new"
    """Stored but not known to be published: new, or left over from a try that failed."""
    DUPLICATE = "duplicate"
    CONFLICT = (
        "an event with this key and revision was accepted with different content; "
        "to correct it, send a higher `revision`, or use --update (`?update=true`)"
    )
    ERASED = "this student has been erased"


def record(
    connection: sa.Connection, batch: Sequence[tuple[Admitted, BusMessage]], now: datetime
) -> tuple[list[Novelty], list[tuple[Admitted, BusMessage]]]:
    """Store what is new; gives how each event stands, and the messages put in the outbox."""
    gone = erased(connection, {item.event.student_key for item, _ in batch})
    firsts: dict[Key, Admitted] = {}
    for item, _ in batch:
        if item.event.student_key not in gone:
            firsts.setdefault(key_of(item), item)
    # In key order, so that two replicas with overlapping batches cannot deadlock.
    rows = [_receipt(firsts[key], now) for key in sorted(firsts)]
    if insert_new(connection, receipts, rows) == len(rows):  # as usual: nothing to read back
        stored = {key: _Receipt(item.digest, now) for key, item in firsts.items()}
    else:
        stored = _locked(connection, firsts)

    def novelty(item: Admitted) -> Novelty:
        if item.event.student_key in gone:
            return Novelty.ERASED
        if (receipt := stored.get(key_of(item))) is None:
            raise UnavailableError("The same event has just been refused elsewhere.")
        if receipt.digest != item.digest:
            return Novelty.CONFLICT
        wanted = not receipt.published or receipt.fate == "lost"
        return Novelty.NEW if wanted and firsts[key_of(item)] is item else Novelty.DUPLICATE

    novelties = [novelty(item) for item, _ in batch]
    new = [
        (item, message.anew() if stored[key_of(item)].fate == "lost" else message)
        for (item, message), how in zip(batch, novelties, strict=True)
        if how is Novelty.NEW
    ]
    for table, rows in _contents([item for item, _ in new]):
        insert_new(connection, table, rows)
    insert_new(connection, outbox, [_waiting(item, message, now) for item, message in new])
    return novelties, new


def latest(connection: sa.Connection, keys: Collection[str]) -> dict[str, tuple[int, str]]:
    """The highest revision of each of these events that has been taken, and its digest."""
    query = sa.select(receipts.c.key, receipts.c.revision, receipts.c.digest)
    rows = connection.execute(query.where(receipts.c.key.in_(keys)).order_by(receipts.c.revision))
    return {key: (revision, digest) for key, revision, digest in rows}


def mark_published(connection: sa.Connection, keys: Collection[Key]) -> bool:
    """False if a receipt is gone: its student was erased, or another replica withdrew it."""
    if connection.dialect.name == "postgresql":  # an update takes its locks in any order
        _locked(connection, keys)
    found = 0
    for revision, same in groupby(sorted(keys, key=itemgetter(1)), itemgetter(1)):
        chosen = {"_keys": [key for key, _ in same], "_revision": revision}
        found += connection.execute(_PUBLISHED, chosen).rowcount
        connection.execute(_SENT, chosen)
    return found == len(keys)


def withdraw(connection: sa.Connection, batch: Sequence[Admitted], recorded_at: datetime) -> None:
    """Take back what one call to `record` added, once the broker is known to have refused it."""
    stored = _locked(connection, [key_of(item) for item in batch])
    ours = {k for k, row in stored.items() if not row.published and row.accepted_at == recorded_at}
    keys = [{"key": key, "revision": revision} for key, revision in ours]
    contents = _contents([item for item in batch if key_of(item) in ours])
    for table, rows in (*contents, (outbox, keys), (receipts, keys)):
        _for_each(connection, table.delete(), rows)


def overdue(connection: sa.Connection, most: int) -> Due[Key]:
    """Messages that nobody saw into JetStream. Each is put off, so that none blocks the rest."""
    now = datetime.now(UTC)
    due = sa.select(outbox).where(outbox.c.due_at <= now).order_by(outbox.c.due_at).limit(most)
    rows = connection.execute(due.with_for_update(skip_locked=True)).all()
    _for_each(connection, outbox.update().values(due_at=now + GRACE), [r._asdict() for r in rows])
    gone = erased(connection, {row.student_key for row in rows})
    return {
        (row.key, row.revision): [BusMessage(row.subject, row.body, row.headers)]
        for row in rows
        if row.student_key not in gone
    }


def key_of(item: Admitted) -> Key:
    return item.key, item.revision


def _contents(batch: Sequence[Admitted]) -> Iterator[tuple[sa.Table, list[dict[str, Any]]]]:
    yield sessions, [item.session for item in batch if item.session]
    yield boards, [row for item in batch if item.boards for row in rows_of(item.event, item.boards)]
    yield answers, [item.answer for item in batch if item.answer]


def _locked(connection: sa.Connection, keys: Collection[Key]) -> dict[Key, _Receipt]:
    """The receipts, locked in key order. Every writer takes them before any other row."""
    query = sa.select(*receipts.primary_key, *(receipts.c[name] for name in _Receipt._fields))
    query = query.where(receipts.c.key.in_({key for key, _ in keys}))
    rows = connection.execute(query.order_by(*receipts.primary_key).with_for_update())
    wanted = set(keys)
    return {
        (key, number): _Receipt(*rest) for key, number, *rest in rows if (key, number) in wanted
    }


def _for_each(
    connection: sa.Connection, change: sa.Update | sa.Delete, rows: Sequence[dict[str, Any]]
) -> None:
    """Apply `change` to the rows with these primary keys."""
    if rows:
        columns = list(change.table.primary_key)
        chosen = change.where(*(column == sa.bindparam(f"_{column.name}") for column in columns))
        connection.execute(chosen, [{f"_{c.name}": row[c.name] for c in columns} for row in rows])


def _receipt(item: Admitted, now: datetime) -> dict[str, object]:
    origin = Origin.of_event(item.event)
    return {
        "key": item.key,
        "revision": item.revision,
        "type": item.type,
        "student_key": item.event.student_key,
        "digest": item.digest,
        "accepted_at": now,
        "published": False,
        **{name: getattr(origin, name, None) for name in ("name", "grader", "taken_at")},
    }


def _waiting(item: Admitted, message: BusMessage, now: datetime) -> dict[str, object]:
    return {
        "key": item.key,
        "revision": item.revision,
        "student_key": item.event.student_key,
        "subject": message.subject,
        "headers": dict(message.headers),
        "body": message.body,
        "due_at": now + GRACE,
    }
