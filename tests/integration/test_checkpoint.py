"""A start from the checkpoint against a full read of the same store."""

import random
from contextlib import closing

import polars as pl
import pytest
import sqlalchemy as sa

from benchmarks.worlds import World
from evenhand.errors import UnavailableError
from evenhand.store import Store, migrate
from evenhand.store.tables.monitor import (
    CHECKPOINT_TABLES,
    checkpoint_changes,
    checkpoint_parts,
    checkpoint_stamps,
)
from evenhand_monitor.analyses.gaps import ledger, series
from evenhand_monitor.records import checkpoints, joined
from tests.integration.test_gap_watch import eventful
from tests.support.fairness import (
    assert_same,
    assessed,
    events_of,
    examined,
    feed,
    grouped,
    new_watch,
)


@pytest.fixture
def sqlite(tmp_path):
    with closing(Store.at(tmp_path / "other.db")) as opened:
        migrate.upgrade(opened)
        yield opened


@pytest.fixture
def history_read(monkeypatch):
    """Where each part of history that was read began."""
    starts, following = [], joined.following

    def spy(connection, after, days):
        starts.append(after)
        return following(connection, after, days)

    monkeypatch.setattr(joined, "following", spy)
    return starts


async def full_read(store):
    """A limit that nothing here reaches keeps it from the checkpoint."""
    return await new_watch(store, {"max_dimensions": 49}).report()


async def assert_resumes(store, history_read):
    history_read.clear()
    watch = new_watch(store)
    report = await watch.report()
    assert not history_read
    assert_same(report, await full_read(store))
    assert history_read
    return watch


async def saved(store, events):
    watch = await feed(new_watch(store), events)
    await watch.refresh()
    await watch.save_if_due()
    return watch


async def all_that_is_cached(store):
    def texts(db):
        for table in CHECKPOINT_TABLES:
            for value in (value for row in db.execute(table.select()) for value in row):
                is_parquet = isinstance(value, bytes) and value.startswith(b"PAR1")
                yield pl.read_parquet(value).write_csv() if is_parquet else str(value)

    return await store.read(lambda db: "\n".join(texts(db)))


async def test_whatever_comes_after_the_checkpoint_counts_as_in_a_full_read(store, history_read):
    events = eventful(3)
    random.Random(3).shuffle(events)
    watch = await saved(store, events[:450])
    regraded = [
        assessed(e.student_key, e.work.session_id, 650, version="v2", judged=999, purpose="regrade")
        for e in events[:200]
        if hasattr(e, "work")
    ]
    placed = [
        grouped(f"u{n}", revision=999, race="AB"[n % 2], language="es").model_copy(
            update={"school_id": f"school {n % 5}", "grade_level": str(n % 2)}
        )
        for n in range(110)
    ]
    for turn, arriving in enumerate((events[450:600], events[600:], placed, regraded)):
        await feed(watch, arriving, size=70)
        watch = await assert_resumes(store, history_read)
        if turn == 1:
            await watch.save()
    assert (await watch.report())["version"] == "v2"


async def test_sessions_that_were_let_go_stay_in_the_sums(sqlite, history_read, monkeypatch):
    monkeypatch.setattr(series, "SESSIONS_KEPT", 200)
    monkeypatch.setattr(ledger, "SESSIONS_SEEN", 40)
    watch = await saved(sqlite, events_of(World().draw(200, 1)))
    await watch.keep([examined("u0", 720, revision=1), assessed("u1", "old", 700, minute=-5)])
    await watch.forget("u199")
    watch = await assert_resumes(sqlite, history_read)
    assert (await watch.report())["students"] == 199
    for n in range(190, 199):  # until too few of the latest are left
        await watch.forget(f"u{n}")
    assert_same(await new_watch(sqlite).report(), await full_read(sqlite))


DAMAGE = {
    "sums": checkpoint_parts.update().filter_by(name="gaps").values(body=b"{}"),
    "sessions": checkpoint_parts.update().filter_by(name="gaps/u").values(body=b"PAR1"),
    "text for bytes": sa.text("UPDATE checkpoint_parts SET body = 'text'"),
    "a lost shard": checkpoint_parts.delete().filter_by(name="gaps/u"),
    "a lost change": checkpoint_changes.delete(),
    "an altered change": checkpoint_changes.update().values(results="[]"),
    "a lost stamp": checkpoint_stamps.delete(),
}


async def test_a_damaged_checkpoint_is_rebuilt(sqlite, history_read):
    watch = await saved(sqlite, events_of(World().draw(30, 1)))
    for turn, (name, damage) in enumerate(DAMAGE.items(), 1):
        await watch.keep([examined("u0", 700 + turn, revision=turn)])
        expected = await watch.report()
        await sqlite.write(lambda db, damage=damage: db.execute(damage))
        history_read.clear()
        watch = new_watch(sqlite)
        assert_same(await watch.report(), expected)
        assert history_read, name
        await watch.save_if_due()
    await assert_resumes(sqlite, history_read)


@pytest.mark.parametrize("change", ["release", "setting"])
async def test_one_from_elsewhere_is_neither_used_nor_left_behind(sqlite, monkeypatch, change):
    await saved(sqlite, [*events_of(World().draw(30, 1)), examined("ulate", 700, days=3)])
    await new_watch(sqlite).keep([assessed("ulate", "late", 700)])
    if change == "release":
        monkeypatch.setattr(checkpoints, "version", lambda _: "99.0")
    watch = new_watch(sqlite, {"reference_days": 7 if change == "release" else 2})
    assert (await watch.report())["students"] == (31 if change == "release" else 30)
    await watch.forget("ulate")
    assert "u1" not in await all_that_is_cached(sqlite)


@pytest.mark.parametrize(("writes", "stored"), [(1, False), (1, True), (2, False), (2, True)])
async def test_an_erasure_reaches_it_wherever_the_monitor_dies(
    sqlite, history_read, monkeypatch, writes, stored
):
    theirs = [grouped("zebra", zebra_club="zebra crossing"), examined("zebra", 700)]
    theirs.append(assessed("zebra", "zebra's", 700))
    watch = await saved(sqlite, events_of(World().draw(30, 1)) + theirs)
    await watch.keep([examined("zebra", 710, revision=1)])
    assert "zebra's" in await all_that_is_cached(sqlite)
    write, left = sqlite.write, list(range(writes))

    async def dying(change):
        def changing(connection):
            result = change(connection)
            if not left and not stored:
                raise UnavailableError("killed")
            return result

        left.pop()
        result = await write(changing)
        if not left:
            raise UnavailableError("killed")
        return result

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):  # noqa: PT012
        patch.setattr(sqlite, "write", dying)
        await watch.forget("zebra")
    await assert_resumes(sqlite, history_read)
    await (watch if stored else new_watch(sqlite)).forget("zebra")  # as it was never acknowledged
    assert "zebra" not in await all_that_is_cached(sqlite)
    assert (await (await assert_resumes(sqlite, history_read)).report())["students"] == 30


async def test_a_first_read_goes_on_from_where_it_was_stopped(store, history_read, monkeypatch):
    events = eventful(4)
    random.Random(4).shuffle(events)
    await feed(new_watch(store), events[:500])
    monkeypatch.setattr(joined, "_ROWS_AT_ONCE", 100)
    watch = new_watch(store)
    await watch.refresh(patience=0)
    await watch.save_if_due()
    await watch.refresh(patience=0)
    await feed(watch, events[500:])
    history_read.clear()
    report = await new_watch(store).report()
    assert history_read
    assert "" not in history_read
    assert_same(report, await full_read(store))


async def test_two_monitors_that_overlap_leave_a_true_checkpoint(store, history_read):
    one = await saved(store, events_of(World().draw(30, 1)))
    other = new_watch(store)
    await other.refresh()
    await one.keep([examined("u0", 500, revision=1)])
    await other.save()
    await other.keep([examined("u1", 900, revision=1)])
    await one.forget("u2")
    await assert_resumes(store, history_read)
    assert_same(await one.report(), await full_read(store))


async def test_a_store_that_lost_its_last_write_is_believed(sqlite, history_read, monkeypatch):
    watch = await saved(sqlite, events_of(World().draw(30, 1)))
    with sqlite.transaction(writes=True) as connection, monkeypatch.context() as patch:

        async def uncommitted(work):
            return work(connection)

        patch.setattr(sqlite, "write", uncommitted)
        patch.setattr(sqlite, "read", uncommitted)
        await watch.keep([examined("u0", 500, revision=1)])
        await watch.refresh()
        connection.rollback()
    await watch.save()
    await assert_resumes(sqlite, history_read)
