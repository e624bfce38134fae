"""Erasure within the store: the tombstone, and the rows that it stands for."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.store.database import insert_new, upsert, wait_for_writers
from evenhand.store.schema import metadata
from evenhand.store.tables.identity import open_erasures, tombstones

_KEYS_AT_ONCE = 500
_UNFINISHED = open_erasures.c.finished_at.is_(None)


def tables_about_students(owner: str | None = None) -> list[sa.Table]:
    return [
        table
        for table in reversed(metadata.sorted_tables)
        if owner in (None, table.info["owner"])
        and "student_key" in table.c
        and table is not tombstones
    ]


def everyone_erased(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(tombstones.c.student_key)))


def begin(connection: sa.Connection, *student_keys: str) -> None:
    """Once this commits, nothing more is written about them, and ingest sees to the rest."""
    wait_for_writers(connection)
    stones = [{"student_key": key, "erased_at": now()} for key in student_keys]
    insert_new(connection, tombstones, stones)
    fresh = {"asked_at": now(), "sequence": None, "finished_at": None}
    upsert(connection, open_erasures, [{"erased_key": key, **fresh} for key in student_keys])


def erase_again(connection: sa.Connection, student_keys: Collection[str]) -> int:
    """Erase those whom a restored store has no tombstone for; gives how many that was.

    Every service's rows go at once, so that none is served before its owner has caught up.
    """
    back = set(student_keys) - everyone_erased(connection)
    halfway = connection.scalars(sa.select(open_erasures.c.erased_key).where(_UNFINISHED))
    if not (keys := sorted(back.union(halfway))):
        return 0
    begin(connection, *keys)
    for some in in_batches(keys):
        for table in tables_about_students():
            connection.execute(table.delete().where(table.c.student_key.in_(some)))
    empty_caches(connection)
    return len(back)


def empty_caches(connection: sa.Connection) -> None:
    """Their sums may count rows that have been deleted behind the monitor's back."""
    for table in reversed(metadata.sorted_tables):
        if table.info.get("cache"):
            connection.execute(table.delete())


def in_batches(keys: Collection[str]) -> Iterator[list[str]]:
    """As many at a time as one statement may name."""
    ordered = sorted(keys)
    for start in range(0, len(ordered), _KEYS_AT_ONCE):
        yield ordered[start : start + _KEYS_AT_ONCE]
