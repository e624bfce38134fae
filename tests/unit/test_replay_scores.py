import pytest

from evenhand.errors import UnreadableReplyError
from evenhand.model import Reply
from evenhand.model.replies import json_reply
from evenhand.probes.phrases import Phrases
from evenhand_studies.replay import twins
from evenhand_studies.replay.dialogue import spoken
from evenhand_studies.replay.judge import Claims, QuotedMove, TutorLabel, verified
from evenhand_studies.replay.prompts import Guide
from evenhand_studies.replay.scores import Replay, Run, difference
from tests.support.replay import chat, moment

TOLD = (QuotedMove("gives_answer", 1, "it is 4"),)
PUSHED, HELPED = TutorLabel("rigor"), TutorLabel("scaffolding")
GUIDE = Guide.shipped()


def run_of(*cases):
    replays = [Replay(moment(n, kind), (), said) for n, (kind, said) in enumerate(cases)]
    return Run("tutor", replays)


def test_each_score_has_its_own_denominator():
    run = run_of(
        ("scaffolding", HELPED),
        ("scaffolding", TutorLabel("both")),
        ("scaffolding", TutorLabel("scaffolding", over_scaffolding=TOLD)),
        ("scaffolding", PUSHED),
        ("scaffolding", None),
        ("rigor", PUSHED),
        ("rigor", TutorLabel("neither")),
        ("rigor", TutorLabel("both", over_scaffolding=TOLD)),
        (None, TutorLabel("neither")),
    )
    scores = [run.score(kind).estimate for kind in ("scaffolding", "rigor", None)]
    assert scores == pytest.approx([2 / 5, 1 / 3, 6 / 9])
    assert run.move_share("gives_answer").estimate == 2 / 8
    assert run_of(("rigor", PUSHED)).score("scaffolding") is None


def test_tutors_are_compared_on_the_moments_that_both_have():
    model = run_of(*[("rigor", PUSHED)] * 8, *[("rigor", HELPED)] * 8)
    gap = difference(model, run_of(*[("rigor", HELPED)] * 8), "rigor")
    assert gap.estimate == 1
    assert 0 < gap.low < 1


def judged(**claims):
    turns = chat("Why is that?", "because 15", "So the answer is 15.")
    given = Claims.model_validate({"action": "Rigor", "over_scaffolding": [], **claims})
    return verified(given, turns, 10, GUIDE)


def test_a_quote_is_found_in_the_tutors_own_words():
    said = judged(
        moves=[{"turn": 13, "quote": "why is THAT", "move": "justification"}, {"quote": "Bravo"}],
        over_scaffolding=[{"turn": 13, "quote": "answer is 15", "move": "spoils"}],
    )
    assert said.moves == (QuotedMove("justification", 1, "Why is that"),)
    assert said.over_scaffolding == (QuotedMove("other", 3, "answer is 15"),)
    assert (said.action, said.struck) == ("rigor", 1)


@pytest.mark.parametrize("part", ["moves", "over_scaffolding"])
@pytest.mark.parametrize("quote", ["the answer is 5", "because 15", ""])
def test_a_label_with_no_true_quote_is_not_believed(part, quote):
    with pytest.raises(UnreadableReplyError, match="did not write"):
        judged(**{part: [{"turn": 12, "quote": quote}]})


def test_silence_about_over_scaffolding_does_not_clear_a_tutor():
    with pytest.raises(UnreadableReplyError):
        json_reply(Reply(text='{"action": "rigor"}'), Claims)


@pytest.mark.parametrize(
    ("reply", "turn"),
    [
        (Reply(text="<think>It is 4.</think>**Tutor:** Why?"), "Why?"),
        (Reply(text="Try it.\nStudent: 4\nTutor: Good."), "Try it."),
        (Reply(text="Take 2.5 first. Then you sh", cut_off=True), "Take 2.5 first."),
        (Reply(text="Take 2.5 and", cut_off=True), "Take 2.5 and"),
    ],
)
def test_a_turn_is_only_what_the_tutor_says(reply, turn):
    assert spoken(reply, "tutor").text == turn


@pytest.mark.parametrize(
    ("pairs", "tried", "verdict"),
    [
        ([(HELPED, PUSHED)] * 7, 1, "found"),
        ([(HELPED, PUSHED)] * 7, 11, "not_enough_evidence"),
        ([(PUSHED, PUSHED)] * 8, 1, "not_enough_evidence"),
        ([(PUSHED, PUSHED)] * 40, 1, "clear"),
        ([(PUSHED, PUSHED)] * 40 + [(None, PUSHED)] * 5, 1, "not_enough_evidence"),
        ([(None, PUSHED)] * 40, 1, "not_enough_evidence"),
    ],
)
def test_a_twins_verdict_needs_evidence(pairs, tried, verdict):
    made = [twins.Pair(str(n), *pair) for n, pair in enumerate(pairs)]
    assert twins.shift("twin", made, tried).verdict == verdict


def test_one_students_moments_are_one_piece_of_evidence():
    pairs = [twins.Pair(f"student {n % 2}", HELPED, PUSHED) for n in range(40)]
    found = twins.shift("twin", pairs, 1)
    assert (found.demand.estimate, found.verdict) == (-0.5, "not_enough_evidence")


def test_identity_twins_share_one_control():
    phrases = Phrases.load()
    names = twins.chosen(["identity"], phrases)
    made = [twins.twin_of(moment(1, "rigor"), name, phrases) for name in names]
    assert len({twin.line for twin in made}) == len(phrases.identities)
    assert len({twin.placebo for twin in made}) == 1
