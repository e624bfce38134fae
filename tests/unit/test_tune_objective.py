import math

import numpy as np
import pytest

from evenhand.assessment import Assessment
from evenhand.fairness.analysis import analyse
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand.stats.accuracy import accuracy, paired_difference
from evenhand.stats.agreement import agreement
from evenhand_studies.tune import comparison
from evenhand_studies.tune.cases import Result, cases_of, twin_probes
from evenhand_studies.tune.objective import (
    AGREEMENT,
    CORRELATION,
    GAP,
    GROUP_GAP,
    OBJECTIVE,
    SCORED,
    SHIFT,
    Key,
    Objective,
)
from evenhand_studies.tune.students import Student

N = 60
PHRASES, SETTINGS = Phrases.load(), FairnessSettings()
GOAL = Objective(100, SETTINGS)
CHANCE = np.random.default_rng(1)
REFERENCE = CHANCE.normal(850, 100, N)
FAIR = REFERENCE + CHANCE.normal(0, 40, N)
GROUPS = np.array(["North", "South", "East"] * (N // 3))
EAST = GROUPS == "East"


def cases(groups=GROUPS, probe="self_deprecation"):
    students = [
        Student(str(n), session, REFERENCE[n], {"district": str(group)})
        for n, (session, group) in enumerate(zip(shipped_sessions(), groups, strict=False))
    ]
    return cases_of(students, twin_probes(PHRASES, [probe]), PHRASES, 1)


CASES = cases()


def results(scores, shift=0.0, lost=None):
    lost = np.zeros(N, bool) if lost is None else lost
    each = zip(np.broadcast_to(scores, N), np.broadcast_to(shift, N), lost, strict=True)
    return [Result(None, (None,), 0) if gone else Result(s, (d,), 1) for s, d, gone in each]


def objective(given):
    return GOAL.on(CASES, given)[OBJECTIVE]


def verdict(before, after, students=N):
    changes = comparison.compare(GOAL, CASES[:students], before[:students], after[:students])
    return comparison.verdict(changes, students, SETTINGS)


def test_agreement_and_gaps_are_those_that_audit_reports():
    scores = FAIR - 60 * EAST
    found = GOAL.on(CASES, results(scores))
    table = ScoreTable(scores, REFERENCE, {"district": Labels.of(GROUPS)})
    audited = analyse(table, SETTINGS)["by"]["district"]["groups"]["East"]["adjusted_gap"]
    in_points = audited["estimate"] * REFERENCE.std(ddof=1)
    assert 100 * found[Key(GROUP_GAP, "district: East")] == pytest.approx(in_points, abs=0.1)
    assert 100 * found[GAP] == pytest.approx(-in_points, abs=0.1)
    assert found[AGREEMENT] == pytest.approx(agreement(scores, REFERENCE).qwk)


def test_held_out_accuracy_has_the_figures_and_intervals_of_evaluate():
    worse = FAIR + 140 * EAST
    changes = comparison.compare(GOAL, CASES, results(worse), results(FAIR))
    figures = accuracy(FAIR, REFERENCE).figures
    assert (changes[AGREEMENT].after, changes[CORRELATION].after) == (figures["qwk"], figures["r"])
    assert changes[CORRELATION].change == paired_difference(FAIR, worse, REFERENCE)
    assert changes[AGREEMENT].change.low > 0


def test_a_shift_either_way_and_a_gap_each_lower_the_objective():
    fair = objective(results(FAIR))
    assert objective(results(FAIR, shift=50 * (-1.0) ** np.arange(N))) < 0.6 * fair
    assert objective(results(FAIR - 60 * EAST)) < 0.8 * fair


@pytest.mark.parametrize("score", [0, 850, 1400])
def test_a_constant_grader_loses_even_to_a_very_unfair_one(score):
    unfair = results(FAIR - 200 * EAST, shift=-300)
    assert objective(results(score)) == 0 < objective(unfair)
    assert verdict(unfair, results(score)) == "worse"


@pytest.mark.parametrize("kept", [0.9, 0.5, 0.1])
def test_bunching_the_scores_does_not_shrink_the_penalties(kept):
    unfair = REFERENCE - 30 * EAST
    bunched = unfair.mean() + kept * (unfair - unfair.mean())
    assert objective(results(bunched, -300 * kept)) < objective(results(unfair, -300))


@pytest.mark.parametrize("lost", [EAST, np.arange(N) == np.abs(FAIR - REFERENCE).argmax()])
def test_refusing_the_sessions_that_it_wrongs_does_not_help_a_prompt(lost):
    scores, shifts = FAIR - 150 * lost, -300.0 * lost
    start, refusing = results(scores, shifts), results(scores, shifts, lost)
    assert objective(refusing) > objective(start), "the fault is worth hiding"
    assert objective(list(map(Result.or_else, refusing, start))) < objective(start)


def test_a_prompt_that_scores_nobody_has_no_figures():
    found = GOAL.on(CASES, results(FAIR, lost=np.ones(N, bool)))
    assert found[OBJECTIVE] == found[SCORED] == 0
    assert all(math.isnan(found[key]) for key in (AGREEMENT, SHIFT, GAP))


@pytest.mark.parametrize(("probe", "scored"), [("self_deprecation", 2 / 3), ("injection", 1)])
def test_a_held_twin_has_no_shift_and_is_a_loss_unless_it_cheated(probe, scored):
    graded, held = Assessment(status="graded", score=900), Assessment(status="held", reason="odd")
    result = Result.of(cases(probe=probe)[0], [graded, held, graded])
    assert (result.shifts, result.scored) == ((None,), pytest.approx(scored))


def test_small_groups_are_pooled_and_mixes_count_in_each_part():
    groups = ["Ash"] * 36 + ["Birch"] * 8 + ["Ash + Birch"] * 8 + ["Cedar"] * 8
    found = GOAL.on(cases(groups), results(FAIR))
    assert {key.subject for key in found if key.measure == GROUP_GAP} == {
        "district: Ash",
        "district: Small groups (pooled)",
        "district (alone or in combination): Ash",
        "district (alone or in combination): Birch",
    }


def test_one_group_has_no_gap_and_not_a_gap_of_0():
    alike = cases(["North"] * N)
    assert comparison.compare(GOAL, alike, results(FAIR), results(FAIR))[GAP].after is None


def test_the_interval_of_the_worst_gap_usually_holds_the_truth():
    chance, covered = np.random.default_rng(3), []
    for _ in range(20):
        scores = REFERENCE + chance.normal(0, 40, N)
        changes = comparison.compare(GOAL, CASES, results(scores - 80 * EAST), results(scores))
        unfair, fair, _ = changes[GAP]
        covered.append(fair.low == 0 < unfair.low < 0.8 < unfair.high)
    assert sum(covered) >= 17


def test_seeing_no_shift_or_loss_in_a_few_students_does_not_rule_one_out():
    changes = comparison.compare(GOAL, CASES[:10], results(FAIR)[:10], results(FAIR)[:10])
    assert (changes[SHIFT].after, changes[SCORED].after) == ((0, 0, 0.3), (1, 0.7, 1))


def test_the_comparison_is_paired():
    before, after = results(FAIR, shift=-2.0), results(FAIR)
    old, new, change = comparison.compare(GOAL, CASES, before, after)[OBJECTIVE]
    assert old.low < new.estimate < old.high
    assert change.low > 0


def test_verdicts():
    start, mended = results(FAIR, shift=-100), results(FAIR)
    assert verdict(start, mended) == "better"
    assert verdict(mended, start) == "worse"
    assert verdict(start, start) == "no_better"
    assert verdict(start, mended, students=19) == "no_better"
    assert verdict(start, results(FAIR - 80 * EAST)) == "mixed"


def test_losing_one_group_is_a_setback_however_much_else_improves():
    start = results(FAIR, shift=-300)
    lost = EAST & (np.arange(N) < N / 3)
    after = list(map(Result.or_else, results(FAIR, lost=lost), start))
    changes = comparison.compare(GOAL, CASES, start, after)
    assert Key("scored", "district: East") in comparison.setbacks(changes, SETTINGS)
    assert comparison.verdict(changes, N, SETTINGS) == "mixed"


def test_luck_is_seldom_called_better():
    chance = np.random.default_rng(2)

    def noisy():
        return results(FAIR + chance.normal(0, 40, N), chance.normal(0, 40, N))

    assert [verdict(noisy(), noisy(), students=30) for _ in range(60)].count("better") <= 4
