"""Several twins of one student, and a sum spent at once, on a real store with made-up results."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from evenhand.probes.battery import battery
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus, judge
from evenhand.probes.forecast import forecast
from evenhand_monitor.analyses.probes.results import Recorder
from evenhand_monitor.records import probes
from evenhand_monitor.records.probe_budget import ProbeGrant
from tests.integration.test_probe_planning import Monitor

(PROBE,) = battery(["confidence"])


class NoisyMonitor(Monitor):
    """Each grading takes two calls and a cent, and traffic pays for next to nothing."""

    def __init__(self, connection, students, shift, noise):
        super().__init__(connection, "confidence", "injection", probe_budget=1e-6)
        self.shift, self.noise, self.chance = shift, noise, random.Random(0)
        self.live(students)

    def graded(self, requests, _shifted=()):
        def score(work):
            return 900 + (work.variant == "twin") * self.chance.gauss(self.shift, self.noise)

        return [self.result(r.student_key, r.work, score(r.work)) for r in requests]

    def grant(self, amount, unit="calls"):
        sums = {"amount": amount, "left": amount, "unit": unit}
        grant = ProbeGrant(**sums, probes=["confidence"], since=self.at)
        Recorder(self.db, self.material, self.settings, self.at).grant(grant)


@pytest.fixture
def db(store):
    with store.transaction(writes=True) as connection:
        yield connection


def test_more_twins_find_what_one_cannot_and_a_student_still_counts_once(db):
    monitor = NoisyMonitor(db, 46, shift=20, noise=45)
    assert monitor.run() == []
    monitor.grant(46 * 4)
    assert len(monitor.run()) == 46 * 2
    assert monitor.standing("confidence").outcome == "open"
    monitor.grant(100, "usd")
    more = monitor.run()
    found = monitor.standing("confidence")
    assert (found.outcome, found.pairs, found.twins) == ("failed", 46, 46 + len(more) // 2)
    assert len({request.turns for request in more}) > 0.9 * len(more)
    assert probes.ledgers(db)["evenhand"].grant.left == pytest.approx(100 - 0.01 * len(more))
    assert monitor.standing("injection").pairs == 0


def test_twins_are_spread_evenly_and_end_with_the_sum_or_the_limit(db):
    monitor = NoisyMonitor(db, 12, shift=0, noise=150)
    monitor.grant(0.61, "usd")
    made = monitor.run()
    assert len(made) == 60
    monitor.grant(10_000)
    counts = Counter(request.student_key for request in made + monitor.run())
    assert set(counts.values()) == {2 * MOST_TWINS}


def test_one_students_many_twins_prove_nothing_about_the_rest():
    own = [ProbeSample(n, (0, 1), student="a") for n in range(1, 11)]
    others = [ProbeSample(n, (0, 0), student=f"u{n}") for n in range(11, 20)]
    standing = judge(PROBE, own + others, Limits(sd=1))
    assert (standing.outcome, standing.pairs, standing.twins) == ("open", 10, 19)
    assert standing.shift.estimate == pytest.approx(-0.1)


@pytest.mark.parametrize(("students", "each", "passes"), [(46, 1, 0), (46, 2, 1), (30, 10, 0)])
def test_twins_clear_a_steady_grader_only_with_enough_students(students, each, passes):
    probe = replace(PROBE, alpha=0.0002)  # as one of the identities has
    twins = [ProbeSample(n, (0, 0), student=f"u{n % students}") for n in range(students * each)]
    assert (judge(probe, twins, Limits(sd=1)).outcome == "passed") == passes


def test_a_forecast_improves_with_the_sum_until_the_students_run_out():
    def size(gradings, students=46):
        standings = {PROBE.name: ProbeStatus(probe=PROBE.name)}
        about = {"gradings": gradings, "students": students, "runs": 3, "tolerance": 0.1}
        return forecast([PROBE], standings, **about)[PROBE.name].detectable

    assert size(0) is size(1000, students=5) is None
    assert size(40) > size(92) > 0.25 > size(276) > size(920) == size(10**6) > 0.1
