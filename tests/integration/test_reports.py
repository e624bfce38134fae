import json
from datetime import timedelta

import httpx
import pytest
from fastapi import FastAPI, Request, Response

from evenhand.bus.topology import DEAD, NOTICES
from evenhand.events.internal import now
from evenhand.local import web
from evenhand.store import pause
from evenhand.store.tables.monitor import forecast_feedback, reference_scores
from evenhand_reports import links, webhook
from tests.support.events import described, session
from tests.support.figures import figure, figure_reaches
from tests.support.reports import assess, letters_in, places_holding, publish
from tests.support.stack import eventually

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'


@pytest.fixture
async def student():
    """A visitor with no token."""
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        yield client


async def report_of(client, student_id="u1", **query):
    response = await client.get(f"/v1/students/{student_id}/report", params=query)
    assert response.status_code == 200, response.text
    return response.json()


async def notices(client):
    return [json.loads(x.content) for x in await letters_in(client.running.context.bus, NOTICES)]


async def test_a_report_covers_each_subject_and_only_what_is_meant_for_students(
    start, database_url
):
    client = await start("ingest", "reports", database_url=database_url)
    first = await assess(client, "s1", "class/7", wrong=6)
    for purpose, grader in (("probe", "evenhand"), ("repeat", "evenhand"), ("shadow", "next")):
        work = first.work.model_copy(
            update={"purpose": purpose, "grader": grader, "session_id": purpose}
        )
        await client.running.context.bus.publish(first.model_copy(update={"work": work}))
    answer = first.work.model_copy(update={"grader": "evenhand-answers", "session_id": "a1"})
    await publish(client, first.model_copy(update={"work": answer}))
    await assess(client, "s2", "class/7", wrong=1, day=7, subject="algebra  1")
    await assess(client, "s3", "class/7", day=9, subject="Geometry", hold=True)

    geometry, algebra = (await report_of(client, "class/7"))["subjects"]
    assert geometry["forecast"] is None
    assert "too little to go on" in geometry["summary"]
    assert [line["state"] for line in geometry["sessions"]] == ["with_a_person"]
    assert [line["session_id"] for line in algebra["sessions"]] == ["s2", "s1"]
    before, after = (point["forecast"] for point in algebra["trend"])
    assert before["middle"] < after["middle"] == algebra["forecast"]["middle"]
    assert algebra["practise"][0]["quote"] == "i think it is 19 + 12 = 32"
    assert not algebra["calibrated"]

    (alone,) = (await report_of(client, "class/7", session="s1", lang="es"))["subjects"]
    assert alone["forecast"] == before
    assert "podrías" in alone["summary"]
    assert (await client.get("/v1/students/nobody/report")).status_code == 404

    await eventually(lambda: two_notices(client))
    assert {(n["student_id"], n["session_id"]) for n in await notices(client)} == {
        ("class/7", "s1"),
        ("class/7", "s2"),
    }


async def two_notices(client):
    return len(await notices(client)) >= 2


async def test_a_correction_wins_whichever_comes_last(start):
    client = await start("ingest", "reports")
    old = await assess(client, wrong=8)
    await assess(client, revision=1)
    await client.running.context.bus.publish(old.model_copy(update={"assessed_at": now()}))
    await assess(client, "later", "u2")
    (subject,) = (await report_of(client))["subjects"]
    assert subject["forecast"]["middle"] > 80


async def test_a_link_opens_its_own_report_and_no_other(start, student, monkeypatch):
    client = await start("ingest", "reports")
    await assess(client, "s1", "u1", subject="Algebra 1")
    await assess(client, "s2", "u2", subject="Geometry")
    mine, theirs = [(await report_of(client, who))["link"] for who in ("u1", "u2")]

    page = await student.get(mine, params={"subject": "Geometry"})
    assert "Algebra 1 ·" in page.text
    assert "Geometry ·" not in page.text
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert (await student.get(mine, params={"session": "s2"})).status_code == 404
    forged = f"{theirs.rpartition('.')[0]}.{mine.rpartition('.')[2]}"
    assert (await student.get(forged)).status_code == 404
    for said in ({"kind": "appeal"}, {"kind": "result", "result": "10"}):
        assert (await student.post(mine, data={**said, "session_id": "s2"})).status_code == 422
    as_token = {"Authorization": f"Bearer {mine.rpartition('/')[2]}"}
    assert (await client.get("/v1/students/u1/report", headers=as_token)).status_code == 401

    monkeypatch.setattr(links, "now", lambda: now() + timedelta(days=15))
    expired = await student.get(mine, headers={"Accept-Language": "es-MX,en;q=0.5"})
    assert (expired.status_code, "venció" in expired.text) == (410, True)


async def test_a_students_text_stays_text(start, student):
    client = await start("ingest", "reports")
    messages = session()["messages"]
    messages[-1]["text"] = MARKUP
    await assess(client, wrong=1, messages=messages, subject=MARKUP)
    link = (await report_of(client))["link"]
    page = await student.get(link, params={"subject": MARKUP, "saved": MARKUP})
    assert page.text.count("&lt;script&gt;") == 3  # the heading, the quote and a hidden field
    assert "<script" not in page.text
    assert "<img" not in page.text
    assert (await student.post(link, data={"note": "x" * 100_000})).status_code == 413


async def test_feedback_reaches_the_monitor_by_group(start, student, database_url, monkeypatch):
    monkeypatch.setenv("EVENHAND_MIN_GROUP_STUDENTS", "2")
    client = await start("ingest", "reports", "monitor", database_url=database_url)
    await client.post_events(*(described(who, race="Asian") for who in ("u1", "u2")))
    for who in ("u1", "u2"):
        await assess(client, f"s-{who}", who)
    report = await report_of(client)
    middle = report["subjects"][0]["forecast"]["middle"]

    for typed in ("10", " 60,5 %"):  # the second corrects the first
        said = {"kind": "result", "session_id": "s-u1", "result": typed}
        assert (await student.post(report["link"], data=said)).status_code == 303
    for typed in ("151", "nan", "B+", ""):
        refused = await student.post(report["link"], data={**said, "result": typed})
        assert (refused.status_code, "0 to 100" in refused.text) == (422, True)
    for said in ({"kind": "result", "result": 70.5}, {"kind": "rating", "felt": "too_low"}):
        sent = await client.post("/v1/students/u2/feedback", json={**said, "session_id": "s-u2"})
        assert sent.status_code == 204
    feedback, asian = (client, "/v1/feedback"), "by.race.Asian.figures.forecast_error.estimate"
    await figure_reaches(*feedback, asian, middle - 65.5)
    await figure_reaches(*feedback, "by.all.all.figures.felt_wrong.estimate", 1)
    assert await figure(*feedback, "values(by.race)[].figures.felt_wrong") == []  # one student
    assert await client.metric("evenhand_forecast_error_points") is None  # and two are too few
    store = client.running.context.store
    assert not await store.read(lambda db: db.execute(reference_scores.select()).all())

    own = {"kind": "groups", "group:race": ["Black"], "group:gender": ""}
    assert (await student.post(report["link"], data=own)).status_code == 422  # no consent
    own["consent"] = "true"
    assert (await student.post(report["link"], data=own | {"group:race": "x"})).status_code == 422
    assert (await student.post(report["link"], data=own)).status_code == 303
    await figure_reaches(*feedback, 'by.race."Small groups (pooled)".students.result', 2)

    async def only_the_monitor_has_it():
        return await places_holding(client, "Black") <= {"student_groups", "EVENHAND_PEOPLE"}

    await eventually(only_the_monitor_has_it)  # once it has confirmed that

    await student.post(report["link"], data={"kind": "withdraw_groups"})
    await figure_reaches(*feedback, asian, middle - 65.5)
    assert "student_groups" not in await places_holding(client, "Black")
    assert len(await store.read(lambda db: db.execute(forecast_feedback.select()).all())) == 3
    everyone = (await client.get("/v1/feedback")).json()["by"]["all"]["all"]
    assert everyone["students"] == {"rating": 1, "result": 2, "appeal": 0}


async def test_a_pause_holds_back_reports_and_notices(start, student):
    client = await start("ingest", "reports")
    store = client.running.context.store
    await store.write(lambda db: pause.begin(db, "a drill"))
    await assess(client)
    report = await report_of(client)
    assert (report["paused"], report["subjects"]) == (True, [])
    assert "paused" in (await student.get(report["link"])).text
    assert not await notices(client)

    await store.write(pause.end)
    (notice,) = await eventually(lambda: notices(client))
    assert notice["forecast"] == (await report_of(client))["subjects"][0]["forecast"]
    assert "Algebra 1" in (await student.get(notice["link"])).text


async def test_the_webhook_is_signed_and_outlasts_an_outage(start, database_url, monkeypatch):
    received, platform = [], FastAPI()

    @platform.post("/hook")
    async def hook(request: Request):
        received.append((request.headers, await request.body()))
        if b'"u2"' in received[-1][1]:
            return Response(status_code=400)
        return Response(status_code=503 if len(received) <= 3 else 200)

    async with web.serving(platform, web.listen("127.0.0.1", 0)) as url:
        monkeypatch.setenv("EVENHAND_WEBHOOK_URL", f"{url}/hook")
        monkeypatch.setenv("EVENHAND_WEBHOOK_SECRET", "old,new")
        client = await start("ingest", "reports", database_url=database_url, max_attempts=2)
        await assess(client)
        await client.metric_reaches("evenhand_webhook_deliveries_total", 1, outcome="delivered")
        assert len({headers["webhook-id"] for headers, _ in received}) == 1
        headers, body = received[-1]
        stamp = int(headers["webhook-timestamp"])
        expected = webhook.signed([b"new"], headers["webhook-id"], stamp, body)
        assert expected["webhook-signature"] in headers["webhook-signature"].split()
        assert json.loads(body)["type"] == "report.ready"

        await assess(client, "s2", "u2")
        (refused,) = await eventually(lambda: letters_in(client.running.context.bus, DEAD))
        assert "400" in refused.headers["Evenhand-Reason"]
