"""The draw and the verdicts against blind marks, on made-up students."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from evenhand.fairness.sessions import POOLED, Labels, Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.verdicts import standing_findings
from evenhand.stats.sampling import powered
from evenhand_grader.rubric import Rubric
from evenhand_monitor.analyses.marks import chances
from evenhand_monitor.analyses.marks.verdicts import carry_over, judge
from evenhand_monitor.records.marks import DrawnSample
from evenhand_reports.review.marking import MarkingGuide

SETTINGS = FairnessSettings()
TO_CLEAR = 24_000
"""Students, with room to spare, when the slope is 0.6 and 30% of them are marked."""


class Class:
    """One session a student. B is a third of them, and less able. The grader regresses."""

    def __init__(self, size=6000, seed=0):
        self.random = np.random.default_rng(seed)
        self.b = self.random.random(size) < 1 / 3
        self.ability = self.random.normal(size=size) - 0.8 * self.b
        self.score = 0.6 * self.ability + self.random.normal(0, 0.3, size)

    def sample(self, chance=0.1, *, twice=0.3, error=0.5, **columns):
        size = len(self.b)
        chance = np.broadcast_to(chance, size)
        drawn = self.random.random(size) < chance
        both = drawn & (self.random.random(size) < twice)
        one, other = self.ability + self.random.normal(0, error, (2, size))
        mark = np.where(both, (one + other) / 2, np.where(drawn, one, np.nan))
        groups = columns.pop("groups", {"race": Labels(self.b.astype(int), ["A", "B"])})
        status = Labels(np.zeros(size, dtype=int), ["graded"])
        sessions = Sessions(np.arange(size), self.score, mark, groups, status, **columns)
        scatter, ones = np.where(both, (one - other) ** 2 / 2, np.nan), np.ones(size)
        return DrawnSample(
            sessions, self.score, chance, ones, ones, drawn, 1.0 * drawn + both, scatter
        )


def of_b(sample, settings=SETTINGS):
    return judge(sample, settings).by["race"].groups["B"]


def width(group):
    return group.gap.high - group.gap.low


def test_the_estimator_gives_what_ppi_python_does():
    """The figure is from `ppi_mean_pointestimate(..., lam=0.7, w=w)` of ppi-python 0.2.3."""
    random = np.random.default_rng(7)
    predicted = random.normal(size=300)
    measured, w = (0.8 * predicted + random.normal(size=300))[:40], random.uniform(1, 5, 40)
    rest, sampled = 0.7 * predicted[40:], 0.7 * predicted[:40]
    found = powered(np.full(260, 1 / 260), rest, w / w.sum(), sampled, measured)
    assert found == pytest.approx(-0.06667701, abs=1e-8)


def test_a_fair_grader_is_cleared_though_it_regresses_and_the_markers_err():
    report = judge(Class(TO_CLEAR).sample(0.3), SETTINGS)
    assert report.by["race"].groups["B"].verdict == "within_tolerance"
    assert report.by["race"].slope.estimate == pytest.approx(0.6, abs=0.04)
    assert report.marker_error == pytest.approx(0.5, abs=0.04)
    assert report.reliability == pytest.approx(1.14 / 1.39, abs=0.03)


def test_harm_is_found_unless_the_markers_share_it():
    made = Class()
    made.score -= 0.3 * made.b
    found = of_b(made.sample())
    assert found.verdict == "under_scored"
    assert found.finding.low < -0.3 / 1.18 < found.finding.high
    made.ability -= 0.5 * made.b
    assert of_b(made.sample()).finding is None


def test_the_recorded_chances_undo_an_uneven_draw():
    made = Class(30_000)
    often = made.b & (made.random.random(30_000) < 0.2)
    made.ability += often  # marked higher, and scored no higher
    sample = made.sample(np.where(often, 0.5, 0.04))
    truth = of_b(made.sample(1.0)).gap.estimate
    assert of_b(sample).gap.estimate == pytest.approx(truth, abs=0.05)
    assert of_b(replace(sample, chance=np.full(30_000, 0.07))).gap.estimate < truth - 0.1


def test_unmarked_sessions_narrow_the_interval():
    made = Class()
    made.score += made.random.normal(0, 0.6, len(made.b))
    samples = [made.sample(0.05) for _ in range(10)]
    ratios = [width(of_b(own)) / width(of_b(own.take(own.marked))) for own in samples]
    assert np.mean(ratios) < 0.85


def test_without_second_marks_a_verdict_must_hold_at_any_reliability():
    found = of_b(Class().sample(0.3, twice=0))
    assert (found.verdict, found.waiting_for) == ("not_enough_evidence", "second marks")


@pytest.mark.parametrize("flat", ["score", "ability", "nobody", "noise"])
def test_what_says_nothing_clears_nobody(flat):
    made = Class(3000)
    if flat == "noise":
        made.score = made.random.normal(0, 0.1, 3000)
    elif flat != "nobody":
        setattr(made, flat, np.full(3000, 1.1))
    found = of_b(made.sample(1e-9 if flat == "nobody" else 0.5, error=0))
    assert found.verdict == "not_enough_evidence"
    assert found.waiting_for


def test_the_marks_needed_are_about_enough():
    made = Class(60_000)
    few = made.sample(0.005)
    needed = of_b(few).marks_needed
    assert 100 < needed < 28_000
    assert of_b(made.sample((len(few.marked) + 2 * needed) / 60_000)).verdict == "within_tolerance"


def test_students_are_compared_within_their_grade():
    made = Class(TO_CLEAR)
    older = made.random.random(len(made.b)) < np.where(made.b, 0.2, 0.8)
    made.score, made.ability = made.score + 3 * older, made.ability + 3 * older
    report = judge(made.sample(0.3, within=Labels(older.astype(int), ["3", "8"])), SETTINGS)
    assert report.by["race"].groups["B"].verdict == "within_tolerance"
    assert report.sd == pytest.approx(1.17, abs=0.06)


@pytest.mark.parametrize("schools", [2, 24])
def test_what_a_school_shares_is_no_evidence_about_a_group(schools):
    made = Class()
    school = 2 * made.random.integers(schools // 2, size=len(made.b)) + made.b
    made.score += (
        made.random.normal(0, 0.4, schools) * (schools > 2) - 0.2 * (np.arange(schools) % 2)
    )[school]
    sample = made.sample(0.3, clusters={"school": Labels(school, [*map(str, range(schools))])})
    alone = replace(sample, sessions=replace(sample.sessions, clusters={}))
    found = of_b(sample)
    assert found.verdict == "not_enough_evidence"
    assert found.gap is None or width(found) > 3 * width(of_b(alone))


def test_one_school_for_all_changes_nothing():
    made = Class(TO_CLEAR)
    one = {"school": Labels(np.zeros(len(made.b), dtype=int), ["only"])}
    assert of_b(made.sample(0.3, clusters=one)).verdict == "within_tolerance"


def test_harm_that_begins_late_is_not_diluted():
    made = Class(40_000)
    made.score -= 0.4 * made.b * (np.arange(40_000) > 36_000)
    found = of_b(made.sample())
    assert (found.verdict, found.gap.estimate > -0.1) == ("under_scored", True)


def test_small_groups_are_pooled_mixes_are_combined_and_a_reference_group_is_used():
    made = Class()
    codes = np.where(made.b, 1 + (made.random.random(len(made.b)) < 0.5), 0)
    codes[:3] = 3
    made.score -= 0.3 * made.b
    groups = {"race": Labels(codes, ["A", "B", "B + C", "D"])}
    settings = FairnessSettings(reference_groups={"race": "A"})
    by = judge(made.sample(groups=groups), settings).by
    assert set(by["race"].groups) == {"A", "B", "B + C", POOLED}
    assert by["race"].groups[POOLED].gap is None
    assert by["race"].groups["B"].verdict == "under_scored"
    assert by["race (alone or in combination)"].groups["B"].verdict == "under_scored"


def test_a_finding_outlives_its_version_until_the_next_is_cleared():
    made = Class(TO_CLEAR)
    fair = [judge(made.sample(chance), SETTINGS) for chance in (0.001, 0.3)]
    made.score -= 0.3 * made.b
    for later in fair:
        carry_over([judge(made.sample(), SETTINGS)], later)
    assert [own.by["race"].groups["B"].verdict for own in fair] == [
        "under_scored",
        "within_tolerance",
    ]


def test_a_later_version_cannot_clear_one_that_is_still_in_service():
    versions = [{"B": "under_scored"}, {"B": "not_enough_evidence"}, {"B": "within_tolerance"}]
    assert standing_findings(versions[:2]) == {"B": 0}
    assert standing_findings(versions) == {}
    assert standing_findings(versions, in_service={0}) == {"B": 0}
    assert standing_findings([*versions[:2], {"B": "over_scored"}]) == {"B": 2}


def test_more_is_drawn_from_open_and_leaning_groups_and_the_share_is_kept():
    groups = {"race": Labels(np.arange(400) % 4, ["cleared", "also cleared", "open", "leaning"])}
    needs = {("race", name): (name in ("open", "leaning"), 0.0) for name in groups["race"].names}
    assert np.argsort(chances.lifts(groups, 400, needs, SETTINGS)[1:4])[0] == 0
    needs["race", "leaning"] = True, chances.lean([(-0.2, 0.1)], 0.1)
    lifts = chances.lifts(groups, 400, needs, SETTINGS)
    assert lifts[0] < lifts[2] < lifts[3] / 2
    for share in (0.02, 0.7, 1):
        found = chances.chances(lifts, share)
        assert found.mean() == pytest.approx(share, rel=0.01)
        assert 0 < found.min() <= found.max() <= 1


def test_markers_are_shown_the_graders_rubric():
    file = files("evenhand_grader") / "data/rubric.yaml"
    assert MarkingGuide.load(None) == MarkingGuide.load(file)
    assert MarkingGuide.load(None).typical_scores == Rubric.read(file).typical_scores
