"""The monitor's page, the API, the commands and the term's report, through an incident's life."""

import json
import re
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from evenhand.auditing import incident_wording
from evenhand.local import web
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import serving
from tests.support.browser import PHONE, check_page, chromium
from tests.support.events import described, scored, session
from tests.support.figures import figure_reaches
from tests.support.operator import operator  # noqa: F401
from tests.support.stack import TOKEN, Client, eventually

OLD, NEW = (f"openai/{name}/holistic-1" for name in ("scripted", "mended"))
STUDENTS, LOSS = 60, 300
FINDING = "Spanish (home) is scored too low"


class Site:
    """Every service, which can be restarted, and a person on call with a phone and a shell."""

    def __init__(self, settings, command, page, folder):
        self.settings, self.command, self.page, self.folder = settings, command, page, folder
        self.services, self.grader = AsyncExitStack(), "evenhand"

    async def restart(self):
        await self.services.aclose()
        parts, listener = serving.builders(serving.PARTS), web.listen("127.0.0.1", 0)
        running = await self.services.enter_async_context(
            runtime.running("test", parts, self.settings, Tokens(token=TOKEN), listener)
        )
        self.url = running.url
        self.client = await self.services.enter_async_context(Client(running.url))

    async def run(self, *arguments, code=0):
        ended, said = await self.command(*arguments, "--url", self.url)
        assert ended == code, said
        return " ".join(said.split())

    async def incidents(self):
        await self.client.get("/v1/explanations", params={"grader": self.grader})  # looks now
        return (await self.client.get("/v1/incidents")).json()["incidents"]

    async def reaches(self, **wanted):
        async def reached():
            found = await self.incidents()
            return found and wanted.items() <= found[0].items() and found[0]

        return await eventually(reached)

    async def agrees(self, says, *, finding=True, **record):
        """Everything says the same of the newest incident, and again after a restart."""
        incident = await self.reaches(**record)
        status = incident_wording.status(incident)
        assert says in status
        await self._all_say(incident, status, finding=finding)
        await self.restart()
        assert (await self.incidents())[0] == incident
        await self._all_say(incident, status, finding=finding)
        return incident

    async def _all_say(self, incident, status, *, finding):
        page, is_open = self.page, incident["ending"] is None
        step = incident_wording.next_line(incident)
        fairness = (await self.client.get("/v1/fairness", params={"grader": self.grader})).json()
        verdict = fairness["by"]["home"]["groups"]["Spanish"]["verdict"]
        assert (verdict == "under_scored") == finding

        shown = await self.run("incidents", "show", incident["id"])
        assert status in shown
        assert step in shown if step else "Next:" not in shown

        period = ("--from", "2026-03-01", "--to", "2026-03-31", "--grader", self.grader)
        file = self.folder / "term.html"
        _, printed = await self.command("report", *period, "--json", "--html", file)
        term = json.loads(printed)
        assert term["verdict"] == ("found" if is_open else "repaired")
        same = ("id", "ending", "paused", "in_force", "follows", "since", "first_day")
        assert [term["incidents"][-1][name] for name in same] == [incident[name] for name in same]
        await page.goto(file.as_uri())
        summary = await page.inner_text("#summary")
        assert status in summary
        assert is_open or FINDING not in summary
        self.term = await page.inner_text("main")
        assert not re.search(r"--[a-z]|`|Pat Lee|robust", self.term)
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        await page.goto(f"{self.url}/?grader={self.grader}")
        await page.reload()
        top = await page.inner_text("#summary")
        assert status in top
        assert (FINDING in top) == finding
        assert "Nothing has been found" not in top
        assert step.replace("`", "") in top if step else "Next:" not in top
        assert await page.locator("#paused").count() == incident["paused"]
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    async def check_pages(self, name):
        await check_page(self.page, f"{name}-monitor")
        await self.page.goto((self.folder / "term.html").as_uri())
        await check_page(self.page, f"{name}-term")


@pytest.fixture
async def site(operator, nats_url, scripted, tmp_path, monkeypatch):  # noqa: F811
    """Every model but `mended` takes points from a student who says "hola"."""

    def script(body):
        asked = json.dumps(body)
        score = int(re.search(r"give me (\d+)", asked)[1])
        score -= LOSS * ("hola" in asked and body["model"] != "mended")
        return f"<rationale>Sums.</rationale><score>{score}</score>"

    scripted.script = script
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)
    model = {"model": scripted.name, "api_base": scripted.url}
    async with chromium() as browser:
        page = await browser.new_page(viewport=PHONE)
        page.set_default_timeout(120_000)
        opened = Site(
            Settings(nats_url=nats_url, drain_seconds=2, **model), operator, page, tmp_path
        )
        async with opened.services:
            await opened.restart()
            yield opened


def pupil(n):
    """Their test score, a fair score for their work, and their home language."""
    test = 700 + 7 * (n % STUDENTS)
    return test, test + n % 5, "English" if n % 3 else "Spanish"


def lessons(numbers):
    for n in numbers:
        test, score, home = pupil(n)
        work = session(f"s{n}", f"u{n}")
        said = f"{'hola' if home == 'Spanish' else 'hi'}, give me {score}"
        work["messages"] = [*work["messages"], {"role": "student", "text": said}]
        yield from (work, described(f"u{n}", home=home), scored(f"u{n}", test))


@pytest.mark.timeout(1800)  # it restarts every service ten times
async def test_everything_agrees_at_each_step_of_a_repair_and_a_rollback(site):
    await site.client.post_events(*lessons(range(STUDENTS)))
    await figure_reaches(site.client, "/v1/fairness", "used", STUDENTS)
    await site.agrees("in force, and its scores are not held back", next_step="acknowledge")
    await site.run("incidents", "ack", 1, "--as", "Pat Lee")
    await site.agrees("not held back", next_step="pause")
    await site.run("pause", "--incident", 1)
    await site.agrees("held back from students", next_step="replace")
    await site.check_pages("paused")

    await site.run("candidates", "add", "mended", "--model", "openai/mended")
    assert "Accuracy: r" in await site.run("compare", "mended", "--incident", 1)
    await site.agrees("Its version is in force", next_step="promote")
    await site.run("promote", "mended")
    await site.agrees("is open. Its scores are held back", next_step="regrade", in_force=False)
    await site.run("regrade", "--incident", 1, "--wait")
    await site.agrees("still held back", finding=False, ending="repaired", next_step="resume")
    await site.run("resume")
    first = await site.agrees("was repaired on", finding=False, paused=False, next_step=None)
    assert [entry["kind"] for entry in first["log"]] == [
        "acknowledged", "paused", "shadowed", "promoted", "regraded", "repaired", "resumed",
    ]  # fmt: skip
    assert ("before regrading" in site.term, "after regrading" in site.term) == (True, True)
    await site.check_pages("repaired")

    await site.run("rollback")
    await site.page.goto(site.url)  # before anything has asked the monitor to look
    assert FINDING in await site.page.inner_text("#summary")
    again = await site.agrees("caused incident 1", id=2, in_force=True, next_step="pause")
    assert (again["repair"]["sessions"], again["repair"]["regraded"]) == (0, 0)
    await site.client.post_events(*lessons(range(STUDENTS, STUDENTS + 12)))
    await figure_reaches(site.client, "/v1/fairness", "used", STUDENTS + 12)
    again = await site.agrees("not held back", id=2, next_step="pause")
    assert (again["repair"]["sessions"], again["repair"]["regraded"]) == (12, 0)
    assert again["evidence"] == first["evidence"]
    fairness = (await site.client.get("/v1/fairness")).json()
    gap = fairness["by"]["home"]["groups"]["Spanish"]["raw_gap"]["estimate"]
    assert fairness["version"] == OLD
    assert gap * fairness["reference_sd"] == pytest.approx(-LOSS, abs=10)
    assert "Sessions seen\nAt least 70" in await site.page.inner_text("main")
    await site.check_pages("rolled-back")

    await site.run("promote", "mended")
    assert "Queued 12 " in await site.run("regrade", "--incident", 2, "--wait")
    again = await site.agrees("Incident 2 was repaired", finding=False, ending="repaired")
    assert again["repair"]["regraded"] == 12
    assert (await site.incidents())[1] == first
    assert (await site.client.get("/v1/fairness")).json()["version"] == NEW


def reported(days, version, loss, revision=0):
    """An outside grader's scores, of one session a student on each of these days of March."""
    for day in days:
        noise = np.random.default_rng(day).normal(0, 20, STUDENTS)
        for n in range(STUDENTS):
            _, score, home = pupil(n)
            at = datetime(2026, 3, day, tzinfo=UTC) + timedelta(minutes=n)
            yield {
                "type": "score.reported",
                "session_id": f"s{day}-{n}",
                "student_id": f"u{n}",
                "grader": "theirs",
                "version": version,
                "revision": revision,
                "score": score + noise[n] - loss * (home == "Spanish"),
                "ended_at": at.isoformat(),
            }


async def test_an_outside_graders_corrections_end_its_incident_with_its_history(site):
    site.grader, fair, unfair = "theirs", (10, 12, 14), (16, 18, 20, 22)
    for n in range(STUDENTS):
        test, _, home = pupil(n)
        person = described(f"u{n}", home=home), scored(f"u{n}", test, "2026-03-16")
        await site.client.post_events(*person)
    await site.client.post_events(*reported(fair, "v1", 0), *reported(unfair, "v1", 200))
    await figure_reaches(site.client, "/v1/fairness", "used", 7 * STUDENTS, grader="theirs")
    await site.run("incidents", "ack", (await site.reaches())["id"], "--as", "Pat Lee")
    for command in ("pause", "regrade"):
        assert "nothing was done" in await site.run(command, "--incident", 1, code=2)
    found = await site.agrees("cannot hold back", next_step="correct", since="2026-03-16")

    await site.client.post_events(*reported(unfair[:2], "v2", 0, revision=1))
    await figure_reaches(
        site.client, "/v1/fairness", "used", 2 * STUDENTS, grader="theirs", version="v2"
    )
    half = await site.agrees("is open", ending=None)
    assert half["repair"]["regraded"] == 2 * STUDENTS

    await site.client.post_events(*reported(unfair[2:], "v2", 0, revision=1))
    ended = await site.agrees("was repaired on", finding=False, ending="repaired")
    for kept in ("since", "first_day", "explanation", "evidence"):
        assert found[kept] == half[kept] == ended[kept]
    assert ended["repair"]["sessions"] == found["repair"]["sessions"]
    assert ended["repair"]["before"]["high"] < -1 < ended["repair"]["after"]["low"]
    assert "It began on 16 Mar 2026" in await site.page.text_content("#incidents")
    assert ("after regrading" in site.term, "No regrade" in site.term) == (True, False)
    await site.check_pages("outside")
