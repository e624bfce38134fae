"""The whole story in Chromium, through the real grader and critic, with the simulator as model."""

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.support.events import session
from tests.support.figures import figure_reaches
from tests.support.grading import is_review
from tests.support.stack import TOKEN, eventually

PHONE = {"width": 320, "height": 700}
WAIT = 120_000


async def check(page):
    """No accessibility violation, and nothing wider than the screen."""
    found = await Axe().run(page)
    assert not found.violations_count, found.generate_report()
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def confirm_as_staff(page, client):
    await page.goto(f"{client.base_url}/review")
    await check(page)
    await page.get_by_label("Your name").fill("A. Reviewer")
    await page.get_by_label("Review token").fill(TOKEN)
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/review")
    await check(page)
    await page.get_by_role("link", name="Session s2").click()
    await expect(page.locator("mark").first).to_contain_text("12 + 5 = 17", timeout=WAIT)
    await check(page)
    await page.get_by_label("Confirm").check()
    await page.get_by_label("Reason").fill("The sums are all right.")
    await page.get_by_role("button", name="Save decision").click()
    await expect(page.get_by_text("Nothing is waiting")).to_be_visible(timeout=WAIT)


async def test_a_student_reads_and_replies_and_a_held_session_is_reviewed(
    start, scripted, page, monkeypatch
):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_REVIEW_SAMPLE", "0")
    client = await start()
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda said: complaints.append(said.text))
    await client.post_events(session("s1", wrong=3))
    assert (await client.result("s1"))["status"] == "graded"
    report = (await client.get("/v1/students/u1/report")).json()
    forecast = report["subjects"][0]["forecast"]

    await page.set_viewport_size(PHONE)
    await page.goto(report["link"])
    assert not complaints  # such as a style that the policy refuses
    text = await page.inner_text("main")
    assert f"{forecast['low']}–{forecast['high']}%" in text
    assert all(words in text for words in ("An AI made", "not a grade", "simulator", "Try this"))
    assert "19 + 12 = 32" in text or "17 + 10 = 28" in text or "18 + 11 = 30" in text

    await page.get_by_label("Your score, as a percent").focus()
    await page.keyboard.type("40")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("We saved that", timeout=WAIT)
    error = forecast["middle"] - 40
    await figure_reaches(
        client, "/v1/feedback", "by.all.all.figures.forecast_error.estimate", error
    )
    await page.get_by_role("button", name="Too high").press("Space")
    await figure_reaches(client, "/v1/feedback", "by.all.all.figures.felt_wrong.estimate", 1)

    scripted.script = lambda body: "Not a verdict." if is_review(body) else None
    await client.post_events(session("s2", ended_at="2026-03-09T16:40:00Z"))
    assert (await client.result("s2"))["status"] == "held"
    await page.goto(report["link"])
    assert "Waiting for a person" in await page.inner_text("main")
    assert await page.locator(".trend").count() == 0

    await confirm_as_staff(page, client)
    assert (await client.result("s2"))["status"] == "graded"
    await eventually(lambda: client.metric("evenhand_review_decisions_total", decision="confirm"))

    for language, scheme, checked in (("en", "light", "Checked by"), ("es", "dark", "Revisada")):
        await page.emulate_media(color_scheme=scheme)
        await page.goto(f"{report['link']}?lang={language}")
        assert checked in await page.inner_text("main")
        assert await page.locator(".trend circle").count() == 2
        for summary in await page.locator("summary").all():
            await summary.press("Enter")
        await check(page)
    assert all(url.startswith((str(client.base_url), "data:")) for url in fetched)
