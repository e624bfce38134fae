"""The rules by which open figures move, on their own."""

import pytest

from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.publishing.cells import Membership, Turnover
from evenhand_monitor.publishing.steps import Cell, Latest, Stepper, rounded

FAIR, UNKNOWN = frozenset(["within_tolerance"]), frozenset(["not_enough_evidence"])


def cells(gap, version="1", *, own=50, everyone=500, verdicts=UNKNOWN):
    group = Latest(gap, own, everyone, verdicts=verdicts)
    return {Cell("gap", version): Latest(None, everyone), Cell("gap", version, "race", "A"): group}


def gap_of(stepper, version="1"):
    return stepper.shown(version).get(Cell("gap", version, "race", "A"))


@pytest.fixture
def stepper():
    (found := Stepper()).advance(cells(0.111), 1, "1")
    return found


def test_counts_go_down_needs_go_up_and_limits_stay():
    exact = {"students": 19, "students_needed": 1, "limit": 0.125, "robust": True, "sd": 203.46}
    shown = {"students": 10, "students_needed": 10, "limit": 0.125, "robust": True, "sd": 203.0}
    assert rounded([exact, None, "A", -0.004]) == [shown, None, "A", 0]
    assert rounded(-0.171, rough=True) == -0.15


def test_a_group_waits_for_its_own_unless_the_others_are_largely_new(stepper):
    stepper.advance(cells(0.222, own=51, everyone=700), 2, "1")
    assert gap_of(stepper) == 0.11
    stepper.advance(cells(0.222, own=51, everyone=800), 3, "1")
    assert gap_of(stepper) == 0.22


def test_a_verdict_that_is_no_finding_waits_for_a_step_and_is_rough(stepper):
    stepper.advance(cells(0.04, own=51, everyone=501, verdicts=FAIR), 2, "1")
    assert gap_of(stepper) == 0.11
    stepper.advance(cells(0.04, own=51, everyone=510, verdicts=FAIR), 3, "1")
    assert gap_of(stepper) == 0.05


def test_a_new_version_inherits_nothing_and_taking_turns_is_no_step(stepper):
    stepper.advance(cells(0.5, "2", own=1, everyone=1), 2, "2")
    assert gap_of(stepper, "2") is None
    stepper.advance(cells(0.5, "2", own=10, everyone=20), 3, "2")
    restarted = Stepper(stepper.saved())
    restarted.advance(cells(0.222, own=51, everyone=501), 4, "1")
    assert (gap_of(restarted), gap_of(restarted, "2")) == (0.11, 0.5)


def test_a_student_counts_in_crossings_combinations_and_the_pool():
    mixed, crossed = "race (alone or in combination)", "race × gender"
    theirs = {("race", POOLED), (mixed, "Black"), (crossed, POOLED), ("home", NOT_REPORTED)}
    others = {("race", "Black"), (mixed, "White"), (crossed, "Black × f"), ("gender", "m")}
    listed = theirs | others | {("gender", "f")}
    members = Membership(listed, FairnessSettings(intersections="race*gender"))
    said = {"race": "black + Asian", "gender": "f"}
    assert members.touched(Turnover(None, said)) == theirs | {("gender", "f")}
    regrouped = Turnover(said, said | {"gender": "m"}, rescored=False)
    assert members.touched(regrouped) == {("gender", "f"), ("gender", "m")}
