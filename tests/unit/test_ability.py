import numpy as np
import pytest

from evenhand.assessment import Ability
from evenhand.assessment.ability import Steps, posterior


def estimate(difficulty, given, *, chance=False):
    columns = np.broadcast_arrays(difficulty, np.array(given, float), 1.0, float(chance))
    return posterior(Ability(), Steps(*columns), 60)


def test_with_no_evidence_it_is_the_prior():
    assert estimate(900, []) == pytest.approx((1000, 1000 - 1.645 * 150, 1000 + 1.645 * 150), abs=1)


def test_a_judge_who_cannot_tell_moves_nothing():
    assert estimate(700, [0.5] * 9, chance=True) == pytest.approx(estimate(700, []))


def test_easy_steps_done_right_give_a_wide_interval_and_no_ceiling():
    easy, telling = estimate(650, [1] * 10), estimate(1000, [1, 0] * 5)
    assert easy.mean > 1000
    assert easy.high > 1240
    assert easy.high - easy.low > 1.5 * (telling.high - telling.low)


def test_hard_steps_done_wrong_earn_nothing_for_being_hard():
    assert estimate(1100, [0] * 6).mean < 1000 < estimate(700, [1] * 6).mean


def test_the_interval_covers_students_who_follow_the_model():
    chance, inside = np.random.default_rng(0), []
    for ability in chance.normal(1000, 150, 2000):
        difficulty = chance.uniform(700, 1150, 6)
        right = 0.05 + 0.9 / (1 + np.exp((difficulty - chance.normal(ability, 60)) / 60))
        found = estimate(difficulty, chance.random(6) < right)
        inside.append(found.low < ability < found.high)
    assert np.mean(inside) == pytest.approx(0.9, abs=0.02)
