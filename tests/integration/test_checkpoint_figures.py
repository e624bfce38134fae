"""What else a start takes from the store instead of from all of history."""

import pytest
import sqlalchemy as sa

from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.erasures import begin
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.marks import blind_draws, blind_marks
from evenhand.store.tables.monitor import checkpoint_parts
from evenhand_monitor.analyses.incidents import tracking
from evenhand_monitor.analyses.marks.drawing import Drawing
from evenhand_monitor.records import checkpoints, feedback, history
from evenhand_monitor.records.marks import MarkedRows
from evenhand_monitor.records.measures import StudentRows
from evenhand_monitor.service.feedback import FeedbackWatch
from evenhand_monitor.service.marks import MarksWatch
from evenhand_monitor.settings import GapSettings
from tests.integration.test_blind_draw import arrive, score_of
from tests.integration.test_checkpoint import sqlite  # noqa: F401
from tests.integration.test_feedback_watch import rated
from tests.integration.test_incidents import STORY, Monitor
from tests.support.fairness import assert_same, grouped, new_watch

# ruff: noqa: F811 (the fixture is imported)


@pytest.fixture(autouse=True)
def _everything_is_slow(monkeypatch):
    monkeypatch.setattr(checkpoints, "SLOW_SECONDS", 0)


async def started_without(watch, monkeypatch, *reading):
    with monkeypatch.context() as patch:
        patch.delattr(*reading)
        await watch.start()
    return watch


async def test_marks_resume_until_one_is_added_or_a_student_is_erased(store, monkeypatch):
    async def drawn():
        await Drawing(store, Pseudonyms.throwaway(), FairnessSettings()).draw({})
        return await store.read(lambda db: db.scalar(sa.func.count(blind_draws.c.session_id)))

    def mark(db, numbers):
        same = {"revision": 0, "marker": "First", "marked_at": now()}
        own = [{"session_id": f"s{n}", "student_key": f"k{n}"} for n in numbers]
        rows = [row | same | {"mark": score_of(row["session_id"]) + n} for n, row in enumerate(own)]
        db.execute(blind_marks.insert(), rows)

    def new():
        return MarksWatch(store, FairnessSettings(), GapSettings())

    monkeypatch.setenv("EVENHAND_BLIND_SAMPLE", "1")
    await new_watch(store).keep([grouped(f"k{n}", race="AB"[n % 2]) for n in range(200)])
    await store.write(lambda db: arrive(db, range(200)))
    assert await drawn() == 200
    await store.write(lambda db: (mark(db, range(100, 160)), arrive(db, range(200, 301))))
    assert await drawn() == 301
    await (first := new()).start()
    resumed = await started_without(new(), monkeypatch, MarkedRows, "read")
    assert resumed.figures.of("evenhand") == first.figures.of("evenhand")
    assert resumed.figures.of("evenhand").by["race"].groups["A"].hints
    assert resumed.published.readings == first.published.readings

    await store.write(lambda db: begin(db, "k100"))
    await resumed.forget("k100")
    before = resumed.figures.of("evenhand")
    await store.write(lambda db: begin(db, "k190"))  # who has no mark
    with monkeypatch.context() as patch:
        patch.delattr(MarkedRows, "read")
        await resumed.forget("k190")
    kept = await started_without(new(), monkeypatch, MarkedRows, "read")
    await first.refresh()
    assert kept.figures.of("evenhand").model_dump() != before.model_dump()
    assert_same(*(own.figures.of("evenhand").model_dump() for own in (kept, first)))
    assert kept.figures.given == 59
    await store.write(lambda db: mark(db, [170]))
    await (last := new()).start()
    assert last.figures.given == 60


async def test_an_erasure_waits_until_the_feedback_that_is_kept_lacks_them(sqlite, monkeypatch):
    async def resumed():
        return await started_without(FeedbackWatch(sqlite), monkeypatch, StudentRows, "alike")

    async def refusing(_):
        raise UnavailableError("full")

    await sqlite.write(lambda db: feedback.keep(db, [rated(f"u{n}", "right") for n in range(12)]))
    await (first := FeedbackWatch(sqlite)).start()
    watch = await resumed()
    assert watch.figures == first.figures
    await sqlite.write(lambda db: begin(db, "u0"))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "write", refusing)
        with pytest.raises(UnavailableError):
            await watch.forget("u0")
    await watch.forget("u0")
    assert (await resumed()).figures["all"]["all"].students["rating"] == 11

    monkeypatch.setattr(checkpoints, "SLOW_SECONDS", 1e9)
    await watch.refresh()
    assert not await sqlite.read(lambda db: db.execute(checkpoint_parts.select()).all())


async def test_a_restart_does_not_explain_an_incident_again(sqlite, monkeypatch):
    await Monitor(sqlite).hears(STORY.live(), STORY.people)
    monkeypatch.setattr(tracking, "_SECONDS_A_SESSION", 1)
    monkeypatch.delattr(history, "read")
    await (monitor := Monitor(sqlite)).watch.refresh()
    await monitor.tracker.review()
    assert [own.explanation["group"] for own in monitor.tracker.open] == ["Spanish"]
