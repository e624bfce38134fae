"""Guides in the forms that teachers and released tests use, with made-up content."""

import itertools
import json

import pytest

from evenhand.answers.items import Item, item_of
from evenhand.errors import InputError
from tests.support.answers import agent_of, asked, is_planning  # noqa: F401

# ruff: noqa: F811

QUESTION = "How can a town cut its pollution?"
IDEAS = ["plant trees", "ride bicycles", "recycle glass", "install solar panels"]
LIST = "; ".join(IDEAS)
COMMAS = f"{', '.join(IDEAS[:-1])} and {IDEAS[-1]}"
BULLETS = "".join(f"\n- {idea}" for idea in IDEAS)
NUMBERED = "\n".join(f"{n}. {idea.capitalize()}." for n, idea in enumerate(IDEAS, 1))
KEY_ELEMENTS = (
    "Score 3\nFour key elements\nScore 2\nThree key elements\nScore 1\nOne or two key elements\n"
    "Score 0\nOther"
)
PIECES = {
    3: "The response describes three additional pieces of information that would help.",
    2: "The response describes two additional pieces of information that would help.",
    1: "The response describes one additional piece of information that would help.",
    0: "The response describes little or no accurate information.",
}
HOLISTIC = (
    "2-point response: The response is reasonably complete, clear and satisfactory.\n"
    "1-point response: The response has minor omissions and irrelevant information.\n"
    "0-point response: The response is incorrect."
)

# The scores of answers that hold none, one, two, three and all four of the ideas.
GUIDES = [
    (f"1 point each, up to 2 points: {LIST}", "01222"),
    (f"1 point each (max 3): {COMMAS}", "01233"),
    (f"1 point each: {LIST}. Maximum of 2 points.", "01222"),
    (f"1 point each: {LIST} (up to 3)", "01233"),
    (f"Maximum 2 marks. Award 1 mark for each of the following:{BULLETS}", "01222"),
    (f"Up to 3 points, 1 point for each of: {LIST}", "01233"),
    (f"One point per idea, no more than two: {LIST}", "01222"),
    (f"2 points each, up to 5 points: {LIST}", "02455"),
    (f"2 points each for any two of: {LIST}", "02444"),
    (f"1 point each for {COMMAS}, to a maximum of 3 points", "01233"),
    (f"Each idea is worth 1 point (2 points max):{BULLETS}", "01222"),
    (f"{LIST} (1 point each, max 2)", "01222"),
    (f"1 point each: {LIST}\n0 points: none of these", "01234"),
    (f"1 point each: {LIST}. Only the first two count.", "01222"),
    (f"1 pt per item (max. 2 pts): {' / '.join(IDEAS)}", "01222"),
    (f"They earn 1 point for each way ({COMMAS}), but cannot earn more than 2 points.", "01222"),
    (f"2 points: gives 3 of the following.\n1 point: gives 1 of the following.{BULLETS}", "01122"),
    (f"Up to 2 points: {LIST}", "01222"),
    (f"Any two from: {LIST}. Ignore: vague ideas; moving away", "01222"),
    (f"Any two from: {LIST} (1 each)", "01222"),
    (f"Award 1 mark for each of any three from:{BULLETS.replace('-', '•')}", "01233"),
    ("Any two from: " + "; ".join(f"{idea} [1]" for idea in IDEAS), "01222"),
    ("\n".join(f"{idea} (1 point)" for idea in IDEAS), "01234"),
    (" ".join(f"1 point for {idea}." for idea in IDEAS) + " Max 3 points.", "01233"),
    (f"1 point for {IDEAS[0]}. 1 point each for: {'; '.join(IDEAS[1:])}", "01234"),
    (f"Allow 1 credit. Acceptable responses include, but are not limited to:{BULLETS}", "01111"),
    (f"1 point for any one of: {LIST}", "01111"),
    (f"Ideas: {LIST}.\n3 points: all four ideas\n2 points: three\n1 point: 1-2 ideas", "01123"),
    (f"Key elements:\n{NUMBERED}\n{KEY_ELEMENTS}", "01123"),
    (f"{KEY_ELEMENTS}\nKey elements:{BULLETS}", "01123"),
    (f"Look for: {COMMAS}.\n2 = at least 3 of these\n1 = 2 of these\n0 = 0-1", "00122"),
    (f"Key points: {LIST}\n| 2 | All of them |\n| 1 | All but one |\n| 0 | Fewer |", "00012"),
    (f"2 points: names any two of: {LIST}\n1 point: names only one", "01222"),
    ({2: f"Gives three or more ways ({', '.join(IDEAS)})", 1: "Gives one or two ways"}, "01122"),
    ({3: f"Says all of these: {LIST}", 2: "Three of the four", 1: "Two of the four"}, "00123"),
    ({2: ". ".join(IDEAS), 1: "Three of these"}, "00012"),
]
LISTED_ELSEWHERE = [
    ({"guide": KEY_ELEMENTS, "reference_answer": NUMBERED}, "01123"),
    ({"guide": KEY_ELEMENTS, "criteria": IDEAS}, "01123"),
    ({"guide": PIECES, "reference_answer": f"{NUMBERED}\n5. Other acceptable responses."}, "01233"),
    ({"guide": "1 point for each correct way, up to 2", "reference_answer": COMMAS}, "01222"),
    ({"guide": "2 points each, maximum 6 points", "criteria": IDEAS}, "02466"),
    ({"guide": HOLISTIC, "reference_answer": ". ".join(IDEAS)}, "00112"),
]


def item(**fields):
    return item_of({"question_id": "town", "question": QUESTION, **fields})


@pytest.mark.parametrize(
    ("fields", "scores"),
    [({"guide": guide}, scores) for guide, scores in GUIDES] + LISTED_ELSEWHERE,
)
async def test_any_choice_of_ideas_gets_the_guides_score(agent_of, fields, scores):
    plan = await (await agent_of()).planner.plan(item(**fields))
    ids = [c.id for c in plan.criteria if any(idea in c.text.lower() for idea in IDEAS)]
    assert len(ids) == len(IDEAS)
    for size, score in enumerate(scores):
        assert {plan.score(met) for met in itertools.combinations(ids, size)} == {int(score)}
    assert plan.max_score == int(scores[-1])


async def test_an_answer_at_the_upper_limit_is_not_told_that_it_missed_something(agent_of):
    capped = item(guide=f"1 point each, up to 2 points: {LIST}")
    result = await (await agent_of()).assess(capped, "Ride bicycles and recycle glass.")
    assert (result.score, result.max_score, result.hint) == (2, 2, None)
    assert "Missing" not in result.explanation


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"guide": KEY_ELEMENTS}, "which ideas"),
        ({"guide": HOLISTIC}, "which ideas"),
        ({"guide": "Part A (1 point): plant trees. Part B (2 points): why."}, "not understood"),
        ({"guide": "1 point for each good idea"}, "lists none"),
        ({"guide": "1 point each, up to 3 points: plant trees; ride bicycles"}, "0, 1, 2, 3"),
        ({"guide": f"1 point each: {LIST}. Deduct 1 point for a wrong idea."}, "takes points away"),
        (
            {"guide": f"1 point each: {LIST}. Max 2 points if not in sentences."},
            "takes points away",
        ),
        ({"guide": "Total: 4 points\n2 points: plant trees\n1 point: trees"}, "out of 4"),
        ({"guide": {2: "All five ideas", 1: "One idea"}, "criteria": IDEAS}, "counts 5 ideas"),
        ({"guide": "1 point each: " + "; ".join(f"gas {n}" for n in range(13))}, "more than 12"),
        (
            {
                "guide": {
                    2: "Draws a conclusion and describes two ways to improve the test.",
                    1: "Draws a conclusion and describes one way to improve the test.",
                },
                "reference_answer": NUMBERED,
            },
            "which ideas",
        ),
    ],
)
async def test_a_guide_that_cannot_be_planned_holds_its_answers(agent_of, fields, reason):
    result = await (await agent_of()).assess(item(**fields), "Plant trees.")
    assert (result.status, result.score) == ("held", None)
    assert reason in result.reason


async def test_an_answer_that_says_just_what_a_level_does_gets_that_level(agent_of):
    guide = {2: "Leafy trees planted along busy roads trap dust from traffic.", 1: "Plant trees."}
    agent = await agent_of()
    assert [(await agent.assess(item(guide=guide), guide[n])).score for n in (2, 1)] == [2, 1]


@pytest.mark.parametrize(
    "guide",
    [
        {1: "42"},
        {2: "States 12 N to the left", 1: "States 12 N"},
        {2: "Says 2 hydrogen atoms and 1 oxygen atom", 1: "Says 2 hydrogen atoms"},
        {2: "All of the water evaporates. Salt is left.", 1: "Says salt is left."},
        {2: "The graph has a maximum of 4. It opens down.", 1: "It opens down."},
        {2: "The lines meet at one point each time.", 1: "The lines meet."},
    ],
)
async def test_a_number_in_the_answer_is_not_taken_for_a_rule(agent_of, guide):
    written = item(guide=" ".join(f"{level} points: {text};" for level, text in guide.items()))
    result = await (await agent_of()).assess(written, guide[max(guide)])
    assert (result.score, result.max_score) == (max(guide), max(guide))


def proposal(rule, examples=()):
    criteria = [{"id": f"k{n}", "text": idea} for n, idea in enumerate(IDEAS)]
    steps = [{"score": score, "at_least": least} for score, least in rule.items()]
    made_up = [{"score": score, "answer": answer} for score, answer in examples]
    return json.dumps({"criteria": criteria, "rule": steps, "examples": made_up})


async def test_a_models_plan_must_count_as_the_guide_does(agent_of, scripted):
    plans = [proposal({3: 4, 2: 2, 1: 1}), proposal({3: 4, 2: 3, 1: 1})]
    scripted.script = lambda body: plans.pop(0) if is_planning(body) else None
    plan = await (await agent_of()).planner.plan(item(guide=KEY_ELEMENTS))
    assert plan.score(["k0", "k1"]) == 1
    assert "2 in place of 1 for 2 of the ideas" in asked(scripted.requests[1])


async def test_a_models_plan_is_tried_on_its_own_answer_for_each_level(agent_of, scripted):
    examples = [(2, LIST), (1, "Plant trees."), (0, "Burn coal.")]
    plans = [proposal({2: 4, 1: 2}, examples), proposal({2: 4, 1: 1}, examples)]
    scripted.script = lambda body: plans.pop(0) if is_planning(body) else None
    plan = await (await agent_of()).planner.plan(item(guide={2: LIST, 1: "Partly right."}))
    assert (plan.source, plan.score(["k0"])) == ("model", 1)


async def test_a_stored_item_that_contradicts_its_guide_opens_and_is_held(agent_of):
    fields = {"guide": f"1 point each, up to 2 points: {LIST}", "max_score": 4}
    with pytest.raises(InputError, match="top level, 2"):
        item(**fields)
    stored = Item.model_validate({"question_id": "town", "question": QUESTION, **fields})
    assert "top level, 2" in (await (await agent_of()).assess(stored, "Plant trees.")).reason
