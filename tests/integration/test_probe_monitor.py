import pytest
import sqlalchemy as sa

from evenhand.store.tables.probes import probe_readings, probe_trials
from tests.support.events import session
from tests.support.stack import eventually


@pytest.fixture(autouse=True)
def _two_calls_a_session(monkeypatch):
    monkeypatch.setenv("EVENHAND_CRITIC_MODEL", "none")


async def test_twins_are_measured_and_reach_no_student(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "1")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "math_error,repeat")
    client = await start()
    await client.post_events(*(session(f"s{n}", f"u{n}", wrong=n) for n in range(3)))
    await client.metric_reaches("evenhand_probe_pairs", 3, grader="evenhand", probe="math_error")
    await client.metric_reaches("evenhand_repeat_sessions", 3)

    assert await client.metric("evenhand_probe_shift_sd", bound="estimate") < -1
    assert await client.metric("evenhand_probe_verdict", verdict="not_enough_evidence") == 1
    assert await client.metric("evenhand_repeat_sd") == 0
    assert await client.metric("evenhand_repeat_icc") == 1
    assert (await client.get("/v1/fairness")).json()["repeat"] == {"sd": 0, "icc": 1}
    assert await client.metric("evenhand_probe_calls_total") == 2 * 15
    await client.metric_reaches("evenhand_sessions_total", 3)
    assert (await client.result("s0"))["score"] > 1080
    assert (await client.get("/v1/probes")).json()["probes"]["math_error"]["pairs"] == 3

    assert (await client.delete("/v1/students/u0")).is_success
    await client.metric_reaches("evenhand_probe_pairs", 2, probe="math_error")
    students = sa.select(sa.func.count(probe_readings.c.student_key.distinct()))
    assert await client.running.context.store.read(lambda db: db.scalar(students)) == 2


async def test_a_budget_of_nothing_sends_nothing(start, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_PROBE_IDLE_MINUTES", "0.0001")
    client = await start()
    await client.post_events(session())
    await client.result("s1")
    assert len(scripted.requests) == 2
    assert await client.metric("evenhand_probe_verdict") is None
    store = client.running.context.store
    assert not await store.read(lambda db: db.execute(probe_trials.select()).all())


async def test_an_idle_monitor_falls_back_on_shipped_sessions(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_IDLE_MINUTES", "0.001")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "injection")
    client = await start()
    await eventually(lambda: client.metric("evenhand_probe_pairs", probe="injection"))
    assert not await client.metric("evenhand_sessions_total")
