"""The live figures against a real store."""

import random
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import sqlalchemy as sa

from benchmarks.worlds import World
from evenhand.errors import UnavailableError
from evenhand.events.internal import GroupsRecorded, OutsideScoreRecorded
from evenhand.store import Store, migrate
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.monitor import NEVER_JUDGED, checkpoint_parts
from evenhand_ingest.admission import Admission
from evenhand_ingest.envelope import event_of
from evenhand_ingest.settings import Eligibility, Limits
from evenhand_monitor.analyses.gaps import ledger, series
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.metrics.gaps import Exposition
from evenhand_monitor.publishing.gaps import labelled
from evenhand_monitor.records import joined, scores
from tests.support.events import session
from tests.support.fairness import (
    START,
    assert_same,
    assessed,
    events_of,
    examined,
    feed,
    grouped,
    new_watch,
    points,
    verdicts,
)

PRECISE = World(student_noise=0.05, session_noise=0.05, abilities=(0,) * 5, reliability=1)
BIASED = replace(PRECISE, harm=0.5)


@pytest.fixture
def sqlite(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/other.db")) as opened:
        migrate.upgrade(opened)
        yield opened


def samples(watch, name):
    gaps = labelled(watch.snapshot, watch.fairness, watch.settings)
    families = Exposition(watch.fairness).of(gaps)
    return [sample for family in families for sample in family.samples if sample.name == name]


def eventful(seed):
    """A population with corrections, reviews, regrades, losses and two sources of groups."""
    chance = random.Random(seed)
    events = events_of(World(harm=0.8).draw(110, seed))
    for n in chance.sample(range(200), 70):
        owner, minute = next(
            (e.student_key, (n / 100)) for e in events[220:] if e.work.session_id == f"u-{n}"
        )
        score, other = chance.uniform(500, 900), f"u{chance.randrange(110)}"
        events += chance.sample(
            [
                assessed(owner, f"u-{n}", "unscored", minute=minute, judged=9, review=1),
                assessed(owner, f"u-{n}", score, minute=minute, judged=8, review=2),
                assessed(other, f"u-{n}", score, minute=50 + n, revision=1, draft=score - 9),
                assessed(owner, f"u-{n}", score, version="v0", minute=minute, judged=-1),
                assessed(owner, f"lost-{n}", "ineligible", version=None, minute=n),
                grouped(owner, revision=n + 1, race=["A", "B"], gender="f"),
                grouped(owner, revision=n + 1, source="student", race="E"),
                examined(owner, score, revision=n + 1),
            ],
            3,
        )
    return events


@pytest.mark.parametrize("seed", range(2))
async def test_order_duplicates_and_restarts_change_nothing(store, sqlite, seed):
    events = eventful(seed)
    expected = await (await feed(new_watch(sqlite), events)).report()
    chance = random.Random(seed)
    arriving = events + chance.sample(events, 200)
    chance.shuffle(arriving)
    watch = new_watch(store)
    while arriving:
        size = chance.choice((1, 30, 200))
        await watch.keep(arriving[:size])
        arriving = arriving[size:]
        if chance.random() < 0.2:
            watch = new_watch(store)
        await watch.refresh()
    assert expected["used"] > 256  # enough for restarts
    assert_same(await watch.report(), expected)
    assert_same(await new_watch(store).report(), expected)
    sessions = {e.work.session_id for e in events if hasattr(e, "work")}
    assert sum(s.value for s in samples(watch, "evenhand_sessions_total")) == len(sessions)


async def test_history_is_read_in_parts_while_it_changes(store, monkeypatch):
    events = eventful(2)
    random.Random(2).shuffle(events)
    stored, arriving = events[:400], events[400:]
    await feed(new_watch(store), stored)
    with monkeypatch.context() as patch:
        patch.setattr(joined, "_ROWS_AT_ONCE", 40)
        watch = new_watch(store)
        with pytest.raises(UnavailableError, match="still reading"):
            await watch.report(patience=0)
        assert not samples(watch, "evenhand_gap_verdict")
        assert samples(watch, "evenhand_monitor_updated_timestamp_seconds")[0].value == 0
        assert sum(s.value for s in samples(watch, "evenhand_sessions_total")) > 100
        assert watch.reference_sd() > 0
        parts = 1
        while not (await watch.refresh(patience=0)).taken_at:
            await watch.keep(arriving[60 * (parts - 1) : 60 * parts])
            await watch.forget(f"u{11 * parts}")
            parts += 1
    assert parts > 4
    assert_same(await watch.report(), await new_watch(store).report())


async def test_a_session_is_one_row_after_its_version_returns(sqlite):
    students = [f"u{n}" for n in range(4)]
    events = [examined(own, 700) for own in students]
    events += [assessed(own, f"s-{own}", 700) for own in students]
    events += [
        assessed(own, f"s-{own}", again, version="v2", judged=5, purpose="regrade")
        for own, again in zip(students, (720, 730, "held"), strict=False)
    ]
    watch = await feed(new_watch(sqlite), [*events, assessed("u0", "new", 710, version="v2")])
    report = await watch.report()
    assert (report["rows"], report["dropped"]) == (5, {"another version": 1, "held": 1})
    await watch.keep([assessed("u1", "after the rollback", 700, minute=9)])
    await watch.save()
    for report in (await watch.report(), await new_watch(sqlite).report()):
        assert (report["version"], report["rows"], report["used"]) == ("v1", 6, 5)
        assert report["dropped"] == {"another version": 1}


@pytest.mark.parametrize("first", [700, None])
async def test_a_session_counts_once_though_its_corrections_were_set_aside(sqlite, first):
    def set_aside(revision):
        lost = assessed("u1", "s1", "unscored", version=None, revision=revision)
        return lost.model_copy(update={"assessed_at": NEVER_JUDGED})

    events = [assessed("u1", "s1", first) if first else set_aside(0), set_aside(1), set_aside(2)]
    watch = await feed(new_watch(sqlite), events, size=1)
    assert (await watch.report())["dropped"] == {"unscored": 1}
    await watch.keep([assessed("u1", "s1", 720, revision=2)])
    assert (await watch.report())["dropped"] == {"missing reference": 1}
    assert sum(s.value for s in samples(watch, "evenhand_sessions_total")) == 1


async def test_a_returning_student_leaves_an_earlier_version_as_it_was(sqlite):
    watch = await feed(new_watch(sqlite, reliability=1), events_of(BIASED.draw(200, 1)))
    await watch.refresh()
    await watch.keep([assessed(f"u{n}", f"x{n}", 700, version="v2", minute=9) for n in range(50)])
    await watch.refresh()
    await watch.keep([examined("u0", 1400, revision=1), assessed("u1", "y", 1, version="v2")])
    report = await watch.report()
    assert report["by"]["race"]["groups"]["C"]["finding"]["carried_from"] == "v1"
    assert_same(report, await new_watch(sqlite, reliability=1).report())


async def test_erasing_is_as_if_never_seen_even_past_the_end_of_the_tail(sqlite, monkeypatch):
    monkeypatch.setattr(ledger, "SESSIONS_SEEN", 20)
    watch = await feed(new_watch(sqlite), events_of(World().draw(60, 1)))
    before = await watch.report()
    late = events_of(BIASED.draw(30, 2), prefix="w", minute=100)
    await (await feed(watch, late)).refresh()
    counted = samples(watch, "evenhand_sessions_total")
    for student in {event.student_key for event in late}:
        await watch.forget(student)
    assert_same(await watch.report(), before)
    assert samples(watch, "evenhand_sessions_total") == counted


@pytest.mark.parametrize("stored", [True, False])
async def test_a_write_whose_answer_is_lost_counts_once(sqlite, monkeypatch, stored):
    events, watch = events_of(World().draw(40, 1)), new_watch(sqlite)
    await watch.refresh()
    write = sqlite.write

    async def losing(change):
        def changing(connection):
            change(connection)
            if not stored:
                raise UnavailableError("away")

        await write(changing)
        raise UnavailableError("away")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "write", losing)
        with pytest.raises(UnavailableError):
            await watch.keep(events)
    assert bool((await watch.report())["used"]) == stored
    await watch.keep(events)
    assert_same(await watch.report(), await new_watch(sqlite).report())


async def test_a_test_is_near_by_calendar_days(sqlite):
    evening = 23 * 60 + 59
    events = [assessed(s, s, 700, minute=evening) for s in ("near", "far", "ahead")]
    events += [examined("near", 1, days=-7), examined("far", 1, days=-8)]
    report = await (await feed(new_watch(sqlite), [*events, examined("ahead", 1, days=8)])).report()
    assert (report["used"], report["dropped"]) == (1, {"missing reference": 2})


async def test_only_real_sessions_count_and_each_under_its_own_grader(sqlite):
    events = [
        examined("u", 700),
        assessed("u", "s", "held"),
        assessed("u", "s", 650, judged=5, review=1),
        assessed("u", "s", 900, judged=6, purpose="regrade"),
        assessed("u", "s", 100, purpose="shadow", grader="candidate"),
        assessed("u", "a", 1400, grader="evenhand-answers"),
        assessed("u", "p", 100, purpose="probe"),
        assessed("u", "r", 100, purpose="repeat"),
    ]
    watch = await feed(new_watch(sqlite), events, size=1)
    report = await watch.report()
    assert (report["rows"], report["agreement"]["rmse"]) == (1, 50)
    counted = {s.labels["status"]: s.value for s in samples(watch, "evenhand_sessions_total")}
    assert counted == {"graded": 0, "held": 1, "unscored": 0, "ineligible": 0}
    shadows = {s.labels["grader"]: s.value for s in samples(watch, "evenhand_grader_shadow")}
    assert shadows == {"evenhand": 0, "candidate": 1, "evenhand-answers": 0}
    assert list((await watch.report("evenhand-answers"))["failures"]) == ["drift"]


async def test_a_finding_outlives_its_version_until_a_later_one_is_cleared(sqlite):
    table = BIASED.draw(200, 1)
    watch = await feed(new_watch(sqlite, reliability=1), events_of(table))
    assert verdicts(await watch.report())["C"] == "under_scored"

    # Every session is regraded, by a version that scores none of them.
    regraded = [
        assessed(f"u{s}", f"u-{n}", "unscored", version="v2", judged=50, purpose="regrade")
        for n, s in enumerate(table.student)
    ]
    await feed(watch, regraded)
    for report in (await watch.report(), await new_watch(sqlite, reliability=1).report()):
        group = report["by"]["race"]["groups"]["C"]
        assert (report["version"], group["students"]) == ("v2", 0)
        assert (group["verdict"], group["robust"]) == ("under_scored", True)
        assert group["finding"]["carried_from"] == "v1"

    await feed(watch, events_of(PRECISE.draw(200, 2), "w", minute=100, version="v3"))
    assert verdicts(await watch.report())["C"] == "within_tolerance"
    await watch.keep([assessed("u0", "u-0", 700, judged=900, review=1)])
    assert (await watch.report())["version"] == "v3"
    await watch.keep([assessed("w0", "new", 700, version="v4", minute=200)])
    assert set(verdicts(await watch.report()).values()) == {"not_enough_evidence"}


async def test_a_fair_version_does_not_clear_a_biased_one_that_still_grades(sqlite):
    events = events_of(BIASED.draw(200, 1)) + events_of(PRECISE.draw(200, 2), "w", version="v2")
    events += [
        assessed("u0", "x", 700, minute=50),
        assessed("w0", "y", 700, version="v2", minute=51),
    ]
    report = await (await feed(new_watch(sqlite, reliability=1), events)).report()
    assert (report["version"], verdicts(report)["C"]) == ("v2", "under_scored")


async def test_groups_keep_their_first_spelling_and_a_students_own_answer_wins(store):
    await new_watch(store).keep([grouped("a", Race=["Black", "White"], gender="f")])
    later = [grouped("b", race="white; BLACK"), grouped("c", race="Asian", gender="m")]
    await new_watch(store).keep([*later, grouped("c", source="student", race=[], gender="x")])
    assert await store.read(lambda db: scores.groups_of(db, ["b", "c"])) == {
        "b": {"Race": "Black + White"},
        "c": {"Race": "Asian", "gender": "x"},
    }


async def test_labels_are_capped_with_findings_first_and_small_groups_pooled(sqlite):
    events = events_of(BIASED.draw(200, 1))
    events += [grouped(f"u{n}", revision=1, race=f"write-in {n}") for n in range(12)]
    watch = await feed(new_watch(sqlite, {"max_group_labels": 1}, gap_tolerance=0.3), events)
    report = await watch.report()
    labelled = {s.labels["group"] for s in samples(watch, "evenhand_gap_verdict")}
    assert labelled == {"C", "Small groups (pooled)"}
    assert [s.value for s in samples(watch, "evenhand_groups_omitted")] == [4]
    assert report["by"]["race"]["pooled"]["students"] == 12
    assert verdicts(report)["write-in 3"] == "not_enough_evidence"


async def test_a_group_whose_sessions_are_all_lost_is_found(sqlite):
    events = events_of(PRECISE.draw(100, 1))
    for n in range(20):
        events += [grouped(f"x{n}", race="F"), assessed(f"x{n}", f"x{n}", "unscored", minute=n)]
    watch = await feed(new_watch(sqlite), events)
    assert verdicts(await watch.report())["F"] == "not_enough_evidence"
    found = [
        (s.labels["group"], s.labels["status"])
        for s in samples(watch, "evenhand_group_outcome_verdict")
        if s.labels["verdict"] == "found" and s.value
    ]
    assert found == [("F", "unscored")]


async def test_junk_that_arrives_first_does_not_keep_race_from_being_watched(sqlite):
    junk = grouped("first", **{f"junk {n}": "x" for n in range(50)})
    watch = await feed(new_watch(sqlite), [junk, assessed("first", "first", 700)])
    await watch.refresh()
    await feed(watch, events_of(BIASED.draw(200, 1)))
    assert verdicts(await watch.report())["C"] == "under_scored"
    left = {s.labels["limit"]: s.value for s in samples(watch, "evenhand_left_unwatched")}
    assert left == {"dimensions": 1, "graders": 0, "groups": 0}


@pytest.mark.parametrize("slip", [timedelta(days=13_150), timedelta(days=3)])
async def test_a_wrong_date_does_not_pin_the_report_to_a_retired_version(store, slip):
    def reported(session, version, at, revision=0):
        named = {"student_key": "u", "session_id": session, "grader": "old", "version": version}
        return OutsideScoreRecorded(**named, score=700, ended_at=START + at, revision=revision)

    day = timedelta(days=1)
    watch = await feed(new_watch(store), [reported("a", "v1", slip), reported("b", "v2", day)])
    assert (await watch.report("old"))["version"] == ("v1" if slip.days == 3 else "v2")
    await watch.keep([reported("a", "v1", 0 * day, revision=1)])
    assert (await watch.report("old"))["version"] == "v2"


def placed(table):
    """Its events, with each student's school and grade and each session's tutor."""
    first = np.unique(table.student, return_index=True)[1]
    where = {
        f"u{n}": {
            "school_id": f"school {table.clusters['school'].codes[row]}" if n % 50 else None,
            "grade_level": str(table.within.codes[row]),
        }
        for n, row in enumerate(first)
    }
    for n, event in enumerate(events_of(table)):
        if isinstance(event, GroupsRecorded):
            said = event.groups if n % 22 else {}
            yield event.model_copy(update={**where[event.student_key], "groups": said})
        else:
            yield event


def with_old_harm():
    """C is scored 0.5 SD low in the first 30% of the sessions, and fairly since."""
    table = replace(PRECISE, schools=12, grades=True).draw(1200, 1)
    old = (table.groups["race"].codes == 2) & (table.student < 360)
    return replace(table, score=(table.score - old / 2) / 2, reference=table.reference / 2)


def one_test(table):
    return list(placed(table))


def two_tests(table):
    """A third of the students also have a session beside a test on another scale."""
    events = one_test(table)
    for row in np.unique(table.student, return_index=True)[1][::3]:
        student, score = f"u{table.student[row]}", points(table.score[row])
        other = examined(student, points(table.reference[row]) / 20 + row % 3 / 5, days=-30)
        events.append(other.model_copy(update={"test": "unit test"}))
        events.append(assessed(student, f"beside-{row}", score, minute=-30 * 1440, draft=score + 9))
    return events


def a_change_of_scale(table):
    score, test = (
        np.where(table.student < 700, own, own / 6 - 5) for own in (table.score, table.reference)
    )
    return one_test(replace(table, score=score, reference=test))


def absences(table):
    return [*one_test(table), *(examined(f"u{n}", 0, revision=1) for n in range(0, 1200, 30))]


def near(gap, **tolerances):
    return gap and pytest.approx(gap, **tolerances)


@pytest.mark.parametrize("history", [one_test, two_tests, a_change_of_scale, absences])
async def test_old_harm_stands_once_its_sessions_are_only_sums(sqlite, monkeypatch, history):
    await feed(new_watch(sqlite), history(with_old_harm()))
    from_rows = await new_watch(sqlite, reliability=0.99).report()
    monkeypatch.setattr(series, "SESSIONS_KEPT", 2400)
    watch = new_watch(sqlite, reliability=0.99)
    report = await watch.report()
    assert verdicts(report)["C"] == "under_scored"
    for figure in ("used", "students", "dropped", "design", "reference_sd", "agreement"):
        assert_same(report[figure], from_rows[figure])
    for name, group in report["by"]["race"]["groups"].items():
        expected = from_rows["by"]["race"]["groups"][name]
        assert group["raw_gap"] == near(expected["raw_gap"], abs=1e-8, rel=1e-6)
        # These rest on the reliability, and a sample shows how often students have two tests.
        for figure in ("adjusted_gap", "within_cluster_gap", "draft_adjusted_gap"):
            assert group[figure] == near(expected[figure], abs=0.002 * max(report["sd_ratio"], 1))
    await watch.save()
    await watch.forget("u3")
    assert_same(await watch.report(), await new_watch(sqlite, reliability=0.99).report())
    filtered = await watch.filtered(FairnessQuery(version="v1"))
    assert (filtered["students"], verdicts(filtered)["C"]) == (
        report["students"] - 1,
        "under_scored",
    )


def pseudonymous(events):
    keys = Pseudonyms("k")
    return [e.model_copy(update={"student_key": keys.digest("s", e.student_key)}) for e in events]


async def test_a_change_of_scale_is_found_without_keeping_every_session(sqlite, monkeypatch):
    monkeypatch.setattr(series, "SESSIONS_KEPT", 600)
    monkeypatch.setattr(ledger, "SESSIONS_SEEN", 40)
    table = World().draw(900, 1)
    before, after = (
        replace(table, score=table.score / k + shift, reference=table.reference / k + shift)
        for k, shift in ((1, 0), (6, -5))
    )
    watch = await feed(new_watch(sqlite), pseudonymous(events_of(before)))
    assert (await watch.report())["design"]["scales"] == 1
    await feed(watch, pseudonymous(events_of(after, "later", minute=100)))
    report = await watch.report()
    assert (report["design"]["scales"], report["rows"]) == (2, 2 * len(table.score))
    await watch.save()
    shards = sa.select(checkpoint_parts.c.body).where(checkpoint_parts.c.name.startswith("gaps/"))
    held = await sqlite.read(lambda db: db.scalars(shards).all())
    assert sum(len(pl.read_parquet(shard)) for shard in held) < report["rows"] / 3


async def test_old_tests_that_turn_out_impossible_leave_the_sums(sqlite, monkeypatch):
    monkeypatch.setattr(series, "SESSIONS_KEPT", 500)
    watch = await feed(new_watch(sqlite), events_of(World().draw(400, 1)))
    assert (await watch.report())["students"] == 400
    await watch.keep([examined(f"u{n}", 0, revision=1) for n in range(8)])
    report = await watch.report()
    assert (report["students"], list(report["dropped"])) == (392, ["impossible reference"])
    await watch.save()
    assert_same(await new_watch(sqlite).report(), report)


async def test_a_tutor_reaches_the_monitor_but_not_the_grader(start):
    client = await start("ingest", "monitor")
    await client.post_events(session(discipline="art", tutor_id="tutor-9"))
    await client.metric_reaches("evenhand_sessions_total", 1)
    kept = await client.running.context.store.read(lambda db: next(joined.everyone(db, 7)))
    assert len(kept[0].tutor) == 32
    admitted = Admission(Pseudonyms("k"), Eligibility(), Limits()).admit(
        event_of(session(tutor_id="tutor-9")), START
    )
    for secret in ("tutor-9", admitted.session["tutor_key"]):
        assert secret not in admitted.event.model_dump_json()


async def test_a_filtered_report_keeps_the_largest_dimensions_and_says_so(sqlite):
    watch = new_watch(sqlite, {"max_dimensions": 1})
    await feed(watch, [*events_of(World().draw(100, 1)), grouped("u0", 1, race="A", club="chess")])
    report = await watch.filtered(FairnessQuery(version="v1"))
    assert list(report["by"]) == ["race"]
    assert any("EVENHAND_MAX_DIMENSIONS" in note for note in report["notes"])
