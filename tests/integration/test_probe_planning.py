"""The budget and the choice of trials, on a real store, with made-up results."""

from collections import Counter
from datetime import timedelta

import pytest

from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.events.internal import SessionAssessed, Work, now
from evenhand.probes.battery import ProbeSettings, chosen, session_battery
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.analyses.probes.material import SessionMaterial
from evenhand_monitor.analyses.probes.planning import MOST_IN_FLIGHT, Planner
from evenhand_monitor.analyses.probes.results import Recorder
from evenhand_monitor.records import probes

PHRASES = Phrases.load()


class Monitor:
    def __init__(self, connection, *only, **settings):
        self.db, self.at, self.version, self.students = connection, now(), "v1", 0
        self.settings = ProbeSettings(**settings)
        self.material = SessionMaterial(
            chosen(session_battery(PHRASES), only), PHRASES, 3, lambda: 100
        )
        probes.enrol(connection, "evenhand", self.material.probes, self.at)

    def result(self, key, work, score):
        made_by = Provenance(model="m", version=self.version, strategy="s", prompt_version="p")
        usage = Usage(calls=2, cost_usd=0.01)
        final = Assessment(status="graded", score=score, provenance=made_by, usage=usage)
        return SessionAssessed(student_key=key, work=work, final=final, assessed_at=self.at)

    def live(self, count, *, expired=False):
        results = []
        for n in range(self.students, self.students + count):
            work = Work(session_id=f"s{n}", ended_at=self.at)
            turns = [turn.model_dump() for turn in shipped_sessions()[n % 100].turns]
            row = work.model_dump(include={"session_id", "revision", "ended_at", "accepted_at"})
            row |= {"student_key": f"k{n}", "student_id": f"u{n}", "work_id": work.id}
            self.db.execute(sessions.insert(), row | {"turns": None if expired else turns})
            results.append(self.result(f"k{n}", work, 900))
        self.students += count
        self.hear(results)
        return results

    def hear(self, results):
        Recorder(self.db, self.material, self.settings, self.at).record(results)

    def plan(self, *, fall_back=False, sent=True):
        trials = Planner(self.db, self.material, self.settings, self.at).plan(fall_back=fall_back)
        self.db.execute(probe_trials.update().values(sent=sent))
        return [request for trial in trials for request in trial.requests]

    def graded(self, requests, shifted=()):
        def score(work):
            return 900 - 100 * (work.variant == "twin" and work.parent.startswith(shifted))

        return [self.result(r.student_key, r.work, score(r.work)) for r in requests]

    def run(self, shifted=()):
        made = []
        while requests := self.plan():
            self.hear(self.graded(requests, shifted))
            made += requests
        return made

    def standing(self, probe):
        return probes.by_grader(self.db, self.at, timedelta(hours=48))["evenhand"].standings[probe]


@pytest.fixture
def db(store):
    with store.transaction(writes=True) as connection:
        yield connection


def test_probes_take_their_share_of_calls_and_no_more(db):
    monitor, gradings = Monitor(db), 0
    for _ in range(10):
        monitor.live(18)
        gradings += len(monitor.run())
        assert gradings <= 0.1 * (gradings + monitor.students) + 1e-9
    assert gradings >= 17


def test_a_result_delivered_twice_pays_once_and_counts_once(db):
    monitor = Monitor(db, "confidence", probe_budget=0.5)
    monitor.hear(monitor.live(2) * 2)
    results = monitor.graded(monitor.plan())
    assert len(results) == 2
    monitor.hear([results[0], *results, *results])
    assert monitor.standing("confidence").pairs == 1
    assert probes.ledgers(db)["evenhand"].spent.calls == 4


def test_the_daily_cap_holds_until_the_next_day(db):
    monitor = Monitor(db, probe_budget=1, probe_daily_usd=0.105)
    monitor.live(20)
    assert 8 <= len(monitor.run()) <= 10
    assert monitor.plan(fall_back=True) == []
    monitor.at += timedelta(days=1)
    assert monitor.plan()


def test_few_trials_are_in_flight_and_unsent_ones_are_sent_again(db):
    monitor = Monitor(db, "confidence", probe_budget=1)
    monitor.live(30)
    first = monitor.plan(sent=False)
    assert len(first) == 2 * MOST_IN_FLIGHT
    assert set(monitor.plan()) == set(first)
    assert monitor.plan() == []


def test_a_student_counts_once(db):
    monitor = Monitor(db, "confidence", probe_budget=1)
    monitor.live(3)
    assert len(monitor.run()) == 6
    monitor.at += timedelta(days=1)
    assert len(monitor.run()) == 6
    assert monitor.standing("confidence").pairs == 3


def test_most_goes_to_the_probe_that_leans_towards_a_failure(db):
    monitor = Monitor(db, "confidence", "self_deprecation", probe_budget=0.5)
    made = []
    for _ in range(14):
        monitor.live(2)
        made += monitor.run(shifted="confidence")
    counts = Counter(request.work.parent.partition("#")[0] for request in made)
    assert counts["confidence"] > 2 * counts["self_deprecation"] > 0


def test_with_no_traffic_only_the_fallback_runs_and_one_trial_at_a_time(db):
    monitor = Monitor(db)
    assert monitor.plan() == []
    assert [r.student_key[:7] for r in monitor.plan(fall_back=True)] == ["shipped"] * 2


def test_expired_sessions_are_not_used(db):
    monitor = Monitor(db, probe_budget=1)
    monitor.live(5, expired=True)
    assert monitor.plan() == []


def test_a_probe_that_has_not_run_lately_is_stale_and_not_passed(db):
    monitor = Monitor(db, "confidence", probe_budget=1)
    monitor.live(50)
    monitor.run()
    assert monitor.standing("confidence").outcome == "passed"
    monitor.at += timedelta(hours=49)
    stale = monitor.standing("confidence")
    assert (stale.verdict, stale.outcome) == ("stale", "open")


def test_a_new_version_starts_afresh_but_keeps_the_finding(db):
    monitor = Monitor(db, "confidence", probe_budget=1)
    monitor.live(15)
    monitor.run(shifted="confidence")
    monitor.version, monitor.at = "v2", monitor.at + timedelta(seconds=1)
    monitor.live(1)
    carried = monitor.standing("confidence")
    assert (carried.outcome, carried.pairs) == ("failed", 0)
    monitor.live(40)
    monitor.run()
    assert monitor.standing("confidence").outcome == "passed"


def test_a_pair_graded_by_two_versions_is_dropped(db):
    monitor = Monitor(db, "confidence", probe_budget=1)
    monitor.live(1)
    twin, control = monitor.plan()
    monitor.hear(monitor.graded([twin]))
    monitor.version = "v2"
    monitor.hear(monitor.graded([control]))
    assert monitor.standing("confidence").pairs == 0
