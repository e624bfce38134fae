import asyncio
import re
from datetime import timedelta

import httpx
import pytest

from evenhand.bus.topology import RESULTS
from evenhand.events.internal import SessionAssessed, now
from evenhand.service.erasure import expire
from evenhand.spreadsheets.reading import parse_table
from evenhand.store import pause
from evenhand_reports.review import records
from evenhand_reports.review.decision import Decision
from tests.support.answers import BOTH, PUDDLE, is_verifying, register, submitted
from tests.support.events import described
from tests.support.reports import appeal, assess, decide, letters_in
from tests.support.stack import TOKEN, eventually

FORMULA = '=HYPERLINK("x")'


async def queue_of(client, **query):
    cases = (await client.get("/v1/reviews", params=query)).json()["cases"]
    return [(case["queue"], case["session_id"]) for case in cases]


async def subject_of(client, student_id="u1"):
    return (await client.get(f"/v1/students/{student_id}/report")).json()["subjects"][0]


async def test_the_queue_holds_appeals_held_work_and_a_sample(start, database_url, monkeypatch):
    monkeypatch.setenv("EVENHAND_REVIEW_SAMPLE", "1")
    client = await start("ingest", "reports", database_url=database_url)
    await client.post_events(described("pupil-3", race="Black"))
    await assess(client, "s1", "u1")
    await assess(client, "s2", "u2", hold=True)
    appealed = await assess(client, "s3", "pupil-3", wrong=2)
    said = {"kind": "appeal", "session_id": "s3", "note": "I fixed it\0 after"}
    for _ in range(2):
        assert (await client.post("/v1/students/pupil-3/feedback", json=said)).status_code == 204

    assert await queue_of(client) == [("appeal", "s3"), ("held", "s2"), ("sample", "s1")]
    assert await queue_of(client, offset=1, limit=1) == [("held", "s2")]
    assert await client.metric("evenhand_review_queue") == 3
    shown = await client.get(f"/v1/reviews/{appealed.work.id}")
    assert not re.search(f"Black|pupil-3|{appealed.student_key}", shown.text)
    assert shown.json()["appeal_note"].startswith("I fixed it")
    assert shown.json()["transcript"][1]["highlights"] == [[0, len("i think it is 12 + 5 = 17")]]

    before = await subject_of(client, "pupil-3")
    assert (await decide(client, appealed.work.id, "correct", score=1100)).status_code == 200
    after = await subject_of(client, "pupil-3")
    assert after["forecast"]["middle"] > before["forecast"]["middle"]
    assert [(s["state"], s["may_appeal"]) for s in after["sessions"]] == [("checked", False)]
    assert await queue_of(client) == [("held", "s2"), ("sample", "s1")]


async def test_two_reviewers_cannot_overwrite_each_other(start, database_url):
    client = await start("ingest", "reports", "monitor", database_url=database_url)
    result = await assess(client, hold=True)
    case_id, scores = result.work.id, (800, 900, 1000, 1100)
    answers = await asyncio.gather(*(decide(client, case_id, "correct", score=s) for s in scores))
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 409, 409, 409]
    assert (await client.result("s1"))["score"] == scores[statuses.index(200)]

    async def monitor_has(status):
        rows = (await client.get("/v1/students/u1/export")).json()["records"]
        return [row["status"] for row in rows.get("observed_scores", [])] == [status]

    await eventually(lambda: monitor_has("graded"))
    amended = await decide(client, case_id, "discard", review=1, reason=FORMULA)
    assert [past["decision"] for past in amended.json()["decisions"]] == ["correct", "discard"]
    await eventually(lambda: monitor_has("unscored"))

    # A regrade that comes later does not undo what a person decided.
    work = result.work.model_copy(update={"purpose": "regrade", "parent": "v2"})
    regrade = {"work": work, "final": result.draft, "assessed_at": now()}
    await client.running.context.bus.publish(result.model_copy(update=regrade))
    await assess(client, "later", "u2")
    outcome = await client.result("s1")
    assert (outcome["status"], outcome["score"], outcome["review"]) == ("unscored", None, 2)
    assert (await subject_of(client))["forecast"] is None

    for kind in ("csv", "xlsx"):
        export = await client.get("/v1/reviews/export", params={"format": kind, "history": True})
        table = parse_table(export.content, f"decisions.{kind}")
        assert list(table.numbers("model_score")) == [result.draft.score] * 2
        assert table.text("reason") == ["read it", FORMULA]
    assert "'=HYPERLINK" in (await client.get("/v1/reviews/export")).text


async def test_a_decision_stored_just_before_a_crash_is_still_published(start):
    client = await start("ingest", "reports")
    context, result = client.running.context, await assess(client, hold=True)
    decision = Decision(decision="confirm", reason="fine", reviewer="A. Reviewer")
    await context.store.write(lambda db: records.decide(db, result.work.id, decision))

    async def published():
        events = map(bytes.decode, (x.content for x in await letters_in(context.bus, RESULTS)))
        return [e for e in map(SessionAssessed.model_validate_json, events) if e.review]

    (event,) = await eventually(published)
    assert event.final.score == result.draft.score
    assert [seen.struck for seen in event.final.observations[:2]] == [True, False]


async def test_bad_decisions_change_nothing_and_a_pause_holds_a_good_one(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_REVIEW_SAMPLE", "0")
    client = await start("ingest", "reports")
    case_id = (await assess(client, hold=True)).work.id
    for decision, more in (
        ("correct", {}),
        ("correct", {"score": 1401}),
        ("confirm", {"score": 900}),
        ("confirm", {"reason": "  "}),
        ("confirm", {"strike": [99]}),
    ):
        assert (await decide(client, case_id, decision, **more)).status_code == 422
    unqueued = (await assess(client, "s2", "u2")).work.id
    for other in (unqueued, "%00"):
        assert (await client.get(f"/v1/reviews/{other}")).status_code == 404
    assert await queue_of(client) == [("held", "s1")]

    store = client.running.context.store
    await store.write(lambda db: pause.begin(db, None))
    assert (await decide(client, case_id, "confirm")).status_code == 200
    assert (await client.get("/v1/sessions/s1")).json()["score"] is None
    await store.write(pause.end)
    assert (await client.get("/v1/sessions/s1")).json()["status"] == "graded"


async def test_a_score_whose_transcript_has_expired_is_confirmed_whole(start):
    client = await start("ingest", "reports")
    result = await assess(client, wrong=2)
    for service in ("ingest", "reports"):
        await expire(client.running.context.store, service, now() + timedelta(days=1))
    await appeal(client, "u1", "s1")
    assert (await decide(client, result.work.id, "confirm")).json()["transcript"] == []
    confirmed = await client.result("s1")
    assert confirmed["score"] == result.final.score
    assert not any(seen["struck"] for seen in confirmed["observations"])


async def test_a_held_short_answer_reaches_a_person_and_no_report(start, scripted):
    scripted.script = lambda body: "No" if is_verifying(body) else "Yes"
    client = await start("ingest", "grader", "critic", "reports")
    await register(client, PUDDLE)
    await client.post_events(submitted("a1", BOTH))
    assert await eventually(lambda: queue_of(client)) == [("held", "a1")]
    (waiting,) = (await client.get("/v1/reviews")).json()["cases"]
    await register(client, PUDDLE.model_copy(update={"question": "Why does ice float?"}))
    case = (await client.get(f"/v1/reviews/{waiting['id']}")).json()
    assert case["transcript"][0]["text"].startswith(PUDDLE.question)
    assert (case["max_score"], case["transcript"][1]["text"]) == (2, BOTH)
    for points, status in ((3, 422), (0.5, 422), (1, 200)):
        assert (await decide(client, case["id"], "correct", score=points)).status_code == status
    result = (await client.get("/v1/answers/a1")).json()
    assert (result["status"], result["score"]) == ("graded", 1)
    assert (await client.get("/v1/students/u1/report")).status_code == 404


@pytest.fixture
async def staff(start):
    client = await start("ingest", "reports")
    async with httpx.AsyncClient(base_url=client.base_url, trust_env=False, timeout=60) as visitor:
        yield client, visitor


async def csrf_of(visitor, path):
    return re.search(r'name="csrf" value="([^"]+)"', (await visitor.get(path)).text)[1]


async def test_staff_pages_need_a_login_and_a_csrf_token(staff):
    client, visitor = staff
    case = f"/review/{(await assess(client, hold=True)).work.id}"
    said = {"decision": "discard", "reason": "x"}
    for path in ("/review", case, "/review/decisions.csv"):
        response = await visitor.get(path)
        assert response.status_code == 303
        assert response.headers["Location"].partition("?")[0] == "/review/login"
    assert (await visitor.post(case, data=said)).status_code == 403

    before = await csrf_of(visitor, "/review/login")
    login = {"name": "A. Reviewer", "token": TOKEN, "csrf": before}
    for wrong in ({"csrf": ""}, {"token": "guess"}, {"token": ""}):
        assert (await visitor.post("/review/login", data=login | wrong)).status_code == 403
    entered = await visitor.post("/review/login", data=login)
    assert entered.status_code == 303
    assert "HttpOnly" in entered.headers["Set-Cookie"]
    assert "default-src 'none'" in (await visitor.get(case)).headers["Content-Security-Policy"]

    for csrf in ("", before, "é"):
        assert (await visitor.post(case, data={**said, "csrf": csrf})).status_code == 403
    assert await queue_of(client) == [("held", "s1")]
    said["csrf"] = await csrf_of(visitor, case)
    assert (await visitor.post(case, data=said)).status_code == 303
    second = await visitor.post(case, data=said | {"reason": "another"})
    assert (second.status_code, "You have already decided" in second.text) == (409, True)
    await decide(client, case.rpartition("/")[2], "confirm", review=1, reviewer="B. Reviewer")
    third = await visitor.post(case, data=said)
    assert (third.status_code, "Someone else decided" in third.text) == (409, True)

    await visitor.post("/review/logout", data=said)
    assert (await visitor.get("/review")).status_code == 303
