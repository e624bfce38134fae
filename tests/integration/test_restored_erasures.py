"""A student who is erased after a backup stays erased, whatever is lost and however it returns."""

import asyncio
import shutil
import subprocess
from contextlib import asynccontextmanager, closing

import pytest
import sqlalchemy as sa

from evenhand.bus.connection import Bus
from evenhand.bus.topology import TOMBSTONES
from evenhand.events.internal import now
from evenhand.service import runtime, tombstones
from evenhand.settings import Settings
from evenhand.store import Store, backup, erasures
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.identity import open_erasures
from evenhand.store.tables.ingest import name_hashes
from evenhand.store.tables.monitor import reference_scores
from evenhand_ingest.erasure import Eraser
from tests.support.events import described, scored, session
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.reports import places_holding

# ruff: noqa: F811 (the fixture is imported)


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_TOMBSTONES", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
async def bus(nats_url):
    async with Bus(Settings(nats_url=nats_url), "test") as connected:
        yield connected


def key_of(store, student):
    with store.transaction() as connection:
        return Pseudonyms.stored(connection).student(student)


async def enrol(store, bus):
    """Two students, each with rows of two services."""
    await runtime.provision(store, bus)
    keys = [{"student_key": key_of(store, student)} for student in ("gone", "stays")]
    with store.transaction(writes=True) as connection:
        connection.execute(name_hashes.insert().values(digest="d"), keys)
        test = {"taken_at": now(), "revision": 0, "score": 900}
        connection.execute(reference_scores.insert().values(test), keys)


def students_in(store):
    names = {key_of(store, student): student for student in ("gone", "stays")}
    with store.transaction() as connection:
        return {
            names[key]
            for table in erasures.tables_about_students()
            for key in connection.scalars(sa.select(table.c.student_key))
        }


async def erase(store, bus, student):
    await Eraser(store, bus).erase(key_of(store, student), 0)


@asynccontextmanager
async def dumped(store, postgres, tmp_path):
    """The store as it is now, put back at a new address by its own kind of tool."""
    if store.is_sqlite:
        with store.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(tmp_path / "copy.db"),))
        url = f"sqlite:///{tmp_path}/copy.db"
    else:
        old, url = postgres.url(store.engine.url.database), postgres.new_database()
        for program, *options in (("pg_dump", "-Fc", old, "-f"), ("pg_restore", "-d", url)):
            command = [postgres.programs / program, *options, tmp_path / "dump"]
            await asyncio.to_thread(subprocess.run, command, check=True)
    with closing(Store(url)) as copy:
        yield copy


@pytest.mark.parametrize("left", ["the broker", "the folder"])
async def test_a_store_restored_by_other_tools_loses_them_before_any_service_starts(
    left, store, bus, postgres, state, tmp_path
):
    await enrol(store, bus)
    async with dumped(store, postgres, tmp_path) as restored:
        await erase(store, bus, "gone")
        if left == "the broker":
            shutil.rmtree(state)
        else:
            await bus.jetstream.delete_stream(TOMBSTONES.name)
        assert students_in(restored) == {"gone", "stays"}
        await runtime.provision(restored, bus)
        assert students_in(restored) == {"stays"}
    assert (await bus.jetstream.stream_info(TOMBSTONES.name)).state.messages == 1
    assert any(key_of(store, "gone") in file.read_text() for file in state.iterdir())


@pytest.mark.parametrize("left", ["state", "backups"])
async def test_a_backup_finds_them_in_either_folder(left, bus, state, tmp_path, monkeypatch):
    (backups := tmp_path / "backups").mkdir()
    with closing(Store.at(tmp_path / "lost.db")) as store:
        await enrol(store, bus)
        backup.back_up(store, backups / "monday.db")
        await erase(store, bus, "gone")
    if left == "state":
        shutil.move(backups / "monday.db", tmp_path)
        shutil.rmtree(backups)
    else:
        shutil.rmtree(state)
        backups.rename(tmp_path / "on another machine")
    monkeypatch.setenv("EVENHAND_TOMBSTONES", str(tmp_path / "of another user"))
    with closing(Store.at(tmp_path / "new.db")) as restored:
        backup.restore(next(tmp_path.rglob("monday.db")), restored)
        assert students_in(restored) == {"stays"}


async def test_an_erasure_on_a_copy_or_in_another_store_spares_the_original(bus, tmp_path):
    with (
        closing(Store.at(tmp_path / "a")) as store,
        closing(Store.at(tmp_path / "b")) as copy,
    ):
        await enrol(store, bus)
        backup.back_up(store, tmp_path / "monday.db")
        backup.restore(tmp_path / "monday.db", copy)
        await runtime.provision(copy, bus)
        await erase(copy, bus, "stays")
        with closing(Store.at(tmp_path / "other.db")) as other:
            await runtime.provision(other, bus)
            assert not await other.read(erasures.everyone_erased)
        await bus.jetstream.purge_stream(TOMBSTONES.name)  # as the copy has a broker of its own
        await runtime.provision(store, bus)
        assert students_in(store) == {"gone", "stays"}


async def test_a_backup_taken_during_an_erasure_is_restored_without_them(bus, tmp_path):
    with closing(Store.at(tmp_path / "a")) as store, closing(Store.at(tmp_path / "b")) as new:
        await enrol(store, bus)
        await erase(store, bus, "gone")  # no service is there to remove a row
        backup.back_up(store, tmp_path / "monday.db")
        backup.restore(tmp_path / "monday.db", new)
        assert students_in(new) == {"stays"}
        assert await new.read(lambda db: db.scalar(sa.select(open_erasures.c.sequence))) is None


async def test_ingest_alone_has_a_store_that_went_back_erased_again(store, bus, postgres, tmp_path):
    await enrol(store, bus)
    async with dumped(store, postgres, tmp_path) as restored:
        await erase(store, bus, "gone")
        await tombstones.align(restored, bus, every_table=False)
        begun = await restored.read(lambda db: db.scalars(open_erasures.select()).all())
        assert begun == [key_of(store, "gone")]


async def test_the_command_leaves_them_out(operator, start, postgres, state, tmp_path, monkeypatch):
    client = await start()
    theirs = session("lesson-1", "pupil-1"), described("pupil-1", race="X"), scored("pupil-1", 900)
    await client.post_events(*theirs, session("s2", "u2"))
    await balance_reaches(client, 4, finished=4)
    assert (await operator("backup", tmp_path / "monday.db"))[0] == 0
    assert (await client.delete("/v1/students/pupil-1")).status_code == 200
    for file in tmp_path.rglob("erased-*.txt"):  # so that only the broker knows
        file.unlink()

    monkeypatch.setenv("EVENHAND_DATABASE_URL", url := postgres.new_database())
    code, said = await operator("restore", tmp_path / "monday.db")
    assert (code, "left out: 1." in said, str(state) in said) == (0, True, True)
    restored = await start("ingest", database_url=url)
    assert await places_holding(restored, "lesson-1") == set()
    assert (await restored.post("/v1/events", json=theirs[0])).status_code == 422
    assert (await restored.result("s2"))["status"] == "graded"


async def test_an_erasure_in_a_rehearsal_is_not_one_in_production(bus, tmp_path):
    with closing(Store.at(tmp_path / "production")) as store:
        await enrol(store, bus)
        backup.back_up(store, tmp_path / "monday.db")
        await erase(store, bus, "gone")
    with closing(Store.at(tmp_path / "staging")) as staging:
        backup.restore(tmp_path / "monday.db", staging)
        await runtime.provision(staging, bus)
        await erase(staging, bus, "stays")
    await bus.jetstream.purge_stream(TOMBSTONES.name)  # as the copy has a broker of its own
    with closing(Store.at(tmp_path / "new")) as new:
        restored = backup.restore(tmp_path / "monday.db", new)
        await runtime.provision(new, bus)
        assert students_in(new) == {"stays"}

        # Had that copy been in real use, the operator is told how to apply its erasures.
        ((other, count),) = restored.in_other_copies.items()
        with restored.own_file.open("ab") as own:
            own.write(other.read_bytes())
        await runtime.provision(new, bus)
        assert (count, students_in(new)) == (1, set())


async def test_a_deployment_that_is_restored_twice_keeps_its_own_erasures(bus, tmp_path):
    with closing(Store.at(tmp_path / "lost")) as store:
        await enrol(store, bus)
        backup.back_up(store, tmp_path / "monday.db")
    (folder := tmp_path / "new").mkdir()
    with closing(Store.at(folder / "store.db")) as store:
        backup.restore(tmp_path / "monday.db", store)
        await erase(store, bus, "gone")
    shutil.rmtree(folder)
    folder.mkdir()
    with closing(Store.at(folder / "store.db")) as store:
        backup.restore(tmp_path / "monday.db", store)
        assert students_in(store) == {"stays"}
