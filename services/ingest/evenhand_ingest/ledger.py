"""Receipts: which events have been taken, so that the same one is never taken twice."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum

import sqlalchemy as sa

from evenhand.store import insert_new
from evenhand.store.database import erased
from evenhand.store.tables.ingest import receipts, sessions
from evenhand_ingest.admission import Admitted


class Standing(Enum):
    NEW = "new"
    """Stored but not known to be published: new, or left over from a try that failed."""
    DUPLICATE = "duplicate"
    CONFLICT = (
        "an event with this key and revision was accepted with different content; "
        "to correct it, send a higher `revision`"
    )
    ERASED = "this student has been erased"


def record(connection: sa.Connection, batch: Sequence[Admitted], now: datetime) -> list[Standing]:
    """Store what is new, and say how each event stands."""
    gone = erased(connection, {item.event.student_key for item in batch})
    firsts: dict[tuple[str, int], Admitted] = {}
    for item in batch:
        if item.event.student_key not in gone:
            firsts.setdefault((item.key, item.revision), item)
    # In key order, so that two replicas with overlapping batches cannot deadlock.
    insert_new(connection, receipts, [_receipt(firsts[key], now) for key in sorted(firsts)])
    found = connection.execute(
        sa.select(receipts).where(receipts.c.key.in_({k for k, _ in firsts}))
    )
    stored = {(row.key, row.revision): row for row in found}

    def standing(item: Admitted) -> Standing:
        if item.event.student_key in gone:
            return Standing.ERASED
        receipt = stored[item.key, item.revision]
        if receipt.digest != item.digest:
            return Standing.CONFLICT
        first = firsts[item.key, item.revision] is item
        return Standing.NEW if first and not receipt.published else Standing.DUPLICATE

    standings = [standing(item) for item in batch]
    new = (item for item, how in zip(batch, standings, strict=True) if how is Standing.NEW)
    insert_new(connection, sessions, [item.session for item in new if item.session])
    return standings


def mark_published(connection: sa.Connection, batch: Sequence[Admitted]) -> None:
    connection.execute(
        receipts.update()
        .where(receipts.c.key == sa.bindparam("k"), receipts.c.revision == sa.bindparam("r"))
        .values(published=True),
        [{"k": key, "r": revision} for key, revision in sorted((i.key, i.revision) for i in batch)],
    )


def _receipt(item: Admitted, now: datetime) -> dict[str, object]:
    return {
        "key": item.key,
        "revision": item.revision,
        "type": item.type,
        "student_key": item.event.student_key,
        "digest": item.digest,
        "accepted_at": now,
        "published": False,
    }
