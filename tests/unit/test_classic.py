"""Against NIST's certified values, SciPy's own tests, and simulation."""

import json

import numpy as np
import pytest
from scipy import stats

from evenhand.stats import anova
from evenhand.stats.classic import Students, classic
from evenhand.stats.equivalence import equivalence
from evenhand.stats.matching import matched_difference, pair_up


@pytest.fixture
def samples():
    random = np.random.default_rng(2)
    return [random.gamma(3, scale, size) for scale, size in ((1, 14), (1.5, 25), (1.1, 40))]


@pytest.mark.parametrize("name", ["AtmWtAg", "SiRstv", "SmLs01", "SmLs04"])
def test_anova_gives_nists_certified_values(public_data, name):
    lines = (public_data / f"nist/{name}.dat").read_text().splitlines()

    def certified(start):
        line = next(line for line in lines[38:50] if line.strip().startswith(start))
        return [float(word) for word in line.split() if word[0].isdigit()]

    group, value = np.loadtxt(lines[60:]).T
    found = anova.anova([value[group == g] for g in np.unique(group)])
    (df_between, between, _, f), (df_within, within, _) = certified("Between"), certified("Within")
    assert (found.df_between, found.df_within) == (df_between, df_within)
    assert [found.ss_between, found.ss_within, found.f, found.r2, found.residual_sd] == (
        pytest.approx(
            [between, within, f, *certified("Certified R-Squared"), *certified("Standard Dev")],
            rel=1e-9,
            abs=0,
        )
    )


@pytest.mark.parametrize("seed", range(4))
def test_groups_that_vary_only_by_rounding_still_differ(seed):
    first, second = np.random.default_rng(seed).uniform(500, 1500, (2, 20))
    found = anova.anova([first + 0.1 - first, second + 50.3 - second])
    assert found.ss_between == pytest.approx(10 * 50.2**2)
    assert found.p < 1e-100


def test_the_whole_analysis_step_by_step(samples):
    values = np.concatenate(samples)
    group = np.repeat([0, 1, 2], [len(sample) for sample in samples])
    found = classic(Students(values, group, "abc"), reference_sd=2)

    transformed, power = stats.boxcox(values - values.min() + 1)
    parts = [transformed[group == g] for g in range(3)]
    residuals = np.concatenate([part - part.mean() for part in parts])
    assert found["box_cox_lambda"] == pytest.approx(power, abs=1e-6)
    assert found["shapiro_wilk"]["p"] == pytest.approx(stats.shapiro(residuals).pvalue, rel=1e-5)
    assert found["anova"]["p"] == pytest.approx(stats.f_oneway(*parts).pvalue, rel=1e-5)
    assert found["welch"]["p"] == pytest.approx(stats.f_oneway(*samples, equal_var=False).pvalue)
    assert found["kruskal_wallis"]["p"] == pytest.approx(stats.kruskal(*samples).pvalue)
    hsd = stats.tukey_hsd(*parts)
    assert len(found["tukey"]) == 3
    for pair in found["tukey"]:
        at = "abc".index(pair["first"]), "abc".index(pair["second"])
        assert pair["p"] == pytest.approx(hsd.pvalue[at], rel=1e-4)
        assert pair["low"] == pytest.approx(hsd.confidence_interval().low[at], rel=1e-4)
    gap = (samples[0].mean() - values[group > 0].mean()) / 2
    assert found["groups"]["a"]["equivalence"]["difference"] == pytest.approx(gap)


def test_equivalence(samples):
    a, _, b = samples
    found = equivalence(a, b, 1.0)
    one_sided = [
        stats.ttest_ind(a + margin, b, equal_var=False, alternative=side)
        for margin, side in ((1, "greater"), (-1, "less"))
    ]
    assert found.tost_p == pytest.approx(max(test.pvalue for test in one_sided))

    random = np.random.default_rng(3)
    means = [x.mean() + stats.sem(x) * random.standard_t(len(x) - 1, 200_000) for x in (a, b)]
    inside = np.mean(np.abs(means[0] - means[1]) < 1)
    assert found.probability_equivalent == pytest.approx(inside, abs=0.005)

    x = random.normal(found.detectable_gap, a.std(ddof=1), (4000, len(a)))
    y = random.normal(0, b.std(ddof=1), (4000, len(b)))
    power = np.mean(stats.ttest_ind(x, y, axis=1, equal_var=False).pvalue < 0.05)
    assert power == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("bias", [0, -0.5])
def test_matching_removes_a_confounder_and_keeps_a_real_gap(bias):
    random = np.random.default_rng(4)
    member = random.random(4000) < 0.2
    year = random.normal(member * 0.8)
    values = year + bias * member + random.normal(0, 0.5, len(member))
    found = matched_difference(values, member, year[:, None])
    assert found.low < bias < found.high < bias + 0.15
    assert found.imbalance_after < 0.05
    assert found.imbalance_before > 0.6


def test_nobody_is_matched_twice_or_from_afar():
    logits = np.array([0, 0, 0, 9, 0.01, -0.01, 5])
    ours, theirs = pair_up(logits, np.arange(7) < 4)
    assert sorted(theirs) == [4, 5]
    assert 3 not in ours


@pytest.mark.parametrize(
    ("values", "group"),
    [
        ([], []),
        ([1.0], [0]),
        ([1.0, 2.0], [0, 1]),
        ([0.1] * 30, [0, 1] * 15),
        (range(30), [0] * 30),
    ],
)
def test_too_little_data_gives_nulls(values, group):
    students = Students(
        np.array(values, float), np.array(group, int), "ab", np.ones((len(group), 1))
    )
    found = classic(students, reference_sd=1)
    assert found["anova"] is None
    json.dumps(found, allow_nan=False)


def test_a_small_group_counts_but_shows_no_figures(samples):
    values = np.concatenate(samples)
    group = np.repeat([0, 1, 2], [3, 36, 40])
    found = classic(Students(values, group, ["few", "b", "c"]), reference_sd=1)
    assert found["anova"]["df_between"] == 2
    assert "few" not in json.dumps(found)
