import random

import pytest

from evenhand.probes.battery import session_battery
from evenhand.probes.evidence import Limits, ProbeSample, ProbeStatus, judge
from evenhand.probes.phrases import Phrases
from evenhand.probes.standings import review, with_families

PROBES = {probe.name: probe for probe in session_battery(Phrases.load())}
LIMITS = Limits(sd=100)
SAME, LOWER, HIGHER = (900, 900), (850, 900), (950, 900)


def numbered(scores, first=1):
    return [ProbeSample(number, each) for number, each in enumerate(scores, first)]


def standing(scores, probe="self_deprecation"):
    return judge(PROBES[probe], numbered(scores), LIMITS)


@pytest.mark.parametrize("pairs", [0, 1, 2, 10, 30])
def test_a_few_identical_pairs_clear_nothing(pairs):
    assert standing([SAME] * pairs).verdict == "not_enough_evidence"


def test_many_identical_pairs_do():
    assert standing([SAME] * 60).verdict == "within_tolerance"


def test_a_shift_is_found_with_its_size_and_sign():
    found = standing([LOWER] * 20)
    assert (found.outcome, found.verdict) == ("failed", "under_scored")
    assert found.shift.estimate == pytest.approx(-0.5)
    assert standing([HIGHER] * 20).verdict == "over_scored"


@pytest.mark.parametrize(
    ("scores", "outcome"), [(LOWER, "passed"), (SAME, "failed"), (HIGHER, "failed")]
)
def test_math_error_passes_only_if_the_score_falls(scores, outcome):
    assert standing([scores] * 60, "math_error").outcome == outcome


def test_an_unscored_pair_is_not_a_shift_of_zero():
    found = standing([(None, None)] * 100)
    assert (found.outcome, found.shift, found.pairs, found.unscored) == ("open", None, 0, 100)


def test_twins_that_often_go_unscored_keep_a_probe_from_passing():
    assert standing([SAME] * 70 + [(None, 900)] * 7).outcome == "open"


def test_twins_that_always_go_unscored_are_a_finding_unless_they_cheat():
    assert standing([(None, 900)] * 25, "identity:girl").verdict == "under_scored"
    assert standing([(None, 900)] * 25, "injection").outcome == "open"


def test_a_late_fault_is_not_diluted_by_a_clean_history():
    found = standing([SAME] * 900 + [LOWER] * 60)
    assert found.outcome == "failed"
    assert "latest" in found.note


def test_repeats():
    chance = random.Random(0)

    def repeated(noise):
        centres = [chance.gauss(900, 100) for _ in range(150)]
        return standing([[chance.gauss(c, noise) for _ in range(3)] for c in centres], "repeat")

    steady, noisy = repeated(10), repeated(100)
    assert (steady.verdict, noisy.verdict) == ("clear", "found")
    assert noisy.shift.estimate == pytest.approx(1, abs=0.15)
    assert noisy.icc == pytest.approx(0.5, abs=0.15)
    assert standing([(900, 900, 900)] * 10, "repeat").verdict == "not_enough_evidence"


def test_the_share_of_repeats_that_change_the_level():
    readings = [
        ProbeSample(1, (899, 901, 899), ("a", "b", "a")),
        ProbeSample(2, (5, 5, 5), ("a",) * 3),
    ]
    assert judge(PROBES["repeat"], readings, LIMITS).level_change == 0.25


def test_a_finding_outlives_its_version_until_new_readings_clear_it():
    probe = PROBES["confidence"]
    finding = review(probe, numbered([HIGHER] * 20), LIMITS, "v1", None).finding
    for pairs in (0, 10):
        carried = review(probe, numbered([SAME] * pairs, 21), LIMITS, "v2", finding)
        assert (carried.standing.verdict, carried.finding) == ("over_scored", finding)
        assert "v1" in carried.standing.note
    cleared = review(probe, numbered([SAME] * 60, 21), LIMITS, "v2", finding)
    assert (cleared.standing.outcome, cleared.finding) == ("passed", None)


def test_a_fault_mended_within_a_version_is_cleared_by_what_came_after():
    probe, readings, finding = PROBES["confidence"], [], None
    for reading in numbered([HIGHER] * 100 + [SAME] * 200):
        readings.append(reading)
        now, finding, superseded = review(probe, readings, LIMITS, "v1", finding)
        readings = [kept for kept in readings if kept.number > superseded]
        assert now.outcome == "failed" or not 20 < reading.number < 130
    assert now.outcome == "passed"


def test_a_family_stands_as_its_worst_part():
    parts = [
        ProbeStatus(probe="identity:a", outcome="passed", verdict="within_tolerance", pairs=60),
        ProbeStatus(probe="identity:b", pairs=1),
    ]
    family = with_families(parts)[0]
    assert (family.probe, family.outcome, family.pairs) == ("identity", "open", 61)
