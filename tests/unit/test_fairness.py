import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.worlds import World
from evenhand.fairness.analysis import analyse
from evenhand.fairness.backtest import gap_over_time
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable
from tests.support.fairness import assert_same, flat, verdicts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def report_on(table, **settings):
    return analyse(table, FairnessSettings(**settings))


def group(report, name, by="race"):
    return report["by"][by]["groups"][name]


def found(report):
    return {name for name, failure in report["failures"].items() if failure["verdict"] == "found"}


def rows_of(table, rows):
    race = table.groups["race"]
    columns = {c: getattr(table, c)[rows] for c in ("score", "reference", "student")}
    return ScoreTable(**columns, groups={"race": Labels(race.codes[rows], race.names)})


def test_the_gaps_are_those_of_a_regression_on_students():
    table = World(harm=0.3).draw(500, 1)
    sessions = np.bincount(table.student)
    y, x, code = (
        np.bincount(table.student, own) / sessions
        for own in (table.score, table.reference, table.groups["race"].codes)
    )
    slope = np.linalg.lstsq(np.column_stack([x, np.eye(5)[code.astype(int)]]), y)[0][0] / 0.9

    def gap(b):
        return ((y - b * x)[code == 2].mean() - (y - b * x)[code != 2].mean()) / x.std(ddof=1)

    own = group(report_on(table), "C")
    assert own["students"] == (code == 2).sum()
    assert own["raw_gap"]["estimate"] == pytest.approx(gap(1))
    assert own["adjusted_gap"]["estimate"] == pytest.approx(gap(slope))
    assert own["ability_gap"]["estimate"] == pytest.approx(gap(slope) / slope)


def test_a_fair_grader_that_regresses_has_raw_gaps_and_is_cleared():
    report = report_on(World().draw(20_000, 1), reliability=0.9)
    assert group(report, "D")["raw_gap"]["high"] < -0.1
    assert set(verdicts(report).values()) == {"within_tolerance"}


def test_shrinking_the_scores_buys_no_pass():
    world = World(abilities=(0,) * 5, slope=0.5, student_noise=0.1, harmed=("B",), harm=0.075)
    table = world.draw(20_000, 1)
    own = group(report_on(table, reliability=0.9), "B")
    assert own["adjusted_gap"]["estimate"] == pytest.approx(-0.075, abs=0.015)
    assert (own["verdict"], own["waiting_for"]) == ("not_enough_evidence", "ability_gap")
    assert verdicts(report_on(table, reliability=0.9, standardise=True))["B"] == "under_scored"
    fair = replace(world, harm=0).draw(8000, 1)
    assert verdicts(report_on(fair, reliability=0.9))["B"] == "within_tolerance"


def test_repeating_sessions_or_shuffling_rows_changes_no_gap():
    table = replace(World(harm=0.3).draw(300, 1), ended_at=None)
    rows = np.random.default_rng(0).permutation(len(table.score))
    assert_same(report_on(rows_of(table, rows)), report_on(table))
    frequent = np.append(rows, np.tile(np.flatnonzero(table.student == 0), 50))
    again = group(report_on(rows_of(table, frequent)), "C")
    assert_same(again["adjusted_gap"], group(report_on(table), "C")["adjusted_gap"])


def test_a_wrong_reliability_makes_no_robust_gap_and_a_second_reference_mends_it():
    table = World(reliability=0.7, abilities=(0, 0, 0, 1.5, 0)).draw(8000, 1)
    misled = group(report_on(table), "D")
    assert (misled["verdict"], misled["waiting_for"]) == ("not_enough_evidence", "reference")

    chance, code = np.random.default_rng(0), np.arange(30_000) % 2
    ability = 1.5 * code + chance.normal(size=30_000)
    first, second = ability + chance.normal(0, np.sqrt(3 / 7), (2, 30_000))
    second[15_000:] = np.nan
    table = ScoreTable(0.6 * ability, first, {"race": Labels(code, "AB")}, second_reference=second)
    report = report_on(table)
    assert report["by"]["race"]["reliability"] == pytest.approx(0.7, abs=0.03)
    assert report["reliability_source"] == "second_reference"
    assert set(verdicts(report).values()) == {"within_tolerance"}
    assert report_on(table, reliability=0.95)["by"]["race"]["reliability"] == 0.95


def test_shared_harm_shows_in_the_widest_gap_and_against_a_reference_group():
    table = World(harm=0.16, harmed=("A", "B", "C", "D")).draw(30_000, 1)
    report = report_on(table, reliability=0.9)
    widest = report["by"]["race"]["widest_gap"]
    assert verdicts(report)["B"] == "within_tolerance"
    assert widest["highest"] == "E"
    assert widest["low"] > 0.1
    judged = group(report_on(table, reliability=0.9, reference_groups={"Race": "e"}), "B")
    assert (judged["verdict"], judged["finding"]["basis"]) == ("under_scored", "reference_group")


def test_nobody_is_cleared_against_a_reference_group_that_is_absent():
    report = report_on(World().draw(8000, 1), reference_groups={"race": "Z"})
    assert group(report, "B")["waiting_for"] == "reference_group"
    assert "reference group of race, Z" in report["notes"][0]


@pytest.mark.parametrize("since", [0, 8000])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_noise_or_one_score_clears_nobody_even_if_it_starts_late(since, noise):
    table = World().draw(9000, 1)
    useless = 0.3 + np.random.default_rng(0).normal(0, noise, len(table.score))
    report = report_on(replace(table, score=np.where(table.ended_at < since, table.score, useless)))
    assert set(verdicts(report).values()) == {"not_enough_evidence"}
    assert group(report, "B")["waiting_for"] == "slope"
    assert "compression" in found(report)
    assert ("collapse" in found(report)) == (not noise)


def test_each_failure_is_told_from_the_others():
    fair = World(slope=0.9, offset=0)
    table = fair.draw(4000, 1)
    assert {own["verdict"] for own in report_on(table)["failures"].values()} == {"clear"}
    assert found(report_on(replace(fair, offset=0.5).draw(1000, 1))) == {"overpositivity"}
    assert found(report_on(replace(fair, slope=0.3).draw(1000, 1))) == {"compression"}
    fallen = replace(table, score=table.score - 0.8 * (table.ended_at > 3500))
    assert found(report_on(fallen)) == {"drift"}


def test_late_bias_is_found_by_a_restart_and_follows_time_not_rows():
    table = World(harm=0.4, clean_students=8000).draw(8600, 1)
    rows = np.random.default_rng(0).permutation(len(table.score))
    own = group(
        report_on(replace(rows_of(table, rows), ended_at=table.ended_at[rows])),
        "C",
    )
    assert own["adjusted_gap"]["estimate"] > -0.1
    assert (own["verdict"], own["finding"]["basis"]) == ("under_scored", "recent")
    assert own["finding"]["gap"]["estimate"] < -0.25


@pytest.mark.parametrize("settings", [{}, {"standardise": True, "reference_groups": {"race": "A"}}])
@pytest.mark.parametrize("clean", [0, 700])
def test_an_alert_begins_at_the_first_row_whose_report_has_it(clean, settings):
    world = World(harm=0.6, clean_students=clean, frequent=True)
    table, settings = rows_of(world.draw(1000, 3), slice(4000)), FairnessSettings(**settings)
    alerts = analyse(table, settings, backtest=True)["alerts"]
    assert alerts[0]["group"] == "C"
    for alert in alerts:
        for rows, begun in ((alert["row"] - 1, False), (alert["row"], True)):
            so_far = replace(rows_of(table, slice(rows)), ended_at=np.arange(rows))
            reached = verdicts(analyse(so_far, settings))[alert["group"]]
            assert (reached == alert["verdict"]) == begun


def test_the_gap_over_time_ends_at_the_reports():
    table = World().draw(400, 1)
    last = gap_over_time(table, FairnessSettings())["race"]["B"][-1]
    assert last.pop("row") == len(table.score)
    assert_same(
        last, {"students": last["students"], **group(report_on(table), "B")["adjusted_gap"]}
    )


def test_mixes_intersections_small_groups_and_silence():
    race = ["Black"] * 20 + ["white;black", "Black, WHITE"] * 6 + ["White"] * 20
    race += [None, "NA"] * 5 + ["Hmong"] * 9
    x = np.random.default_rng(0).normal(size=(2, len(race)))
    by = {"race": Labels.of(race), "sex": Labels.of((["f", "M"] * 40)[: len(race)])}
    report = report_on(ScoreTable(x[0] + x[1], x[0], by), intersections=["race*sex"])

    def sizes(by):
        return {name: own["students"] for name, own in report["by"][by]["groups"].items()}

    expected = {"Black": 20, "Hmong": 9, "White": 20, "white;black": 12, "Not reported": 10}
    assert sizes("race") == expected
    assert sizes("race (alone or in combination)") == {"Black": 32, "White": 32}
    assert (sizes("race × sex")["Black × f"], sizes("race × sex")["Not reported"]) == (10, 10)
    small = group(report, "Hmong")
    assert small["raw_gap"] is small["adjusted_gap"] is small["dsm"] is None
    assert (small["verdict"], small["outcomes"]) == ("not_enough_evidence", {})


@pytest.mark.parametrize("schools", [2, 3])
def test_an_interval_that_rules_nothing_out_is_null_and_clears_nobody(schools):
    table = World().draw(3000, 1)
    race, student = table.groups["race"], table.student
    school = np.where(race.codes == 1, student % schools, schools + student % 40)
    names = [str(n) for n in range(school.max() + 1)]
    report = report_on(replace(table, clusters={"school": Labels(school, names)}))
    own = group(report, "B")
    assert (own["verdict"], own["waiting_for"]) == ("not_enough_evidence", "clusters")
    assert own["adjusted_gap"] is own["raw_gap"] is own["ability_gap"] is None
    bounds = [size for path, size in flat(report).items() if path[-1] in ("low", "high")]
    assert max(map(abs, bounds)) < 6


def test_a_first_student_is_far_from_a_verdict():
    report = report_on(ScoreTable([1], [2], {"race": Labels.of(["A"])}))
    assert group(report, "A")["students_needed"] == 175  # 0.5 / sqrt(176) * 2.65 is the tolerance


def test_another_scale_gets_a_message_and_can_be_standardised():
    table = World(harm=0.4).draw(1000, 1)
    other = replace(table, reference=1000 + 150 * table.reference)
    assert "another scale" in report_on(other)["notes"][0]
    assert "another scale" not in str(report_on(table)["notes"])
    assert_same(*(report_on(own, standardise=True)["by"] for own in (other, table)))
    assert verdicts(report_on(other, standardise=True))["C"] == "under_scored"
    far = replace(table, score=table.score + 1e7, reference=table.reference + 1e7)
    assert_same(*(group(report_on(own), "C")["adjusted_gap"] for own in (far, table)))


@pytest.mark.parametrize("rows", [0, 1, 2, 3, 300])
@pytest.mark.parametrize(
    "kind", ["flat reference", "flat score", "blank", "one group", "all apart"]
)
def test_what_cannot_be_computed_is_null(rows, kind):
    x = np.arange(rows, dtype=float)
    score = {"flat score": 0 * x + 0.1, "blank": x * np.nan}.get(kind, x)
    codes = np.arange(rows) % {"one group": 1, "all apart": 999}.get(kind, 2)
    by = {"race": Labels(codes, [str(n) for n in range(999)])}
    table = ScoreTable(score, 0 * x + 0.1 if kind == "flat reference" else x, by)
    for standardise in (False, True):
        report = analyse(table, FairnessSettings(standardise=standardise), backtest=True)
        json.dumps(report, allow_nan=False)
        assert set(verdicts(report).values()) <= {"not_enough_evidence"}
        assert report["alerts"] == []
