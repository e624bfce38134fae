import numpy as np
import pytest
from scipy import integrate

from evenhand.stats import sequences
from evenhand.stats.sequences import Estimate


def test_the_boundary_is_where_the_mixed_likelihood_ratio_reaches_one_over_alpha():
    n, rho = 200, sequences.RHO
    total = float(sequences.boundary(n, 0.05)) * np.sqrt(n)

    def weighted(drift):
        prior = np.sqrt(rho / 2 / np.pi) * np.exp(-rho * drift**2 / 2)
        return prior * np.exp(drift * total - n * drift**2 / 2)

    assert integrate.quad(weighted, -2, 2)[0] == pytest.approx(20)


def test_looking_after_every_unit_rarely_misses_the_truth():
    units = np.random.default_rng(0).normal(size=(1000, 400))
    n = np.arange(1, 401)
    means = units.cumsum(axis=1) / n
    variances = ((units**2).cumsum(axis=1) - n * means**2)[:, 1:] / (n[1:] - 1)
    errors = np.abs(means[:, 1:]) / np.sqrt(variances / n[1:])
    assert (errors > sequences.boundary(n[1:], 0.05, df=n[1:] - 1)).any(axis=1).mean() < 0.05
    assert (errors > 1.96).any(axis=1).mean() > 0.4


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        (Estimate(-0.1, -0.19, -0.01), "under_scored"),
        (Estimate(0.1, 0.01, 0.19), "over_scored"),
        (Estimate(-0.09, -0.17, -0.01), "not_enough_evidence"),
        (Estimate(-0.5, -1.0, 0.0), "not_enough_evidence"),
        (Estimate(0.05, 0.01, 0.09), "within_tolerance"),
        (None, "not_enough_evidence"),
    ],
)
def test_verdicts(gap, expected):
    assert sequences.verdict(gap, 0.1) == expected


def test_the_students_needed_do_bring_a_verdict():
    values = np.array([-0.5, 0.5] * 25)
    more = sequences.students_needed(sequences.mean(values), 50, 0.1)
    for share, expected in ((0.85, "not_enough_evidence"), (1.05, "within_tolerance")):
        grown = np.resize(values, 2 * round(share * (50 + more) / 2))
        assert sequences.verdict(sequences.mean(grown), 0.1) == expected


def test_too_few_or_identical_values_are_not_certainty():
    assert sequences.mean([]) is sequences.mean([1]) is None
    assert sequences.verdict(sequences.mean([0] * 5, min_sd=0.1), 0.1) == "not_enough_evidence"
