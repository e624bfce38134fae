"""Grades, clusters, dirty references and harm that the mean does not show."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import evenhand
from benchmarks.worlds import WIDE, World
from evenhand.auditing import findings
from evenhand.fairness import references
from evenhand.fairness.analysis import analyse
from evenhand.fairness.open_verdicts import about_open_groups
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable
from evenhand.stats.betting import threshold
from tests.support.fairness import assert_same, verdicts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
B = World(harmed=("B",))
UNDECIDED = {"not_enough_evidence"}


def report_on(table, *, backtest=False, reliability=0.9):
    return analyse(table, FairnessSettings(reliability=reliability), backtest=backtest)


def group(report, name="B", by="race"):
    return report["by"][by]["groups"][name]


def numbered(codes):
    return Labels.of([str(code) for code in codes])


def test_at_the_threshold_the_bets_have_made_one_over_alpha():
    n, bet = 80, 0.4
    bets = np.linspace(-2, 3, 20_001)
    stakes = np.exp(-(((bets - bet) / (bet / 2)) ** 2) / 2)
    wealth = np.exp(bets * threshold(n, 0.01, bet) * np.sqrt(n) - n * bets**2 / 2)
    assert np.average(wealth, weights=stakes) == pytest.approx(100, rel=1e-4)


def test_grades_neither_make_a_gap_nor_hide_one():
    fair = World(grades=True).draw(4000, 1)
    assert report_on(replace(fair, within=None), backtest=True)["alerts"]
    assert not report_on(fair, backtest=True)["alerts"]
    harmed = group(report_on(replace(B, grades=True, harm=0.2).draw(4000, 1)))
    assert harmed["verdict"] == "under_scored"
    assert harmed["adjusted_gap"]["estimate"] == pytest.approx(-0.2, abs=0.04)


def test_the_gap_within_grade_is_that_of_fixed_effects():
    chance = np.random.default_rng(0)
    grade = chance.integers(4, size=900)
    member = chance.random(900) < 0.1 + 0.25 * grade
    x = grade + chance.normal(size=900)
    y = x + 0.5 * grade - 0.3 * member + chance.normal(0, 0.4, 900)
    by = {"race": Labels(member.astype(int), "AB")}
    report = report_on(ScoreTable(y, x, by, within=numbered(grade)))
    effect = np.linalg.lstsq(np.column_stack([member, np.eye(4)[grade]]), y - x)[0][0]
    assert group(report)["raw_gap"]["estimate"] * report["reference_sd"] == pytest.approx(effect)


def test_a_group_with_no_one_else_in_its_grade_is_not_cleared():
    table = replace(B, harm=0.5).draw(3000, 1)
    alone = group(report_on(replace(table, within=numbered(table.groups["race"].codes == 1))))
    assert (alone["verdict"], alone["waiting_for"]) == ("not_enough_evidence", "comparison")


def test_schools_that_join_one_by_one_raise_no_alarm():
    table = World(schools=40, joining=True).draw(6000, 2)
    assert report_on(replace(table, clusters={}), backtest=True)["alerts"]
    assert not report_on(table, backtest=True)["alerts"]


@pytest.mark.parametrize("schools", [1, 3, 40])
def test_harm_is_found_however_few_the_schools(schools):
    table = replace(B, harm=0.4).draw(1500, 1)
    table = replace(table, clusters={"school": numbered(table.student % schools)})
    assert verdicts(report_on(table))["B"] == "under_scored"


def test_schoolmates_find_a_gap_that_the_schools_noise_hides_and_clear_none():
    table = replace(B, harm=0.25, schools=40).draw(1500, 1)
    noise = np.random.default_rng(0).normal(0, 0.8, 40)[table.clusters["school"].codes]
    report = report_on(replace(table, score=table.score + noise), backtest=True)
    assert group(report)["adjusted_gap"]["high"] > 0
    assert (verdicts(report)["B"], group(report)["finding"]["basis"]) == (
        "under_scored",
        "schoolmates",
    )
    assert ("B", "under_scored") in [(own["group"], own["verdict"]) for own in report["alerts"]]
    fair = World(schools=40).draw(20_000, 1)
    noise = np.random.default_rng(0).normal(0, 0.8, 40)[fair.clusters["school"].codes]
    assert set(verdicts(report_on(replace(fair, score=fair.score + noise))).values()) == UNDECIDED


def test_a_group_of_whole_classes_is_not_accused_among_schoolmates():
    table = World(abilities=(0,) * 5).draw(6000, 1)
    room = table.student % 60
    classes = np.random.default_rng(4).normal(0, 0.6, 60)
    classes[:20] += classes[20:].mean() - classes[:20].mean() - 0.25  # 1.5 standard errors
    score = table.score + classes[room]
    by = {"race": Labels((room < 20).astype(int), "AB")}
    table = replace(table, score=score, groups=by, clusters={"school": numbered(room % 20)})
    assert set(verdicts(report_on(table)).values()) == {"under_scored", "over_scored"}
    table = replace(table, clusters={**table.clusters, "class": numbered(room)})
    assert set(verdicts(report_on(table)).values()) == UNDECIDED


def test_two_schools_that_are_two_groups_settle_nothing():
    table = replace(B, harm=0.5).draw(1500, 1)
    table = replace(table, clusters={"school": numbered(table.groups["race"].codes == 1)})
    assert group(report_on(table))["waiting_for"] == "clusters"


def test_tennessees_gap_lies_between_schools(public_data):
    rows = pl.read_csv(public_data / "star/star.csv", infer_schema=False)
    asked = {"score": "read", "reference": "math", "by": "eth", "student": "id"}
    notes = str(evenhand.audit(rows, **asked)["notes"])
    assert all(said in notes for said in ("sch as a school", "tch as a school", "--within gr"))
    report = evenhand.audit(rows.filter(gr="2"), **asked, cluster="sch", within="gr")
    own = group(report, "B", "eth")
    assert own["adjusted_gap"]["estimate"] < -0.1
    assert abs(own["within_cluster_gap"]["estimate"]) < 0.06


def test_a_verdict_that_hangs_on_the_reference_is_not_given_and_says_so():
    table = World(WIDE).draw(6000, 1)
    report = report_on(table, reliability=None)
    assert (verdicts(report)["D"], group(report, "D")["waiting_for"]) == (*UNDECIDED, "reference")
    said = next(own for own in about_open_groups(report, "race") if own.startswith("D is"))
    assert re.match("D is scored no more than about .* points too low.*state its reliab", said)
    plausible, adjusted = (group(report, "D")[gap] for gap in ("plausible_gap", "adjusted_gap"))
    assert plausible["low"] < adjusted["low"] - 0.1
    old = report_on(replace(table, test_age=np.full(len(table.score), 200)))
    said = str(list(about_open_groups(old, "race")))
    assert ("more recent test" in said, "state its" in said) == (True, False)
    assert verdicts(report_on(table))["B"] == "within_tolerance"


def test_an_open_verdict_says_how_long_to_wait():
    table = World().draw(300, 1)
    report = report_on(replace(table, ended_at=table.ended_at * 8640))
    assert report["students_a_day"] == pytest.approx(10, rel=0.01)
    assert re.search(
        r"more of its students, or [\d,]+ days", next(about_open_groups(report, "race"))
    )
    assert findings.headline(report)[0].startswith("A group may still be scored up to about")


def test_an_old_test_widens_the_range_of_reliabilities():
    table = World(WIDE, stability=0.8).draw(12_000, 1)
    assert verdicts(report_on(table))["D"] == "over_scored"
    report = report_on(replace(table, test_age=np.full(len(table.score), 120)))
    assert report["by"]["race"]["reliability_range"] == pytest.approx([0.704, 0.92])
    assert verdicts(report)["D"] == "not_enough_evidence"


@pytest.mark.parametrize(
    ("kind", "harm"),
    [
        ("slope", {"harmed_slope": 0.35}),
        ("spread", {"harmed_noise": 2}),
        ("top", {"harm": 0.5, "harmed_part": "top"}),
        ("bottom", {"harm": 0.5, "harmed_part": "bottom"}),
        ("crossing", {"harm": 0.3, "harmed_part": "crossing"}),
    ],
)
def test_harm_that_the_mean_hides_is_named_and_stops_a_clearing(kind, harm):
    report = report_on(replace(B, **harm).draw(6000, 1))
    assert kind in [found["kind"] for found in group(report)["shape"]]
    assert (group(report)["verdict"], group(report)["waiting_for"]) == (*UNDECIDED, "shape")
    assert "B (race) is harmed in a way that its average hides." in findings.headline(report)


def test_a_backtest_lists_findings_on_shape_apart_from_gaps():
    table = replace(B, harmed_noise=2).draw(2000, 1)
    report = report_on(table, backtest=True)
    first = report["shape_alerts"][0]
    assert (first["group"], first["kind"], report["alerts"]) == ("B", "spread", [])
    assert first["row"] < len(table.score) / 2


@pytest.mark.parametrize("flaw", [{"curve": 0.1}, {"ceiling": 0.15}])
def test_a_curve_or_a_ceiling_is_no_finding_against_a_group(flaw):
    report = report_on(World(WIDE, **flaw).draw(12_000, 1), reliability=None)
    assert not any(g["shape"] or g["finding"] for g in report["by"]["race"]["groups"].values())
    assert not report["dropped"]


def test_zeros_for_absent_students_are_set_aside_and_counted():
    table = replace(B, harm=0.25, absent=0.01).draw(2000, 1)
    report, absent = report_on(table), table.reference == 0
    assert report["dropped"] == {"impossible reference": absent.sum()}
    assert f"Set aside: {absent.sum()} rows" in report["notes"][0]
    blank = report_on(replace(table, reference=np.where(absent, np.nan, table.reference)))
    assert_same(report["by"], blank["by"])


def test_a_pile_of_zeros_is_impossible_on_a_percent_scale_but_a_rare_mark_is_not():
    marks = np.append(np.random.default_rng(0).normal(70, 15, 990).clip(1, 100).round(), [0] * 10)
    assert np.array_equal(references.impossible(marks), marks == 0)
    assert not references.impossible(np.repeat([1.0, 3, 4, 6], [5, 500, 500, 5])).any()


@pytest.mark.parametrize("ordered", [True, False])
def test_a_change_of_scale_is_noticed_and_hides_no_gap(ordered):
    table = replace(B, harm=0.25, rescaled=True).draw(2000, 1)
    report = report_on(table if ordered else replace(table, ended_at=None))
    assert report["design"]["scales"] == 2
    assert "changes scale" in report["notes"][0]
    assert verdicts(report)["B"] == "under_scored"
    assert group(report)["adjusted_gap"]["estimate"] == pytest.approx(-0.25, abs=0.05)
