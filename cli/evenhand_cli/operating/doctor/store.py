"""The doctor's checks of the store."""

import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from evenhand.errors import UnavailableError
from evenhand.settings import Settings
from evenhand.store import migrate, pause
from evenhand_cli.operating.doctor.findings import Finding
from evenhand_cli.stores import existing_store

_LOW_DISK = 2**30


async def findings(settings: Settings) -> AsyncIterator[Finding]:
    with closing(existing_store(settings)) as store:
        try:
            migrate.require_current(store)
        except UnavailableError as error:
            yield Finding("problem", str(error), "Start it, or check EVENHAND_DATABASE_URL.")
            return
        kind, checks = ("SQLite", _sqlite) if store.is_sqlite else ("PostgreSQL", _postgres)
        yield Finding("ok", f"{kind} answers, and its schema is this version's.")
        with store.transaction() as connection:
            for finding in checks(connection):
                yield finding
            if pause.in_force(connection):
                yield Finding("warning", "Scores are paused.", "Run `evenhand resume`.")


def _sqlite(connection: sa.Connection) -> Iterator[Finding]:
    if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
        yield Finding("problem", "The file is damaged.", "Run `evenhand restore` on a backup.")
    free = shutil.disk_usage(Path(str(connection.engine.url.database))).free
    if free < _LOW_DISK:
        fix = "Make room. On a full disk, new events are refused with 503."
        yield Finding("warning", f"Its disk has {free // 2**20} MB free.", fix)


def _postgres(connection: sa.Connection) -> Iterator[Finding]:
    def setting(name: str) -> object:
        return connection.scalar(sa.select(sa.func.current_setting(name)))

    if setting("transaction_read_only") == "on":
        fix = "Point EVENHAND_DATABASE_URL at the primary."
        yield Finding("problem", "The database is read-only.", fix)
    if setting("server_encoding") != "UTF8":
        fix = "Create the database with ENCODING 'UTF8', and restore a backup into it."
        yield Finding("problem", "The database cannot hold every script.", fix)
    for name in ("fsync", "synchronous_commit"):
        if setting(name) == "off":
            fix = f"Set {name} = on in postgresql.conf."
            yield Finding("problem", f"With {name} off, a crash can lose accepted events.", fix)
