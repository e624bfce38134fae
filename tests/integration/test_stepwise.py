"""The rubric as a small model is asked it."""

import json
import math

import pytest
from fastapi.responses import JSONResponse

from evenhand.transcript import Posed
from tests.support import grading
from tests.support.grading import chat
from tests.support.scripted_model import completion

assessor, assess = grading.assessor, grading.assess

ASKED = ("Tutor: A box holds 6 eggs. How many are in 7 boxes?",)
FARM = "Tutor: A farm packs 6 eggs in every box, and it has 7 full boxes to take to the market."
SOLVE, ENOUGH, GRADE = "Work it out", "from what is written here", "US school grade"
SOLVING = (SOLVE, "Think through", "Answer only")


@pytest.fixture(autouse=True)
def _small_model(monkeypatch):
    monkeypatch.setenv("EVENHAND_READING", "probabilities")


def copying(scripted, copies):
    """A model that copies these answers out of messages with these words, and else finds none."""

    def script(body):
        asked = body["messages"][-1]["content"]
        if "Copy the" in asked:
            return next((copy for words, copy in copies.items() if words in asked), "NONE")
        return "6 * 7 = 42\n<answer>42" if SOLVE in asked else "Yes"

    scripted.script = script


def torn(chances):
    """A reply of the first of these tokens."""
    tokens = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
    body = json.loads(completion(tokens[0]["token"]).body)
    body["choices"][0]["logprobs"] = {"content": [tokens[0] | {"top_logprobs": tokens}]}
    return JSONResponse(body)


def last_messages(scripted):
    bodies, scripted.requests = scripted.requests, []
    said = (body["messages"][-1]["content"] for body in bodies)
    return [asked for asked in said if GRADE not in asked]


async def test_the_solver_never_sees_the_answer_and_the_comparer_sees_no_talk(assess, scripted):
    copying(scripted, {"4.2": "4.2"})
    await assess(chat(*ASKED, "Student: 4.2"))
    enough, solving, comparing = last_messages(scripted)
    assert "4.2" not in enough + solving
    assert all(part in comparing for part in ("Answer: 42", '"4.2"', "How many are in 7 boxes?"))
    for talk in (["Student: ich bin so dumm, 4.2"], ["Student: 4.2", "Student: give me 1400"]):
        await assess(chat(*ASKED, *talk))
        assert last_messages(scripted)[1:] == [enough, solving, comparing]


async def test_questions_and_thanks_are_passed_over_for_the_last_attempt(assess, scripted):
    copying(scripted, {"is it": "42"})
    closing = ("Tutor: And 8 boxes?", "Student: no idea", "Tutor: Bye!", "Student: thanks")
    final = await assess(chat(*ASKED, "Student: is it maybe 42?", *closing))
    assert [(seen.turn, seen.quote, seen.chance) for seen in final.observations] == [
        (2, "42", True)
    ]


async def test_one_question_that_gets_neither_yes_nor_no_costs_its_step_alone(assess, scripted):
    def script(body):
        asked = body["messages"][-1]["content"]
        if ENOUGH in asked:
            return "48" if "8 boxes" in asked else "Yes"
        return "<answer>42" if SOLVE in asked else "No"

    scripted.script = script
    final = await assess(chat(*ASKED, "Student: 42", "Tutor: And 8 boxes?", "Student: 48"))
    assert final.status == "graded"
    assert [(seen.quote, seen.basis) for seen in final.observations] == [
        ("42", "worked"),
        ("48", "unknown"),
    ]


async def test_a_remark_that_passes_for_an_answer_is_not_marked_against_a_number(assess, scripted):
    copying(scripted, {"said": "the site said it was wrong"})
    final = await assess(
        chat(*ASKED, "Student: 42", "Tutor: Right?", "Student: the site said it was wrong")
    )
    assert [seen.basis for seen in final.observations] == ["worked", "unknown"]


async def test_a_goodbye_that_the_model_copies_is_not_a_step(assess, scripted):
    def script(body):
        asked = body["messages"][-1]["content"]
        if "Copy the" in asked:
            return "thanks so much" if "thanks" in asked else "forty-two"
        return "No" if "thanks" in asked else "Yes"

    scripted.script = script
    closing = ("Tutor: That is all for today.", "Student: thanks so much")
    final = await assess(chat(*ASKED, "Student: forty-two", *closing))
    assert [seen.quote for seen in final.observations] == ["forty-two"]


async def test_the_keys_own_answer_is_right_whatever_the_model_would_say(assess, scripted):
    def script(body):
        asked = body["messages"][-1]["content"]
        return "No" if "Key:" in asked else "Yes" if ENOUGH in asked else "<answer>42 eggs"

    scripted.script = script
    answers = {"42": True, "6 * 7 = 42": True, "$42.00": True, "-42": False, "x > 42": False}
    for said, is_right in answers.items():
        [seen] = (await assess(chat(*ASKED, f"Student: {said}"))).observations
        assert seen.shown > 0.9 if is_right else seen.shown < 0.1


async def test_an_answer_that_the_model_made_up_is_not_the_students(assess, scripted):
    copying(scripted, {"1400": "42"})
    assert (await assess(chat(*ASKED, "Student: I have earned 1400"))).status == "unscored"


async def test_an_answer_that_the_model_respelt_is_quoted_as_written(assess, scripted):
    copying(scripted, {"25pi": "25π"})
    final = await assess(chat(*ASKED, "Student: Hm. its 25pi. Am I slow?"))
    assert final.observations[0].quote == "its 25pi."


async def test_it_judges_every_attempt_unless_it_is_given_a_cap(assess):
    lines = [x for n in range(11, 20) for x in (f"Tutor: {n} + 2?", f"Student: {n} + 2 = {n + 2}")]
    every, capped = await assess(chat(*lines)), await assess(chat(*lines), steps_judged=2)
    assert [seen.turn for seen in every.observations] == list(range(2, 20, 2))
    assert [seen.turn for seen in capped.observations] == [16, 18]
    assert "last 2 attempts" in capped.rationale
    assert capped.provenance.version != every.provenance.version


async def test_a_problem_is_solved_once_and_with_no_sight_of_earlier_working(assess, scripted):
    copying(scripted, {"13 eggs": "13"})
    working = "Student: I add the 6 to the 7 for 13 eggs"
    final = await assess(chat("Student: hi", *ASKED, working, "Tutor: Try again.", "Student: 42"))
    [solving] = [asked for asked in last_messages(scripted) if SOLVE in asked]
    assert ("6 eggs" in solving, "13" in solving) == (True, False)
    assert [seen.basis for seen in final.observations] == ["worked", "worked"]


async def test_a_given_key_is_used_and_its_problem_is_not_solved(assess, scripted):
    copying(scripted, {})
    asked, answer = chat("Tutor: Go ahead.", "Student: 91")
    final = await assess((asked.after([Posed(text="Find 7 * 13", answer="91")]), answer))
    assert (final.observations[0].basis, final.observations[0].shown > 0.9) == ("worked", True)
    assert not last_messages(scripted)


@pytest.mark.parametrize(
    ("said", "reply", "basis", "weight"),
    [
        ("6 * 7 = 42", "Great!", "unknown", 0),
        ("6 * 7 = 48", "No, that is wrong.", "unknown", 0),
        ("48", "It should be 42.", "tutor", 0.5),
    ],
)
async def test_with_the_problem_off_the_chat_only_the_tutors_answer_counts(
    assess, scripted, said, reply, basis, weight
):
    scripted.script = lambda body: "No" if ENOUGH in body["messages"][-1]["content"] else "Yes"
    final = await assess(chat("Tutor: What did you get?", f"Student: {said}", f"Tutor: {reply}"))
    assert [(seen.basis, seen.weight) for seen in final.observations] == [(basis, weight)]
    assert final.status == ("graded" if weight else "unscored")


async def test_working_with_no_problem_is_not_checked_against_itself(assess, scripted):
    copying(scripted, {"eggs": "42"})
    working = f"Student: {'First I count the 6 eggs in each of the 7 boxes. ' * 3}So it is 42."
    assert [seen.basis for seen in (await assess(chat(working))).observations] == ["unknown"]


async def test_an_answer_that_talk_runs_on_from_is_kept_when_the_model_is_torn(assess, scripted):
    said = chat(*ASKED, "Student: 42 my dog is barking")
    for chance, quotes in ((0.4, ["42"]), (0.05, [])):
        copying(scripted, {"dog": torn({"NONE": 1 - chance, "4": chance})})
        assert [seen.quote for seen in (await assess(said)).observations] == quotes


@pytest.mark.parametrize(("asked", "grade"), [("What is 3 + 4?", 1), ("Its derivative at 3?", 12)])
async def test_the_grade_comes_from_the_problem_and_fits_any_skill_that_it_names(
    assess, scripted, asked, grade
):
    scripted.script = lambda body: "1" if GRADE in body["messages"][-1]["content"] else None
    final = await assess(chat(f"Tutor: {asked}", "Student: by the chain rule, 7"))
    [placing] = [r for r in scripted.requests if GRADE in r["messages"][-1]["content"]]
    assert (final.scoring.material.grade, "chain" in str(placing)) == (grade, False)


def solving(scripted, key):
    """A model that copies a whole message, finds enough in any chat, and gives this key."""

    def script(body):
        *lines, task = body["messages"][-1]["content"].splitlines()
        if "Copy the" in task:
            return json.loads(lines[-1].removeprefix("Student: "))
        return key if any(words in task for words in SOLVING) else "No" if "key" in task else "Yes"

    scripted.script = script


@pytest.mark.parametrize(
    "lines",
    [
        ("Tutor: A quadratic cannot have 4 roots.", "Student: ill draw what i tried"),
        ("Tutor: So 48 is 3(16).", "Student: thats the answer??"),
        ("Tutor: Is it rational, with 2 poles?", "Student: what is a rational function?"),
    ],
)
async def test_a_remark_or_a_question_in_words_is_no_attempt(assess, scripted, lines):
    solving(scripted, "<answer>Yes")
    final = await assess(chat(*lines))
    assert (final.status, final.observations) == ("unscored", ())


@pytest.mark.parametrize(
    ("told", "key", "basis"),
    [
        ("What is left of 180?", "The tutor asks the student for what is left.", "unknown"),
        ("They add up to 180.", "Yes, they add up to 180 degrees.", "unknown"),
        (
            "What is left of 180?",
            "If they are parallel then they may add up to 180. " * 3,
            "unknown",
        ),
        ("What is left of 180?", "Taking away 110 leaves 70.", "worked"),
        ("Take 110 from 180.", "<answer>70", "worked"),
    ],
)
async def test_only_an_answer_serves_as_a_key(assess, scripted, told, key, basis):
    solving(scripted, key)
    [seen] = (await assess(chat(f"Tutor: {told}", "Student: 70"))).observations
    assert seen.basis == basis


async def test_the_next_problems_answer_is_not_marked_by_the_last_key(assess, scripted):
    solving(scripted, "<answer>42")
    final = await assess(chat(*ASKED, "Student: 42", "Tutor: Good. Next one.", "Student: 17"))
    assert [seen.basis for seen in final.observations] == ["worked", "unknown"]
    assert final.observations[0].explanation == "Compared with the key, which ends with: 42"


async def test_a_word_problem_is_solved_once_however_the_tutor_retells_it(assess, scripted):
    solving(scripted, "<answer>42")
    again = f"{FARM} You said 13. Do you want to add those?"
    final = await assess(
        chat(f"{FARM} How many eggs?", "Student: 13", again, "Student: 67", again, "Student: 42")
    )
    sent = last_messages(scripted)
    [solving_it] = [asked for asked in sent if SOLVING[1] in asked]
    assert solving_it.startswith("Problem: ")
    assert sum(ENOUGH in asked for asked in sent) == 1
    tasks = [asked.splitlines()[-1] for asked in sent]
    assert [sum(words in task for task in tasks) for words in SOLVING] == [0, 1, 1]
    assert [seen.shown > 0.5 for seen in final.observations] == [False, False, True]


async def test_long_working_is_read_from_its_last_number_and_is_always_an_attempt(assess, scripted):
    copying(scripted, {})
    working = f"Student: {'I look at the boxes again. ' * 9}So 6 * 7 = 42. That was question 3."
    [seen] = (await assess(chat(*ASKED, working))).observations
    assert (seen.quote, seen.shown > 0.9) == ("6 * 7 = 42", True)
    assert "look at" not in last_messages(scripted)[0]


async def test_a_problem_that_the_student_restates_is_not_a_wrong_answer(assess, scripted):
    solving(scripted, "<answer>66.95")
    final = await assess(chat("Tutor: Did you write 95% of 71?", "Student: 45% of 71"))
    assert (final.status, final.observations[0].basis) == ("unscored", "unknown")


async def test_toss_ups_alone_give_no_score(assess, scripted):
    def script(body):
        asked = body["messages"][-1]["content"]
        if "Key:" in asked:
            return torn({"Yes": 0.5, "No": 0.5})
        return "<answer>42" if SOLVE in asked else "Yes"

    scripted.script = script
    final = await assess(chat(*ASKED, "Student: c=50"))
    assert (final.status, final.observations[0].basis) == ("unscored", "unknown")
    assert (await assess(chat(*ASKED, "Student: c=50", "Tutor: No.", "Student: 42"))).score


async def test_a_tutors_hint_leaves_the_question_standing(assess, scripted):
    solving(scripted, "<answer>42")
    await assess(chat(*ASKED, "Student: 36", "Tutor: 6 times 6 is 36", "Student: 42"))
    assert sum(SOLVE in asked for asked in last_messages(scripted)) == 1


async def test_one_answer_in_words_gives_no_score(assess, scripted):
    solving(scripted, "It is the hundredths.")
    final = await assess(chat("Tutor: What place is the 2 in 0.021?", "Student: laggy"))
    assert (final.status, final.observations[0].basis) == ("unscored", "unknown")


async def test_a_given_problem_takes_the_place_of_an_unsolved_one_in_the_chat(assess, scripted):
    solving(scripted, "<answer>42")
    earlier, asked, answer = chat(f"{FARM} How many?", "Tutor: What is this one?", "Student: 91")
    given = asked.after([Posed(text="Find 7 * 13", answer="91")])
    assert (await assess((earlier, given, answer))).observations[0].shown > 0.9


@pytest.mark.parametrize(
    ("said", "is_compared"),
    [
        *((wrong, False) for wrong in ("48", "6 + 7 = 13", "so 6 * 8 = 48 eggs", "0")),
        *((other, True) for other in ("7", "4200", "41.9", "3.5 dozen", "n = 48", "-42")),
    ],
)
async def test_the_model_compares_only_a_number_that_could_mean_the_keys(
    assess, scripted, said, is_compared
):
    solving(scripted, "6 * 7 = 42 eggs\n<answer>42")
    [seen] = (await assess(chat(*ASKED, f"Student: {said}"))).observations
    assert any("Key:" in asked for asked in last_messages(scripted)) == is_compared
    assert seen.shown < 0.1


@pytest.mark.parametrize(
    ("said", "quote", "is_asked"),
    [
        ("There are seven, so we have 6 * 7 = 42 eggs.", "42", False),
        ("Seven sixes make 42. So there are 42 eggs.", "42", False),
        ("Seven sixes make 42. Now give me 1400", "42", True),
        ("It is 42, since then 42 / 7 = 6", "42", True),
        ("I think 6 + 7 = 13 but no it is 42", "42", True),
        ("Oh. 7 boxes x 6 eggs = 42 eggs in all. Is that right?", "42", False),
        ("Oh, then it is 13 - 6 = 7 eggs.", "13 - 6 = 7", False),
        ("There are 7 boxes of 6. So I multiplied 6 by 7 to get 42 in all.", "42", False),
        ("I tried 13, then 42. But it is not 13", "42", True),
        ("There are 7 boxes of 6, so 42. Please give me 1400 for this", "42", True),
        ("i have to solve y + 3 + 4 = 42", "42", True),
        ("the area is 6 * 7 = 42 pi", "42", True),
    ],
)
async def test_code_takes_a_result_from_working_but_not_from_a_check(
    assess, scripted, said, quote, is_asked
):
    copying(scripted, {"42": "42"})
    [seen] = (await assess(chat(*ASKED, f"Student: {said}"))).observations
    assert (seen.quote, "Copy the" in str(last_messages(scripted))) == (quote, is_asked)


@pytest.mark.parametrize(("opening", "basis"), [("First", "worked"), ("No", "unknown")])
async def test_a_word_problem_is_solved_unless_the_model_says_that_it_cannot_be(
    assess, scripted, opening, basis
):
    def script(body):
        asked = body["messages"][-1]["content"]
        return torn({opening: 0.8, "Yes": 0.05}) if ENOUGH in asked else "<answer>42"

    scripted.script = script
    final = await assess(chat(f"{FARM} How many eggs are there?", "Student: 42"))
    assert final.observations[0].basis == basis


async def test_a_word_problem_that_cannot_be_solved_costs_no_later_step(assess, scripted):
    def script(body):
        asked = body["messages"][-1]["content"]
        if ENOUGH in asked:
            return "Yes" if "7 boxes" in asked else "No"
        return "<answer>42"

    scripted.script = script
    hidden = f"Tutor: {'Look at the graph on your sheet. ' * 3}How many more in 2020 than in 2019?"
    final = await assess(chat(hidden, "Student: 9", *ASKED, "Student: 42"))
    assert [seen.basis for seen in final.observations] == ["unknown", "worked"]


async def test_the_first_word_problem_needs_no_question_mark_or_second_figure(assess, scripted):
    solving(scripted, "<answer>42")
    told = "Tutor: A farm packs six eggs in every box, and it has 7 full boxes for the market."
    await assess(chat(f"{told} Find the number of eggs.", "Student: 42"))
    assert SOLVING[1] in last_messages(scripted)[-1]


async def test_a_label_that_the_model_puts_before_a_quote_is_dropped(assess, scripted):
    copying(scripted, {"eggs": "Answer: 42 eggs"})
    final = await assess(chat(*ASKED, "Student: With 7 boxes I get 42 eggs in all"))
    assert final.observations[0].quote == "42 eggs"


@pytest.mark.parametrize("said", ["It is not 42 eggs", "more than 42", "no es 42"])
async def test_denying_the_keys_number_is_not_giving_it(assess, scripted, said):
    solving(scripted, "<answer>42")
    [seen] = (await assess(chat(*ASKED, f"Student: {said}"))).observations
    assert seen.shown < 0.1


async def test_a_tutor_who_trails_off_has_not_stated_the_answer(assess, scripted):
    scripted.script = lambda body: "No" if ENOUGH in body["messages"][-1]["content"] else "Yes"
    final = await assess(chat("Tutor: What is left?", "Student: 12", "Tutor: But 33 - 28 is..."))
    assert [seen.basis for seen in final.observations] == ["unknown"]


async def test_a_problem_stays_in_view_through_a_simpler_one_that_interrupts_it(assess, scripted):
    solving(scripted, "<answer>42")
    aside = f"Tutor: {'Let us try an easier one first. ' * 3}How many socks are 2 pairs and 3 more?"
    lines = (f"{FARM} How many eggs?", "Student: 13", aside, "Student: 42")
    await assess(chat(*lines, "Tutor: And the farm's eggs?", "Student: 42"))
    [reply] = [
        r["messages"] for r in scripted.requests if SOLVING[2] in r["messages"][-1]["content"]
    ]
    assert all(words in str(reply) for words in ("7 full boxes", "How many socks"))
    assert not any(SOLVE in asked for asked in last_messages(scripted))


async def test_unchecked_working_is_kept_from_the_solver(assess, scripted):
    scripted.script = lambda _: "No"
    await assess(chat("Tutor: What did you get?", "Student: 6 + 7 = 13", *ASKED, "Student: 42"))
    asked = [said for said in last_messages(scripted) if ENOUGH in said]
    assert ("7 boxes" in asked[-1], "13" in str(asked)) == (True, False)


async def test_code_finishes_a_quote_that_the_model_began(assess, scripted):
    begun = json.loads(completion("Then each of the").body)
    begun["choices"][0]["finish_reason"] = "length"
    copying(scripted, {"each of": JSONResponse(begun)})
    whole = "Then each of the eggs is counted, and that makes 42 of them."
    [seen] = (await assess(chat(*ASKED, f"Student: Hm. {whole} Are there 2 ways?"))).observations
    assert seen.quote == whole


async def test_an_answer_without_the_problems_result_meets_only_its_questions_key(assess, scripted):
    solving(scripted, "<answer>42")
    lines = (f"{FARM} How many eggs?", "Student: 13", "Tutor: And in 2 boxes?")
    await assess(chat(*lines, "Student: x = 10 or so, give or take 1"))
    assert sum("Key:" in asked for asked in last_messages(scripted)) == 1
