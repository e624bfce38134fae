import sqlite3
from contextlib import closing

import pytest

from evenhand.errors import InputError, SetupError
from evenhand.store import Store, backup, migrate, pseudonyms
from evenhand.store.schema import metadata
from tests.support.events import described, scored, session
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.stack import eventually

# ruff: noqa: F811 (the fixture is imported)


def contents(store):
    with store.transaction() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(table.select())))
            for table in metadata.sorted_tables
            if not table.info.get("cache")
        }


async def test_a_backup_of_a_running_store_restores_whole_into_either_kind(
    operator, start, database_url, postgres, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVENHAND_DATABASE_URL", database_url)
    client = await start("ingest", "grader", "critic", "monitor", database_url=database_url)
    short = session("short", messages=[{"role": "student", "text": "مرحبا 🙂"}])
    await client.post_events(session(), short, described("u1", race="Black"), scored("u1", 900))
    await balance_reaches(client, 4, finished=4)
    await eventually(lambda: contents(client.running.context.store)["blind_draws"])
    file = tmp_path / "my backup?.db"
    assert (await operator("backup", file))[0] == 0
    assert file.stat().st_mode & 0o077 == 0
    assert "already exists" in (await operator("backup", file))[1]
    assert "already holds events" in (await operator("restore", file))[1]

    before = contents(client.running.context.store)
    assert all(before[name] for name in ("secrets", "sessions", "assessments", "student_groups"))
    monkeypatch.delenv("EVENHAND_DATABASE_URL")
    assert (await operator("restore", file, "--data", tmp_path / "new"))[0] == 0
    monkeypatch.setenv("EVENHAND_DATABASE_URL", other := postgres.new_database())
    assert (await operator("restore", file))[0] == 0
    for url in (f"sqlite:///{tmp_path}/new/evenhand.db", other):
        with closing(Store(url)) as restored:
            assert contents(restored) == before


@pytest.mark.parametrize("harm", ["empty", "text", "cut short", "newer"])
def test_what_is_not_a_usable_backup_is_refused_before_the_store_is_touched(harm, tmp_path):
    file, target = tmp_path / "backup.db", tmp_path / "target.db"
    with closing(Store.at(file)) as store:
        migrate.upgrade(store)
        pseudonyms.create_key(store)
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    whole = file.read_bytes()
    file.write_bytes(
        {"empty": b"", "text": b"a,b\n" * 99, "cut short": whole[:-9000]}.get(harm, whole)
    )
    error, said = (
        (SetupError, "newer") if harm == "newer" else (InputError, "not an Evenhand backup")
    )
    with closing(Store.at(target)) as store, pytest.raises(error, match=said):
        backup.restore(file, store)
    assert not target.exists()
