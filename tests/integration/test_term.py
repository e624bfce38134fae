import html
import json
from datetime import date

import numpy as np
import pytest
from pydantic_core import to_jsonable_python

from evenhand.assessment.scale import current
from evenhand.events.internal import now
from evenhand.html.pages import page
from evenhand.store import incidents, pause
from evenhand.store.tables.grading import assessments
from evenhand_monitor.analyses.term.records import Term
from evenhand_monitor.analyses.term.report import written
from evenhand_monitor.pages.term import document
from evenhand_monitor.publishing.term import report
from tests.integration.test_incidents import STORY, Monitor
from tests.support.events import described, scored
from tests.support.fairness import assessed, examined, feed, grouped, new_watch
from tests.support.figures import figure_reaches
from tests.support.reports import appeal, assess, decide
from tests.support.stack import evenhand

MARCH = Term(date(2026, 3, 1), date(2026, 3, 31))
DAY = 1440


async def test_a_term_counts_regrades_and_a_carried_appeal_once(start, database_url):
    client = await start("ingest", "reports", "monitor", database_url=database_url)
    first = await assess(client, wrong=4)
    await appeal(client, "u1", "s1", "too low")
    await decide(client, first.work.id, "correct", score=1100)
    await assess(client, wrong=4, revision=1)
    await assess(client, "after the term", day=60)
    await figure_reaches(client, "/v1/fairness", "rows", 2)
    regraded = {"student_key": first.student_key, "purpose": "regrade", "version": "v2", "run": 0}
    regraded |= {"revision": 0, "status": "graded", "assessed_at": now(), "event": first}
    rows = [regraded | {"work_id": name, "session_id": name} for name in ("s1", "after the term")]
    store = client.running.context.store
    await store.write(lambda db: db.execute(assessments.insert(), rows))

    found = await store.read(lambda db: written(db, MARCH))
    assert (found["sessions"], found["appeals"]) == (1, {"raised": 1})
    said = html.unescape(page(document(found)))
    assert "1 of the term's sessions were graded again by version v2" in said
    assert (await client.get("/v1/reviews/decided?search=S1")).json()["total"] == 1


def pupils(numbers, iep, day=0):
    for n in numbers:
        test, error = np.random.default_rng(n).normal((800, 0), (100, 30))
        yield from (grouped(f"u{n}", iep=iep), examined(f"u{n}", test, days=day))
        yield assessed(f"u{n}", f"s{n}", test + error, minute=day * DAY)


async def test_two_term_reports_never_differ_by_one_student(store):
    def figures(last=MARCH.last):
        found = to_jsonable_python(report(store, Term(MARCH.first, last)), inf_nan_mode="null")
        return {name: own for name, own in found.items() if name not in ("last", "written_at")}

    def with_an_iep(found):
        return found["versions"][0]["fairness"]["by"]["iep"]["groups"]["yes"]

    watch = await feed(
        new_watch(store), [*pupils(range(89), "yes"), *pupils(range(100, 199), "no")]
    )
    first = figures(date(2026, 3, 2))
    assert (with_an_iep(first)["students"], first["students"]) == (80, 180)
    await feed(watch, [*pupils([89], "yes", day=1), *pupils([90], "yes", day=31)])
    assert figures(date(2026, 3, 3)) == figures(date(2026, 4, 30)) == first

    await feed(watch, list(pupils(range(200, 220), "no")))
    assert figures()["students"] == 200
    assert with_an_iep(figures()) == with_an_iep(first)
    await feed(watch, list(pupils(range(300, 315), "yes")))
    assert with_an_iep(figures())["students"] == 100

    corrected = [examined(f"u{n}", 1100, revision=1) for n in range(89)]
    await feed(watch, corrected)
    assert with_an_iep(figures())["raw_gap"]["estimate"] < -1


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_after_a_repair_a_board_is_told_so_first_and_reads_no_notes(store):
    def on_call(db):
        incidents.record(db, "monitor", "acknowledged", incident=1, who="Pat Lee")
        incidents.record(db, "monitor", "note", "ask Sam Roe", incident=1, who="Pat Lee")
        pause.begin(db, "Sam Roe said so")
        pause.end(db, override="Sam Roe said so")

    monitor = Monitor(store)
    await monitor.hears(STORY.live(), STORY.people)
    assert "Spanish (home) is scored too low" in page(document(report(store, MARCH)))
    await store.write(on_call)
    await monitor.hears(STORY.regraded(STORY.in_scope(), "v3"))

    found = report(store, MARCH)
    said = html.unescape(page(document(found)))
    assert (found["verdict"], found["findings"]) == ("repaired", [])
    assert said.index("have been repaired") < said.index("Did students improve?")
    for wanted in ("before regrading", "after regrading", "held back from", "typically"):
        assert wanted in said
    for unwanted in ("is scored too low", "No pause", "Pat Lee", "Sam Roe", "--cluster"):
        assert unwanted not in said + json.dumps(to_jsonable_python(found))
    assert found["cost"] == {"calls": 0, "tokens": 0, "usd": 0}
    assert found["accuracy"][0]["r"] > 0.9


async def test_a_report_uses_the_monitors_settings_and_not_its_shells(start, tmp_path, monkeypatch):
    (scale := tmp_path / "scale.yaml").write_text(
        "{range: [0, 1400], levels: {low: 0, high: 700}, tests: {star: {valid_days: 30}}}"
    )
    settings = {"RELIABILITY": "0.8", "GAP_TOLERANCE": "0.3", "SCALE_FILE": str(scale)}
    for name, value in settings.items():
        monkeypatch.setenv(f"EVENHAND_{name}", value)
    current.cache_clear()
    client = await start("ingest", "monitor")
    for n in range(30):
        score = {"type": "score.reported", "session_id": f"s{n}", "student_id": f"u{n}"}
        score |= {"grader": "old", "score": 700 + 9 * n, "ended_at": "2026-03-20T10:00:00Z"}
        await client.post_events(score, described(f"u{n}", iep="no"), scored(f"u{n}", 700 + 8 * n))
    await figure_reaches(client, "/v1/fairness", "used", 30, grader="old")
    for name in settings:
        monkeypatch.delenv(f"EVENHAND_{name}")
    current.cache_clear()

    period = ("--from", "2026-03-01", "--to", "2026-03-31", "--json")
    ran = await evenhand("report", *period, database_url=f"sqlite:///{tmp_path}/store.db")
    assert ran.returncode == 0, ran.stderr
    own = json.loads(ran.stdout)["versions"][0]["fairness"]
    assert (own["tolerance"], own["reliability_source"], own["used"]) == (0.3, "setting", 30)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_gap_that_begins_in_mid_term_does_not_read_as_a_decline(store):
    events, chance = [], np.random.default_rng(2)
    for n, ability in enumerate(chance.normal(800, 100, 120)):
        events.append(grouped(f"u{n}", home="English" if n % 3 else "Spanish"))
        for day in range(0, 90, 15):
            true, loss = ability + day / 3, 80 * (day >= 45 and not n % 3)
            score = true - loss + chance.normal(0, 2)
            events.append(examined(f"u{n}", true, days=day))
            events.append(assessed(f"u{n}", f"s{n}-{day}", score, minute=day * DAY))
    await feed(new_watch(store), events)
    found = report(store, Term(date(2026, 3, 1), date(2026, 5, 31)))
    assert found["growth"]["overall"]["points_a_month"]["estimate"] == pytest.approx(10, abs=1)
    assert list(found["growth"]["by_group"]["home"]["shown"]) == ["English"]
    assert any("scored unfairly" in said for said in found["unknown"])
