"""What a check says, and the doctor's checks of the store and of work that keeps failing."""

import shutil
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from evenhand.bus import dead_letters, topology
from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.bus.retries import Attempts
from evenhand.errors import EvenhandError, UnavailableError
from evenhand.settings import Settings
from evenhand.store import Store, migrate, pause
from evenhand_cli.connections import OPERATOR, current_store, existing_store

_LOW_DISK = 2**30
_PATIENCE = 5
_JUDGED = (topology.BOARDS, topology.GRADING, topology.DRAFTS)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "problem"]
    said: str
    fix: str | None = None


async def store_findings(settings: Settings) -> AsyncIterator[Finding]:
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


async def work_findings(settings: Settings) -> AsyncIterator[Finding]:
    with suppress(EvenhandError, *BROKER_ERRORS), current_store(settings) as store:
        async with Bus(settings, OPERATOR, _PATIENCE) as bus:  # their own checks name any fault
            found = [*await _failing(store, bus), *await _set_aside(bus)]
        for finding in found or [Finding("ok", "No session or answer is failing.")]:
            yield finding


async def _failing(store: Store, bus: Bus) -> list[Finding]:
    recorded: Counter[str] = Counter()
    for service in topology.ERASURE_QUEUES:
        recorded += await Attempts(store, service).failing()
    found = []
    for stream in topology.STREAMS:
        for queue in await bus.jetstream.consumers_info(stream.name):
            # A record outlives a message that was purged.
            if count := min(recorded[queue.name], queue.num_ack_pending or 0):
                said = f"{count} messages in {queue.name} have failed, and are being tried again."
                fix = "Other work goes first. The service's log has the cause."
                found.append(Finding("problem" if stream in _JUDGED else "warning", said, fix))
            elif queue.num_redelivered and stream in (topology.BOARDS, topology.GRADING):
                said = f"{queue.num_redelivered} messages in {queue.name} wait out an outage."
                fix = "The service's log has the cause. Give --model to try the provider."
                found.append(Finding("problem", said, fix))
    return found


async def _set_aside(bus: Bus) -> list[Finding]:
    found = []
    for queue in topology.QUEUES:
        if queue.stream in _JUDGED and await dead_letters.find(bus, 1, queue.name):
            said = f"Work in {queue.name} kept failing, and has no result: it is in dead letters."
            fix = f"See `evenhand dead-letters list --queue {queue.name}`."
            found.append(Finding("problem", said, fix))
    return found
