import html
from datetime import date

from evenhand.events.internal import now
from evenhand.html.pages import page
from evenhand.store.tables.grading import assessments
from evenhand_monitor.analyses.term.records import Term
from evenhand_monitor.analyses.term.report import written
from evenhand_monitor.pages.term import document
from tests.support.figures import figure_reaches
from tests.support.reports import appeal, assess, decide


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
    store, march = client.running.context.store, Term(date(2026, 3, 1), date(2026, 3, 31))
    await store.write(lambda db: db.execute(assessments.insert(), rows))

    report = await store.read(lambda db: written(db, march))
    assert (report["sessions"], report["appeals"]) == (1, {"raised": 1})
    said = html.unescape(page(document(report)))
    assert "1 of the term's sessions were graded again by version v2" in said
    assert (await client.get("/v1/reviews/decided?search=S1")).json()["total"] == 1
