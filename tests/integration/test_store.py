import asyncio
import select
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from evenhand.errors import SetupError, StudentErasedError, UnavailableError
from evenhand.events.internal import now
from evenhand.store import Store, insert_new, migrate, upsert
from evenhand.store.pseudonyms import Pseudonyms, create_key
from evenhand.store.schema import EVERYONE, metadata
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import receipts


def test_the_migrations_build_exactly_the_declared_tables(store):
    with store.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_each_table_has_one_writer():
    assert {table.info["owner"] for table in metadata.tables.values()} <= set(EVERYONE)


def test_starting_again_keeps_the_key(store):
    def pseudonym():
        with store.transaction() as connection:
            return Pseudonyms.stored(connection).student("u1")

    before = pseudonym()
    migrate.upgrade(store)
    create_key(store)
    assert pseudonym() == before


def test_a_store_from_a_newer_version_is_refused(store):
    with store.transaction(writes=True) as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer version"):
        migrate.upgrade(store)


def test_a_store_that_is_behind_says_how_to_migrate(database_url):
    with closing(Store(database_url)) as empty, pytest.raises(SetupError, match="evenhand migrate"):
        migrate.require_current(empty)


async def test_the_highest_value_wins_in_any_order(store):
    moments = sorted(now() for _ in range(5))
    await asyncio.gather(
        *(
            store.write(
                lambda db, at=at: upsert(
                    db, tombstones, [{"student_key": "a", "erased_at": at}], newer=["erased_at"]
                )
            )
            for at in reversed(moments)
        )
    )
    assert await store.read(lambda db: db.scalar(sa.select(tombstones.c.erased_at))) == moments[-1]


async def test_a_failed_transaction_leaves_nothing(store):
    def half_done(connection):
        insert_new(connection, tombstones, [{"student_key": "a", "erased_at": now()}])
        raise KeyError

    with pytest.raises(KeyError):
        await store.write(half_done)
    assert await store.read(lambda db: db.execute(sa.select(tombstones)).all()) == []


async def test_nothing_is_written_about_an_erased_student(store):
    def count(connection):
        return connection.scalar(sa.select(sa.func.count()).select_from(receipts))

    row = {"student_key": "gone", "erased_at": now()}
    await store.write(lambda db: insert_new(db, tombstones, [row]))
    assert await store.write_about("here", count) == 0
    with pytest.raises(StudentErasedError):
        await store.write_about("gone", count)


def test_a_newer_sqlite_file_is_left_byte_for_byte(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "newer.db")) as newer:
        newer.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    before = file.read_bytes()
    with closing(Store.at(file)) as store, pytest.raises(SetupError, match="newer version"):
        migrate.upgrade(store)
    assert file.read_bytes() == before


def test_a_missing_table_is_a_fault_in_the_set_up_and_not_an_outage(store):
    with pytest.raises(SetupError, match="nowhere"), store.transaction() as connection:
        connection.execute(sa.text("SELECT 1 FROM nowhere"))


def test_an_error_that_belongs_to_one_message_is_not_an_outage(store):
    too_much = {
        "sqlite": "SELECT abs(-9223372036854775808)",
        "postgresql": f"SELECT {', '.join(['1'] * 2000)}",
    }
    with pytest.raises(sa.exc.OperationalError), store.transaction() as connection:
        connection.execute(sa.text(too_much[store.engine.dialect.name]))


def test_a_full_disk_is_an_outage(tmp_path):
    def overfill(connection):
        connection.exec_driver_sql("PRAGMA max_page_count=3")
        connection.exec_driver_sql("CREATE TABLE big AS SELECT zeroblob(100000)")

    with closing(Store.at(tmp_path / "full.db")) as store:
        with pytest.raises(UnavailableError, match="full"):
            asyncio.run(store.write(overfill))
        assert asyncio.run(store.read(lambda db: db.scalar(sa.select(1)))) == 1


def test_a_standby_is_an_outage(postgres):
    def write(connection):
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        connection.exec_driver_sql("CREATE TABLE anything (a int)")

    with closing(Store(postgres.new_database())) as store, pytest.raises(UnavailableError):
        asyncio.run(store.write(write))


def test_a_session_that_the_server_ends_for_idling_is_an_outage(postgres):
    def idle(connection):
        connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 1")
        select.select([connection.connection.fileno()], [], [])  # until the server says so
        connection.exec_driver_sql("SELECT 1")

    with closing(Store(postgres.new_database())) as store:
        with pytest.raises(UnavailableError):
            asyncio.run(store.write(idle))
        assert asyncio.run(store.read(lambda db: db.scalar(sa.select(1)))) == 1
