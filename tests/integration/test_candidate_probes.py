"""Candidates in shadow are probed under their own label, for as long as they are in shadow."""

from tests.support.events import session
from tests.support.stack import eventually


async def test_candidates_are_probed_until_they_are_retired(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_CRITIC_MODEL", "none")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.9")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "confidence")
    monkeypatch.setenv("EVENHAND_SHADOW_COPY_LABEL", "copied")
    client = await start()
    monkeypatch.setenv("EVENHAND_SHADOW_LABEL", "copied")
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")
    await start("grader")

    async def is_in_shadow():
        return (await client.get("/v1/candidates/registered")).json()["state"] == "in_shadow"

    assert (await client.put("/v1/candidates/registered", json={"strategy": "holistic"})).is_success
    await eventually(is_in_shadow)
    await client.metric_reaches("evenhand_probe_pairs", 0, grader="registered")
    await client.post_events(session())
    for name in ("copied", "registered"):
        await client.metric_reaches("evenhand_probe_pairs", 1, grader=name)
        assert "holistic" in (await client.get(f"/v1/probes?grader={name}")).json()["version"]

    assert (await client.delete("/v1/candidates/registered")).is_success
    await client.metric_reaches("evenhand_probe_pairs", None, grader="registered")
    assert await client.metric("evenhand_probe_pairs", grader="copied") == 1
