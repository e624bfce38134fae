"""What a reviewer does in the queue, in Chromium."""

import time

import pytest
from itsdangerous import TimestampSigner

import evenhand
from evenhand.answers.results import ANSWER_GRADER, AnswerAssessment, CriterionResult
from evenhand.assessment import Provenance
from evenhand.events.internal import SessionAssessed, Work, now
from evenhand.spreadsheets.reading import parse_table
from evenhand.store import insert_new
from evenhand.store.tables.answers import answer_results, answers, scored_items
from tests.support.answers import BOTH, PUDDLE, register, submitted
from tests.support.browser import PHONE, check_page
from tests.support.reports import MARCH, appeal, assess, decide, key_of, publish
from tests.support.stack import TOKEN

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name).click()


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name, exact=True).click()


async def sign_in(page):
    await page.get_by_label("Your name").fill("A. Reviewer")
    await page.get_by_label("Review token").fill(TOKEN)
    await press(page, "Sign in")


async def enter(page, site, path=""):
    await page.goto(f"{site.url}/review{path}")
    await sign_in(page)


async def fill(page, choice, reason="I read it", score=""):
    await page.get_by_role("radio", name=choice).check()
    await page.get_by_label("Corrected score").fill(str(score))
    await page.get_by_label("Reason").fill(reason)


async def held_answer(site, name):
    """Stands in for a grader and a critic that disagree about one criterion."""
    await register(site, PUDDLE)
    await site.post_events(submitted(name, BOTH))
    criterion = CriterionResult(id="c1", text="Names the sun.", met=True, quote="sun", strength=1)
    named = dict.fromkeys(("model", "version", "strategy", "prompt_version"), "made-up")
    made = Provenance(**named, rubric_version=PUDDLE.digest)
    draft = AnswerAssessment(
        status="graded", score=1, max_score=2, criteria=(criterion,), provenance=made
    )
    final = draft.without_score("held", "the grader and the critic still disagree (c1 not met)")
    result = SessionAssessed(
        student_key=await key_of(site, "u1"),
        work=Work(session_id=name, grader=ANSWER_GRADER, ended_at=MARCH),
        final=final.on_the_scale(),
        draft=draft.on_the_scale(),
    )
    row = {"work_id": result.work.id, "student_key": result.student_key, "purpose": "live"}
    row |= {"status": "held", "assessed_at": now(), "result": final, "event": result}
    store = site.running.context.store
    assert await store.read(lambda db: db.scalar(answers.select().filter_by(answer_id=name)))
    await store.write(lambda db: db.execute(answer_results.insert(), row))
    item = {"digest": PUDDLE.digest, "item": PUDDLE.model_dump(mode="json", exclude_defaults=True)}
    await store.write(lambda db: insert_new(db, scored_items, [item]))
    return await publish(site, result)


async def test_the_export_has_the_decisions_that_stand_and_each_kind_apart(site, page, tmp_path):
    results = [await assess(site, f"x{n}", f"x{n}", wrong=n, hold=True) for n in range(5)]
    for result in results[1:]:
        await decide(site, result.work.id, "confirm", strike=[])
    await decide(site, (await held_answer(site, "xa")).work.id, "correct", score=1)
    await decide(site, results[0].work.id, "correct", score=110)
    await enter(page, site, f"/{results[0].work.id}")
    await fill(page, "Correct", "I left out a zero", 1100)
    await press(page, "Save decision")
    await follow(page, "Decided")

    async def download(name):
        link = await page.get_by_role("link", name=name).get_attribute("href")
        (file := tmp_path / "decisions.csv").write_bytes(
            await (await page.request.get(site.url + link)).body()
        )
        return file, parse_table(file.read_bytes(), file.name)

    file, table = await download("Sessions: CSV")
    assert set(table.text("case_id")) == {result.work.id for result in results}
    assert table.text("queue") == ["held"] * 5
    audit = evenhand.audit(file, score="model_score", reference="reviewer_score", by=["queue"])
    assert audit["agreement"]["qwk"] == pytest.approx(1)
    _, table = await download("Sessions: With amended ones")
    assert table.text("stands").count("no") == 1
    _, table = await download("Short answers: CSV")
    assert [table.numbers(name)[0] for name in ("reviewer_score", "max_score")] == [1, 2]


async def test_an_appeal_that_arrives_while_the_case_is_open_is_read_first(site, page):
    result = await assess(site, "late", "late", hold=True)
    await enter(page, site, f"/{result.work.id}")
    await fill(page, "Confirm", "looks fine")
    await appeal(site, "late", "late", "My tutor typed that")
    await press(page, "Save decision")
    assert "The student appealed" in await page.get_by_role("alert").inner_text()
    summary = await page.inner_text("#summary")
    assert "My tutor typed that" in summary
    assert "Held because the critic doubts the evidence" in summary
    assert await page.get_by_label("Reason").input_value() == "looks fine"
    assert (await site.get(f"/v1/reviews/{result.work.id}")).json()["review"] == 0
    await check_page(page, "case")
    await press(page, "Save decision")
    assert "was saved" in await page.get_by_role("status").inner_text()


async def test_saving_twice_saves_once_and_blames_nobody(site, page):
    result = await assess(site, "twice", "twice", hold=True)
    await enter(page, site, f"/{result.work.id}")
    await fill(page, "Correct", score=900)
    # The first click of two: it reaches the server, and its answer is never shown.
    form = await page.eval_on_selector("main form", "form => [...new FormData(form)]")
    await page.request.post(page.url, form=dict(form))
    await press(page, "Save decision")
    assert "was saved" in await page.get_by_role("status").inner_text()
    assert (await site.get(f"/v1/reviews/{result.work.id}")).json()["review"] == 1


async def test_a_decided_case_is_found_whole_and_a_discard_is_undone(site, page):
    result = await assess(site, "undone_1", "undone", wrong=2)
    await appeal(site, "undone", "undone_1", "I was rushed")
    await decide(site, result.work.id, "discard")
    await enter(page, site)
    await check_page(page, "queue")
    await follow(page, "Decided")
    await check_page(page, "decided")
    await page.get_by_label("Session id or reviewer").fill("UNDONE_")
    await press(page, "Search")
    await follow(page, "Session undone_1")
    summary = await page.inner_text("#summary")
    assert f"{result.final.score:g} of 1400" in summary
    assert "I was rushed" in summary
    await fill(page, "restore")
    await press(page, "Save decision")
    restored = (await site.get("/v1/sessions/undone_1")).json()
    assert (restored["score"], restored["mastery"]) == (result.final.score, result.final.mastery)


async def test_a_held_answer_says_why_in_words_with_its_score_on_the_first_screen(site, page):
    result = await held_answer(site, "why")
    await page.set_viewport_size(PHONE)
    await enter(page, site, f"/{result.work.id}")
    text = await page.inner_text("main")
    assert "c1" not in text
    assert "gave credit for “Names the sun”, and the critic does not see it" in text
    score = await page.locator("#summary").get_by_text("1 of 2").bounding_box()
    assert score["y"] + score["height"] < PHONE["height"]
    await check_page(page, "answer")


async def test_a_held_answer_keeps_the_question_and_guide_that_it_was_scored_by(site, page):
    result = await held_answer(site, "replaced")
    other = {"question": "Why does ice float?", "criteria": ["It is less dense"]}
    assert (await site.put("/v1/items/puddle", json=other)).is_success
    await site.restart()
    await enter(page, site, f"/{result.work.id}")
    text = await page.inner_text(".chat")
    assert (PUDDLE.question in text, "The water evaporates" in text, "dense" in text) == (
        True,
        True,
        False,
    )


async def test_leaving_evidence_out_rescores_and_putting_it_back_undoes_that(site, page):
    result = await assess(site, "struck", "struck", wrong=4, hold=True)
    await page.set_viewport_size(PHONE)
    await enter(page, site, f"/{result.work.id}")
    assert "NBT" not in await page.inner_text("main")
    # The score is 700 and 400 times the share that is right. The critic doubts a right step.
    assert "score of 871" in await page.locator("fieldset").inner_text()
    for evidence, score in (({1}, 871), ({1, 7, 8}, 940), (set(), 900)):
        for number in range(1, 9):
            await page.get_by_label(f"Leave evidence {number} out").set_checked(number in evidence)
        await fill(page, "Confirm")
        await press(page, "Save decision")
        assert f"now has {score} of 1400" in await page.get_by_role("status").inner_text()
        assert (await site.result("struck"))["score"] == score
        await follow(page, "Open that case again")

    for box in await page.get_by_role("checkbox").all():
        await box.check()
    await fill(page, "Confirm")
    await press(page, "Save decision")
    assert "No evidence would be left" in await page.get_by_role("alert").inner_text()
    await decide(site, result.work.id, "correct", score=1000, review=3)
    await decide(site, result.work.id, "confirm", strike=[0], review=4)
    assert (await site.result("struck"))["score"] == 1000


async def test_a_lapsed_sign_in_keeps_the_case_and_the_reason(site, page, monkeypatch):
    result = await assess(site, "lapsed", "lapsed", hold=True)
    with monkeypatch.context() as earlier:
        earlier.setattr(TimestampSigner, "get_timestamp", lambda _: int(time.time()) - 9 * 3600)
        await enter(page, site, f"/{result.work.id}")
        assert await page.inner_text("h1") == "Session lapsed"
        await fill(page, "Correct", "A long and\ncareful reason", 950)
    await press(page, "Save decision")
    assert "has lapsed" in await page.get_by_role("alert").inner_text()
    await check_page(page, "sign-in")
    await sign_in(page)
    assert await page.get_by_label("Reason").input_value() == "A long and\ncareful reason"
    await press(page, "Save decision")
    assert (await site.result("lapsed"))["score"] == 950


async def test_signing_out_ends_the_cookie_and_signing_in_stays_on_the_site(site, page):
    await enter(page, site, "/login?next=//elsewhere.invalid/review")
    assert page.url == f"{site.url}/review"
    cookies = await page.context.cookies()
    await press(page, "Sign out")
    await page.context.add_cookies(cookies)
    await page.goto(f"{site.url}/review")
    assert await page.inner_text("h1") == "Sign in to review"


async def test_a_bad_address_gets_a_page_and_a_pause_is_mentioned(site, page):
    await assess(site, "waits", "waits", hold=True)
    await enter(page, site)
    for path, heading in (
        ("?queue=helt", "No such queue"),
        ("?offset=-1", "No such page"),
        ("/decided?offset=x", "No such page"),
        ("/decisions.pdf", "No such download"),
    ):
        assert (await page.goto(f"{site.url}/review{path}")).status == 404
        assert await page.inner_text("h1") == heading
    await site.put("/v1/pause", json={"reason": "a gap"})
    try:
        await page.goto(f"{site.url}/review?queue=held&offset=5000")
        assert "Scores are paused" in await page.inner_text("main")
        await follow(page, "Session waits")
        assert "a gap" in await page.inner_text("main")
    finally:
        await site.delete("/v1/pause")


@pytest.mark.parametrize("detour", ["none", "restart", "lapse", "typo"])
async def test_a_colleagues_decision_is_read_first_and_what_they_struck_stays(site, page, detour):
    result = await assess(site, f"both-{detour}", f"both-{detour}", hold=True)
    case = f"/v1/reviews/{result.work.id}"
    await enter(page, site, f"/{result.work.id}")
    await fill(page, "Correct", score="" if detour == "typo" else 950)
    await decide(site, result.work.id, "correct", score=800, strike=[2], reviewer="Colleague")
    if detour == "restart":
        await site.restart()
    elif detour == "lapse":
        await page.context.clear_cookies()
        await press(page, "Save decision")
        await sign_in(page)
    elif detour == "typo":
        await press(page, "Save decision")
        await page.get_by_label("Corrected score").fill("950")
    await press(page, "Save decision")
    assert "Someone else decided" in await page.get_by_role("alert").inner_text()
    assert (await site.get(case)).json()["proposed_score"] == 800
    await press(page, "Save decision")
    amended = (await site.get(case)).json()
    assert (amended["proposed_score"], amended["observations"][2]["struck"]) == (950, True)


async def test_going_back_does_not_put_an_old_decision_over_a_colleagues(site, page):
    result = await assess(site, "back", "back", hold=True)
    await enter(page, site, f"/{result.work.id}")
    await fill(page, "Correct", score=950)
    await follow(page, "Decided")
    await decide(site, result.work.id, "correct", score=800, reviewer="Colleague")
    await page.go_back()
    await page.get_by_role("button", name="Save decision").click()
    await page.wait_for_load_state()
    assert await page.get_by_text("Corrected by Colleague").count() == 1
    assert (await site.get(f"/v1/reviews/{result.work.id}")).json()["proposed_score"] == 800
