import asyncio

import pytest
import sqlalchemy as sa

from evenhand.errors import SetupError, StudentErasedError
from evenhand.events.internal import now
from evenhand.store import insert_new
from evenhand.store.grouping import Grouped
from evenhand.store.tables.identity import secrets, tombstones


def rows(*names):
    return [{"name": f"test-{name}", "value": ""} for name in names]


@pytest.fixture
def groups():
    return []


@pytest.fixture
def keep(store, groups):
    def work(connection, names):
        groups.append(list(names))
        insert_new(connection, secrets, rows(*names))
        if "poison" in names:
            raise KeyError
        return [name.upper() for name in names]

    return Grouped(store.write, work)


async def kept(store):
    names = await store.read(lambda db: db.scalars(sa.select(secrets.c.name)).all())
    return sorted(name.removeprefix("test-") for name in names if name.startswith("test-"))


async def test_callers_share_a_transaction_and_an_erased_student_is_left_out(store, keep, groups):
    gone = {"student_key": "b", "erased_at": now()}
    await store.write(lambda db: insert_new(db, tombstones, [gone]))
    a, b, c = await asyncio.gather(*(keep(name, name) for name in "abc"), return_exceptions=True)
    assert (a, type(b), c) == ("A", StudentErasedError, "C")
    assert (groups, await kept(store)) == ([["a", "c"]], ["a", "c"])


async def test_one_that_fails_takes_no_other_with_it(store, keep):
    calls = (keep(name, name) for name in ("a", "poison", "c"))
    a, poison, c = await asyncio.gather(*calls, return_exceptions=True)
    assert (a, type(poison), c, await kept(store)) == ("A", KeyError, "C", ["a", "c"])


async def test_a_caller_that_gives_up_leaves_the_rest_their_answers(keep):
    first, second = (asyncio.create_task(keep(name, name)) for name in "ab")
    for _ in range(2):  # until the transaction has begun
        await asyncio.sleep(0)
    first.cancel()
    assert (await second, await keep("c", "c")) == ("B", "C")


async def test_a_fault_in_the_set_up_reaches_every_caller(store):
    broken = Grouped(store.read, lambda db, _: db.scalars(sa.text("SELECT 1 FROM nowhere")).all())
    errors = await asyncio.gather(broken("a", 1), broken("b", 2), return_exceptions=True)
    assert [type(error) for error in errors] == [SetupError, SetupError]


def test_only_the_rows_that_were_new_are_counted(store):
    with store.transaction(writes=True) as connection:
        batches = ("a", "a", "bcd", "ade", "ff", "abc")
        counts = [insert_new(connection, secrets, rows(*names)) for names in batches]
    assert counts == [1, 0, 3, 1, 1, 0]
