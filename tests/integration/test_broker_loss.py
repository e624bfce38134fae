"""A real nats-server loses its data, or goes back to an earlier moment, under running services."""

import json
import shutil
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import pytest
import sqlalchemy as sa
from fastapi import FastAPI, Request, Response

from evenhand.bus import topology
from evenhand.local import nats, web
from evenhand.local.children import free_port
from evenhand.service import erasure, resending
from evenhand.settings import Settings
from evenhand.store.tables.deliveries import unconfirmed
from evenhand.store.tables.identity import open_erasures
from evenhand.store.tables.monitor import forecast_feedback, observed_scores, student_groups
from tests.support.answers import BOTH, PUDDLE, register, submitted
from tests.support.boards import drawn_session
from tests.support.events import described, scored, session
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.reports import appeal, assess, decide, key_of, letters_in, places_holding
from tests.support.stack import eventually

# ruff: noqa: F811 (the fixture is imported)


class Broker:
    def __init__(self, folder):
        self._folder, self._saved, self._port = folder / "broker", folder / "saved", free_port()
        self.running = AsyncExitStack()

    async def start(self):
        server = nats.server(self._folder, Settings().cache, port=self._port)
        return await self.running.enter_async_context(server)

    @asynccontextmanager
    async def _stopped(self, client):
        connection = client.running.context.bus.client
        before = connection.stats["reconnects"]
        await self.running.aclose()
        yield
        await self.start()
        await eventually(lambda: connection.stats["reconnects"] > before)

    async def save(self, client):
        async with self._stopped(client):
            shutil.copytree(self._folder, self._saved)

    async def lose_data(self, client):
        """All of it, or all since it was saved."""
        async with self._stopped(client):
            shutil.rmtree(self._folder)
            if self._saved.exists():
                shutil.copytree(self._saved, self._folder)


@pytest.fixture
async def broker(tmp_path, monkeypatch):
    monkeypatch.setattr(resending, "LOOK_SECONDS", 0.5)
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "0")
    async with (own := Broker(tmp_path)).running:
        yield own


@pytest.fixture
async def nats_url(broker):
    return await broker.start()


async def rows(client, table):
    return await client.running.context.store.read(lambda db: db.execute(table.select()).all())


async def no_copy_is_left(client):
    async def none_left():
        return not any([await rows(client, table) for table in unconfirmed.values()])

    await eventually(none_left)


@pytest.mark.parametrize("loss", ["wiped", "rolled back"])
async def test_every_kind_of_event_finishes_unaided(
    loss, broker, start, operator, scripted, database_url, monkeypatch
):
    monkeypatch.setenv("EVENHAND_VISION_MODEL", scripted.name)
    client = await start("ingest", "monitor", "reports", database_url=database_url)
    await register(client, PUDDLE)
    if loss == "rolled back":
        await broker.save(client)
    await client.post_events(session(), drawn_session("s2", "u2"), submitted("a1", BOTH))
    await broker.lose_data(client)
    await start("grader", "critic", database_url=database_url, provision=False)
    await balance_reaches(client, 3, finished=3)
    for name in ("s1", "s2"):
        assert (await client.result(name))["status"] == "graded"
    await no_copy_is_left(client)


async def test_what_the_monitor_had_not_yet_read_reaches_it(broker, start, operator):
    client = await start("ingest", "reports")
    result = await assess(client, hold=True)
    await assess(client, "s2")
    await client.post_events(described("u1", iep="yes"), scored("u1", 900))
    assert (await decide(client, result.work.id, "discard")).is_success
    assert (await appeal(client, "u1", "s2")).is_success
    for said in (
        {"kind": "rating", "session_id": "s2", "felt": "too_low"},
        {"kind": "result", "session_id": "s2", "result": 80},
        {"kind": "groups", "consent": True, "groups": {"gender": ["female"]}},
    ):
        answer = await client.post("/v1/students/u1/feedback", json=said)
        assert answer.is_success, answer.text

    async def all_sent():
        return len(await rows(client, unconfirmed["reports"])) == 5

    await eventually(all_sent)
    await broker.lose_data(client)
    monitor = await start("grader", "critic", "monitor")
    await balance_reaches(monitor, 4, finished=4)
    await no_copy_is_left(client)
    kinds = {row.kind for row in await rows(client, forecast_feedback)}
    assert kinds == {"rating", "result", "appeal"}
    assert {row.source for row in await rows(client, student_groups)} == {"platform", "student"}
    assert max(row.review for row in await rows(client, observed_scores)) == 1


async def test_a_regrade_goes_on_and_a_backlog_is_not_sent_twice(broker, start, operator, scripted):
    scripted.says("<rationale>The sums are right.</rationale><score>900</score>")
    client = await start("ingest", "monitor", "reports")
    await assess(client)
    assert (await operator("regrade", "--from", "2026-03-01", "--name", "again"))[0] == 0
    await client.post_events(scored("u1", 900))
    bus = client.running.context.bus

    async def only_the_backlog_is_kept():
        return len(await rows(client, unconfirmed["ingest"])) <= 1

    await eventually(only_the_backlog_is_kept)
    assert (await bus.jetstream.stream_info(topology.GRADING.name)).state.last_seq == 2
    await broker.lose_data(client)
    await start("grader", "critic")
    await no_copy_is_left(client)
    assert (await client.result("s1"))["score"] == 900


@pytest.mark.parametrize("loss", ["wiped", "rolled back"])
async def test_an_erasure_finishes_though_a_later_one_takes_its_number(
    loss, broker, start, operator
):
    first = await start("ingest", "reports")
    await assess(first)
    await eventually(lambda: letters_in(first.running.context.bus, topology.NOTICES))
    key = await key_of(first, "u1")
    await first.running.context.store.write(
        lambda db: db.execute(
            student_groups.insert().values(
                student_key=key, source="platform", revision=0, groups={}
            )
        )
    )
    if loss == "rolled back":
        await broker.save(first)
    assert (await first.delete("/v1/students/u1")).status_code == 202
    await broker.lose_data(first)
    await start("grader", "critic", "monitor")
    assert (await first.delete("/v1/students/u2")).is_success

    async def finished():
        return not await rows(first, student_groups)

    await eventually(finished)
    await first.metric_reaches("evenhand_erasures_unfinished", 0)
    assert await places_holding(first, key) <= {
        *("tombstones", "open_erasures"),
        *(topology.TOMBSTONES.name, topology.ERASURES.name),
    }


async def test_a_broker_that_goes_back_past_a_finished_erasure_loses_the_student_again(
    broker, start, operator, monkeypatch
):
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "120")
    monkeypatch.setattr("evenhand_ingest.erasure.LAST_SWEEP_AFTER", timedelta(0))
    client = await start()
    await client.post_events(session())
    bus = client.running.context.bus
    await eventually(lambda: letters_in(bus, topology.NOTICES))
    await broker.save(client)
    assert await letters_in(bus, topology.NOTICES)
    assert (await client.delete("/v1/students/u1")).status_code == 200

    async def closed():
        return not await rows(client, open_erasures)

    await eventually(closed)
    await broker.lose_data(client)

    async def gone():
        return not await letters_in(bus, topology.NOTICES)

    await eventually(gone)


async def test_an_erasure_that_keeps_failing_is_neither_given_up_nor_called_done(
    start, operator, monkeypatch
):
    failures, real = [], erasure.tables_about_students

    def failing(owner):
        if owner == "critic" and len(failures) < 4:
            failures.append(owner)
            raise KeyError
        return real(owner)

    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "120")
    client = await start(max_attempts=2)
    await client.post_events(session())
    await client.result("s1")
    monkeypatch.setattr(erasure, "tables_about_students", failing)
    assert (await client.delete("/v1/students/u1")).status_code == 200
    assert "assessments" not in await places_holding(client, await key_of(client, "u1"))
    assert not await letters_in(client.running.context.bus, topology.DEAD)


async def test_notices_are_in_their_stream_again(broker, start):
    client = await start("ingest", "reports")
    bus = client.running.context.bus

    async def announced(*names):
        letters = await letters_in(bus, topology.NOTICES)
        return sorted(json.loads(one.content)["session_id"] for one in letters) == list(names)

    await assess(client)
    await eventually(lambda: announced("s1"))
    await broker.save(client)
    for name in ("s2", "s3"):
        await assess(client, name)
    await eventually(lambda: announced("s1", "s2", "s3"))
    await broker.lose_data(client)
    await assess(client, "s4")  # its notice may take the number that a lost one had
    await eventually(lambda: announced("s1", "s2", "s3", "s4"))


async def test_the_webhook_gets_the_lost_notices_and_no_others(broker, start, monkeypatch):
    taken, refused, platform = [], {"s2"}, FastAPI()

    @platform.post("/hook")
    async def hook(request: Request):
        name = (await request.json())["session_id"]
        if name in refused:
            return Response(status_code=503)
        return taken.append(name)

    async def only_s2_is_needed():
        needed = sa.text("SELECT session_id FROM standing_results WHERE notice IS NOT NULL")
        return await client.running.context.store.read(lambda db: [*db.scalars(needed)]) == ["s2"]

    async with web.serving(platform, web.listen("127.0.0.1", 0)) as url:
        monkeypatch.setenv("EVENHAND_WEBHOOK_URL", f"{url}/hook")
        monkeypatch.setenv("EVENHAND_WEBHOOK_SECRET", "secret")
        client = await start("ingest", "reports")
        await assess(client)
        await eventually(lambda: taken)
        await assess(client, "s2")
        await eventually(only_s2_is_needed)
        await broker.lose_data(client)
        refused.clear()
        await eventually(lambda: "s2" in taken)
    assert taken == ["s1", "s2"]
