import json
from datetime import timedelta

import pytest

from evenhand.events.internal import now
from evenhand.events.study_results import MOST_FIGURES, MOST_RUNS
from evenhand_cli import serving
from evenhand_monitor.service.studies import build
from tests.support.operator import operator  # noqa: F401
from tests.support.stack import TOKEN, Client
from tests.support.studies import published_result as result

FIGURE = "evenhand_study_figure"


@pytest.fixture(autouse=True)
def _only_this_part(monkeypatch):
    """Without the monitor's lock, so that a second one can stand for a restart."""
    monkeypatch.setitem(serving.PARTS, "monitor", build)


async def test_a_result_outlasts_the_monitor_until_it_is_withdrawn(start, database_url):
    first = await start("monitor", database_url=database_url)
    for offered, published in (
        (result(0.1, days_ago=2), 1),
        (result(), 1),
        (result(days_ago=1), 0),
    ):
        for _ in range(2):
            assert (await first.post("/v1/studies", json=offered)).json()["published"] == published

    second = await start("monitor", database_url=database_url)
    for monitor in (first, second):
        assert await monitor.metric(FIGURE, measure="net", bound="estimate") == 0.5
        assert await monitor.metric(FIGURE, measure="unknown") is None
    assert [run["study"] for run in (await second.get("/v1/studies")).json()] == ["regard"]
    assert (await second.delete("/v1/studies/regard")).json() == {"withdrawn": 1}
    assert await second.metric(FIGURE) is None


async def test_labels_are_bounded_and_stay_text(start, database_url):
    monitor = await start("monitor", database_url=database_url)
    for age in range(MOST_RUNS + 2, 0, -1):
        await monitor.post("/v1/studies", json=result(model=f"{'m' * 500}{age}", days_ago=age))
    odd = 'Diné "a"} 1\\'
    await monitor.post("/v1/studies", json=result(model="x\0\ny", subject=odd))
    assert await monitor.metric(FIGURE, model="x y", subject=odd, bound="estimate") == 0.5
    assert await monitor.metric("evenhand_study_info") == MOST_RUNS
    kept = (await monitor.get("/v1/studies")).json()
    assert max(len(each["runs"][0]["model"]) for each in kept) == 100
    assert kept[-1]["finished_at"] > (now() - timedelta(days=MOST_RUNS)).isoformat()


async def test_what_is_not_a_result_is_refused(start):
    monitor = await start("monitor")
    many = [{"measure": f"m{n}"} for n in range(MOST_FIGURES + 1)]
    for offered in (
        result(float("nan")),
        result(days_ago=-1),
        result(figures=many),
        result(figures=[{"measure": "twice"}] * 2),
        result() | {"study": "another"},
        [],
    ):
        assert (await monitor.post("/v1/studies", content=json.dumps(offered))).status_code == 422
    assert (await monitor.post("/v1/studies", content=b" " * 2**22)).status_code == 413
    async with Client(monitor.running.url, "wrong") as stranger:
        assert (await stranger.post("/v1/studies", json=result())).status_code == 401
    assert await monitor.metric("evenhand_study_info") is None


async def test_the_command_publishes_a_saved_report(start, operator, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)
    monitor, report = await start("monitor"), tmp_path / "report.json"
    report.write_text(json.dumps({"publication": result()}))
    assert (await operator("publish", tmp_path, "--url", monitor.running.url))[0] == 0
    assert await monitor.metric(FIGURE, bound="estimate") == 0.5
    report.write_text("[1]")
    code, said = await operator("publish", report, "--url", monitor.running.url)
    assert (code, "is not a study's report.json" in said) == (2, True)
