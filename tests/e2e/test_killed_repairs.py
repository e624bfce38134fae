import asyncio
import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.support.events import session
from tests.support.stack import Client, eventually

SESSIONS = [f"s{number}" for number in range(12)]


async def test_a_kill_during_promote_and_regrade_leaves_one_version_and_loses_nothing(
    spawn, scripted, tmp_path
):
    answering, answered = asyncio.Event(), []

    async def script(body):
        if body["model"] == "new" and len(answered) >= 4:
            await answering.wait()
        answered.extend([body] * (body["model"] == "new"))
        return (
            f"<rationale>Sums.</rationale><score>{1000 if body['model'] == 'new' else 800}</score>"
        )

    scripted.script = script
    arguments = ("up", "--data", tmp_path / "data", "--model", scripted.name)
    settings = {"api_base": scripted.url, "strategy": "holistic", "probe_budget": 0, "ack_wait": 2}
    first = await spawn(*arguments, **settings).ready()
    async with Client(first.url) as client:

        async def get(path):
            return (await client.get(path)).json()

        async def built():
            return all(own["version"] for own in (await get("/v1/candidates"))["candidates"])

        async def waiting(count):
            return (await get("/v1/regrades/march"))["waiting"] == count

        await client.post_events(*(session(name, name) for name in SESSIONS))
        assert {(await client.result(name))["score"] for name in SESSIONS} == {800}
        for name in ("new", "newer"):
            await client.put(f"/v1/candidates/{name}", json={"model": f"openai/{name}", "share": 0})
        await eventually(built)
        promoted = (await client.post("/v1/rollouts/promote", json={"name": "new"})).json()
        await client.post("/v1/regrades", json={"name": "march", "first_day": "2026-03-01"})
        await eventually(lambda: waiting(8))

        # The store's lock keeps the next promotion between its checks and its write.
        with closing(sqlite3.connect(tmp_path / "data/evenhand.db", timeout=60)) as store:
            store.execute("BEGIN IMMEDIATE")
            cut = asyncio.create_task(client.post("/v1/rollouts/promote", json={"name": "newer"}))
            await get("/v1/candidates/newer/comparison")
            first.kill_group()
        with pytest.raises(httpx.TransportError):
            await cut

        answering.set()
        await spawn(*arguments, port=first.port, **settings).ready()
        in_force = await get("/v1/rollouts")
        assert (in_force["version"], len(in_force["log"])) == (promoted["version"], 1)
        states = [own["state"] for own in (await get("/v1/candidates"))["candidates"]]
        assert states == ["in_force", "in_shadow"]
        await eventually(lambda: waiting(0))
        rows = (await get("/v1/regrades/march"))["corrections"]
        assert sorted(row["session_id"] for row in rows) == sorted(SESSIONS)
        changes = {(row["score_before"], row["score_after"], row["version_after"]) for row in rows}
        assert changes == {(800, 1000, promoted["version"])}
        assert {(await client.result(name))["score"] for name in SESSIONS} == {1000}
