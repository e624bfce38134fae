"""From a misread whiteboard to a new score, in Chromium, with the simulator as every model."""

from datetime import date

import pytest

from evenhand.store import pause
from evenhand.store.scopes import Scope
from tests.pages.test_progress_report import visit
from tests.pages.test_review_queue import enter, fill, follow, press, sign_in
from tests.support.boards import drawn_session, part, picture
from tests.support.browser import PHONE, check_page
from tests.support.events import session
from tests.support.reports import appeal, decide
from tests.support.stack import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")
BLANK = picture("")


@pytest.fixture(scope="module")
def services():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENHAND_MODEL", "simulator")
        patch.setenv("EVENHAND_VISION_MODEL", "simulator")
        yield ["ingest", "grader", "critic", "monitor", "reports"]


async def reported(site, event):
    """The session's result, once its student's report lists it."""
    await site.post_events(event)
    result = await site.result(event["session_id"])

    async def listed():
        return (await site.get(f"/v1/students/{event['student_id']}/report")).json()["subjects"]

    await eventually(listed)
    return result


async def case_of(site, name):
    cases = (await site.get("/v1/reviews")).json()["cases"]
    return next(case["id"] for case in cases if case["session_id"] == name)


async def appealed(site, name, **more):
    result = await reported(site, drawn_session(name, name, **more))
    await appeal(site, name, name)
    return result, await case_of(site, name)


async def retype(page, number, reading):
    await page.locator("summary", has_text=f"whiteboard {number}").click()
    await page.get_by_label(f"The mathematics on whiteboard {number}").fill(reading)


async def settled(site, case_id, review):
    async def reached():
        case = (await site.get(f"/v1/reviews/{case_id}")).json()
        return case["review"] == review and case

    return await eventually(reached)


async def test_a_corrected_reading_is_graded_again_through_a_restart(site, page):
    before, case_id = await appealed(site, "misread", names=["Marisol Vega"])
    store = site.running.context.store
    await page.set_viewport_size(PHONE)
    await enter(page, site, f"/{case_id}")
    await retype(page, 8, "Marisol: 7 + 5 = 13\n\n8 + 5 = 14")
    await fill(page, "Confirm")
    await check_page(page, "board-case")
    await press(page, "Save decision")
    assert "choose to grade it again" in await page.get_by_role("alert").inner_text()

    await store.write(lambda db: pause.begin(db, "a drill", Scope(subjects=("Algebra 1",))))
    await page.get_by_role("radio", name="Grade it again").check()
    await page.context.clear_cookies()
    await press(page, "Save decision")
    await sign_in(page)
    await press(page, "Save decision")
    await site.restart()
    await page.reload()
    assert "being graded again" in await page.get_by_role("status").inner_text()
    assert (await site.result("misread"))["status"] == "held"
    await check_page(page, "board-waiting")
    await site.running.context.store.write(pause.end)

    case = await settled(site, case_id, 2)
    after = await site.result("misread")
    assert (case["queue"], after["status"]) == (None, "graded")
    assert after["score"] < before["score"]
    await follow(page, "Check for it")
    assert "[name]: 7 + 5 = 13;\n8 + 5 = 14" in await page.inner_text("#turn-16")
    assert "A reviewer corrected this reading" in await page.inner_text("#turn-16")
    assert f"Graded again for A. Reviewer: {after['score']:g}" in await page.inner_text("main")
    await check_page(page, "board-regraded")

    (line,) = (await visit(page, site, "misread"))["subjects"][0]["sessions"]
    changed = [line["correction"][name] for name in ("from", "to", "by")]
    assert changed == [before["score"], after["score"], "person"]
    assert "a person lowered your score" in await page.inner_text(".lines")
    assert "[whiteboard]" not in await page.inner_text("main")


async def test_a_whiteboard_is_enlarged_and_nothing_typed_is_lost(site, page):
    _, case_id = await appealed(site, "small")
    await page.set_viewport_size(PHONE)
    await enter(page, site, f"/{case_id}")
    await page.get_by_label("Reason").fill("half written")
    image = page.get_by_role("img", name="Whiteboard 3")
    for close in (
        page.get_by_role("button", name="Close whiteboard 3").click,
        lambda: page.keyboard.press("Escape"),
    ):
        assert (await image.bounding_box())["width"] < PHONE["width"]
        await page.get_by_role("button", name="Enlarge whiteboard 3").click()
        assert (await image.bounding_box())["width"] >= 3 * PHONE["width"]
        await close()
    assert (await image.bounding_box())["width"] < PHONE["width"]
    assert await page.get_by_label("Reason").input_value() == "half written"


async def test_a_session_of_unreadable_boards_is_appealed_typed_out_and_counted(site, page):
    event = drawn_session("faint", "faint", images=[*[BLANK] * 7, b"torn"])
    assert (await reported(site, event))["status"] == "ineligible"
    await page.set_viewport_size(PHONE)
    await visit(page, site, "faint")
    said = await page.inner_text(".lines")
    assert ("could not read your whiteboard" in said, "could not read: 8" in said) == (True, True)
    await check_page(page, "progress-unreadable")
    await page.locator("summary", has_text="Ask a person").click()
    await press(page, "Ask a person")
    assert "A person will look" in await page.get_by_role("status").inner_text()

    case_id = await case_of(site, "faint")
    await enter(page, site, f"/{case_id}")
    assert "Show me problem 8" in await page.inner_text(".chat")
    assert "The image file was damaged" in await page.inner_text(".chat")
    for number in (1, 2, 3):
        await retype(page, number, f"{number} + 20 = {number + 20}")
    await fill(page, "Grade it again")
    await check_page(page, "board-unreadable")
    await press(page, "Save decision")
    await settled(site, case_id, 2)
    result = await site.result("faint")
    assert result["status"] == "graded"
    assert result["images"] == {"read": 3, "unreadable": 5, "left_out": 0}
    await visit(page, site, "faint")
    assert "It now counts" in await page.inner_text(".lines")


async def test_a_regrade_that_gives_no_score_leaves_the_appeal_to_a_person(site, page):
    before, case_id = await appealed(site, "erased")
    await decide(site, case_id, "regrade", readings=dict.fromkeys(range(8), ""))
    case = await settled(site, case_id, 2)
    assert (case["queue"], case["status"], case["proposed_score"]) == ("appeal", "held", None)
    (line,) = (await visit(page, site, "erased"))["subjects"][0]["sessions"]
    assert (line["state"], line["correction"]) == ("with_a_person", None)
    await decide(site, case_id, "correct", score=before["score"], review=2)
    await page.reload()
    assert "kept the score" in await page.inner_text(".lines")


async def test_an_unreadable_session_can_be_given_a_score_by_hand(site):
    _, case_id = await appealed(site, "by-hand", images=[BLANK] * 8)
    for refused in ({}, {"readings": {8: "1 + 1 = 2"}}, {"readings": {0: "1" * 9000}}):
        assert (await decide(site, case_id, "regrade", **refused)).status_code == 422
    await decide(site, case_id, "correct", score=900)
    assert (await site.result("by-hand"))["score"] == 900
    scores = (await site.get("/v1/scores")).json()["scores"]
    assert [own["score"] for own in scores if own["session_id"] == "by-hand"] == [900]


async def test_saving_after_a_colleague_keeps_their_reading(site, page):
    _, case_id = await appealed(site, "both")
    await enter(page, site, f"/{case_id}")
    await retype(page, 1, "1 + 1 = 2")
    await fill(page, "Grade it again")
    await decide(site, case_id, "regrade", readings={1: "2 + 2 = 5"}, reviewer="Colleague")
    await settled(site, case_id, 2)
    await press(page, "Save decision")
    assert "Someone else decided" in await page.get_by_role("alert").inner_text()
    await press(page, "Save decision")
    case = await settled(site, case_id, 4)
    assert [board["reading"] for board in case["boards"][:2]] == ["1 + 1 = 2", "2 + 2 = 5"]


async def test_a_session_that_a_pause_from_a_day_holds_back_is_mentioned(site, page):
    await reported(site, session("earlier", "since"))
    later = session("later", "since", started_at=None, ended_at="2026-04-02T16:40:00Z")
    scope, store = Scope(first_day=date(2026, 4, 1)), site.running.context.store
    await store.write(lambda db: pause.begin(db, "a drill", scope))

    async def mentioned():
        await visit(page, site, "since")
        return "Some of your sessions are not shown yet" in await page.inner_text(".forecast")

    try:
        await site.post_events(later)
        await eventually(mentioned)
    finally:
        await store.write(pause.end)
    await site.result("later")
    await page.reload()
    assert await page.locator(".lines li").count() == 2


async def test_an_image_that_was_left_out_is_told_to_the_student_and_the_reviewer(site, page):
    event = session("linked", "linked")
    linked = part(BLANK) | {"image_url": {"url": "https://boards.invalid/1.png"}}
    event["messages"].append({"role": "student", "content": [linked]})
    await reported(site, event)
    await visit(page, site, "linked", lang="es")
    assert "Imágenes que la IA no vio: 1" in await page.inner_text(".lines")
    await appeal(site, "linked", "linked")
    await enter(page, site, f"/{await case_of(site, 'linked')}")
    assert "One image was left out" in await page.inner_text("main")
    assert not await page.get_by_role("radio", name="Grade it again").count()
