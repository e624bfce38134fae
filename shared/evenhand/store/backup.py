"""Backups. One is an SQLite file, whichever kind of store it came from or is restored to."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from evenhand.errors import InputError, SetupError, UnavailableError
from evenhand.store import Store, erasures, migrate
from evenhand.store.schema import metadata
from evenhand.store.tables.identity import secrets, tombstones
from evenhand.store.tables.ingest import receipts
from evenhand.store.tombstone_files import TombstoneFiles

_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Restored:
    rows: int
    left_out: int
    """How many students had been erased since the backup."""
    folders: list[Path]
    """Where their tombstones were sought."""
    in_other_copies: dict[Path, int]
    """By the file of each other deployment, how many it has erased who are restored here."""
    own_file: Path
    """Whoever is listed there is erased from the restored store when it next starts."""


def back_up(store: Store, file: Path) -> int:
    """Write one consistent snapshot while services go on running; gives the number of rows."""
    if os.path.lexists(file):
        raise InputError(f"{file} already exists. Choose another name, or remove it first.")
    if not file.absolute().parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.")
    migrate.require_current(store)
    _send_tombstones_to(file.parent, store)
    with tempfile.TemporaryDirectory(dir=file.absolute().parent, prefix=".backup-") as scratch:
        draft = Path(scratch, "draft.db")
        draft.touch(mode=0o600)
        with closing(Store.at(draft)) as copy:
            migrate.upgrade(copy)
            rows = _copy(store, copy)
            with copy.engine.connect() as connection:  # so that it is whole in one file
                connection.exec_driver_sql("PRAGMA journal_mode=DELETE")
        draft.replace(file)
    return rows


def restore(
    file: Path,
    store: Store,
    elsewhere: Callable[[TombstoneFiles], Collection[str]] = lambda _: (),
) -> Restored:
    """Fill a store that holds no events. An older backup is brought up to this version.

    Students whom this deployment has erased since are left out: those in its files of tombstones,
    and those that `elsewhere` gives.
    """
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copyfile(file, draft := Path(scratch, "draft.db"))
        with closing(Store.at(draft)) as copy:
            _require_backup(copy, file)
            migrate.upgrade(copy)
            with copy.transaction(writes=True) as connection:
                files = TombstoneFiles.of(connection, store.engine.url)
                ours, others = files.read_for_restore(beside := file.absolute().parent)
                left_out = erasures.erase_again(connection, ours.union(elsewhere(files)))
                gone = erasures.everyone_erased(connection)
            migrate.upgrade(store)
            rows = _copy(copy, store)
    kept = {other: len(keys - gone) for other, keys in others.items() if keys - gone}
    return Restored(rows, left_out, files.folders(beside), kept, files.own)


def _send_tombstones_to(folder: Path, store: Store) -> None:
    """So that the backup's own disk learns of later erasures. A standby cannot be told."""
    with suppress(SetupError, UnavailableError), store.transaction(writes=True) as connection:
        if connection.execute(secrets.select()).first():
            TombstoneFiles.of(connection).enlist(connection, folder)


def _require_backup(copy: Store, file: Path) -> None:
    try:
        with copy.transaction() as connection:
            sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            if sound and connection.execute(sa.select(secrets.c.name)).first():
                return
    except SetupError:
        pass
    raise InputError(f"{file} is not an Evenhand backup, or it is damaged.")


def _copy(source: Store, target: Store) -> int:
    count = 0
    with source.transaction() as reader, target.transaction(writes=True) as writer:
        if not source.is_sqlite:
            reader.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        if any(writer.execute(table.select().limit(1)).first() for table in (receipts, tombstones)):
            raise InputError(
                "The store already holds events, and has been left untouched. Restore into a new "
                "database or data folder."
            )
        for table in reversed(metadata.sorted_tables):
            writer.execute(table.delete())  # such as the key that `migrate` made
        for table in metadata.sorted_tables:
            if table.info.get("cache"):  # it is rebuilt
                continue
            plain = _verbatim(table)
            found = reader.execute(plain.select(), execution_options={"yield_per": _ROWS_AT_ONCE})
            for rows in found.mappings().partitions(_ROWS_AT_ONCE):
                writer.execute(plain.insert(), [dict(row) for row in rows])
                count += len(rows)
            if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writer.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return count


def _verbatim(table: sa.Table) -> sa.TableClause:
    """The table without its defaults, and with an SQL null kept as one in JSON columns."""
    return sa.table(
        table.name,
        *(
            sa.column(c.name, sa.JSON(none_as_null=c.nullable or False))
            if isinstance(c.type, sa.JSON)
            else sa.column(c.name, c.type)
            for c in table.c
        ),
    )
