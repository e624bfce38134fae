"""SQLite's write-ahead log, which holds old copies of pages until it is emptied."""

import asyncio
import sqlite3
from contextlib import closing

from evenhand.store.database import Store

_WAIT_SECONDS = 2


async def empty_journal(store: Store) -> bool:
    """False if a long reader is in the way. PostgreSQL recycles its own log."""
    if not store.is_sqlite:
        return True
    return await asyncio.to_thread(_checkpoint, str(store.engine.url.database))


def _checkpoint(path: str) -> bool:
    # A connection of its own, because writers wait for as long as the checkpoint does.
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as connection:
        try:
            busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.OperationalError:
            return False
    return not busy
