import itertools

import numpy as np
import pytest

from evenhand.assessment import Ability, Observation
from evenhand.assessment.ability import Steps, posterior
from evenhand.assessment.scoring import scored
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric

RUBRIC = Rubric.read(DATA / "rubric.yaml")
PATTERNS = list(itertools.product((0, 1), repeat=5))


def estimate(difficulty, given, *, chance=False):
    columns = np.broadcast_arrays(difficulty, np.array(given, float), 1.0, float(chance))
    found = posterior(Ability(), Steps(*columns), 60)
    return found.mean, *found.interval


def result(grade, given, basis="worked"):
    about = {"skill": "OA", "criterion": "answer", "quote": "7", "basis": basis}
    steps = [
        Observation(**about, turn=turn, shown=credit, difficulty=RUBRIC.difficulty(grade))
        for turn, credit in enumerate(given)
    ]
    return scored(RUBRIC.scoring(grade), RUBRIC.weighed(steps))


def test_with_no_evidence_it_is_the_prior():
    assert estimate(900, []) == pytest.approx((1000, 1000 - 1.645 * 150, 1000 + 1.645 * 150), abs=1)


def test_a_judge_who_cannot_tell_moves_nothing():
    assert estimate(700, [0.5] * 9, chance=True) == pytest.approx(estimate(700, []))


def test_the_interval_covers_students_who_follow_the_model():
    chance, inside = np.random.default_rng(0), []
    for ability in chance.normal(1000, 150, 2000):
        difficulty = chance.uniform(700, 1150, 6)
        right = 0.05 + 0.9 / (1 + np.exp((difficulty - chance.normal(ability, 60)) / 60))
        _, low, high = estimate(difficulty, chance.random(6) < right)
        inside.append(low < ability < high)
    assert np.mean(inside) == pytest.approx(0.9, abs=0.02)


def test_the_material_places_a_student_and_the_steps_move_them():
    assert all(result(12, each).score - result(2, each).score >= 250 for each in PATTERNS)
    assert result(2, [1] * 4).score < 930
    assert result(12, [0] * 4).score > 950
    for grade in range(15):
        assert result(grade, [1] * 4).score - result(grade, [0] * 4).score >= 80


@pytest.mark.parametrize("grade", range(15))
def test_five_steps_give_a_useful_interval(grade):
    intervals = [result(grade, pattern).interval for pattern in PATTERNS]
    assert max(each.high - each.low for each in intervals) < (260 if grade >= 3 else 330)


@pytest.mark.parametrize("grade", [0, 2, 7, 12])
def test_a_level_is_about_the_material_and_needs_evidence(grade):
    assert result(grade, [1] * 5).level in ("proficient", "advanced")
    assert result(grade, [0] * 4).level in ("beginning", "developing", "approaching")
    for thin in (result(grade, [1]), result(grade, [1] * 5, basis="tutor")):
        assert (thin.level, "3 steps" in thin.no_level_because) == (None, True)


def test_steps_that_leave_the_level_open_give_none():
    torn = result(1, [1, 1, 0])
    assert (torn.level, "open" in torn.no_level_because) == (None, True)
