"""Verifying a draft: by code first, then by a second reading of what the score turns on."""

from dataclasses import dataclass

from pydantic import Field

from evenhand.answers.caches import Cache
from evenhand.answers.events import AnswerDrafted, ScoringRequested
from evenhand.answers.judge import JUDGING, CriterionJudge
from evenhand.answers.plans import Criterion, Plan, level_fault
from evenhand.answers.reading import AnswerText, is_blank
from evenhand.answers.results import AnswerAssessment, CriterionResult, Dispute, Stage
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import JudgementError
from evenhand.model import Model
from evenhand.model.launch import Models
from evenhand.settings import Environment
from evenhand.transcript.wording import Vocabulary
from evenhand_critic.settings import chosen_model

# The second reading must lean this far the other way to count as a disagreement.
_CLEARLY = 0.8
_CLOSE_CALL = 0.1
_MOST_OF_THE_WORDS = 0.6


class VerifierSettings(Environment):
    answer_replans: int = Field(
        default=2,
        ge=0,
        le=5,
        description="How many times a short answer that the critic disputes is judged again, "
        "before it is held for a person.",
    )


@dataclass(frozen=True)
class Verifier:
    model: Model | None
    """With none, only code's checks are made."""
    settings: VerifierSettings

    @classmethod
    async def open(cls, models: Models, settings: VerifierSettings) -> "Verifier":
        return cls(await chosen_model(models), settings)

    async def review(
        self, drafted: AnswerDrafted, opinions: Cache, queued: QueuedWork | None = None
    ) -> AnswerAssessment | ScoringRequested:
        """The final assessment; or, on a disagreement, the request for a new plan and draft."""
        request, plan, draft = drafted.request, drafted.plan, drafted.draft
        if draft.status != "graded" or (is_blank(request.answer) and not draft.score):
            return draft
        fault = _fault(drafted, plan) if plan else "the draft has no plan"
        disputes: list[Dispute] = []
        if plan and self.model and not fault:
            work = request.work
            conversation = self.model.conversation(
                live=work.lane == "live", run=work.run, queued=queued
            )
            try:
                disputes = await _disputes(drafted, plan, CriterionJudge(conversation, opinions))
            except JudgementError as error:
                fault = f"the draft could not be verified, as {error}"
            draft = draft.model_copy(update={"usage": draft.usage + conversation.usage})
        if fault:
            return _held(draft, fault)
        if not disputes:
            return draft.after(Stage(step="verify", detail="agrees"))
        said = ", ".join(f"{d.criterion} {d.kind.replace('_', ' ')}" for d in disputes)
        draft = draft.after(Stage(step="verify", detail=f"disagrees: {said}"))
        if len(request.disputes) >= self.settings.answer_replans:
            return _held(draft, f"the grader and the critic still disagree ({said})")
        again = (*request.disputes, tuple(disputes))
        return request.model_copy(
            update={"disputes": again, "trace": draft.trace, "usage": draft.usage}
        )


def _held(draft: AnswerAssessment, reason: str) -> AnswerAssessment:
    return draft.without_score("held", reason).after(Stage(step="hold", detail=reason))


def _fault(drafted: AnswerDrafted, plan: Plan) -> str | None:
    draft, reading = drafted.draft, AnswerText.without_orders(drafted.request.answer)
    quotes = {judged.id: judged.quote for judged in draft.criteria if judged.quote is not None}
    if fault := level_fault(plan, drafted.item.levels, drafted.item.max_score):
        return f"the plan does not fit the item: {fault}"
    if not all(map(reading.holds, quotes.values())):
        return "the draft quotes words that are not the student's answer"
    if draft.score != plan.score(quotes):
        return "the draft's score does not follow from its criteria"
    false = [fact.claim for fact in draft.facts if fact.verdict == "false"]
    sound = [name for name, quote in quotes.items() if not any(c in quote for c in false)]
    if draft.score != plan.score(sound):
        return "the score rests on a claim that the fact check found false"
    return None


async def _disputes(drafted: AnswerDrafted, plan: Plan, judge: CriterionJudge) -> list[Dispute]:
    """The grader may have read one passage; this reading is of all that is on the topic."""
    item, draft = drafted.item, drafted.draft
    vocabulary = plan.vocabulary(item.question)
    reading = AnswerText.without_orders(drafted.request.answer)
    whole = (reading.on_topic(vocabulary) if judge.is_small else reading).whole
    disputes = []
    for criterion, judged in zip(plan.criteria, draft.criteria, strict=True):
        if not _is_in_doubt(criterion, judged, whole, vocabulary, judge):
            continue
        if not item.is_all_it_asks(criterion.text):
            yes = await judge.makes_point(item, criterion.text, whole, JUDGING.verify)
        elif draft.provenance and draft.provenance.model == judge.conversation.model.name:
            continue  # this model has already rated these words
        else:
            yes = await judge.rates(item, whole)
        if (1 - yes if judged.met else yes) >= _CLEARLY:
            kind = "not_met" if judged.met else "overlooked"
            disputes.append(Dispute.model_validate({"criterion": criterion.id, "kind": kind}))
    met = {judged.id for judged in draft.criteria if judged.met}
    changes_the_score = plan.score(met ^ {d.criterion for d in disputes}) != draft.score
    return disputes if changes_the_score else []


def _is_in_doubt(
    criterion: Criterion,
    judged: CriterionResult,
    whole: str,
    vocabulary: Vocabulary,
    judge: CriterionJudge,
) -> bool:
    is_close = abs(judged.strength - criterion.threshold) < _CLOSE_CALL
    if judge.is_small:  # it leans to Yes, so only its No is worth a call
        return judged.met and (is_close or judged.quote != whole)
    return judged.met or is_close or vocabulary.overlap(criterion.text, whole) >= _MOST_OF_THE_WORDS
