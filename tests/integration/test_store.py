import asyncio
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from evenhand.errors import SetupError, StudentErasedError
from evenhand.events.internal import now
from evenhand.pseudonyms import Pseudonyms, create_key
from evenhand.store import Store, insert_new, migrate, upsert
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
