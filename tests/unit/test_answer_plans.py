import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.answers.guides import read_guide
from evenhand.answers.items import Item, item_of
from evenhand.answers.plans import level_fault, subsets
from evenhand.errors import InputError
from evenhand_grader.short_answers.drafting import claims_of, drafts, guide_warnings, top_score
from evenhand_grader.short_answers.thresholds import MarkedAnswer, calibrated, error
from tests.support.answers import PUDDLE, SALT


def item(**fields):
    return Item(question_id="q", question="What does a plant need, and why?", **fields)


def sound_plan(of):
    return next(p for p in drafts(of) if not level_fault(p, of.levels, top_score(of)))


@pytest.mark.parametrize(
    ("guide", "levels"),
    [
        ("2 points: light and water\n1 point: one of them\n0 points: neither", {0, 1, 2}),
        ("Score 3 - all of it. Score 1 - some. Score 0 - none.", {0, 1, 3}),
        ("2 = light and water; 1 = either; 0 = wrong", {0, 1, 2}),
        (
            "Two points need light and water, one point is for half of that, zero for wrong.",
            {0, 1, 2},
        ),
        ("2 points for light. 2 points for water. 1 point for air.", {0, 1, 2, 3, 4, 5}),
        ("1 point each: light; water; carbon dioxide", {0, 1, 2, 3}),
        ({3: "light and water", 2: "one of them", 1: "The answer is wrong."}, {1, 2, 3}),
        ("It needs 2 things: light, and 3 cups of water.", None),
    ],
)
def test_a_guides_levels_are_read_however_they_are_written(guide, levels):
    assert read_guide(guide).levels == levels
    plan = sound_plan(item(guide=guide, reference_answer="It needs light. It needs water."))
    assert levels is None or plan.scores() == levels


def test_a_vague_level_is_shown_as_it_was_read():
    plan = sound_plan(SALT)
    assert [plan.score(met) for met in subsets(["c1", "c2"])] == [0, 1, 1, 2]
    (warning,) = guide_warnings(SALT, plan)
    assert "half of the question" in warning
    assert 'at least 1 of: "names the elements' in warning


def test_a_level_that_names_its_part_is_earned_by_that_part_alone():
    guide = {
        2: "Names light as the need and explains that leaves make sugar from it.",
        1: "Names light, but gives no reason.",
    }
    plan = sound_plan(item(guide=guide))
    assert (plan.score(["c1"]), plan.score(["c2"]), plan.score(["c1", "c2"])) == (1, 0, 2)
    assert not guide_warnings(item(guide=guide), plan)


def test_a_guide_that_only_says_complete_falls_back_on_the_reference_answer():
    guide = {2: "A complete and correct response.", 1: "Partly correct."}
    assert sound_plan(item(guide=guide, reference_answer="Light")).scores() == {0, 1, 2}
    assert not list(drafts(item(guide=guide)))


@pytest.mark.parametrize(
    ("reference", "claims"),
    [
        (
            "Yes. Black absorbs heat. White reflects it.",
            ["Yes. Black absorbs heat", "White reflects it"],
        ),
        (
            "A gas formed. [It is new. So it reacted.]",
            ["A gas formed. [It is new. So it reacted.]"],
        ),
        ("It weighs 2.5 grams.", ["It weighs 2.5 grams"]),
    ],
)
def test_a_reference_answer_is_split_into_claims_only_for_partial_credit(reference, claims):
    assert claims_of(reference) == claims
    whole, in_parts = (sound_plan(item(reference_answer=reference, max_score=n)) for n in (None, 5))
    assert ([c.text for c in whole.criteria], whole.max_score) == ([reference], 1)
    assert ([c.text for c in in_parts.criteria], in_parts.max_score) == (claims, 5)


@settings(max_examples=60, deadline=None)
@given(
    st.text("ab 12.,;()[]\n", min_size=1).filter(str.strip),
    st.dictionaries(st.integers(1, 9), st.sampled_from(["half", "names air", "?", "a or b"])),
)
def test_any_item_with_a_reference_has_a_plan_with_its_levels_and_no_deduction(reference, guide):
    plan = sound_plan(item(reference_answer=reference, guide=guide or None))
    ids = [criterion.id for criterion in plan.criteria][:6]
    assert all(plan.score(met) <= plan.score([*met, more]) for met in subsets(ids) for more in ids)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"guide": "1 point: all. 0.5 points: half."}, "half points"),
        ({"guide": {2: "x"}, "max_score": 3}, "top level"),
        ({"guide": {2: "x"}, "examples": [{"answer": "y", "score": 1}]}, "not a level"),
        (
            {
                "plan": {
                    "criteria": [{"id": "a", "text": "x"}],
                    "rule": [{"score": 1, "at_least": 1, "of": ["b"]}],
                }
            },
            "'b'",
        ),
        (
            {
                "plan": {
                    "criteria": [{"id": "a", "text": "x"}],
                    "rule": [{"score": -1, "at_least": 1}],
                }
            },
            "score",
        ),
    ],
)
def test_an_item_that_contradicts_itself_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        item_of({"id": "q", "question": "Why?", **fields})


def test_an_item_is_known_by_its_content():
    assert PUDDLE.model_copy(update={"question_id": "other"}).digest == PUDDLE.digest
    assert PUDDLE.model_copy(update={"question": "Why?"}).digest != PUDDLE.digest


def test_thresholds_move_only_to_agree_with_the_teacher():
    plan = sound_plan(PUDDLE)
    marks = [(0.9, 0.9, 2), (0.9, 0.7, 1), (0.6, 0.6, 1), (0.2, 0.6, 0)]
    marked = [MarkedAnswer({"c1": first, "c2": second}, score) for first, second, score in marks]
    fitted = calibrated(plan, marked)
    assert (error(plan, marked), error(fitted, marked)) == (3, 0)
    assert calibrated(plan, marked[:1]) == plan
