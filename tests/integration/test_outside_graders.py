"""Outside graders through the real services."""

import json

import sqlalchemy as sa
from fastapi import Response

from evenhand.store.tables.grading import outside_results
from evenhand_ingest.importers.files import read_events
from tests.support.events import session
from tests.support.outside import declare, scripted_grader
from tests.support.stack import eventually


async def test_outside_graders_are_called_probed_and_watched(start, monkeypatch, tmp_path):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.9")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "confidence")
    away = True

    def script(path, body):
        if path == "down" and away:
            return Response(status_code=503)
        return {"result": {}} if body["session_id"] == "s2" else None

    async def outside_of(session_id):
        return (await client.result(session_id)).get("outside", {})

    async def has_scores(grader, used):
        report = (await client.get("/v1/fairness", params={"grader": grader})).json()
        return report["rows"] == used and report

    async with scripted_grader() as grader:
        grader.script = script
        files = {"theirs": grader.declared(version="v7"), "down": grader.declared("down")}
        declare(monkeypatch, tmp_path, files | {"posted": grader.declared("posted", live=False)})
        client = await start(model="none", api_base=None)
        sessions = [session(f"s{n}", f"u{n}", names=["Dana"]) for n in range(3)]
        sessions[0]["messages"][1]["text"] += " I am Dana"
        described = {"type": "student.described", "student_id": "u0", "groups": {"race": "Hmong"}}
        posted = {"type": "score.reported", "session_id": "s0", "student_id": "u0", "score": None}
        await client.post_events(described, posted | {"grader": "posted"}, *sessions)

        # One grader's outage holds up no other, and is waited out.
        report = await eventually(lambda: has_scores("theirs", 3))
        assert (report["version"], report["dropped"]["unscored"]) == ("v7", 1)
        for name in ("theirs", "posted"):
            await client.metric_reaches("evenhand_probe_pairs", 3, grader=name)
        assert list(await outside_of("s0")) == ["theirs"]
        away = False
        await eventually(lambda: has_scores("down", 3))

        assert (await has_scores("posted", 1))["dropped"] == {"unscored": 1}
        assert not {"s0", "s1", "s2"} & {body["session_id"] for body in grader.bodies("posted")}
        assert not any(word in json.dumps(grader.bodies("assess")) for word in ("Dana", "Hmong"))
        assert await client.metric("evenhand_probe_pairs", grader="evenhand") is None
        result = await client.result("s0")
        assert (result["score"], result["outside"]["theirs"]["score"]) == (None, 900)
        assert (await outside_of("s2"))["theirs"]["status"] == "unscored"

        exported = (await client.get("/v1/students/u0/export")).text
        assert "outside_results" in exported
        assert (await client.delete("/v1/students/u0")).is_success
        left = sa.select(outside_results.c.session_id).distinct()
        kept = await client.running.context.store.read(lambda db: db.scalars(left).all())
        assert sorted(kept) == ["s1", "s2"]

        async def grant(**asked):
            return await client.put("/v1/probes/grant", json={"grader": "theirs", **asked})

        assert "price" in (await grant(usd=5)).json()["detail"]
        assert (await grant(calls=5, grader="nobody")).status_code == 404
        assert (await grant(calls=5, probes=["nothing"])).status_code == 422
        assert (await grant(calls=5, dry_run=True)).json()["students"] == 2
        assert (await client.get("/v1/probes?grader=theirs")).json()["grant"] is None


def test_a_table_of_scores_keeps_its_versions_and_its_failures(tmp_path):
    table = tmp_path / "scores.csv"
    table.write_text("session_id,student_id,grader,score,version\ns1,u1,a,990,v2\ns2,u2,a,,v3\n")
    events = [found.item for found in read_events(table)]
    assert [(event["score"], event["version"]) for event in events] == [(990, "v2"), (None, "v3")]
