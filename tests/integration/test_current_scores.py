"""Exporting the scores that students hold now."""

import csv
from datetime import timedelta

import polars as pl
import pytest
from typer.testing import CliRunner

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.results import current
from evenhand.results.stored import session_result
from evenhand.spreadsheets.reading import read_table
from evenhand.store import pause
from evenhand.store.tables.identity import tombstones
from evenhand_cli.main import app
from tests.support.events import session
from tests.support.incidents import Story
from tests.support.reports import key_of
from tests.support.stack import Client

STORY = Story()
LIVE = STORY.live()[-25:]
NAMES = [event.work.session_id for event in LIVE]


def keep(store, events, ago=0):
    stamped = [e.model_copy(update={"assessed_at": now() - timedelta(seconds=ago)}) for e in events]
    with store.transaction(writes=True) as connection:
        STORY.store(connection, stamped)


def changes(store, cursor):
    found, more = {}, True
    while more:
        with store.transaction() as connection:
            page = current.page(connection, cursor, limit=10)
            for own in page.scores:
                shown = session_result(connection, own.session_id)
                assert (own.status, own.score) == (shown["status"], shown["score"])
                assert found.setdefault(own.session_id, own.version) is own.version
        more, cursor = page.more, page.cursor
    return found, cursor


def test_a_cursor_gives_what_changed_even_if_it_was_committed_late_or_paused(store):
    keep(store, LIVE, ago=3600)
    everything, cursor = changes(store, None)
    assert everything == dict.fromkeys(NAMES, "v2")
    assert changes(store, cursor)[0] == {}

    keep(store, STORY.regraded(NAMES[:12], "v3"))
    changed, cursor = changes(store, cursor)
    assert changed == dict.fromkeys(NAMES[:12], "v3")
    keep(store, STORY.regraded(NAMES[12:13], "v3"), ago=60)
    changed, cursor = changes(store, cursor)
    assert changed[NAMES[12]] == "v3"

    with store.transaction(writes=True) as connection:
        pause.begin(connection, None)
    keep(store, STORY.regraded(NAMES[-1:], "v3"))
    changed, cursor = changes(store, cursor)
    assert "v3" not in changed.values()
    with store.transaction(writes=True) as connection:
        pause.end(connection)
    assert changes(store, cursor)[0] == {NAMES[-1]: "v3"}
    for bad in ("", "é", "abc", cursor[:-9]):
        with pytest.raises(InputError, match="not a cursor"):
            changes(store, bad)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_command_writes_each_kind_of_file(store, database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_DATABASE_URL", database_url)
    keep(store, LIVE)
    for name in ("now.csv", "now.xlsx", "now.parquet"):
        cursor = CliRunner().invoke(app, ["export", str(tmp_path / name), "--current"]).stdout
        table = read_table(tmp_path / name)
        assert sorted(table.text("student_id")) == sorted(f"={e.student_key}" for e in LIVE)
        assert sorted(table.numbers("score")) == pytest.approx(sorted(e.final.score for e in LIVE))
        assert "Algebra" in table.text("subject")
    with (tmp_path / "now.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["student_id"].startswith("'=")
    CliRunner().invoke(app, ["export", str(tmp_path / "no.parquet"), "--since", cursor.strip()])
    none, whole = (pl.read_parquet(tmp_path / name) for name in ("no.parquet", "now.parquet"))
    assert (len(none), none.schema) == (0, whole.schema)


async def test_the_route_needs_a_token_and_leaves_out_the_erased(start):
    client = await start("ingest")
    await client.post_events(session("s1", "u1"), session("s2", "u2"))
    gone = {"student_key": await key_of(client, "u2"), "erased_at": now()}
    await client.running.context.store.write(lambda db: db.execute(tombstones.insert(), gone))
    [own] = (await client.get("/v1/scores")).json()["scores"]
    assert (own["student_id"], own["status"], own["score"]) == ("u1", "pending", None)
    assert (await client.get("/v1/scores?cursor=x")).status_code == 422
    async with Client(client.running.url, "none") as stranger:
        assert (await stranger.get("/v1/scores")).status_code == 401
