"""References that are mostly noise, alone and added up."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.worlds import WIDE, World, quiz
from evenhand.fairness.analysis import analyse
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable
from tests.support.fairness import verdicts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def report_on(table, *, backtest=False, **settings):
    return analyse(table, FairnessSettings(**settings), backtest=backtest)


def quizzed(quizzes, copies=1, harm=0.0):
    """Five-item quizzes of two groups far apart, and the true reliability of a student's mean."""
    chance, code = np.random.default_rng(0), np.arange(2000) % 2
    ability = chance.normal(0.4 - 0.8 * code)
    student = np.repeat(np.arange(2000), quizzes)
    marks = quiz(ability[student], 5, chance)
    means = marks.reshape(2000, -1).mean(axis=1)
    expected = 1 / (1 + np.exp(-1.1 * ability))
    reliability = np.mean([np.corrcoef(means[n::2], expected[n::2])[0, 1] ** 2 for n in (0, 1)])
    student, marks = np.repeat(student, copies), np.repeat(marks, copies)
    score = 0.7 * ability + chance.normal(0, 0.7, 2000) - harm * code
    by = {"race": Labels(code[student], "AB")}
    return ScoreTable(score[student], marks, by, student=student), reliability


@pytest.mark.parametrize("items", [1, 3, 5, 10])
def test_a_short_quiz_accuses_no_fair_grader(items):
    table = World(WIDE, slope=1, student_noise=0.2, items=items).draw(3000, 1)
    report = report_on(table, backtest=True)
    assert not report["alerts"]
    assert report["failures"]["compression"]["verdict"] != "found"
    assert not any(g["finding"] or g["shape"] for g in report["by"]["race"]["groups"].values())


def test_a_noisy_reference_with_many_values_accuses_no_fair_grader():
    report = report_on(World(WIDE, slope=1, student_noise=0.2, reliability=0.35).draw(6000, 1))
    assert set(verdicts(report).values()) == {"not_enough_evidence"}


def test_ten_items_still_find_a_large_harm():
    assert verdicts(report_on(World(items=10, harm=0.6).draw(2000, 1)))["C"] == "under_scored"


@pytest.mark.parametrize(("quizzes", "copies"), [(3, 1), (12, 1), (2, 4)])
def test_repeated_quizzes_show_their_reliability_and_copies_do_not_count(quizzes, copies):
    table, reliability = quizzed(quizzes, copies)
    report = report_on(table, backtest=True)
    assert report["reliability_source"] == "repeated_references"
    assert report["by"]["race"]["reliability"] == pytest.approx(reliability, abs=0.06)
    assert not report["alerts"]


def test_many_quizzes_find_what_one_cannot():
    one, many = (verdicts(report_on(quizzed(n, harm=0.3)[0]))["B"] for n in (1, 12))
    assert (one, many) == ("not_enough_evidence", "under_scored")


def test_a_stated_reliability_is_that_of_one_quiz():
    table, reliability = quizzed(12)
    report = report_on(replace(table, ended_at=table.student), reliability=quizzed(1)[1])
    assert report["by"]["race"]["reliability"] == pytest.approx(reliability, abs=0.03)
    assert "over_scored" not in verdicts(report).values()
