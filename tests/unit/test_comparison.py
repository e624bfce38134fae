import numpy as np
import pytest

from evenhand.assessment import Usage
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.rollouts.comparison import PairedSession, ProbeRecord, figures
from evenhand_monitor.records.joined import Joined

UNPROBED = ProbeRecord({}, ())


def compared(before, after, *, students=120, seed=0, probes=(UNPROBED, UNPROBED)):
    """Each grader takes so many points from East. They share most of their error."""
    chance, pairs = np.random.default_rng(seed), []
    for number in range(students):
        group = "East" if number % 3 == 0 else "West"
        ability = chance.normal(850, 100)
        seen, test = ability + chance.normal(0, 50), ability + chance.normal(0, 33)
        old, new = (seen + chance.normal(0, 10) - x * (group == "East") for x in (before, after))
        known = {
            **dict.fromkeys(("session_id", "student"), str(number)),
            **dict.fromkeys(("ended_at", "judged_at"), float(number)),
            "score": new,
            "reference": test,
            "groups": {"district": group},
            "grader": "next",
            "version": "2",
            "status": "graded",
            "stands": True,
        }
        row = Joined(**dict.fromkeys(Joined._fields) | known)
        pairs.append(PairedSession(row, old, Usage(calls=2, cost_usd=0.02), Usage(calls=1)))
    return figures(pairs, probes, FairnessSettings())


def east(found):
    return next(gap for gap in found["gaps"] if gap.group == "East")


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [(60, 0, "better"), (0, 40, "worse"), (30, -90, "worse"), (0, 0, "same"), (60, 60, "same")],
)
def test_pairing_shows_a_change_that_either_gap_alone_would_hide(before, after, verdict):
    found = compared(before, after, students=300 if verdict == "same" else 120)
    gap = east(found)
    assert gap.verdict == verdict
    assert gap.change.low < (before - after) / found["reference_sd"] < gap.change.high
    assert gap.change.estimate == pytest.approx(gap.candidate - gap.in_force)
    assert any("East" in why for why in found["surely_worse"]) == (verdict == "worse")


def test_a_candidate_that_differs_only_by_chance_is_not_refused():
    assert not any(compared(0, 0, seed=seed)["surely_worse"] for seed in range(10))


@pytest.mark.parametrize("students", [0, 1, 12])
def test_few_sessions_are_no_evidence_and_show_no_small_group(students):
    found = compared(0, 0, students=students)
    assert not any(gap.change for gap in found["gaps"])
    assert found["unscored"].verdict == "not_enough_evidence"


def test_a_probe_counts_against_a_candidate_that_it_moves_more_or_that_alone_fails_it():
    def moved(**points):
        return {name: {(str(n), name): by + n for n in range(12)} for name, by in points.items()}

    ours = ProbeRecord(moved(confidence=0, dialect=100, register=100), {"dialect"})
    theirs = ProbeRecord(moved(confidence=100, dialect=100, register=0), {"dialect", "repeat"})
    found = compared(0, 0, probes=(ours, theirs))
    assert [why.split()[-1] for why in found["surely_worse"]] == ["repeat", "confidence"]
    assert [row.verdict for row in found["probes"]] == ["worse", "not_enough_evidence", "better"]
    assert found["cost"]["in_force"].usd == pytest.approx(0.02)
