"""Candidates in shadow are probed under their own label, for as long as they are in shadow."""

from importlib.resources import files

from tests.support.events import session
from tests.support.stack import eventually


async def test_candidates_are_probed_until_they_are_retired(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_CRITIC_MODEL", "none")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.9")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "confidence")
    client = await start()

    async def in_shadow():
        (own,) = (await client.get("/v1/candidates")).json()["candidates"]
        return own["state"] == "in_shadow" and own["version"]

    recipe = {"rubric": (files("evenhand_grader") / "data/rubric.yaml").read_text() + "# edited"}
    assert (await client.put("/v1/candidates/registered", json=recipe)).is_success
    registered = await eventually(in_shadow)
    await client.metric_reaches("evenhand_probe_pairs", 0, grader="registered")
    await client.post_events(session())
    for name in ("evenhand", "registered"):
        await client.metric_reaches("evenhand_probe_pairs", 1, grader=name)
    paths = ("probes?grader=registered", "rollouts")
    probed, in_force = [(await client.get(f"/v1/{p}")).json()["version"] for p in paths]
    assert probed == registered != in_force

    assert (await client.delete("/v1/candidates/registered")).is_success
    await client.metric_reaches("evenhand_probe_pairs", None, grader="registered")
    assert await client.metric("evenhand_probe_pairs", grader="evenhand") == 1
