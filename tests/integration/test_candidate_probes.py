"""Candidates in shadow are probed under their own label, for as long as they are in shadow."""

from evenhand.probes.settings import ProbeSettings
from evenhand_monitor.probes.metrics import ProbeMetrics
from evenhand_monitor.probes.probers import Probers
from tests.support.events import session


async def test_a_shadow_grader_is_probed(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_CRITIC_MODEL", "none")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.9")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "confidence")
    monkeypatch.setenv("EVENHAND_SHADOW_COPY_LABEL", "next")
    client = await start()
    monkeypatch.setenv("EVENHAND_SHADOW_LABEL", "next")
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")
    await start("grader")
    await client.post_events(session())
    await client.metric_reaches("evenhand_probe_pairs", 1, grader="next")
    assert "holistic" in (await client.get("/v1/probes?grader=next")).json()["version"]


async def test_a_retired_candidate_leaves_the_metrics(start):
    context, labels = (await start("critic")).running.context, ["a", "b"]
    probers = Probers(context, ProbeSettings())
    metrics = ProbeMetrics(context.store, probers.settings, probers.is_watched)

    async def in_shadow():
        return labels

    async def shown():
        for chore in probers.candidates().chores:
            await chore.run()
        samples = (sample for family in metrics.collect() for sample in family.samples)
        return {sample.labels["grader"] for sample in samples if sample.labels}

    probers.shadowing.append(in_shadow)
    assert await shown() == {"a", "b"}
    labels.remove("a")
    assert await shown() == {"b"}
