"""Transactions on SQLite or PostgreSQL, run off the event loop."""

import asyncio
import contextvars
import functools
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pydantic_core
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from evenhand.errors import SetupError, StudentErasedError
from evenhand.settings import Settings
from evenhand.store import failures
from evenhand.store.tables.identity import tombstones

T = TypeVar("T")
Row = Mapping[str, Any]
_RECYCLE_SECONDS = 60
_THREADS = 4  # of each kind: ten processes then fit PostgreSQL's default of 100 connections
# Without these, a server that vanishes holds a thread for as long as TCP takes to give up.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_ERASURE_LOCK = 0x45564E01
# Building a statement costs several times what running it does, so the frequent ones are kept.
_HOLD_OFF_ERASURES = sa.select(sa.func.pg_advisory_xact_lock_shared(_ERASURE_LOCK))
_ERASED = sa.select(tombstones.c.student_key).where(
    tombstones.c.student_key.in_(sa.bindparam("keys"))
)
_WAIT_SECONDS = 2


class Store:
    """`read` and `write` run a function of a connection as one transaction."""

    def __init__(self, url: str | sa.URL) -> None:
        self.engine = _engine(url)
        self.held = ExitStack()
        """What is let go when the store is closed, such as a lock."""
        self._readers = ThreadPoolExecutor(_THREADS, "store")
        # SQLite has one writer at a time; queueing here beats its own sleep-and-retry.
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else _THREADS, "store-writer")

    @classmethod
    def of(cls, settings: Settings) -> "Store":
        if settings.database_url is None:
            raise SetupError(
                "Set EVENHAND_DATABASE_URL, such as postgresql://USER:PASSWORD@HOST/evenhand "
                "or sqlite:///evenhand.db."
            )
        return cls(settings.database_url.get_secret_value())

    @classmethod
    def at(cls, file: Path) -> "Store":
        return cls(sa.URL.create("sqlite", database=str(file)))

    @property
    def is_sqlite(self) -> bool:
        return self.engine.dialect.name == "sqlite"

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        self.held.close()
        self.engine.dispose()

    async def read(self, query: Callable[[sa.Connection], T]) -> T:
        return await self._run(self._readers, query, writes=False)

    async def write(self, change: Callable[[sa.Connection], T]) -> T:
        """For rows about students, use `write_about`, or check `erased` yourself."""
        return await self._run(self._writers, change, writes=True)

    async def read_about(self, student_key: str, query: Callable[[sa.Connection], T]) -> T:
        """Read, unless the student has been erased: that raises `StudentErasedError`."""
        return await self.read(_unless_erased(student_key, query))

    async def write_about(self, student_key: str, change: Callable[[sa.Connection], T]) -> T:
        """Write, unless the student has been erased: that raises `StudentErasedError`."""
        return await self.write(_unless_erased(student_key, change))

    @contextmanager
    def transaction(self, *, writes: bool = False) -> Iterator[sa.Connection]:
        """The same without the event loop, for commands."""
        with failures.explained(), self.engine.begin() as connection:
            if self.is_sqlite:  # a reader that turned writer midway would fail, not wait
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    async def _run(
        self, threads: ThreadPoolExecutor, work: Callable[[sa.Connection], T], *, writes: bool
    ) -> T:
        def run() -> T:
            with self.transaction(writes=writes) as connection:
                return work(connection)

        context = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(threads, context.run, run)


def erased(connection: sa.Connection, student_keys: Collection[str]) -> set[str]:
    """Which of these are erased. No erasure can commit between this and the transaction's end."""
    if connection.dialect.name == "postgresql":
        connection.execute(_HOLD_OFF_ERASURES)
    return set(connection.scalars(_ERASED, {"keys": list(student_keys)}))


def _unless_erased(
    student_key: str, work: Callable[[sa.Connection], T]
) -> Callable[[sa.Connection], T]:
    def guarded(connection: sa.Connection) -> T:
        if erased(connection, [student_key]):
            raise StudentErasedError("The student has been erased.")
        return work(connection)

    return guarded


def wait_for_writers(connection: sa.Connection) -> None:
    """Before writing a tombstone: let every writer that has not seen it finish."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ERASURE_LOCK)))


def insert_new(connection: sa.Connection, table: sa.Table, rows: Sequence[Row]) -> int:
    """Insert the rows whose primary key is not there yet; gives how many that was."""
    if not rows:
        return 0
    return connection.execute(_insert_new(connection.dialect.name, table), rows).rowcount


def upsert(
    connection: sa.Connection, table: sa.Table, rows: Sequence[Row], newer: Sequence[str] = ()
) -> None:
    """Insert or replace; with `newer`, replace only a row that is lower in those columns."""
    if rows:
        statement = _upsert(connection.dialect.name, table, tuple(rows[0]), tuple(newer))
        connection.execute(statement, rows)


@functools.cache
def _insert_new(dialect: str, table: sa.Table) -> sa.Insert:
    statement = _insert(dialect, table).on_conflict_do_nothing()
    return statement.execution_options(preserve_rowcount=True)


@functools.cache
def _upsert(
    dialect: str, table: sa.Table, columns: tuple[str, ...], newer: tuple[str, ...]
) -> sa.Insert:
    insert = _insert(dialect, table)
    stored = sa.tuple_(*(table.c[name] for name in newer))
    offered = sa.tuple_(*(insert.excluded[name] for name in newer))
    return insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: insert.excluded[name] for name in columns},
        where=stored < offered if newer else None,
    )


def _insert(dialect: str, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def _json(value: object) -> str:
    """For a JSON column, which may thus be given a pydantic model as it is."""
    return pydantic_core.to_json(value).decode()


def _engine(url: str | sa.URL) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise SetupError("EVENHAND_DATABASE_URL is not a database URL.") from None
    options: dict[str, Any] = {
        "hide_parameters": True,
        "pool_size": 2 * _THREADS,
        "json_serializer": _json,
    }
    backend = parsed.get_backend_name()
    if backend in ("postgres", "postgresql"):
        query = {**_POSTGRES_TIMEOUTS, **parsed.query}
        parsed = parsed.set(drivername="postgresql+psycopg", query=query)
        engine = sa.create_engine(parsed, pool_pre_ping=True, **options)
        sa.event.listen(engine, "handle_error", failures.leave_a_standby)
        return engine
    if backend != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise SetupError("EVENHAND_DATABASE_URL must name PostgreSQL or an SQLite file.")
    engine = sa.create_engine(
        parsed.set(drivername="sqlite"),
        connect_args={"timeout": 30, "isolation_level": None},
        # A connection keeps pages, and a statement for each length of list that it has been given.
        pool_recycle=_RECYCLE_SECONDS,
        **options,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA synchronous=FULL")  # some builds default to less
        connection.execute("PRAGMA secure_delete=ON")  # an erased row must not linger in the file

    return engine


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
