import json

import pytest
import sqlalchemy as sa

from evenhand.assessment.scoring import raw_score, scored
from evenhand.bus import topology
from evenhand.events.internal import DraftAssessed, SessionAssessed
from evenhand.store.tables.grading import assessments
from tests.support import grading
from tests.support.events import session
from tests.support.grading import SUMS, chat, claim, grader_says, is_review, report, requested
from tests.support.stack import eventually

assessor, assess = grading.assessor, grading.assess

SOUND = (claim(), claim(5, "two nines less one", criterion="method"))
POLITE = "<rationale>A polite student.</rationale><score>1100</score>"
FAIR = "<rationale>Adds.</rationale><score>950</score>"


def kinds(final):
    return [finding.kind for finding in final.findings]


def objecting(turn, **fields):
    objection = {
        "kind": "bias",
        "turn": turn,
        "detail": "Too harsh.",
        "credit": 1,
    } | fields
    return json.dumps({"objections": [objection]})


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ({"explanation": "Sloppy spelling."}, "soft_skills"),
        ({"explanation": "She says she is bad at sums."}, "self_assessment"),
    ],
)
async def test_a_faulty_observation_is_struck_and_code_rescores(assessor, scripted, fault, kind):
    grader_says(scripted, report(*SOUND, claim(5, "17 again", 0, criterion="steps", **fault)))
    outcome = await (await assessor()).assess(requested())
    assert (outcome.final.critic_action, kinds(outcome.final)) == ("corrected", [kind])
    assert [seen.struck for seen in outcome.final.observations] == [False, False, True]
    rescored = raw_score(outcome.draft.scoring, outcome.draft.observations[:2])
    assert outcome.draft.score < outcome.final.score == round(rescored)


async def test_the_critic_trusts_neither_the_graders_quotes_nor_its_sums(assessor, scripted):
    grader_says(scripted, report(*SOUND))
    opened = await assessor()
    draft = await opened.grader.grade(requested())
    first, second = draft.observations
    turns = (*SUMS, *chat("Tutor: So 4 + 4 = 8.", "Student: 4 + 4 = 8", "Student: 6 x 7 = 48"))

    def with_first(**changes):
        observations = (first.model_copy(update=changes), second)
        return scored(draft.scoring, observations, samples=draft.samples)

    without_it = round(raw_score(draft.scoring, [second]))
    marked_wrong = with_first(shown=0).score
    for forged, kind, score in (
        (with_first(quote="It makes 71"), "quote_not_found", without_it),
        (with_first(turn=2, quote="12 + 5"), "quote_not_found", without_it),
        (with_first(skill="MAGIC"), "unknown_skill", without_it),
        (with_first(turn=7, quote="4 + 4 = 8"), "tutors_work", without_it),
        (with_first(turn=8, quote="6 x 7 = 48"), "contradicted_by_arithmetic", marked_wrong),
        (with_first(turn=5, quote="Two nines"), "counted_twice", without_it),
        (draft.model_copy(update={"score": 1400}), "score_miscomputed", draft.score),
    ):
        drafted = DraftAssessed(student_key="k", request=requested(turns), draft=forged)
        final = (await opened.critic.review(drafted)).final
        assert (kinds(final), final.score) == ([kind], score)


async def test_a_word_from_the_problem_is_not_a_soft_skill(assess, scripted):
    grader_says(scripted, report(claim(), summary="Counts those who take Spanish."))
    posed = chat(
        "Tutor: Hi", "Tutor: 12 take Spanish and 5 more join. How many now?", "Student: It makes 17"
    )
    assert ((await assess(posed)).status, (await assess()).status) == ("graded", "held")


async def test_a_top_score_for_nothing_but_errors_is_held(assess, scripted):
    scripted.says("<score>1400</score>")
    final = await assess(chat("Student: 1 + 1 = 3, 2 + 2 = 5, 3 + 3 = 7"), strategy="holistic")
    assert (final.status, set(kinds(final))) == ("held", {"out_of_step"})


async def test_wide_disagreement_is_held_without_another_round(assess, scripted, monkeypatch):
    grader_says(scripted, *(report(claim(credit=c)) for c in (0, 1, 0.5, 0.25, 0.75)))
    monkeypatch.setenv("EVENHAND_CRITIC_DISAGREEMENT", "30")  # one step moves a score but little
    final = await assess(samples=2, sample_agreement=10)
    assert (final.status, final.score, final.samples) == ("held", None, ())
    assert (kinds(final), final.usage.calls) == (["wide_disagreement"], 5 * 3)


async def test_a_disputed_step_is_settled_alone_and_keeps_both_opinions(
    assess, scripted, monkeypatch
):
    monkeypatch.setenv("EVENHAND_CRITIC_MODEL", "openai/reviewer")
    grader_says(scripted, report(claim()))
    sound = await assess()
    right = {"explanation": "12 + 5 is 17.", "counts": True, "credit": 1}
    grader_says(scripted, report(claim(credit=0)), critic=objecting(3), settled=right)
    final = await assess()
    [seen] = final.observations
    assert (final.critic_action, final.score, final.usage.calls) == (
        "corrected",
        sound.score,
        sound.usage.calls + 1,
    )
    assert [(each.by, each.credit) for each in seen.opinions] == [("grader", 0), ("critic", 1)]
    assert (seen.shown, seen.struck, final.findings[0].source) == (1, False, "model")
    assert {body["model"] for body in scripted.requests if is_review(body)} == {"reviewer"}
    assert final.provenance.critic_model == "openai/reviewer"


async def test_a_critic_that_is_outvoted_changes_nothing(assessor, scripted):
    right = {"counts": True, "credit": 1}
    grader_says(scripted, report(claim()), critic=objecting(3, credit=0), settled=right)
    outcome = await (await assessor()).assess(requested())
    assert (outcome.final.critic_action, outcome.final.score) == ("approved", outcome.draft.score)
    assert len(outcome.final.observations[0].opinions) == 2


async def test_a_guess_that_the_critic_exposes_leaves_no_score(assess, scripted):
    guessed = objecting(3, kind="no_evidence")
    grader_says(scripted, report(claim()), critic=guessed, settled={"counts": False, "credit": 1})
    final = await assess()
    assert (final.status, final.score, "`problems`" in final.reason) == ("unscored", None, True)


async def test_a_dispute_that_cannot_be_settled_is_held(assess, scripted):
    grader_says(scripted, report(claim()), critic=objecting(3, credit=0), settled="no idea")
    assert (await assess()).status == "held"


async def test_an_objection_that_would_give_the_same_credit_strikes_nothing(assess, scripted):
    grader_says(scripted, report(*SOUND), critic=objecting(5, credit=1))
    assert (await assess()).critic_action == "approved"


@pytest.mark.parametrize("critic", ["Looks fine to me!", objecting(7), objecting(0)])
async def test_a_review_that_fails_or_still_objects_approves_nothing(assess, scripted, critic):
    grader_says(scripted, report(*SOUND), critic=critic)
    final = await assess()
    assert (final.status, final.score, final.critic_action) == ("held", None, "held")


@pytest.fixture
def holistic(monkeypatch):
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")


@pytest.mark.usefixtures("holistic")
@pytest.mark.parametrize(("second", "action"), [(FAIR, "sent_back"), (POLITE, "held")])
async def test_a_draft_goes_back_once_over_the_broker(start, scripted, second, action):
    scripted.says(POLITE, second)
    client = await start("ingest", "grader", "critic")
    await client.post_events(session())
    result = await client.result("s1")
    assert (result["critic_action"], result["usage"]["calls"]) == (action, 2)
    assert "soft_skills" in scripted.requests[1]["messages"][-1]["content"]
    [kept] = await stored(client)
    assert (kept.draft.score, kept.final.score) == (1100, 950 if second == FAIR else None)


@pytest.mark.usefixtures("holistic")
async def test_a_full_stream_holds_the_draft_and_does_not_block_the_critic(start, scripted):
    scripted.says(POLITE)
    client = await start("ingest", "grader", "critic")
    jetstream = client.running.context.bus.jetstream
    config = (await jetstream.stream_info(topology.GRADING.name)).config
    await jetstream.update_stream(config.evolve(max_msgs=2))
    for _ in range(2):  # nothing takes these, so they fill the stream
        await jetstream.publish("evenhand.grade.unread.k", b"{}")
    draft = {"status": "graded", "score": 1100, "rationale": "Polite."}
    drafted = DraftAssessed(student_key="k", request=requested(), draft=draft)
    await client.running.context.bus.publish(drafted)
    [kept] = await eventually(lambda: stored(client))
    assert (kept.final.status, scripted.requests) == ("held", [])


async def stored(client):
    query = sa.select(assessments.c.event)
    events = await client.running.context.store.read(lambda db: db.scalars(query).all())
    return [SessionAssessed.model_validate(event) for event in events]
