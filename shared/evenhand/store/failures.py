"""Sorting a database's errors by what should happen next.

The drivers' classes do not say: an `OperationalError` may be an outage, a missing table or one
row that is too large. An outage is waited out. A fault in the set-up stops the service, as it
would otherwise turn the whole backlog into dead letters. Anything else belongs to one message.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from evenhand.errors import EvenhandError, SetupError, UnavailableError

_READ_ONLY = "25006"
# SQLSTATEs and their classes: connection, rollback, resources, lock, operator, system.
_POSTGRES_AWAY = ("08", "40", "53", "55P03", "57", "58", _READ_ONLY)
# No right, no such table, no such column, damage.
_POSTGRES_WRONG = ("42501", "42P01", "42703", "XX001", "XX002")
_SQLITE_AWAY = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PROTOCOL,
}
_SQLITE_WRONG = {
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}
_SQLITE_SCHEMA = ("no such table", "no such column", "has no column named")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except sa.exc.TimeoutError as error:
        raise UnavailableError("The store is not available: no connection is free.") from error
    except sa.exc.DBAPIError as error:
        if ours := _ours(error):
            raise ours from error
        raise


def leave_a_standby(context: sa.engine.ExceptionContext) -> None:
    """After a failover, pooled connections still answer pings but can no longer write."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _ours(error: sa.exc.DBAPIError) -> EvenhandError | None:
    cause = str(error.orig).partition("\n")[0]
    if isinstance(error.orig, sqlite3.Error):
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        away = code in _SQLITE_AWAY
        wrong = code in _SQLITE_WRONG or any(words in cause for words in _SQLITE_SCHEMA)
    elif state := getattr(error.orig, "sqlstate", None):
        away, wrong = state.startswith(_POSTGRES_AWAY), state in _POSTGRES_WRONG
    else:  # no server has answered
        away, wrong = isinstance(error, (sa.exc.OperationalError, sa.exc.InterfaceError)), False
    if away or error.connection_invalidated:  # a server's timeout ends a session under any code
        return UnavailableError(f"The store is not available: {cause}")
    return SetupError(f"The store cannot be used: {cause}.") if wrong else None
