import numpy as np
import pytest
from scipy import stats

from evenhand_studies import intervals


def share(hits, n):
    return intervals.share([1] * hits + [0] * (n - hits))


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (1, 29), (81, 263), (5, 5)])
def test_a_share_has_scipys_wilson_interval(hits, n):
    expected = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert share(hits, n) == pytest.approx((hits / n, *expected))


def test_a_mean_has_scipys_t_interval_and_copies_within_a_cluster_add_nothing():
    values = [3.0, 1.5, 4.0, 1.0, 5.5]
    expected = (3, *stats.ttest_1samp(values, 0).confidence_interval())
    assert intervals.mean(values) == pytest.approx(expected)
    assert intervals.mean(values * 4, list("abcde") * 4) == pytest.approx(expected)
    together = stats.ttest_1samp(values, 0).confidence_interval(0.99)
    assert intervals.mean(values, among=5)[1:] == pytest.approx(together)


def test_what_cannot_be_estimated_is_none():
    assert intervals.share([]) is intervals.mean([]) is intervals.mean([1, 2], "aa") is None
    assert intervals.difference(share(1, 2), None) is None


def test_ties_do_not_give_an_interval_of_no_width():
    assert intervals.mean([0] * 10, reach=1).high > 0.2
    assert intervals.share([0] * 50, list("abcde") * 10) == pytest.approx(share(0, 5))


def test_intervals_cover_the_truth_when_clusters_differ_and_would_not_if_they_were_ignored():
    chance, clusters, trials = np.random.default_rng(0), np.repeat(range(25), 6).tolist(), 300
    covered = dict.fromkeys(("share", "mean", "difference", "ignored"), 0)
    for _ in range(trials):
        a, b = (chance.binomial(1, chance.beta(0.3, 0.7, 25)[clusters]).tolist() for _ in "ab")
        own, other = intervals.share(a, clusters), intervals.share(b, clusters)
        for name, found, truth in (
            ("share", own, 0.3),
            ("mean", intervals.mean(a, clusters), 0.3),
            ("difference", intervals.difference(own, other), 0),
            ("ignored", intervals.share(a), 0.3),
        ):
            covered[name] += (found.low <= truth <= found.high) / trials
    assert covered.pop("ignored") < 0.8
    assert all(0.92 < rate < 0.99 for rate in covered.values()), covered
