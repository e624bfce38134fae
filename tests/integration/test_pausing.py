import pytest

from evenhand.bus.connection import BusMessage
from evenhand.bus.consumer import dead_letter
from evenhand.bus.topology import GRADER_LANES, INBOX_SUBJECT
from tests.support.events import session
from tests.support.stack import Client, evenhand, eventually


@pytest.fixture(autouse=True)
def _quick_readings(monkeypatch):
    monkeypatch.setenv("EVENHAND_QUEUE_POLL_SECONDS", "0.2")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")


async def test_a_pause_holds_scores_while_events_queue_and_resume_releases_them(start, tmp_path):
    client = await start()
    store = f"sqlite:///{tmp_path}/store.db"
    paused = await evenhand("pause", "--reason", "gap in \x1b[31mEast", database_url=store)
    assert "Scores are paused since" in paused.stdout, paused.stderr
    assert "\x1b" not in paused.stdout

    assert (await client.post_events(session()))["accepted"] == 1
    await client.metric_reaches("evenhand_paused", 1)
    await client.metric_reaches("evenhand_backlog_messages", 1, queue="critic-live")
    await eventually(lambda: client.metric("evenhand_backlog_age_seconds", queue="critic-live"))
    assert (await client.get("/v1/sessions/s1")).json()["status"] == "pending"

    resumed = await evenhand("resume", "--url", client.base_url)
    assert "flowing again" in resumed.stdout, resumed.stderr
    assert (await client.result("s1"))["status"] == "graded"
    await client.metric_reaches("evenhand_paused", 0)
    await client.metric_reaches("evenhand_backlog_age_seconds", 0, queue="critic-live")
    assert await client.metric("evenhand_dead_letters") == 0


async def test_pausing_twice_keeps_the_first_start_and_needs_a_token(start):
    client = await start("ingest")
    async with Client(client.base_url, token="wrong") as stranger:
        assert (await stranger.put("/v1/pause")).status_code == 401
    first = (await client.put("/v1/pause", json={"reason": "first"})).json()
    assert (await client.put("/v1/pause")).json() == first == (await client.get("/v1/pause")).json()
    assert ": first" in (await evenhand("pause", "--status", "--url", client.base_url)).stdout
    assert (await client.delete("/v1/pause")).json() == first
    assert (await client.delete("/v1/pause")).json()["paused"] is False


async def test_pausing_a_folder_with_no_data_fails_rather_than_seem_to_work(tmp_path):
    said = await evenhand("pause", "--data", tmp_path / "mistyped")
    assert (said.returncode, "There is no store in" in said.stderr) == (2, True)


async def test_each_queue_shows_its_own_backlog_and_dead_letters(start):
    client = await start("monitor")
    bus = client.running.context.bus
    work = BusMessage("evenhand.grade.background.abc", b"{}")
    for letter in (work, work, BusMessage(INBOX_SUBJECT, b"{}")):
        await bus.send(letter)
    await bus.send(dead_letter(GRADER_LANES["live"], work, "it failed"))

    await client.metric_reaches("evenhand_dead_letters", 1, queue="grader-live")
    await client.metric_reaches("evenhand_backlog_messages", 2, queue="grader-background")
    for queue in ("grader-background", "ingest-inbox"):
        await eventually(lambda q=queue: client.metric("evenhand_backlog_age_seconds", queue=q))
    assert await client.metric("evenhand_backlog_age_seconds", queue="grader-live") == 0
