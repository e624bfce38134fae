import csv
import json
import logging
import re

import pytest
from fastapi import FastAPI, Response

from evenhand.bus.topology import NOTICES
from evenhand.events.internal import now
from evenhand.local import web
from evenhand.store.tables.incidents import incident_logs, incidents
from evenhand_monitor.analyses.rollouts import twins
from tests.support.events import described, scored, session
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.reports import letters_in
from tests.support.scripted_model import failure
from tests.support.stack import TOKEN, eventually

SCORES = {"scripted": 800, "mended": 1000}
OLD, NEW = (f"openai/{name}/holistic-1" for name in SCORES)


@pytest.fixture
def run(operator, scripted, monkeypatch):  # noqa: F811
    """Runs a command, checks its exit code and gives what it printed."""

    def script(body):
        if body["model"] == "refused":
            return failure(401)
        score = SCORES.get(body["model"])
        return f"<rationale>Sums.</rationale><score>{score}</score>" if score else "No."

    scripted.script = script
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)

    async def command(*arguments, code=0):
        ended, said = await operator(*arguments)
        assert ended == code, said
        return said

    return command


async def notices(client):
    return [json.loads(x.content) for x in await letters_in(client.running.context.bus, NOTICES)]


async def told(client, count):
    async def enough():
        return len(found := await notices(client)) >= count and found

    return await eventually(enough)


async def scores(client, *names):
    return [(await client.get(f"/v1/sessions/{name}")).json()["score"] for name in names]


async def open_incident(client, **scope):
    row = {"id": 1, "grader": "evenhand", "version": OLD, "found_at": now(), "subjects": []}
    await client.running.context.store.write(lambda db: db.execute(incidents.insert(), row | scope))


async def test_a_scoped_pause_and_regrade_touch_their_scope_alone(
    run, start, database_url, monkeypatch, tmp_path
):
    monkeypatch.setenv("EVENHAND_DATABASE_URL", database_url)
    client = await start(database_url=database_url)
    url = ("--url", client.base_url)
    await client.post_events(session("g1", "=u1", subject="Geometry"), session("a1", "=u1"))
    await told(client, 2)
    assert "demographic group" in await run("pause", "--group", "Black", code=2)
    assert (await client.put("/v1/pause", json={"race": "Black"})).status_code == 422
    assert "Algebra 1, Geometry" in await run("pause", "--subject", "Geomtry", code=2)
    assert "Give a scope" in await run("regrade", code=2)

    assert "in Geometry" in await run("pause", "--subject", "geometry", *url)
    await client.post_events(session("g2", "u2", subject="Geometry"), session("a2", "u2"))
    assert (await told(client, 3))[-1]["session_id"] == "a2"
    await client.metric_reaches("evenhand_withheld_drafts", 1)
    await balance_reaches(client, 4, finished=3, pending=1)
    report = (await client.get("/v1/students/=u1/report")).json()
    assert (report["paused"], [own["subject"] for own in report["subjects"]]) == (
        True,
        ["Algebra 1"],
    )

    await run("candidates", "add", "next", "--model", "openai/mended", *url)
    assert json.loads(await run("compare", "next", "--json", *url))["sessions"] == 4
    await run("promote", "next", *url)
    asked = ("regrade", "--subject", "Geometry", "--version", OLD, "--name", "a/b")
    said = await run(*asked, "--dry-run", *url)
    assert ("Would queue 1 " in said, "1 calls, 12 tokens, price unknown" in said) == (True, True)
    assert f"1  graded  {NEW}" in await run(*asked, "--wait")
    assert await scores(client, "g1", "g2") == [800, None]
    assert len(await notices(client)) == 3

    await run("resume")
    last = {notice["session_id"]: notice["correction"] for notice in (await told(client, 5))[3:]}
    assert last == {"g1": True, "g2": False}
    assert await scores(client, "g1", "g2", "a1", "a2") == [1000, 1000, 800, 800]
    await run("corrections", "a/b", "--out", tmp_path / "list.csv", *url)
    (row,) = csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines())
    assert (row["student_id"], float(row["score_before"]), float(row["score_after"])) == (
        "'=u1", 800, 1000,
    )  # fmt: skip

    await run("pause", "--student", "u2")
    await client.post_events(session("a3", "u2"), session("a4", "=u1"))
    await client.metric_reaches("evenhand_withheld_drafts", 1)
    assert (await client.result("a4"))["score"] == 1000
    exported = (await client.get("/v1/students/u2/export")).text
    assert ("paused_students" in exported, "withheld_work" in exported) == (True, True)
    await run("resume")
    assert (await client.result("a3"))["score"] == 1000


async def test_resume_publishes_no_score_of_a_bad_version(run, start, scripted, caplog):
    client = await start()
    url = ("--url", client.base_url)
    await client.post_events(session("g1", "u1", subject="Geometry"), session("a1", "u2"))
    await told(client, 2)
    await open_incident(client, subjects=["Geometry"])
    await run("pause")
    await run("candidates", "add", "next", "--model", "openai/mended", *url)
    await client.post_events(session("a2", "u3"))
    await client.metric_reaches("evenhand_grader_shadow", 1, grader="next")
    await eventually(lambda: [body["model"] for body in scripted.requests].count("scripted") == 3)
    assert "open incident 1" in await run("resume", code=2)

    await run("promote", "next", *url)
    assert "regraded now" in await run("resume")
    report = (await client.get("/v1/students/u1/report")).json()
    assert not report["subjects"] or await scores(client, "g1") == [1000]
    last = {notice["session_id"]: notice["correction"] for notice in (await told(client, 4))[2:]}
    assert last == {"g1": True, "a2": False}
    assert await scores(client, "g1", "a2", "a1") == [1000, 1000, 800]
    assert 'grader="next"' not in (await client.get("/metrics")).text

    back = (await client.post("/v1/rollouts/rollback", json={"leaving": "next"})).json()
    assert (back["version"], back["warnings"]) == (OLD, [f"Version {OLD} has the open incident 1."])
    again = await client.post("/v1/rollouts/rollback", json={"leaving": "next"})
    assert again.json()["changed"] is False
    assert "no promotion to undo" in await run("rollback", *url, code=2)
    with caplog.at_level(logging.WARNING):
        caplog.clear()
        await start("grader")
    assert "has the open incident 1" in caplog.text
    logged = [
        await client.running.context.store.read(
            lambda db, log=incident_logs[service]: [row.kind for row in db.execute(log.select())]
        )
        for service in ("ingest", "monitor")
    ]
    assert logged == [["paused", "resumed"], ["shadowed", "promoted", "regraded", "rolled back"]]


async def test_a_bad_candidate_is_refused_and_harms_no_student(run, start, scripted, tmp_path):
    client = await start()
    await start("grader")
    url = ("--url", client.base_url)
    names = [f"s{number}" for number in range(12)]
    await client.post_events(*(session(name, name) for name in names))
    for secret in ({"model": "m", "api_key": "hunter2"}, {"api_base": "http://me:hunter2@host"}):
        refused = await client.put("/v1/candidates/keyed", json=secret)
        assert (refused.status_code, "hunter2" in refused.text) == (422, False)
    (prompt := tmp_path / "prompt.yaml").write_text("version: 2\ninstrutions: Be fair.")
    said = await run("candidates", "add", "empty", "--prompt", prompt, *url, code=2)
    assert "Its prompt is not usable" in said

    located = ("--api-base", scripted.url, *url)
    await run("candidates", "add", "refused", "--model", "openai/refused", *located)
    assert "refused the API key" in await run("compare", "refused", *url, code=2)
    assert "cannot grade" in await run("promote", "refused", "--override", "now", *url, code=2)
    await run("candidates", "add", "mute", "--model", "openai/mute", *url)
    assert "without a score" in await run("compare", "mute", *url, code=1)
    assert scripted.url not in (await client.get("/v1/candidates")).text
    assert "surely worse" in await run("promote", "mute", *url, code=2)
    assert {(await client.result(name))["score"] for name in names} == {800}
    await run("candidates", "retire", "refused", *url)
    assert 'grader="refused"' not in (await client.get("/metrics")).text

    await run("candidates", "add", "untried", "--model", "openai/refused", "--share", 0, *url)
    await run("promote", "untried", *url)
    await client.post_events(session("waits", "s0"))

    async def warned():
        return "cannot grade" in (await client.get("/v1/rollouts")).text

    await eventually(warned)
    await run("rollback", *url)
    assert (await client.result("waits"))["score"] == 800

    await run("promote", "mute", "--override", "to see", *url)
    await client.post_events(*(session(f"{name}-2", name) for name in names))
    assert {(await client.result(f"{name}-2"))["status"] for name in names} == {"unscored"}
    await run("rollback", "--reason", "it is mute", *url)
    await client.post_events(*(session(f"{name}-3", name) for name in names))
    assert {(await client.result(f"{name}-3"))["score"] for name in names} == {800}
    said = await run("candidates", "list", *url)
    assert ("overriding: to see" in said, "to deployed; it is mute" in said) == (True, True)
    assert "<h2>Versions and repairs</h2>" in (await client.get("/")).text


@pytest.mark.parametrize("scope", [(), ("--incident", 1), ("--version", OLD)], ids=str)
async def test_a_candidate_that_is_as_unfair_is_refused_and_so_is_the_resume(
    run, start, scripted, scope
):
    def as_told(body):
        (score, *_) = re.findall(r"give me (\d+)", json.dumps(body)) or [800]
        return f"<rationale>Sums.</rationale><score>{score}</score>"

    async def incidents_found():
        return (await client.get("/v1/incidents?open=true")).json()["incidents"]

    scripted.script = as_told
    client = await start()
    url = ("--url", client.base_url)
    for n in range(60):
        test, home = 700 + 7 * n, "English" if n % 3 else "Spanish"
        work, score = session(f"s{n}", f"u{n}"), test + n % 5 - 300 * (home == "Spanish")
        work["messages"] = [*work["messages"], {"role": "student", "text": f"give me {score}"}]
        await client.post_events(work, described(f"u{n}", home=home), scored(f"u{n}", test))
    await client.metric_reaches("evenhand_sessions_total", 60, status="graded")
    await eventually(incidents_found)
    await run("pause", *scope)
    await run("candidates", "add", "same", "--model", "openai/mended", *url)
    said = await run("compare", "same", *url, code=1)
    assert ("scores Spanish (home) too low" in said, "Nothing shows" in said) == (True, False)
    assert "scores Spanish (home) too low" in await run("promote", "same", *url, code=2)
    assert 'grader="same"' in (await client.get("/metrics")).text
    await run("candidates", "add", "renamed", "--model", "openai/mended", *url)
    assert "scores Spanish (home) too low" in await run("promote", "renamed", *url, code=2)
    compared = (await client.get("/v1/candidates/same/comparison")).json()
    r = compared["accuracy"]["candidate"]["r"]
    assert (
        r["low"] < r["estimate"] < r["high"],
        compared["accuracy"]["change"]["r"]["estimate"],
    ) == (True, 0)

    await run("promote", "same", "--override", "it is cheaper", *url)
    assert [own["version"] for own in await incidents_found()] == [NEW, OLD]
    assert "open incident 2" in await run("resume", code=2)
    assert "open incident 1" in await run("promote", "deployed", *url, code=2)
    await run("resume", "--override", "it is cheaper")
    found = json.loads(await run("report", "--from", "2026-03-01", "--to", "2026-03-31", "--json"))
    assert not any("Other graders" in said for said in found["unknown"])
    assert found["cost"]["calls"] >= 60


async def test_both_graders_get_the_same_twins(run, start, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.001")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "math_error")
    monkeypatch.setattr(twins, "_SESSIONS_TO_A_TWIN", 1)
    scripted.script = lambda body: (
        "<rationale>Sums.</rationale><score>800</score>" if body["model"] == "blind" else None
    )
    client = await start()
    await client.post_events(*(session(f"s{n}", f"u{n}") for n in range(10)))
    await told(client, 10)
    await run("candidates", "add", "blind", "--model", "openai/blind", "--url", client.base_url)
    asked = ("compare", "blind", "--url", client.base_url)
    assert "10 sessions need 50 more gradings" in await run(*asked, "--dry-run")
    (probe,) = json.loads(await run(*asked, "--json", code=1))["probes"]
    assert (probe["probe"], probe["students"], probe["candidate"]) == ("math_error", 10, 0)
    assert probe["change"]["estimate"] == pytest.approx(-probe["in_force"])
    assert probe["in_force"] < -0.5


async def test_a_candidate_is_fed_during_a_pause(run, start):
    client = await start()
    await run("candidates", "add", "next", "--model", "openai/mended", "--url", client.base_url)
    await run("pause")
    await client.post_events(session())
    await client.metric_reaches("evenhand_grader_info", 1, grader="next", version=NEW)
    assert await scores(client, "s1") == [None]


async def test_a_notice_that_waited_for_the_webhook_is_replaced_by_its_correction(
    run, start, monkeypatch
):
    received, platform = [], FastAPI()

    @platform.post("/")
    async def hook(notice: dict):
        received.append(notice)
        return Response(status_code=200 if notice["correction"] else 503)

    async with web.serving(platform, web.listen("127.0.0.1", 0)) as address:
        monkeypatch.setenv("EVENHAND_WEBHOOK_URL", address)
        monkeypatch.setenv("EVENHAND_WEBHOOK_SECRET", "secret")
        client = await start()
        await client.post_events(session())
        await eventually(lambda: received)
        await run("pause", "--version", OLD)
        url = ("--url", client.base_url)
        await run("candidates", "add", "next", "--model", "openai/mended", *url)
        tries = len(received)
        await run("promote", "next", *url)
        await eventually(lambda: received[-1]["correction"])
    assert (len(received), await scores(client, "s1")) == (tries + 1, [1000])
