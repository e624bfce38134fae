"""Against the figures that ETS publishes with RSMTool (Apache-2.0), and examples worked by hand."""

from dataclasses import asdict

import numpy as np
import polars as pl
import pytest

from evenhand.stats.agreement import Moments, agreement, dsm, error_variance, prmse, reliability
from evenhand.stats.explained import FairnessMeasures, fairness_measures
from evenhand.stats.repeats import repeatability
from tests.support.rsmtool import exactly, expected


@pytest.fixture(scope="module")
def scores(public_data):
    return pl.read_csv(public_data / "rsmtool/predictions_scaled_with_subgroups.csv")


def test_agreement_is_rsmtools(scores, public_data):
    found = agreement(scores["score"], scores["h1"], scores["h2"])
    want = expected(public_data, "eval")["scale"]
    true = expected(public_data, "true_score_eval")["scale"]
    assert [found.qwk, found.r, found.smd, found.rmse, found.r2] == exactly(
        [want[name] for name in ("wtkappa", "corr", "SMD", "RMSE", "R2")]
    )
    assert found.prmse == exactly(true["PRMSE true"])
    assert error_variance(scores["h1"], scores["h2"]) == exactly(true["Variance of errors"])
    humans = expected(public_data, "consistency")[None]
    assert reliability(scores["h1"], scores["h2"]) == exactly(humans["corr"])


def test_dsm_is_rsmtools(scores, public_data):
    everyone = Moments.of(scores["score"], scores["h1"])
    for (name,), group in scores.group_by("L1"):
        want = expected(public_data, "eval_by_L1")[name]["DSM.scale_trim"]
        assert dsm(everyone, group["score"].mean(), group["h1"].mean()) == exactly(want)


def test_fairness_measures_are_rsmtools(scores, public_data):
    want = expected(public_data, "fairness_metrics_by_L1")
    found = asdict(fairness_measures(scores["score"], scores["h1"], scores["L1"]))
    for name, measure in found.items():
        title = name.replace("_", " ").capitalize()
        assert measure == exactly({"r2": want["R2"][title], "p": want["sig"][title]})


def test_prmse_recovers_the_truth_when_few_rows_have_a_second_reference():
    random = np.random.default_rng(1)
    truth, *noise = random.normal(size=(4, 100_000))
    second = np.where(random.random(len(truth)) < 0.2, truth + 0.6 * noise[0], np.nan)
    found = prmse(truth + 0.5 * noise[1], truth + 0.6 * noise[2], second)
    assert found == pytest.approx(0.75, abs=0.01)


def test_what_cannot_be_computed_takes_nothing_else_down():
    flat = agreement([0.1] * 3, [1, 2, 3], [np.nan] * 3)
    assert (flat.r, flat.prmse, flat.qwk) == (None, None, pytest.approx(0))
    assert flat.smd == pytest.approx(-1.9)
    assert agreement([1, 2, 3], [0.1] * 3).smd is None
    assert agreement([], []).rmse is None
    assert fairness_measures([1, 2], [1, 3], ["a", "a"]) == FairnessMeasures()
    unique = fairness_measures([1, 5, 2, 7], [1.1, 2.2, 3.3, 4.4], list("aabb"))
    assert unique.conditional_score_difference is None
    assert unique.overall_score_difference is not None


def test_icc_of_shrout_and_fleiss_example():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = repeatability(ratings)
    assert (found.icc, found.sd**2) == pytest.approx((0.17, 6.26), abs=0.005)


def test_repeats_may_be_unbalanced_or_absent():
    # Within 2.5 on 3 degrees of freedom, between 7.5 on 1, and 2.4 runs a session.
    found = repeatability([[1, 2], [3, 4, 5], [9]])
    assert (found.sessions, found.sd**2, found.icc) == pytest.approx((2, 2.5 / 3, 10 / 13))
    assert repeatability([[1], []]).sd is None
    assert repeatability([[0.1] * 3, [0.1] * 2]).icc is None
