import random

import pytest
from axe_playwright_python.async_playwright import Axe

from tests.support.events import described, scored
from tests.support.stack import eventually

MARKUP = "<img src=x onerror=alert(1)>"
GRADER = "old & <b>bold</b>"


def outside_scores(students=240):
    """A grader that is a whole SD too low for one of three groups."""
    chance = random.Random(1)
    for number in range(students):
        student, group = f"u{number}", (MARKUP, "North", "South")[number % 3]
        ability = chance.gauss(800, 100)
        score = ability + chance.gauss(0, 30) - 100 * (group == MARKUP)
        yield described(student, district=group, gender="ab"[number % 2])
        yield scored(student, round(ability))
        yield {
            "type": "score.reported",
            "session_id": f"s{number}",
            "student_id": student,
            "grader": GRADER,
            "score": round(score),
            "ended_at": "2026-03-02T16:40:00Z",
        }


@pytest.fixture(autouse=True)
def _one_probe(monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "self_deprecation,math_error")
    monkeypatch.setenv("EVENHAND_QUEUE_POLL_SECONDS", "0.2")


async def test_the_page_is_grey_until_there_is_evidence_and_then_shows_the_gap(start, page):
    client = await start("ingest", "monitor")
    url, asked = str(client.base_url).rstrip("/"), []
    page.on("request", lambda request: asked.append(request.url))

    await page.goto(f"{url}/?grader=evenhand")
    assert "Not enough evidence" in await page.inner_text("#summary")
    assert await page.locator("main .good").count() == 0
    probes = page.get_by_role("table", name="Paired probes")
    assert "not enough evidence" in await probes.get_by_role("row", name="math_error").inner_text()

    await client.post_events(*outside_scores())
    await client.put("/v1/pause")
    await client.metric_reaches("evenhand_group_students", 240, by="district")
    await eventually(lambda: client.metric("evenhand_paused"))
    await page.reload()
    await page.get_by_role("link", name=GRADER).click()
    assert f"district: {MARKUP} is under-scored" in await page.inner_text("#summary")
    assert "Scores are paused" in await page.inner_text("main")
    forest = page.get_by_role("img", name="Gaps by district")
    assert MARKUP in await forest.locator(".bad").text_content()
    assert await page.get_by_role("img", name="Gaps by gender").locator(".unknown").count() == 2

    await page.get_by_text("Figures by district").click()
    gap = await client.metric("evenhand_gap_finding_sd", group=MARKUP, bound="estimate")
    assert f"{gap:+.2f}" in await page.get_by_role("row", name=MARKUP).inner_text()
    assert await page.locator("img, b, script").count() == 0
    assert all(address.startswith((url, "data:")) for address in asked)
    found = await Axe().run(page)
    assert found.violations_count == 0, found.generate_report()
    await page.set_viewport_size({"width": 375, "height": 700})
    assert await page.evaluate("document.documentElement.scrollWidth") <= 375
