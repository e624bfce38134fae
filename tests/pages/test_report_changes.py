"""What a Progress Report says once something has changed, in Chromium."""

import pytest

from evenhand.assessment.scoring import scored
from evenhand.events.internal import now
from evenhand.store import pause
from evenhand.store.scopes import Scope
from evenhand.store.tables.grading import assessments, withheld_work
from tests.pages.test_progress_report import press, visit
from tests.support.browser import PHONE, check_page
from tests.support.events import session
from tests.support.reports import MARCH, SCORING, appeal, assess, decide, judged, key_of, publish

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def stored(site, result):
    """As the critic would have."""
    row = result.work.model_dump(include={"session_id", "revision", "purpose", "run"}) | {
        "work_id": result.work.id,
        "student_key": result.student_key,
        "status": result.final.status,
        "assessed_at": result.assessed_at,
        "event": result,
    }
    await site.running.context.store.write(lambda db: db.execute(assessments.insert(), [row]))
    return result


async def regraded(site, first, wrong):
    work = first.work.model_copy(update={"purpose": "regrade"})
    again = {"work": work, "final": judged(session(), wrong), "assessed_at": now()}
    return await stored(site, await publish(site, first.model_copy(update=again)))


def correction_in(report):
    found = report["subjects"][0]["sessions"][0]["correction"]
    return found and (found["from"], found["to"], found["by"])


async def test_a_regrade_and_then_a_person_each_say_what_they_changed(site, page):
    first = await stored(site, await assess(site, "c1", "changed", wrong=4))
    assert correction_in(await visit(page, site, "changed")) is None
    second = await regraded(site, first, wrong=0)
    assert correction_in(await visit(page, site, "changed")) == (900, 1100, "regrade")
    assert "from 900 to 1100" in await page.inner_text(".lines")
    assert "the AI graded it again. The score went from 900" in await page.inner_text(".forecast")
    assert await page.locator(".strengths li").count()

    await appeal(site, "changed", "c1")
    await decide(site, second.work.id, "correct", score=750)
    await site.restart()
    await page.set_viewport_size(PHONE)
    assert correction_in(await visit(page, site, "changed")) == (1100, 750, "person")
    assert "A person corrected this" in await page.inner_text(".lines")
    assert not await page.locator(".strengths li").count()
    await check_page(page, "progress-corrected")
    await visit(page, site, "changed", session="c1")
    assert "from 1100 to 750, out of 1400" in await page.inner_text(".lines")


async def test_a_held_session_that_a_person_releases_is_no_correction(site, page):
    waiting = await stored(site, await assess(site, "k1", "kept", hold=True))
    await visit(page, site, "kept")
    assert "waiting for a person" in await page.inner_text(".forecast")
    await decide(site, waiting.work.id, "confirm")
    assert correction_in(await visit(page, site, "kept")) is None


async def test_an_appeals_outcome_outlasts_a_revision_and_is_never_untrue(site, page):
    first = await stored(site, await assess(site, "v1", "revised", wrong=4))
    await appeal(site, "revised", "v1")
    await decide(site, first.work.id, "confirm")
    await stored(site, await assess(site, "v1", "revised", wrong=4, revision=1))
    await visit(page, site, "revised")
    assert "kept the score" in await page.inner_text(".lines")
    await stored(site, await assess(site, "v1", "revised", wrong=2, revision=2))
    await page.reload()
    said = await page.inner_text(".lines")
    assert ("changed since you asked" in said, "kept the score" in said) == (True, False)
    assert "from 900 to 1000" in said

    third = await stored(site, await assess(site, "v1", "revised", revision=3, hold=True))
    await decide(site, third.work.id, "correct", score=800)
    await page.reload()
    said = await page.inner_text(".lines")
    assert ("from 1000 to 800" in said, "kept the score" in said) == (True, False)


async def test_a_pause_names_what_it_holds_back_and_confirms_an_appeal(site, page):
    store = site.running.context.store
    await assess(site, "w1", "waits", subject="Algebra 1")
    geometry = await assess(site, "w2", "waits", day=1, subject="Geometry")
    await visit(page, site, "waits")
    await page.locator("summary", has_text="Ask a person").click()
    await store.write(lambda db: pause.begin(db, "a drill", Scope(subjects=("Geometry",))))
    held_back = {"work_id": "w3", "student_key": await key_of(site, "waits"), "releases": 0}
    held_back |= {"purpose": "live", "course": "Algebra 1", "ended_at": MARCH, "request": {}}
    try:
        await press(page, "Ask a person")
        assert "Your report for Geometry is paused" in await page.inner_text("main")
        assert "A person will look" in await page.get_by_role("status").inner_text()
        await check_page(page, "progress-subject-paused")
        await decide(site, geometry.work.id, "confirm")
        await site.restart()
        store = site.running.context.store
        await page.reload()
        assert "already looked" in await page.get_by_role("status").inner_text()
        await store.write(lambda db: db.execute(withheld_work.insert(), [held_back]))
        await page.get_by_role("link", name="Algebra 1").click()
        await page.get_by_text("Some of your sessions are not shown yet").wait_for()
    finally:
        await store.write(lambda db: db.execute(withheld_work.delete()))
        await store.write(pause.end)


async def test_a_spanish_report_links_to_a_spanish_page(site, page):
    await assess(site, "n1", "nombres", subject="algebraOne")
    report = await visit(page, site, "nombres", lang="es")
    assert report["subjects"][0]["subject"] == "Álgebra 1"
    assert "Álgebra 1 · Tu próximo" in await page.inner_text("#forecast")
    await page.locator("[name=felt]").first.click()
    assert "Gracias" in await page.get_by_role("status").inner_text()
    await check_page(page, "progress-spanish")


async def test_a_quarter_wrong_over_several_skills_gives_something_to_practise(site, page):
    for day, skills in enumerate((("NF", "EE"), ("G", "RP"), ("NF", "G"))):
        first = await assess(site, f"q{day}", "quarter", day=day)
        steps = [
            step.model_copy(update={"skill": skills[n // 4], "shown": float(n % 4 != 1)})
            for n, step in enumerate(first.final.observations)
        ]
        work = first.work.model_copy(update={"purpose": "regrade"})
        again = {"work": work, "final": scored(SCORING, steps), "assessed_at": now()}
        await publish(site, first.model_copy(update=again))
    await visit(page, site, "quarter")
    topics = await page.locator(".practise li .quiet").all_inner_texts()
    assert {topic.partition(" ·")[0] for topic in topics} >= {"Fractions", "Geometry"}
    assert await page.locator(".strengths li").count()
    await check_page(page, "progress-skills")


async def test_a_rating_stays_with_the_forecast_that_was_seen(site, page):
    first = await assess(site, "f1", "felt", wrong=6)
    await visit(page, site, "felt")
    await regraded(site, first, wrong=0)
    await press(page, "Too low")  # on the page as it was
    assert not await page.locator("[aria-pressed=true]").count()
    await press(page, "About right")
    assert await page.inner_text("[aria-pressed=true]") == "About right"


async def test_a_share_and_extra_credit_are_read_as_marks(site, page):
    await assess(site, "m1", "marks")
    await visit(page, site, "marks")
    for typed, read in (("0.85", "85%"), ("22/20", "110%"), ("0.5%", "0.5%"), ("105", "105%")):
        await page.get_by_label("Your score").fill(typed)
        await press(page, "Send")
        assert f"told us {read}" in await page.inner_text(".told")
