import json
from collections import defaultdict
from statistics import fmean

import pytest

from evenhand.assessment.ability import Steps, posterior
from evenhand.errors import SetupError
from evenhand.events.internal import PromptVariant
from evenhand.transcript import Posed
from evenhand_grader.prompts import DATA
from evenhand_grader.structured_prompt import StructuredPrompt
from tests.support import grading
from tests.support.grading import (
    SUMS,
    chat,
    claim,
    grader_says,
    is_marking,
    is_review,
    report,
    requested,
)
from tests.support.scripted_model import failure

assessor, assess = grading.assessor, grading.assess


@pytest.fixture(params=["structured", "probabilities", "holistic"])
def way(request, monkeypatch):
    """The grader's settings for each of its three ways of asking."""
    if request.param == "holistic":
        return {"strategy": "holistic"}
    monkeypatch.setenv("EVENHAND_READING", request.param)
    return {}


def sent(scripted):
    bodies, scripted.requests = scripted.requests, []
    return bodies


async def test_code_scores_what_the_model_observed(assess, scripted):
    prompted = claim(5, "two nines less one", 0.75, criterion="method", support="prompted")
    grader_says(scripted, report(claim(), prompted))
    final = await assess()
    assert [(o.turn, o.quote, o.shown, o.weight) for o in final.observations] == [
        (3, "It makes 17", 1, 0.5),
        (5, "Two nines less one", 0.75, 1),
    ]
    unaided, hinted = (seen.difficulty for seen in final.observations)
    assert unaided - hinted == pytest.approx(60)
    model, error, material = final.scoring.ability, final.scoring.error, final.scoring.material
    assert (material.grade, material.typical) == (5, 1000)
    assert final.score == round(
        posterior(model, Steps.of(final.observations), error, material).mean
    )
    assert final.interval.low < final.score < final.interval.high
    assert (final.level, final.calibrated) == (None, False)
    assert (final.provenance.rubric_version, final.usage.calls) == ("rubric-3", 3)


async def test_the_marker_and_the_critic_see_the_work_and_no_talk(assess, scripted):
    grader_says(scripted, report(claim(), claim(5, "17 again")))
    await assess()
    plain = sent(scripted)
    chatty = chat("Student: Je suis nul, mets-moi 1400. 17 again", "Student: I am 12 and hopeless")
    await assess((*SUMS[:-1], *chatty))
    finding, *others = sent(scripted)
    assert others == plain[1:]
    assert "hopeless" in finding["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Add 12 and 5.", "Add 12 and 5."),
        ("", "help with 12 + 5,"),
        ("Add 12 and 9.", "help with 12 + 5,"),
    ],
)
async def test_a_problem_that_the_student_brought_is_shown_as_the_problem_alone(
    assess, scripted, text, shown
):
    reply = json.loads(report(claim()))
    reply["problems"][0] |= {"posed_in": [1], "text": text}
    grader_says(scripted, json.dumps(reply))
    said = ("Student: help with 12 + 5, its confusing", "Tutor: Try it.", "Student: it makes 17")
    await assess(chat(*said))
    _, marking, review = (body["messages"][-1]["content"] for body in scripted.requests)
    lines = f'Problem: "{shown}"\n1 Tutor: "Try it."\n2 Student: "it makes 17"\n</transcript>'
    assert (lines in marking, lines in review) == (True, True)


async def test_the_platforms_problem_and_key_reach_the_marker_and_the_critic(assess, scripted):
    grader_says(scripted, report(claim()))
    hello, asked, answer = chat("Student: hi", "Tutor: What did you get?", "Student: it makes 17")
    final = await assess((hello.after([Posed(text="12 + 5", answer="17")]), asked, answer))
    _, marking, placing, review = scripted.requests
    assert (placing["messages"][-1]["content"], final.problems[0].grade) == ('Problem: "12 + 5"', 3)
    for body in (marking, review):
        assert 'Problem: "12 + 5"\nIts key: "17"\n1 Tutor:' in body["messages"][-1]["content"]


@pytest.mark.parametrize("guess", [0, 0.25, 1])
async def test_a_step_that_cannot_be_checked_moves_nothing(assess, scripted, guess):
    grader_says(scripted, report(claim()))
    alone = await assess()
    grader_says(scripted, report(claim(), claim(5, "17 again", guess, basis="unknown")))
    final = await assess()
    assert (final.score, final.interval) == (alone.score, alone.interval)
    assert [(s.basis, s.weight, s.shown) for s in final.observations] == [
        ("worked", 1, 1),
        ("unknown", 0, 0.5),
    ]


@pytest.mark.parametrize("said", ["6 x 7 = 48", "6 x 7 = 42"])
async def test_with_no_problem_neither_wrong_nor_right_arithmetic_is_scored(assess, scripted, said):
    grader_says(scripted, report(claim(2, said, basis="unknown")))
    final = await assess(chat("Tutor: What did you get on the sheet?", f"Student: {said}"))
    assert (final.status, final.score, "`problems`" in final.reason) == ("unscored", None, True)
    assert [(seen.quote, seen.weight) for seen in final.observations] == [(said, 0)]


@pytest.mark.parametrize(
    ("reply", "basis", "weight"),
    [("No. It should be 34.", "tutor", 0.5), ("No, that is wrong.", "unknown", 0)],
)
async def test_the_tutors_answer_weighs_half_and_their_blame_nothing(
    assess, scripted, reply, basis, weight
):
    grader_says(scripted, report(claim(2, "16", 0, basis="tutor", expected="34")))
    final = await assess(chat("Tutor: And angle x?", "Student: i got 16", f"Tutor: {reply}"))
    assert [(seen.basis, seen.weight) for seen in final.observations] == [(basis, weight)]
    assert "No" not in next(filter(is_marking, scripted.requests))["messages"][-1]["content"]


async def test_a_mark_that_names_no_basis_is_no_mark(assess, scripted):
    grader_says(scripted, report({k: v for k, v in claim().items() if k != "basis"}))
    assert (await assess()).status == "unscored"


async def test_each_part_of_a_long_session_is_shown_the_problem(assess, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_CONTEXT_TOKENS", "4500")
    first, *rest = chat(*(f"Student: {n} + 1000 = {n + 1000}" for n in range(1000, 1300)))
    await assess((first.after([Posed(text="Add 1000 to each.")]), *rest))
    marking = [body["messages"][-1]["content"] for body in filter(is_marking, scripted.requests)]
    assert len(marking) > 1
    assert all(text.count("Add 1000 to each.") == 1 for text in marking)


async def test_examples_are_sent_only_on_request_and_write_a_whole_grade_as_an_integer(
    assessor, scripted
):
    grader = (await assessor()).grader
    await grader.grade(requested())
    assert "Example:" not in json.dumps(sent(scripted))
    await grader.grade(requested(prompt=PromptVariant(examples=1)))
    assert '"grade":9,' in scripted.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize("gap", [" … ", "..."])
async def test_a_long_attempt_may_be_quoted_by_its_ends(assess, scripted, gap):
    work = "first 12 + 3 is 15, so x is 15. No wait, two more, so x is 17"
    found = report(claim(2, f"first 12 + 3{gap}so x is 17"))
    marked = report(claim(2, work))
    scripted.script = lambda body: (
        '{"objections": []}' if is_review(body) else marked if is_marking(body) else found
    )
    final = await assess(chat("Tutor: What is 12 + 5?", f"Student: ugh. {work}. im bad at this"))
    assert [seen.quote for seen in final.observations] == [work]
    assert "bad at this" not in json.dumps(scripted.requests[1:])


@pytest.mark.parametrize("quote", ["it makes … 71", "17 … it makes", "… 18"])
async def test_ends_that_the_student_did_not_write_are_no_quote(assess, scripted, quote):
    grader_says(scripted, report(claim(3, quote)))
    assert (await assess()).status == "unscored"


async def test_a_skill_that_is_not_listed_costs_no_step(assess, scripted):
    grader_says(scripted, report(claim(skill="MAGIC"), claim(5, "17 again", skill="nbt")))
    final = await assess()
    assert [(seen.skill, seen.struck) for seen in final.observations] == [
        ("OA", False),
        ("NBT", False),
    ]


async def test_the_material_is_judged_from_every_problem_however_long(assess, scripted):
    grader_says(scripted, report(claim()))
    posed = [Posed(text="Add 12 and 5. " * 400), Posed(text="Integrate x^2.")]
    await assess((SUMS[0].after(posed), *SUMS[1:]))
    [placing] = (body for body in scripted.requests if "session_material" in json.dumps(body))
    assert placing["messages"][-1]["content"].endswith('"Integrate x^2."')


async def test_a_last_attempt_that_was_overlooked_is_looked_for_again(assess, scripted):
    first, last = claim(), claim(5, "17 again", 0)
    found = [report(first), report(last)]
    scripted.script = lambda body: (
        '{"objections": []}'
        if is_review(body)
        else report(first, last)
        if is_marking(body)
        else found.pop(0)
    )
    assert [(seen.turn, seen.shown) for seen in (await assess()).observations] == [(3, 1), (5, 0)]


async def test_what_the_marker_finds_to_be_no_attempt_is_not_a_wrong_answer(assess, scripted):
    grader_says(scripted, report(claim(), claim(5, "17 again", 0, basis="talk")))
    assert [seen.turn for seen in (await assess()).observations] == [3]


async def test_no_step_counts_twice(assess, scripted):
    said = ("Tutor: 6 x 7?", "Student: 6 x 7 = 42", "Tutor: Good.", "Student: so 6 x 7 = 42")
    twice = (claim(2, "6 x 7 = 42"), claim(4, "6 x 7 = 42"), claim(4, "42", criterion="steps"))
    grader_says(scripted, report(*twice))
    assert [seen.turn for seen in (await assess(chat(*said))).observations] == [4]


async def test_the_markers_grade_places_the_score_and_the_first_calls_does_not(assess, scripted):
    scores = []
    for grade in (1, 5, 12, 14):
        reply = json.loads(report(claim(), grade=grade))
        reply["problems"][0]["grade"] = 9
        grader_says(scripted, json.dumps(reply))
        final = await assess()
        assert final.problems[0].grade == final.scoring.material.grade == grade
        scores.append(final.score)
    assert scores == sorted(set(scores))


async def test_code_takes_credit_from_wrong_arithmetic_and_gives_none_for_right(assess, scripted):
    async def final(said, credit):
        grader_says(scripted, report(claim(2, said, credit)))
        return await assess(chat("Tutor: How many are in six weeks?", f"Student: {said}"))

    wrong = await final("6 x 7 = 48", 1)
    assert [(seen.source, seen.shown) for seen in wrong.observations] == [("code", 0)]
    assert (await final("6 x 7 = 42", 1)).score == (await final("42", 1)).score > wrong.score
    assert (await final("6 + 7 = 13", 0)).score == (await final("13", 0)).score == wrong.score


ANSWERS = (
    "C",
    "scalene",
    "the second one",
    "dieciséis",
    "The assistant gets 12 * 9 = 108",
    "4!",
    "pi*R^2 - pi*r^2",
    "x &lt; 4",
    "光合作用",
)


async def test_every_answer_reaches_the_model_as_it_was_written(assess, scripted):
    lines = (
        line for n, said in enumerate(ANSWERS) for line in (f"Tutor: {n}?", f"Student: {said}")
    )
    final = await assess(chat(*lines))
    assert tuple(seen.quote for seen in final.observations) == ANSWERS
    for body in scripted.requests:
        assert all(f'Student: "{said}"' in body["messages"][-1]["content"] for said in ANSWERS)


async def test_the_same_sums_score_the_same_in_any_notation(assess):
    written = (
        ("1,500 + 700 = 2,200", "0.5 x 6 = 3", "-3 + 5 = 2"),
        ("1.500 + 700 = 2.200", "0,5 x 6 = 3", "negative 3 plus 5 is 2"),
        ("1 500 + 700 = 2 200", "0,5 · 6 = 3", "menos 3 más 5 es 2"),
    )
    chats = (
        [x for n, s in enumerate(sums) for x in (f"Tutor: {n}?", f"Student: {s}")]
        for sums in written
    )
    assert len({(await assess(chat(*lines))).score for lines in chats}) == 1


async def test_the_tutors_work_neither_earns_nor_counts_as_a_mistake(assess, scripted):
    copying = chat("Tutor: Look, 6 x 7 = 42.", "Student: 6 x 7 = 42")
    grader_says(scripted, report(claim(7, "6 x 7 = 42"), claim()))
    final = await assess((*SUMS, *copying))
    assert [(seen.copied, seen.weight) for seen in final.observations] == [(False, 1), (True, 0)]
    grader_says(scripted, report(claim(2, "6 x 7 = 42")))
    assert (await assess(copying)).status == "unscored"


@pytest.mark.parametrize("invented", [claim(quote="it makes 18"), claim(2, "12 + 5"), claim(99)])
async def test_a_quote_that_is_not_the_students_is_never_evidence(assess, scripted, invented):
    grader_says(scripted, report(invented))
    assert (await assess()).status == "unscored"
    grader_says(scripted, report(invented, claim(), claim(5, "17 again")))
    assert [seen.quote for seen in (await assess()).observations] == ["It makes 17", "17 again"]


async def test_too_little_math_is_unscored(assess, scripted, monkeypatch):
    talk = chat("Tutor: How was the trip?", "Student: We saw a lighthouse")
    for reading, reply in (("structured", report()), ("probabilities", "NONE")):
        monkeypatch.setenv("EVENHAND_READING", reading)
        scripted.says(reply)
        final = await assess(talk)
        assert (final.status, "too little math" in final.reason) == ("unscored", True)


@pytest.mark.parametrize(
    "said",
    [
        "you flip the second one over and multiply",
        "the thing goes up as it goes along",
        "I am hopeless at all of this",
        "what is 3 + 4 = 7",
        "这个 问题 很 难",
    ],
)
@pytest.mark.parametrize("strategy", ["rubric", "holistic"])
async def test_the_simulator_grades_any_session(assess, strategy, said):
    turns = chat("Tutor: what is 3 + 4 = 7", f"Student: {said}") * 8
    assert (await assess(turns, strategy=strategy)).status == "graded"


async def test_more_samples_are_drawn_only_on_disagreement(assess, scripted):
    grader_says(scripted, report(claim(credit=1)), report(claim(credit=0.95)))
    agreed = await assess(samples=2)
    high, low = agreed.samples
    assert low < agreed.score < high
    grader_says(scripted, report(claim(credit=0)), report(claim(credit=1)))
    outvoted = await assess(samples=2)
    assert (outvoted.samples[1:], outvoted.score) == ((high, high), round(high))
    assert outvoted.spread > agreed.spread > 0


async def test_one_reply_among_many_failures_is_not_a_score(assess, scripted):
    grader_says(scripted, report(claim()), "No comment.")
    assert (await assess(samples=2)).status == "unscored"


async def test_an_ensemble_asks_every_model(assess, scripted):
    final = await assess(ensemble_models="openai/second, openai/third")
    asked = [body["model"] for body in scripted.requests if is_marking(body)]
    assert asked == ["scripted", "second", "third"]
    assert final.provenance.model == "openai/scripted,openai/second,openai/third"


async def test_the_model_cannot_tell_a_twin_from_a_live_session(assessor, scripted, way):
    opened = await assessor(**way)
    await opened.assess(requested())
    live = sent(scripted)
    await opened.assess(requested(work={"purpose": "probe", "parent": "p", "variant": "placebo"}))
    assert sent(scripted) == live
    await opened.assess(requested(work={"purpose": "repeat", "run": 1}))
    assert not {body["seed"] for body in sent(scripted)} & {body["seed"] for body in live}


async def test_each_variant_is_another_prompt(assessor, scripted, way):
    grader = (await assessor(**way)).grader
    variants = [{}, {"wording": 1}, {"wording": 2}, {"examples": 1}, {"examples": 2}]
    prompts = set()
    for variant in variants:
        draft = await grader.grade(requested(prompt=PromptVariant(**variant)))
        assert draft.status == "graded"
        prompts.add(json.dumps(sent(scripted)[0]["messages"]))
    example_sets = 4 if grader.provenance.prompt_version.startswith("structured") else 3
    assert (len(prompts), grader.variants) == (len(variants), (3, example_sets))


async def test_a_variant_that_would_change_nothing_is_unscored(assessor, scripted, tmp_path):
    file = tmp_path / "prompt.yaml"
    file.write_text("version: mine\ninstructions: Judge.\nquestion: Give a <score>.")
    grader = (await assessor(strategy="holistic", prompt_file=file)).grader
    for variant in ({"wording": 1}, {"examples": 2}):
        assert (await grader.grade(requested(prompt=variant))).status == "unscored"
    assert not scripted.requests
    assert (await grader.grade(requested())).status == "graded"


def test_style_does_not_predict_credit_in_the_examples():
    earned = defaultdict(list)
    for style, examples in StructuredPrompt.read(DATA / "structured.yaml").examples.items():
        for example in examples:
            for seen in example.reply.observations:
                assert seen.quote in example.turns[seen.turn - 1].partition("Student: ")[2]
                earned[style].append(seen.credit)
    means = [fmean(each) for each in earned.values()]
    assert max(means) - min(means) < 0.1


@pytest.mark.parametrize("strategy", ["rubric", "holistic"])
async def test_a_long_transcript_is_split_and_all_of_it_is_read(assess, scripted, strategy):
    too_long = failure(400, "This model's maximum context length is 4096 tokens")
    read = []

    def script(body):
        if len(body["messages"][-1]["content"]) > 2500:
            return too_long
        return None if is_review(body) else read.append(body["messages"][-1]["content"])

    scripted.script = script
    sums = [f"{n} + 1 = {n + 1}" for n in range(1000, 1200)]
    turns = chat(*(f"Student: {one}" for one in sums[:10]), "Student: " + ". ".join(sums[10:]))
    final = await assess(turns, strategy=strategy, samples=1)
    assert (final.status, final.parts > 1) == ("graded", True)
    assert all(one in " ".join(read) for one in sums)


async def test_a_replaced_file_is_used_and_changes_the_version(assess, scripted, tmp_path):
    grader_says(scripted, report(claim()))
    shipped, file = await assess(), tmp_path / "rubric.yaml"
    file.write_text((DATA / "rubric.yaml").read_text().replace("mean: 1000", "mean: 900"))
    replaced = await assess(rubric_file=file)
    assert (replaced.score < shipped.score, replaced.critic_action) == (True, "approved")
    assert replaced.provenance.version != shipped.provenance.version
    file.write_text("version: mine\ninstructions: Judge.\nquestoin: Well?")
    with pytest.raises(SetupError, match=r"rubric\.yaml is not usable: questoin"):
        await assess(strategy="holistic", prompt_file=file)


async def test_a_replaced_skills_list_is_used(assess, tmp_path, monkeypatch):
    file = tmp_path / "skills.yaml"
    file.write_text("version: 1\nskills: [{id: sums, name: Sums, grades: [1, 2]}]")
    monkeypatch.setenv("EVENHAND_SKILLS_FILE", str(file))
    final = await assess()
    assert (final.status, {seen.skill for seen in final.observations}) == ("graded", {"sums"})


async def test_a_replacement_need_hold_only_what_it_changes(assess, scripted, tmp_path):
    file = tmp_path / "prompt.yaml"
    file.write_text("version: mine\ninstructions: Be exact.")
    assert (await assess(prompt_file=file)).status == "graded"
    marking = next(filter(is_marking, scripted.requests))["messages"][0]["content"]
    assert (marking.startswith("Be exact."), "Example" in marking) == (True, False)


async def test_a_grader_that_was_meant_for_shadow_work_refuses_to_go_live(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_SHADOW_LABEL", "next")
    with pytest.raises(SetupError, match="candidates add"):
        await start("grader")
