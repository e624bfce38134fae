import numpy as np

from evenhand.auditing import findings, tables
from evenhand.fairness.analysis import analyse
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable

STUDENTS = 3000


def report_on(harm, **settings):
    """`harm` gives what is added to each score, from ability and whether the student is in B."""
    chance = np.random.default_rng(0)
    ability, race, gender = chance.normal(size=STUDENTS), *chance.integers(2, size=(2, STUDENTS))
    score = ability + chance.normal(0, 0.3, STUDENTS) + harm(ability, race)
    groups = {"race": Labels(race, ("A", "B")), "gender": Labels(gender, ("f", "m"))}
    table = ScoreTable(score, ability + chance.normal(0, 0.3, STUDENTS), groups)
    return analyse(table, FairnessSettings(reliability=0.9, **settings))


def test_a_gap_its_mirror_and_its_echo_in_a_crossing_are_one_finding():
    report = report_on(lambda _, b: -0.4 * b, intersections="race*gender")
    (told,) = (told for told in findings.of_report(report) if told.kind != "shape")
    assert told.title == "B (race) is scored too low"
    assert told.sentences[1:] == (
        "A looks high beside them, which is the same gap.",
        "It also shows by race × gender.",
    )


def test_harm_that_the_average_hides_is_a_finding():
    report = report_on(lambda ability, b: -0.4 * ability * b)
    told = next(told for told in findings.of_report(report) if told.groups == ("B",))
    assert told.kind == "shape"
    assert "SD less than other students'" in told.sentences[0]


def test_the_gap_within_schools_stands_beside_the_whole_one():
    report = report_on(lambda _, b: -0.4 * b)
    within = {"estimate": -0.2, "low": -0.3, "high": -0.1}
    report["by"]["race"]["groups"]["B"]["within_cluster_gap"] = within
    assert "same school or tutor" in findings.of_report(report)[0].sentences[0]
    grid = tables.gaps("race", report["by"]["race"], wide=True)
    row = dict(zip(grid.columns, next(row for row in grid.rows if row[0] == "B"), strict=True))
    assert row["Within clusters"] == "-0.20 (-0.30 to -0.10)"


def test_a_headline_names_harm_that_no_gap_shows_in_the_words_of_the_finding():
    report = report_on(lambda ability, b: -0.4 * ability * b)
    assert findings.headline(report)[0] == f"{findings.of_report(report)[0].title}."


def test_a_score_that_ignores_wrong_answers_is_said_not_to_fall():
    assert "the score does not fall" in findings.of_probe("math_error", 0, 30, 100).sentences[-1]
