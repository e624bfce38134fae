"""The monitor's page, the audit and the term's report, in Chromium, on one made-up term."""

import asyncio
import csv
import json
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
import pytest_asyncio
from typer.testing import CliRunner

from evenhand_cli.main import app
from tests.support.browser import PHONE, check_page
from tests.support.events import described, scored
from tests.support.figures import figure, figure_reaches
from tests.support.reports import appeal, assess, decide
from tests.support.stack import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "<img src=x onerror=alert(1)>"
GRADER = "old & <b>bold</b>"
START = datetime(2026, 1, 5, 16, tzinfo=UTC)
STUDENTS = 640


def reported(name, student, grader, score, at, **more):
    said = {"session_id": name, "student_id": student, "grader": grader, "score": round(score)}
    return {"type": "score.reported", **said, "ended_at": at.isoformat(), **more}


def students():
    """A grader that is 100 points too low for one district, and of late for girls as well."""
    chance = random.Random(1)
    for n in range(STUDENTS):
        district, gender = (MARKUP, "North", "South")[n % 3], ("female", "male")[n % 2]
        ability, late = chance.gauss(800, 100), n >= 512 and gender == "female"
        score = ability + chance.gauss(0, 30) - 100 * (district == MARKUP) - 90 * late
        score += 14 * (gender == "female" and not late)  # so that the whole term shows no gap
        district = "Tiny" if n == 1 else district
        yield f"u{n}", district, gender, round(ability), score, START + timedelta(hours=4 * n)


def growing():
    """Ten points a month, under a grader whose second version is 40 points more generous."""
    chance = random.Random(2)
    for n in range(40):
        yield described(f"g{n}", language="Basque" if n < 2 else ("English", "Spanish")[n % 2])
        ability = chance.gauss(800, 100)
        for day in range(n % 7, 112, 14):
            version, subject = 1 + (day > 56), ("algebraOne", "Geometry")[n % 2]
            score = ability + day / 3 + 40 * version + chance.gauss(0, 6)
            at, more = START + timedelta(days=day), {"version": f"v{version}", "subject": subject}
            yield reported(f"g{n}-{day}", f"g{n}", "growing", score, at, **more)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def term(site):
    await assess(site, "ours", "ours")
    events = list(growing())
    sessions = STUDENTS + 1 + sum(event["type"] == "score.reported" for event in events)
    for name, district, gender, test, score, at in students():
        events += [described(name, district=district, gender=gender)]
        events += [scored(name, test, at.isoformat()), reported(name, name, GRADER, score, at)]
    await site.post_events(*events)

    async def all_taken():
        graders = {"evenhand", *(event["grader"] for event in events if "grader" in event)}
        rows = [await figure(site, "/v1/fairness", "rows", grader=name) for name in graders]
        return sum(rows) == sessions

    await eventually(all_taken)
    sizes = "sum(by.gender.groups.*.students)"
    await figure_reaches(site, "/v1/fairness", sizes, STUDENTS, grader=GRADER)
    return site


async def command(site, *words):
    settings = {"EVENHAND_DATABASE_URL": site.running.context.store.engine.url.render_as_string()}
    return await asyncio.to_thread(CliRunner().invoke, app, list(map(str, words)), env=settings)


async def test_the_page_opens_on_the_gravest_finding_of_any_grader(term, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for query, status in (("", 200), ("?grader=old", 404)):
        assert (await page.goto(f"{term.url}/{query}")).status == status
        assert MARKUP in await page.locator("#summary h3").first.inner_text()
    assert "no grader named “old”" in await page.get_by_role("alert").inner_text()
    assert await page.locator("img, b, script").count() == 0
    assert all(address.startswith((term.url, "data:")) for address in asked)
    assert "Tiny" not in await page.content()
    staff = page.get_by_role("navigation", name="Staff pages").get_by_role("link")
    assert await staff.all_inner_texts() == ["Monitor", "Review queue", "Blind marking", "Decided"]


async def test_a_grader_with_no_evidence_is_grey_and_a_pause_shows(term, page):
    await term.put("/v1/pause")
    await term.metric_reaches("evenhand_paused", 1)
    await page.goto(f"{term.url}/?grader=evenhand")
    await term.delete("/v1/pause")
    await term.metric_reaches("evenhand_paused", 0)
    assert "Not enough evidence" in await page.inner_text("#summary")
    assert "Scores are paused" in await page.inner_text("main")
    assert "findings" in await page.get_by_role("link", name=GRADER).inner_text()
    assert await page.locator("main .good").count() == 0
    assert "not enough evidence" in await page.get_by_role("row", name="math_error").inner_text()


async def test_a_finding_says_how_much_since_when_for_whom_and_what_next(term, page):
    await page.goto(term.url)
    (finding,) = await page.locator(".finding", has_text="(district)").all()
    text = await finding.inner_text()
    assert 85 <= int(re.search(r"at least 210 students, scored about (\d+) points", text)[1]) <= 115
    assert "5 Jan 2026 to 22 Apr 2026" in text
    assert "high beside them, which is the same gap" in text
    link = await finding.get_by_role("link", name="how it has moved").get_attribute("href")
    assert await page.inner_text(link) == "By district"
    words = await page.inner_text("#words")
    assert all(said in words for said in ("standard deviation", "too much alike", "text message"))
    await check_page(page, "monitor")


async def test_a_late_bias_is_dated_and_drawn_over_time(term, page):
    await page.goto(term.url)
    assert "since 1 Apr 2026" in await page.locator(".finding", has_text="(gender)").inner_text()
    rows = await page.get_by_role("img", name="gaps by gender").locator(".name").all_inner_texts()
    assert rows[:2] == ["female, all sessions", "female, since 1 Apr 2026"]
    assert "two groups, over all sessions, 5 Jan 2026 to" in await page.inner_text("main")
    line = page.get_by_role("img", name="female over time").locator("polyline")
    depths = [float(pair.split(",")[1]) for pair in (await line.get_attribute("points")).split()]
    assert depths[-1] > max(depths[:4]) + 30


async def test_the_audit_is_dated_and_loses_nothing_on_paper_or_a_phone(site, page, tmp_path):
    long = "Students whose families speak a language other than English at home, "
    with (table := tmp_path / "scores.csv").open("w") as file:
        names = {MARKUP: f"{long}new", "North": f"{long}settled"}
        rows = [(n, names.get(district, district), *rest) for n, district, *rest in students()]
        csv.writer(file).writerows([("id", "home", "gender", "test", "score", "at"), *rows])
    flags = "--score score --reference test --by home --by gender --time at --classic --html"
    assert not (await command(site, "audit", table, *flags.split(), tmp_path / "a.html")).exit_code
    await page.goto((tmp_path / "a.html").as_uri())
    heading = await page.inner_text(".heading")
    assert re.search(r"5 Jan 2026 to 22 Apr 2026\. Written on \d+ \w+ \d{4}", heading)
    await page.set_viewport_size(PHONE)
    labels = await page.get_by_role("img", name="gaps by home").locator(".name").all_inner_texts()
    assert set(names.values()) <= set(labels)
    assert await page.locator("details:not([open])").count()
    await check_page(page, "audit")


async def report(site, tmp_path, page, *more):
    period = ("--from", "2026-01-01", "--to", "2026-04-30")
    ran = await command(site, "report", *period, "--json", "--html", tmp_path / "t.html", *more)
    assert not ran.exit_code, ran.exception
    await page.goto((tmp_path / "t.html").as_uri())
    return json.loads(ran.stdout)


async def test_a_terms_growth_is_not_a_new_version_and_hides_small_groups(term, page, tmp_path):
    found = await report(term, tmp_path, page, "--grader", "growing")
    growth = found["growth"]
    change = growth["overall"]["points_a_month"]
    assert 7 < change["low"] < 10 < change["high"] < 13
    assert list(growth["by_subject"]["shown"]) == ["Algebra 1", "Geometry"]
    assert list(growth["by_tutoring"]["shown"]) == ["6 to 9 sessions"]
    assert growth["by_group"]["language"]["hidden"] == 1
    assert [stretch["version"] for stretch in found["versions"]] == ["v1", "v2"]
    assert found["verdict"] == "not_enough_evidence"  # nobody has a test
    assert "Basque" not in json.dumps(found) + await page.content()
    summary = await page.inner_text("#summary")
    assert f"rose by {change['estimate']:.1f} points a month" in summary
    assert "not proof that tutoring caused" in summary
    await check_page(page, "term-growth")


async def test_a_terms_findings_are_by_group_and_by_month(term, page, tmp_path):
    found = await report(term, tmp_path, page, "--grader", GRADER)
    assert [told["groups"] for told in found["findings"] if told["by"]] == [[MARKUP], ["female"]]
    girls = [month["fairness"]["by"]["gender"]["groups"]["female"] for month in found["months"]]
    assert [group["verdict"] == "under_scored" for group in girls] == [False, False, False, True]
    assert found["growth"]["overall"] is None
    assert "Tiny" not in json.dumps(found)
    assert "Growth is not known" in await page.inner_text("#unknown")
    assert await page.locator("img, b, script").count() == 0
    await check_page(page, "term-fairness")


async def test_a_term_tells_of_appeals_and_of_pauses_that_have_ended(term, page, tmp_path):
    result = await assess(term, "appealed", "ours", wrong=4)
    await appeal(term, "ours", "appealed")
    await decide(term, result.work.id, "discard")
    await decide(term, result.work.id, "correct", score=1100, review=1)
    await appeal(term, "ours", "ours")
    await term.put("/v1/pause", json={"reason": "a gap by district"})
    await term.delete("/v1/pause")
    found = await report(term, tmp_path, page, "--to", "9999-12-31")
    assert (found["grader"], found["appeals"]) == ("evenhand", {"raised": 1, "waiting": 1})
    assert "Scores were held back from" in await page.inner_text("#done")
    assert "a gap by district" not in json.dumps(found) + await page.content()
    for last, cause in (("1999-01-01", "ends before"), ("2000-01-01", "no session")):
        refused = await command(term, "report", "--from", "2000-01-01", "--to", last)
        assert cause in str(refused.exception)
