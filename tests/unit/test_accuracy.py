"""Against scikit-learn 1.9.1's values for the same arrays, and RSMTool's published ones."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from evenhand.stats.accuracy import accuracy, kind_of, paired_difference
from tests.support.rsmtool import exactly, expected

N = np.arange(200)
POINTS = N * 7 % 5
SCORE = np.clip(POINTS + (N * 11 % 7 - 3) // 2 + (N % 9 == 0), 0, 4)


def estimates(*columns, **options):
    figures = accuracy(*columns, **options).figures
    return {name: figure and figure.estimate for name, figure in figures.items()}


def test_the_figures_of_a_binary_label_are_scikit_learns():
    found = estimates(SCORE / 4, POINTS > 1)
    assert [found["auc"], found["kappa"], found["exact"]] == exactly(
        [0.8989583333333334, 0.5094339622641509, 0.74]
    )
    assert [found["macro_f1"]] == exactly([(138 / 190 + 158 / 210) / 2])  # F1 of each label


def test_the_figures_of_points_are_scikit_learns():
    assert estimates(SCORE, POINTS) == exactly(
        {"r": 0.7908059585488804, "qwk": 0.7872078720787208, "kappa": 0.29375, "exact": 0.435}
    )


def test_r_and_qwk_are_rsmtools(public_data):
    table = pl.read_csv(public_data / "rsmtool/predictions_scaled_with_subgroups.csv")
    found, want = estimates(table["score"], table["h1"]), expected(public_data, "eval")["scale"]
    assert [found["r"], found["qwk"]] == exactly([want["corr"], want["wtkappa"]])


def test_a_score_on_another_scale_has_only_the_figures_that_need_none():
    assert list(estimates(800 + 50 * SCORE, POINTS > 1)) == ["auc", "r"]
    assert list(estimates(800 + 50 * SCORE, POINTS)) == ["r"]
    assert [kind_of(own) for own in (POINTS > 1, POINTS, N)] == ["binary", "ordinal", "continuous"]


def test_coverage_is_the_share_of_labels_inside_the_scores_own_intervals():
    score = N + np.where(N % 4, 1, 9)
    assert estimates(score, N, interval=(score - 5, score + 5))["coverage"] == 0.75


@pytest.mark.parametrize("label", [POINTS, POINTS > 1])
def test_copies_of_a_students_rows_do_not_narrow_an_interval(label):
    score = SCORE / 4 * label.max()
    copied = accuracy(np.tile(score, 5), np.tile(label, 5), np.tile(N, 5))
    for name, figure in accuracy(score, label).figures.items():
        assert copied.figures[name] == pytest.approx(figure)
    assert (copied.rows, copied.students) == (1000, 200)


def test_what_is_missing_is_left_out_and_what_cannot_be_computed_is_none():
    assert accuracy([1, np.nan, 3, 4], [0, 1, np.nan, 1]).rows == 2
    assert estimates([5, 6, 7], [1, 1, 1]) == {"auc": None, "r": None}
    assert estimates([], []) == {"auc": None, "r": None}
    assert paired_difference([1, np.nan], [np.nan, 2], [0, 1]) is None


def test_a_difference_in_auc_has_no_bound_that_it_could_not_reach():
    ours, theirs = [1, 8, 7, 2, 3, 6, 4, 5], [8, 1, 2, 7, 6, 3, 4, 5]
    lead = paired_difference(ours, theirs, N[:8] % 2, N[:8] // 2)
    assert (lead.low, lead.high) == (-1, 1)


def test_a_few_perfect_rows_are_not_certainty():
    assert accuracy([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1]).figures["auc"] == (1, 0.5, 1)


def test_intervals_hold_the_truth_when_a_students_sessions_are_alike():
    chance, student, held = np.random.default_rng(0), np.repeat(np.arange(60), 4), []
    for _ in range(400):
        passed, ability = np.arange(60) % 2, chance.normal(size=60)
        ours, theirs = (
            0.8 * chance.normal(size=60)[student] + 0.6 * chance.normal(size=240) for _ in range(2)
        )
        label, test = passed[student], ability[student]
        found = (
            (accuracy(label + ours, label, student).figures["auc"], norm.cdf(0.5**0.5)),
            (accuracy(test + ours, test, student).figures["r"], 0.5**0.5),
            (accuracy(test + ours, test, student).figures["qwk"], 2 / 3),
            (accuracy(label + ours > 0.5, label, student).figures["kappa"], 2 * norm.cdf(0.5) - 1),
            (paired_difference(label + ours, label + theirs, label, student), 0),
        )
        held.append([figure.low <= truth <= figure.high for figure, truth in found])
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.03)
