"""The draw and the queue's queries, on each kind of store."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.service.erasure import expire
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.marks import blind_cases, blind_draws
from evenhand.store.tables.monitor import observed_scores, student_groups
from evenhand_cli.calibrating import fitted_to_marks
from evenhand_monitor.analyses.marks.drawing import Drawing
from evenhand_monitor.records import marks
from evenhand_monitor.records.marks import MarkedRows
from evenhand_reports.review import blind_marks
from evenhand_reports.review.blind_marks import BlindMark

TURNS = [{"role": "student", "text": "2 + 2 = 4"}]


def score_of(session_id):
    """A fifth of them, group B's, are far lower."""
    number = int(session_id[1:])
    return (1000 if number % 5 else 700) + number % 7


def arrive(db, numbers, revision=0):
    times = {"ended_at": now(), "revision": revision}
    own = [{"session_id": f"s{n}", "student_key": f"k{n % 1100}", **times} for n in numbers]
    more = {"student_id": "u", "work_id": "w", "accepted_at": now(), "turns": TURNS}
    db.execute(sessions.insert(), [row | more for row in own])
    if not revision:
        more = {"grader": "evenhand", "version": "", "review": 0, "judged_at": now()}
        scored = [
            row | more | {"status": "graded", "score": score_of(row["session_id"])}
            for row in own[100:]
        ]
        db.execute(observed_scores.insert(), scored)


async def test_chances_are_recorded_and_marks_are_read_back_with_them(
    store, database_url, monkeypatch
):
    monkeypatch.setenv("EVENHAND_BLIND_SAMPLE", "0.2")
    said = [
        {"student_key": f"k{n}", "source": "platform", "revision": 0}
        | {"groups": {"race": "A" if n % 5 else "B"}}
        for n in range(1100)
    ]
    await store.write(
        lambda db: (arrive(db, range(1200)), db.execute(student_groups.insert(), said))
    )
    drawing = Drawing(store, Pseudonyms.throwaway(), FairnessSettings())
    for _ in range(2):
        await drawing.draw({("race", "A"): (False, 0), ("race", "B"): (True, 0.9)})

    with store.transaction(writes=True) as db:
        draws = {row.session_id: row for row in db.execute(blind_draws.select())}
        drawn = {name for name, row in draws.items() if row.lot < row.chance}
        assert (len(draws), len(drawn)) == (1200, pytest.approx(240, abs=45))
        assert draws["s500"].chance > 2 * draws["s501"].chance > 0
        assert sorted((draws["s1"].weight, draws["s1101"].weight)) == [0.5, 1]
        total, waiting = blind_marks.waiting(db, "First", 500)
        assert total == len(drawn - {f"s{n}" for n in range(100)})  # those have no score

        cases = {row.case_id: row for row in db.execute(blind_cases.select())}
        for row in waiting:
            mark = (score_of(cases[row.case_id].session_id) + 900) / 2
            blind_marks.record(db, row.case_id, BlindMark(mark=mark, reviewer="First"))
        assert blind_marks.waiting(db, "FIRST", 1)[0] == 0
        total, again = blind_marks.waiting(db, "Second", 500)
        assert total == pytest.approx(0.2 * len(waiting), abs=20)
        twice = cases[again[0].case_id]
        blind_marks.record(db, twice.case_id, BlindMark(mark=900, reviewer="Second"))
        stored = MarkedRows.read(db)
        sample = stored.sample(stored.series["evenhand"][""], FairnessSettings())
        assert (len(sample.marked), sample.marks.max()) == (len(waiting), 2)
        assert (
            sample.sessions.reference[sample.marks.argmax()]
            == (score_of(twice.session_id) + 2700) / 4
        )
        assert sum(map(len, MarkedRows.read(db, 100).marks.values())) == stored.given // 100 * 100
        arrive(db, [int(twice.session_id[1:])], revision=1)

    monkeypatch.setenv("EVENHAND_DATABASE_URL", database_url)
    fitted = fitted_to_marks(None, None, None)
    assert fitted.line.slope == pytest.approx(0.5, abs=0.01)
    assert fitted.mean_excess == pytest.approx(21.5, abs=10)  # unweighted, it would be below 0

    await drawing.draw({("race", "A"): (False, 0), ("race", "B"): (True, 0.9)})
    with store.transaction() as db:
        assert twice.session_id not in MarkedRows.read(db).marks
        assert twice.case_id not in set(db.scalars(sa.select(blind_cases.c.case_id)))
    await expire(store, "monitor", now() + timedelta(days=1))
    with store.transaction() as db:
        assert blind_marks.waiting(db, "", 1)[0] == 0
        assert len(MarkedRows.read(db).marks) == len(waiting) - 1


async def test_an_ineligible_session_whose_text_is_kept_is_not_drawn(store, monkeypatch):
    monkeypatch.setenv("EVENHAND_BLIND_SAMPLE", "1")
    unread = sessions.update().where(sessions.c.session_id == "s100").values(ineligible="too short")
    await store.write(lambda db: (arrive(db, range(102)), db.execute(unread)))
    await Drawing(store, Pseudonyms.throwaway(), FairnessSettings()).draw({})
    with store.transaction() as db:
        drawn = set(db.scalars(sa.select(blind_draws.c.session_id)))
    assert drawn == {f"s{number}" for number in range(102)} - {"s100"}


async def test_a_long_history_gives_up_unmarked_sessions_before_any_mark(store, monkeypatch):
    def mark(db):
        for row in blind_marks.waiting(db, "First", 500)[1]:
            blind_marks.record(db, row.case_id, BlindMark(mark=900, reviewer="First"))

    def sample(db):
        stored = MarkedRows.read(db)
        return stored.sample(stored.series["evenhand"][""], FairnessSettings())

    await store.write(lambda db: arrive(db, range(1000, 3000)))
    await Drawing(store, Pseudonyms.throwaway(), FairnessSettings()).draw({})
    await store.write(mark)
    whole = await store.read(sample)
    monkeypatch.setattr(marks, "MOST_ROWS", 8 * len(whole.marked))
    thinned = await store.read(sample)
    assert len(thinned.marked) == len(whole.marked) > 20
    assert len(thinned.sessions) < len(whole.sessions) / 3
    assert thinned.stands_for.sum() == pytest.approx(1900, rel=0.2)
