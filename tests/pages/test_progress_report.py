"""What a student does with their Progress Report, in Chromium."""

import pytest

from evenhand.errors import UnavailableError
from evenhand.store.tables.monitor import student_groups
from evenhand.store.tables.reports import replies
from tests.support.browser import PHONE, check_page
from tests.support.events import session
from tests.support.reports import appeal, assess, decide, key_of
from tests.support.stack import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, summary, select, .choice")]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().height < 44)
    .map(each => each.outerHTML)"""


async def visit(page, site, student_id, **query):
    report = (await site.get(f"/v1/students/{student_id}/report", params=query)).json()
    await page.goto(report["link"])
    return report


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name).click()


async def rows_of(site, table, student_id):
    theirs = table.select().filter_by(student_key=await key_of(site, student_id))
    return await site.running.context.store.read(lambda db: db.execute(theirs).all())


async def test_a_result_for_an_earlier_forecast_is_shown_and_corrected_in_place(site, page):
    for day, wrong in enumerate((4, 3, 2)):
        await assess(site, f"r{day}", "results", day=7 * day, wrong=wrong)
    await visit(page, site, "results")
    which, score = page.get_by_label("Which forecast"), page.get_by_label("Your score")
    await which.select_option("r0")
    await score.fill("58")
    await press(page, "Send")
    assert "58% for the forecast of Mar 2" in await page.inner_text(".told")
    assert await which.input_value() == "r0"
    await check_page(page, "progress")

    await score.fill("B plus")
    await press(page, "Send")
    assert "0 to 100" in await page.get_by_role("alert").inner_text()
    assert (await score.input_value(), await which.input_value()) == ("B plus", "r0")
    await score.fill("17/20")
    await press(page, "Send")
    assert [(r.session_id, r.result) for r in await rows_of(site, replies, "results")] == [
        ("r0", 85)
    ]


async def test_an_appeal_tells_its_outcome_and_a_second_is_never_dropped(site, page):
    won, lost = [await assess(site, f"o{n}", "outcomes", day=n, wrong=4) for n in range(2)]
    await visit(page, site, "outcomes")
    await page.locator("summary", has_text="Ask a person").click()
    await page.get_by_label("Which session").select_option("o1")
    for session_id, note in (("o0", "line 3"), ("o0", "and line 5"), ("o1", "")):
        assert (await appeal(site, "outcomes", session_id, note)).is_success
    case = (await site.get(f"/v1/reviews/{won.work.id}")).json()
    assert case["appeal_note"] == "line 3\n\nand line 5"
    await decide(site, won.work.id, "correct", score=1100)
    await decide(site, lost.work.id, "confirm")

    await press(page, "Ask a person")  # from the page as it was before the answers
    assert "already looked" in await page.get_by_role("alert").inner_text()
    newer, older = await page.locator(".lines li").all_inner_texts()
    assert "kept the score" in newer
    assert "raised your score" in older


@pytest.mark.parametrize(("wrong", "read_again"), [(4, False), (5, True)])
async def test_a_won_appeal_outlasts_a_new_revision(site, page, wrong, read_again):
    name = f"revised{wrong}"
    first = await assess(site, name, name, wrong=4)
    await appeal(site, name, name)
    await decide(site, first.work.id, "correct", score=1100)
    second = await assess(site, name, name, wrong=wrong, revision=1)

    assert (await site.result(name))["score"] == 1100
    report = await visit(page, site, name)
    (line,) = report["subjects"][0]["sessions"]
    if read_again:
        assert "Waiting for a person" in await page.inner_text(".lines")
    else:
        assert "raised your score" in await page.inner_text(".lines")
        assert line["may_appeal"]
        assert (await appeal(site, name, name)).is_success
    assert (await site.get(f"/v1/reviews/{second.work.id}")).json()["queue"] == "appeal"


async def test_an_evening_session_keeps_its_day_and_each_has_its_time(site, page):
    for n, hours in enumerate((6, 7, 9)):  # the last is on 3 March in UTC
        await assess(site, f"e{n}", "evening", day=hours / 24)
    await visit(page, site, "evening")
    assert await page.locator(".lines a").all_inner_texts() == [
        f"Mar 2, 2026, {time} PM EST" for time in ("8:40", "6:40", "5:40")
    ]
    await page.get_by_text("Times look wrong?").click()
    await page.get_by_label("Time zone").select_option("America/Los_Angeles")
    await press(page, "Use this time zone")
    await page.get_by_role("link", name="Español").click()
    await page.get_by_role("link", name="2 mar 2026, 17:40 PST").wait_for()
    await visit(page, site, "evening", tz="Asia/Tokyo")
    assert "Mar 3, 2026, 10:40 AM JST" in await page.inner_text(".lines")
    assert (await site.get("/v1/students/evening/report?tz=../x")).status_code == 422


async def share(page):
    await page.locator("#groups summary").click()
    await page.get_by_label("Asian").check()
    await page.get_by_label("I agree").check()
    await press(page, "Share my answers")


async def monitor_holds(site, student_id, groups):
    async def agrees():
        return [row.groups for row in await rows_of(site, student_groups, student_id)] == [groups]

    await eventually(agrees)


async def test_answers_that_the_page_could_not_save_do_not_stay_stored(site, page, monkeypatch):
    await assess(site, "h1", "hung")
    bus = site.running.context.bus
    send = bus.send

    async def stored_but_never_confirmed(message):
        number = await send(message)
        if b"Asian" in message.body:
            await monitor_holds(site, "hung", {"race": "Asian"})
            raise UnavailableError("The broker did not answer.")
        return number

    monkeypatch.setattr(bus, "send", stored_but_never_confirmed)
    await visit(page, site, "hung")
    await share(page)
    assert "could not save" in await page.get_by_role("alert").inner_text()
    assert await page.get_by_label("Asian").is_checked()
    assert await page.get_by_role("button", name="Take back").is_visible()
    await monitor_holds(site, "hung", {})


async def test_answers_can_be_taken_back_during_a_pause(site, page):
    await assess(site, "p1", "paused")
    await visit(page, site, "paused")
    await share(page)
    await monitor_holds(site, "paused", {"race": "Asian"})
    await site.put("/v1/pause")
    try:
        await visit(page, site, "paused")
        assert "Reports are paused" in await page.inner_text("main")
        await press(page, "Take back")
        assert "We have removed" in await page.get_by_role("status").inner_text()
        await monitor_holds(site, "paused", {})
        await check_page(page, "progress-paused")
    finally:
        await site.delete("/v1/pause")


async def test_each_subject_has_one_tab_in_words_and_one_with_a_forecast_opens(site, page):
    for day, subject in enumerate(("Math", None, "Algebra 1", "algebraOne")):
        await assess(site, f"t{day}", "tabs", day=day, subject=subject)
    await assess(site, "t9", "tabs", day=9, subject="geometry", status="ineligible")
    await visit(page, site, "tabs")
    tabs = page.get_by_role("navigation", name="Subjects")
    assert await tabs.get_by_role("link").all_inner_texts() == ["Geometry", "Algebra 1", "Math"]
    assert await tabs.locator("[aria-current]").inner_text() == "Algebra 1"
    await tabs.get_by_role("link", name="Math").click()
    await page.get_by_role("link", name="Español").click()
    await page.get_by_role("heading", name="Matemáticas ·").wait_for()
    assert await page.locator(".lines li").count() == 2


async def test_two_excellent_sessions_outgrow_a_bad_one(site, page):
    for day, wrong in enumerate((8, 0, 0)):
        await assess(site, f"g{day}", "grown", day=day, wrong=wrong)
    await visit(page, site, "grown")
    assert "Mar 4" in await page.inner_text(".strengths li")
    assert await page.locator(".practise blockquote").count() == 0


async def test_a_long_list_says_what_it_leaves_out_and_keeps_what_counts(site, page):
    messages = session()["messages"]
    messages[-1]["text"] = "[name] said 19 + 12 = 32"
    await assess(site, "l0", "long", wrong=1, messages=messages)
    for day in range(1, 15):
        await assess(site, f"l{day}", "long", day=day, status="ineligible")
    await page.set_viewport_size(PHONE)
    await visit(page, site, "long")
    assert "Showing 13 of your 15 sessions" in await page.inner_text("main")
    assert "Counted" in await page.locator(".lines li").last.inner_text()
    assert await page.locator("[name=session_id] option").evaluate_all(
        "options => options.map(option => option.value)"
    ) == ["l0"]
    assert await page.inner_text(".practise blockquote") == "… said 19 + 12 = 32"
    assert await page.evaluate(SMALL_TARGETS) == []
    async with page.expect_navigation():
        await page.get_by_role("link", name="Show them all").click()
    assert await page.locator(".lines li").count() == 15


async def test_a_link_that_is_cut_anywhere_gives_a_page(site, page):
    for path in ("/repo", "/report", "/report/", "/report/WyJh", "/report/a/b"):
        assert (await page.goto(site.url + path)).status == 404
        assert "copied all of" in await page.inner_text("main")
    await check_page(page, "cut-link")
