"""Marking blind in Chromium and over the API, as far as a verdict and an erasure."""

import json

import numpy as np
import pytest
import sqlalchemy as sa

from evenhand.spreadsheets.reading import parse_table
from evenhand.store.tables.ingest import boards
from evenhand.store.tables.marks import blind_cases
from tests.support.boards import picture
from tests.support.browser import check_page
from tests.support.events import described, session
from tests.support.reports import MARCH, appeal, assess, decide, key_of, places_holding
from tests.support.stack import Client, eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")
PROXIED = {"X-Forwarded-Email": "proxied@example.org", "X-Evenhand-Proxy-Secret": "hush"}


@pytest.fixture(scope="module", autouse=True)
def _everything_is_marked_twice():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENHAND_BLIND_SAMPLE", "1")
        patch.setenv("EVENHAND_BLIND_TWICE", "1")
        patch.setenv("EVENHAND_REVIEWER_TOKENS", "First Marker=first,Second Marker=second")
        patch.setenv("EVENHAND_PROXY_USER_HEADER", "X-Forwarded-Email")
        patch.setenv("EVENHAND_PROXY_SECRET", "hush")
        patch.setenv("EVENHAND_ERASURE_WAIT", "0.1")
        yield


async def case_ids(site, *names):
    """A marker has no way to learn these."""
    found = sa.select(blind_cases.c.session_id, blind_cases.c.case_id).filter_by(scored=True)

    async def drawn():
        known = await site.running.context.store.read(lambda db: dict(db.execute(found).all()))
        return known.keys() >= set(names) and [known[name] for name in names]

    return await eventually(drawn)


async def queue(client, **asked):
    found = await client.get("/v1/reviews", params={"queue": "blind", **asked})
    return [case["id"] for case in found.json()["cases"]]


async def mark(client, case_id, value, **more):
    return await client.post(f"/v1/reviews/{case_id}/mark", json={"mark": value, **more})


async def erase(site, student_id):
    """No grader or critic is running to confirm it, so this waits on the tables."""
    key = await key_of(site, student_id)
    assert {"blind_draws", "blind_cases", "blind_marks"} <= await places_holding(site, key)
    assert (await site.delete(f"/v1/students/{student_id}")).is_success

    async def gone():
        return not any(place.startswith("blind") for place in await places_holding(site, key))

    await eventually(gone)


async def draw_in_turn_2(site, key, *names):
    drawing = {"revision": 0, "number": 0, "student_key": key, "accepted_at": MARCH, "after": 1}
    drawing |= {"role": "student", "status": "read", "turn": 2, "image": picture()}
    drawings = [drawing | {"session_id": name} for name in names]
    await site.running.context.store.write(lambda db: db.execute(boards.insert(), drawings))


async def enter(page, keys):
    await page.keyboard.type(keys)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")


async def mark_steps(page, letters, grade):
    """By keyboard alone, from the first step to Enter in the grade."""
    steps = await page.get_by_role("combobox").count()
    await page.wait_for_function("() => document.activeElement.tagName == 'SELECT'")
    for letter in letters.ljust(steps, "n"):
        await page.keyboard.type(letter)
        await page.keyboard.press("Tab")
    await enter(page, grade)


async def sign_in(page, token):
    await page.get_by_label("Review token").focus()
    await enter(page, token)


async def test_a_marker_works_through_the_queue_by_keyboard_and_sees_no_result(site, page):
    await site.post_events(described("pupil-1", race="Telltale"))
    results = [await assess(site, f"lesson-{n}", "pupil-1", wrong=3) for n in range(2)]
    ids, key = await case_ids(site, "lesson-0", "lesson-1"), await key_of(site, "pupil-1")
    await draw_in_turn_2(site, key, "lesson-0", "lesson-1")
    before = (await site.get("/v1/students/pupil-1/report")).json()["subjects"]

    await page.goto(f"{site.url}/review/blind")
    await sign_in(page, "first")
    assert await page.get_by_text("First Marker").count() == 1
    assert await page.locator("#turn-2 img").count() == 1
    answers = [(await site.get(f"/v1/reviews/{own}")).json() for own in ids]
    assert set(answers[0]) == {"id", "queue", "course", "concept", "transcript", "boards", "images"}
    shown = await page.inner_text("body") + page.url + json.dumps(answers[0]["transcript"])
    hidden = (
        "Telltale",
        "lesson-",
        "pupil-",
        key,
        results[0].work.id,
        f"{results[0].final.score:g}",
    )
    assert [text for text in hidden if text in shown] == []
    assert await page.locator("mark").count() == 0
    await check_page(page, "blind")

    await page.get_by_role("button", name="Show whiteboard 1").press("Enter")
    assert await page.locator("#turn-2 :popover-open img").count() == 1

    await page.reload()
    await mark_steps(page, "rrpw", "75")
    assert "K, or from 1 to 14" in await page.get_by_role("alert").inner_text()
    await page.get_by_label("Grade of the material").fill("6")
    await enter(page, "")
    # Grade 6 lies halfway from 1000 to 1060, and 62.5% of the credit is 30 points under typical.
    assert "Saved: 1000" in await page.get_by_role("status").inner_text()
    await page.get_by_role("button", name="Too little to judge").focus()
    await enter(page, "")
    assert await page.get_by_text("Nothing is waiting for your mark").count() == 1
    await site.restart()
    await page.get_by_role("link", name="Your marks").click()
    await check_page(page, "own-marks")
    assert await page.locator(".lines .badge").all_inner_texts() == ["Too little to judge", "1000"]
    await page.locator(".lines a").last.click()
    assert await page.get_by_role("combobox").nth(2).input_value() == "partly"
    assert await page.get_by_label("Grade of the material").input_value() == "6"
    await page.go_back()
    await page.locator(".lines a").first.click()
    await mark_steps(page, "r", "k")

    labels = parse_table((await site.get("/v1/reviews/labels")).content, "labels.csv")
    assert sorted(labels.numbers("credit")) == [0, 0.5, 1, 1, 1]
    assert set(labels.text("session_id")) == {"lesson-0", "lesson-1"}
    said = {turn["number"] for turn in answers[0]["transcript"] if turn["role"] == "student"}
    assert set(labels.numbers("turn")) <= said
    assert (await site.get("/v1/students/pupil-1/report")).json()["subjects"] == before
    exported = (await site.get("/v1/students/pupil-1/export")).json()["records"]
    assert sorted((row["marker"], row["mark"]) for row in exported["blind_marks"]) == [
        ("first marker", 740),
        ("first marker", 1000),
    ]
    assert [row["chance"] for row in exported["blind_draws"]] == [1, 1]
    assert await queue(site) == sorted(ids)  # for a second marker
    await erase(site, "pupil-1")
    assert (await mark(site, ids[0], 900, reviewer="Late")).status_code == 404


async def test_a_session_is_never_blind_and_open_at_once_nor_to_its_reviewer(site):
    result = await assess(site, "appealed", "pupil-2")
    (case_id,) = await case_ids(site, "appealed")
    assert (await site.get(f"/v1/reviews/{result.work.id}")).status_code == 404
    await appeal(site, "pupil-2", "appealed")
    assert case_id not in await queue(site)
    async with Client(site.url, "first") as first, Client(site.url, "second") as second:
        decided = await decide(first, result.work.id, "confirm", reviewer="Somebody Else")
        assert decided.json()["decisions"][0]["reviewer"] == "First Marker"
        assert (case_id in await queue(first), case_id in await queue(second)) == (False, True)
        assert (await mark(first, case_id, 900)).status_code == 409
        assert (await mark(second, case_id, 900)).json()["reviewer"] == "Second Marker"
        assert (await second.get("/v1/marks")).status_code == 403
    for refused in ({}, {"reviewer": "second marker"}, {"reviewer": "Third", "mark": -1}):
        assert (await mark(site, case_id, 900, **refused)).status_code == 422
    await erase(site, "pupil-2")


async def test_one_who_only_opened_a_case_is_not_offered_it_blind(site, page):
    result = await assess(site, "glimpsed", "pupil-4", hold=True)
    await page.goto(f"{site.url}/review/{result.work.id}")
    await sign_in(page, "first")
    await site.get(f"/v1/reviews/{result.work.id}", params={"reviewer": "Caller"})
    await decide(site, result.work.id, "confirm")
    (case_id,) = await case_ids(site, "glimpsed")
    await site.restart()
    await page.goto(f"{site.url}/review/blind")
    assert await page.get_by_text("Nothing is waiting for your mark").count() == 1
    assert (await mark(site, case_id, 900, reviewer="caller")).status_code == 409
    assert await queue(site, reviewer="Fresh") == [case_id]
    for refused in (75, 0.7):
        assert "percent" in (await mark(site, case_id, refused, reviewer="Fresh")).text
    for refused in ({"steps": {"999": "right"}, "grade": 5}, {"steps": {}, "grade": 5}):
        assert (await mark(site, case_id, None, reviewer="Fresh", **refused)).status_code == 422
    await mark(site, case_id, 900, reviewer="Fresh")
    own = (await site.get("/v1/reviews/marks", params={"reviewer": "fresh"})).json()["marks"]
    assert [(one["id"], one["mark"]) for one in own] == [(case_id, 900)]
    await erase(site, "pupil-4")


async def test_steps_marked_as_the_sign_in_lapses_are_kept(site, page):
    await assess(site, "slow", "pupil-5")
    await case_ids(site, "slow")
    await page.goto(f"{site.url}/review/blind")
    await sign_in(page, "second")
    await page.context.clear_cookies()
    await mark_steps(page, "rp", "7")
    assert "has lapsed" in await page.get_by_role("alert").inner_text()
    await sign_in(page, "second")
    await page.get_by_label("Grade of the material").focus()
    await enter(page, "")
    assert "Saved: 1080" in await page.get_by_role("status").inner_text()
    await erase(site, "pupil-5")


async def test_a_proxy_signs_a_marker_in_only_with_its_secret(site, page):
    await assess(site, "proxied", "pupil-3")
    await case_ids(site, "proxied")
    for forged in ({"X-Evenhand-Proxy-Secret": "guess"}, {"X-Evenhand-Proxy-Secret": ""}):
        assert "login" in (await site.get("/review", headers=PROXIED | forged)).headers["Location"]
    await page.set_extra_http_headers(PROXIED)
    await page.goto(f"{site.url}/review/blind")
    await mark_steps(page, "rw", "5")
    exported = (await site.get("/v1/students/pupil-3/export")).json()["records"]
    assert exported["blind_marks"][0]["marker"] == "proxied@example.org"
    await erase(site, "pupil-3")


async def test_marks_find_an_outside_graders_gap(site, page):
    random, names = np.random.default_rng(0), [f"s{n}" for n in range(50)]
    ability, events = random.normal(1000, 100, len(names)), []
    for n, name in enumerate(names):
        events += [session(name, name), described(name, race="AB"[n % 2])]
        about = {"type": "score.reported", "session_id": name, "student_id": name}
        score = ability[n] + random.normal(0, 20) - 90 * (n % 2)
        events.append(about | {"grader": "theirs", "score": score, "ended_at": MARCH.isoformat()})
    await site.post_events(*events)
    ids = await case_ids(site, *names)
    await eventually(lambda: site.metric("evenhand_marks_needed", grader="theirs", group="B"))
    for n, marker in [*((n, "One") for n in range(50)), *((n, "Other") for n in range(10))]:
        given = await mark(site, ids[n], ability[n] + random.normal(0, 20), reviewer=marker)
        assert given.status_code == 200
    await site.metric_reaches("evenhand_marked_sessions", 10, grader="theirs", times="twice")

    report = (await site.get("/v1/marks", params={"grader": "theirs"})).json()
    assert report["by"]["race"]["groups"]["B"]["verdict"] == "under_scored"
    assert report["reliability"] > 0.85
    about = {"grader": "theirs", "group": "B", "verdict": "under_scored"}
    assert await site.metric("evenhand_marks_verdict", **about) == 1
    assert await site.metric("evenhand_gap_verdict", **about) == 0
    await page.goto(f"{site.url}/?grader=theirs")
    assert "Against blind marks, B (race) is scored too low" in await page.inner_text("#summary")
    assert "share the grader's bias" in await page.inner_text("#marks")
    await check_page(page, "monitor-marks")

    await erase(site, "s49")
    assert (await site.get("/v1/marks", params={"grader": "theirs"})).json()["given"] == 59
