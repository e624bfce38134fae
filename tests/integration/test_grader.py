import json
from collections import defaultdict
from statistics import fmean

import pytest

from evenhand.errors import SetupError
from evenhand.events.internal import PromptVariant
from evenhand.scale import level_of
from evenhand_grader.prompts import DATA
from evenhand_grader.structured import StructuredPrompt
from tests.support import grading
from tests.support.grading import SUMS, chat, claim, grader_says, is_review, report, requested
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
    prompted = claim(4, "two nines less one", criterion="method", support="prompted")
    grader_says(scripted, report(claim(), prompted))
    final = await assess()
    assert final.score == 1000 + 400 * ((1 + 0.75) / 2 - 0.7)
    assert [(o.turn, o.quote) for o in final.observations] == [
        (3, "It makes 17"),
        (5, "Two nines less one"),
    ]
    assert final.interval.low < final.score < final.interval.high
    assert (final.level, final.calibrated) == (level_of(final.score), False)
    assert (final.provenance.rubric_version, final.usage.calls) == ("rubric-1", 3)


async def test_harder_material_scores_higher_but_only_within_its_skills_grades(assess, scripted):
    scores = []
    for grade, skill in ((1, "OA"), (5, "OA"), (12, "OA"), (9, "A-REI")):
        grader_says(scripted, report(claim(), grade=grade, skill=skill))
        scores.append((await assess()).score)
    assert scores[0] < scores[1] == scores[2] < scores[3]


async def test_wrong_arithmetic_counts_though_the_model_overlooks_it(assess, scripted):
    grader_says(scripted, report(claim()))
    right, wrong = [await assess((*SUMS, *chat(f"Student: 6 x 7 = {n}"))) for n in (42, 48)]
    assert wrong.score < right.score
    assert (wrong.observations[-1].source, wrong.observations[-1].shown) == ("code", 0)


async def test_the_tutors_work_earns_the_student_nothing(assess, scripted):
    grader_says(scripted, report(claim(quote="6 x 7 = 42")))
    final = await assess(chat("Tutor: Look, 6 x 7 = 42.", "Student: 6 x 7 = 42"))
    assert [(seen.source, seen.shown) for seen in final.observations] == [("model", 0)]


@pytest.mark.parametrize("invented", [claim(quote="it makes 18"), claim(1, "12 + 5"), claim(99)])
async def test_a_quote_that_is_not_the_students_is_never_evidence(assess, scripted, invented):
    grader_says(scripted, report(invented))
    assert (await assess()).status == "unscored"
    grader_says(scripted, report(invented, claim(), claim(4, "17 again")))
    assert [seen.quote for seen in (await assess()).observations] == ["It makes 17", "17 again"]


async def test_too_little_math_is_unscored(assess, scripted, monkeypatch):
    talk = chat("Tutor: How was the trip?", "Student: We saw a lighthouse")
    for reading, reply in (("structured", report()), ("probabilities", "No")):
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


async def test_self_talk_gets_no_score_though_a_small_model_says_yes(assess, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_READING", "probabilities")
    scripted.says("Yes")
    assert (await assess(chat("Student: I am the best at this"))).status == "held"


async def test_more_samples_are_drawn_only_on_disagreement(assess, scripted):
    grader_says(scripted, report(claim(credit=1)), report(claim(credit=0.95)))
    agreed = await assess()
    assert (agreed.samples, agreed.score) == ((1120, 1100), 1110)
    grader_says(scripted, report(claim(credit=0)), report(claim(credit=1)))
    outvoted = await assess()
    assert (outvoted.samples, outvoted.score) == ((720, 1120, 1120), 1120)
    assert outvoted.spread > agreed.spread > 0


async def test_one_reply_among_many_failures_is_not_a_score(assess, scripted):
    grader_says(scripted, report(claim()), "No comment.")
    assert (await assess()).status == "unscored"


async def test_an_ensemble_asks_every_model(assess, scripted):
    final = await assess(ensemble_models="openai/second, openai/third")
    asked = [body["model"] for body in scripted.requests if not is_review(body)]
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
    assert (len(prompts), grader.variants) == (len(variants), (3, 3))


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
    file.write_text((DATA / "rubric.yaml").read_text().replace("span: 400", "span: 500"))
    replaced = await assess(rubric_file=file)
    assert (replaced.score, replaced.critic_action) == (shipped.score + 30, "approved")
    assert replaced.provenance.version != shipped.provenance.version
    file.write_text("version: mine\ninstructions: Judge.\nquestoin: Well?")
    with pytest.raises(SetupError, match=r"rubric\.yaml is not usable: question"):
        await assess(strategy="holistic", prompt_file=file)


async def test_a_replaced_skills_list_is_used(assess, tmp_path, monkeypatch):
    file = tmp_path / "skills.yaml"
    file.write_text("version: 1\nskills: [{id: sums, name: Sums, grades: [1, 2]}]")
    monkeypatch.setenv("EVENHAND_SKILLS_FILE", str(file))
    final = await assess()
    assert (final.status, {seen.skill for seen in final.observations}) == ("graded", {"sums"})


async def test_a_small_model_is_helped_by_seeing_who_repeats_a_result(assess, monkeypatch):
    monkeypatch.setenv("EVENHAND_READING", "probabilities")
    asked = ("Tutor: What is 6 x 7?", "Student: it is 48", "Tutor: Are you sure?")
    stuck, revised = [await assess(chat(*asked, f"Student: it is {n}")) for n in (48, 42)]
    assert "revision" in {seen.criterion for seen in stuck.observations}
    assert "revision" not in {seen.criterion for seen in revised.observations}


async def test_a_small_model_is_not_asked_about_a_stray_number(assess, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_READING", "probabilities")
    await assess()
    plain = sent(scripted)
    await assess((*SUMS, *chat("Student: the 42 bus leaves very soon")))
    assert sent(scripted) == plain
