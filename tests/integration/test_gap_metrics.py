"""The alerts rest on the gap metrics, so those must not depend on the monitor's page."""

from benchmarks.worlds import World
from evenhand.service import Service
from evenhand_monitor.service import page
from tests.support.fairness import events_of, feed, new_watch
from tests.support.stack import eventually


async def test_gap_metrics_are_served_with_no_page_built(start, store, database_url, monkeypatch):
    async def no_page(*_):
        return Service()

    monkeypatch.setattr(page, "build", no_page)
    await feed(new_watch(store), events_of(World(harm=0.8).draw(1000, 0)))
    monitor = await start("monitor", database_url=database_url)

    async def harm_is_shown():
        return await monitor.metric("evenhand_gap_verdict", group="C", verdict="under_scored") == 1

    await eventually(harm_is_shown)
    assert await monitor.metric("evenhand_gap_tolerance_sd") == 0.1
    assert (await monitor.get("/")).status_code == 404
