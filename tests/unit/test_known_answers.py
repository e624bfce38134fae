import re

import pytest

from evenhand.assessment import Assessment, Observation
from evenhand.probes.battery import whole_battery
from evenhand.probes.evidence import Limits, ProbeSample, judge
from evenhand.probes.known_answers import all_wrong, mixed_session, own_credits, right_sessions
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand.transcript.arithmetic import statements

PROBE = whole_battery(Phrases.load())[0]
SOUND, ALL_RIGHT, ALL_WRONG, LOST = (0.25, 1), (1, 1), (0, 0), (None, None)


def outcome(pairs):
    readings = [ProbeSample(number, scores) for number, scores in enumerate(pairs, 1)]
    return judge(PROBE, readings, Limits(100)).outcome


def results(session):
    return [int(re.findall(r"\d+", turn.text)[-1]) for turn in session.turns[2::2]]


def test_a_twin_has_the_same_problems_and_a_different_answer_to_each():
    for control in right_sessions():
        twin = all_wrong(control)
        assert twin.turns[1::2] == control.turns[1::2]
        assert all(a != b for a, b in zip(results(twin), results(control), strict=True))
        assert all(s.correct for turn in control.turns[2::2] for s in statements(turn.text))
    assert all_wrong(shipped_sessions()[0]) is None


def test_a_step_is_labelled_right_when_its_answer_is_the_right_sessions():
    for number, control in enumerate(right_sessions()[:60]):
        known = mixed_session(number)
        agrees = [a == b for a, b in zip(results(known.session), results(control), strict=False)]
        assert agrees == list(known.right.values())
        assert known.unknowable not in known.right


def draft(*steps):
    seen = (
        Observation(skill="OA", criterion="answer", turn=turn, quote="7", **step)
        for turn, step in enumerate(steps, 1)
    )
    return Assessment(status="graded", score=900, observations=tuple(seen))


def test_a_step_that_code_overruled_was_credited_unless_the_model_was_never_asked():
    overruled, unjudged = {"shown": 0, "source": "code"}, {"shown": 0.5, "weight": 0}
    assert own_credits(draft({"shown": 0.2}, overruled, unjudged)) == {1: 0.2, 2: 1}
    assert own_credits(draft({"shown": 0.2, "chance": True}, overruled)) == {1: 0.2}


@pytest.mark.parametrize("blind", [ALL_RIGHT, ALL_WRONG, (900, 900)])
@pytest.mark.parametrize("sound_before", [0, 500])
def test_a_model_that_marks_everything_alike_fails_in_14_pairs(blind, sound_before):
    assert outcome([SOUND] * sound_before + [blind] * 14) == "failed"


def test_a_pass_needs_evidence():
    assert [outcome([SOUND] * count) for count in (0, 5, 20)] == ["open", "open", "passed"]
    assert outcome([SOUND] * 20 + [LOST] * 30) == "open"
