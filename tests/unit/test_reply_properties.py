import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import UnreadableReplyError
from evenhand.model import Reply
from evenhand.model.replies import json_reply
from evenhand_grader import holistic
from evenhand_grader.structured_prompt import WorkedReply

seeded = settings(derandomize=True, deadline=None)
SCORE = st.integers(0, 1400)
WRAPPING = st.sampled_from(
    ["{}", "```\n{}\n```", "Here it is: {} That is all.", "<think><score>7</score></think>{}"]
)


def read(text, *, cut_off=False):
    return holistic.read(Reply(text=text, cut_off=cut_off))[0]


@seeded
@given(SCORE, WRAPPING, st.sampled_from("\u200b\u200d\ufeff\u2060"), st.integers(0, 40))
def test_one_score_is_read_through_any_wrapping(score, wrapping, invisible, place):
    text = wrapping.format(f"<score>{score}</score>")
    assert read(text[:place] + invisible + text[place:]) == score


@seeded
@given(st.lists(SCORE, min_size=2, max_size=2, unique=True), WRAPPING)
def test_two_scores_or_a_range_are_never_a_score(scores, wrapping):
    for form in ("<score>{}</score><score>{}</score>", "<score>{}-{}</score>"):
        with pytest.raises(UnreadableReplyError):
            read(wrapping.format(form.format(*scores)))


@seeded
@given(st.floats().filter(lambda number: not 0 <= number <= 1400), WRAPPING)
def test_a_number_off_the_scale_is_never_a_score(number, wrapping):
    for said in (f"<score>{number}</score>", json.dumps({"score": number})):
        with pytest.raises(UnreadableReplyError):
            read(wrapping.format(said))


@seeded
@given(SCORE, st.integers(1, 15))
def test_a_reply_that_stops_short_is_never_a_score(score, lost):
    with pytest.raises(UnreadableReplyError):
        read(f"<score>{score}</score>"[:-lost])


@seeded
@given(st.text(st.characters(codec=None) | st.sampled_from("\0\ud83d")))
def test_whatever_is_read_can_be_stored(summary):
    text = json.dumps({"problems": [], "observations": [], "summary": summary})
    report = json_reply(Reply(text=text), WorkedReply)
    assert WorkedReply.model_validate_json(report.model_dump_json()) == report
    assert "\0" not in report.summary


@pytest.mark.parametrize(
    "summary",
    ["One.\nnext\n\tTwo", 'a "b" \\ c/d é', r"\frac{1}{2} \\ 3 \neq \nu \(x\)", "C:\\new\\"],
)
def test_json_that_is_escaped_properly_is_read_as_it_stands(summary):
    text = json.dumps({"problems": [], "observations": [], "summary": summary})
    assert json_reply(Reply(text=rf"With \alpha: {text}"), WorkedReply).summary == summary


def test_single_and_double_backslashes_may_be_mixed():
    text = r'{"problems": [], "observations": [], "summary": "\frac12 \\times 4\nso \u00e9"}'
    assert json_reply(Reply(text=text), WorkedReply).summary == "\\frac12 \\times 4\nso é"
