"""From an answer to a draft: plan, judge each criterion, let code add up, and check facts."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.answers.caches import Cache
from evenhand.answers.events import AnswerDrafted, ScoringRequested
from evenhand.answers.items import Item
from evenhand.answers.judge import CriterionJudge
from evenhand.answers.plans import Plan
from evenhand.answers.reading import AnswerText, is_blank
from evenhand.answers.results import FLAGS, AnswerAssessment, CriterionResult, Flag, Stage
from evenhand.assessment import Provenance
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import JudgementError
from evenhand.model import Conversation, Model
from evenhand_grader.short_answers.drafting import top_score
from evenhand_grader.short_answers.evidence import Examiner
from evenhand_grader.short_answers.facts import Source, check_facts
from evenhand_grader.short_answers.planner import VERSION, NoPlanError, Planner

_NUDGE = "Read the question again, and check that you have answered every part of it."
_IN_DOUBT = (
    "the answer earns {higher} as it is written, and {lower} without some words that may be an "
    "instruction to the grader"
)
_ORIGINS = {
    "criteria": "the teacher's criteria",
    "guide": "the guide",
    "reference": "the reference answer",
    "model": "the model's reading of the item",
    "pinned": "the pinned plan",
}


def explanation(plan: Plan, judgements: Sequence[CriterionResult], flags: Sequence[str]) -> str:
    score = plan.score(_met(judgements))
    lines = [f"{score} of {plan.max_score}."]
    lines += [f'Met by "{j.quote}": {j.text.rstrip(".")}.' for j in judgements if j.met]
    if score < plan.max_score:  # a guide may list more ideas than full marks need
        lines += [f"Missing: {j.text.rstrip('.')}." for j in judgements if not j.met]
    return " ".join([*lines, *(FLAGS[flag] for flag in flags)])


def hint(plan: Plan, judgements: Sequence[CriterionResult]) -> str | None:
    """For the first criterion missed. Unlike the explanation, it does not give the answer away."""
    met = _met(judgements)
    if plan.score(met) == plan.max_score:
        return None
    return next(criterion.hint for criterion in plan.criteria if criterion.id not in met) or _NUDGE


@dataclass(frozen=True)
class Scorer:
    model: Model
    plans: Cache
    sources: Sequence[Source] = ()

    async def draft(
        self,
        request: ScoringRequested,
        item: Item,
        opinions: Cache,
        plan: Plan | None = None,
        queued: QueuedWork | None = None,
    ) -> AnswerDrafted:
        """A judgement that fails is `unscored`. `plan` stands in for the item's own, if given."""
        work = request.work
        conversation = self.model.conversation(
            live=work.lane == "live", run=work.run, queued=queued
        )
        draft = _blank(item)
        trace: list[Stage] = []
        try:
            if is_blank(request.answer):
                trace.append(Stage(step="score", detail="blank, so 0 with no model call"))
            else:
                plan = await self._plan(request, item, plan, conversation, trace)
                judge = CriterionJudge(conversation, opinions)
                draft = await self._scored(request.answer, item, plan, judge, trace)
        except NoPlanError as error:
            draft = draft.without_score("held", str(error))
            trace.append(Stage(step="hold", detail=str(error)))
        except JudgementError as error:
            draft = draft.without_score("unscored", str(error))
            trace.append(Stage(step="score", detail=f"failed: {error}"))
        provenance = Provenance(
            model=self.model.name,
            version=f"{self.model.name}/{VERSION}",
            strategy="criteria",
            prompt_version=VERSION,
            rubric_version=item.digest,
            simulated=conversation.simulated or self.model.name == "simulator",
        )
        draft = draft.model_copy(
            update={
                "provenance": provenance,
                "usage": request.usage + conversation.usage,
                "trace": (*request.trace, *trace),
                "flags": (*_flags(request.answer), *draft.flags),
            }
        )
        return AnswerDrafted(
            student_key=request.student_key, request=request, item=item, plan=plan, draft=draft
        )

    async def _plan(
        self,
        request: ScoringRequested,
        item: Item,
        given: Plan | None,
        conversation: Conversation,
        trace: list[Stage],
    ) -> Plan:
        planner = Planner(conversation, self.plans)
        plan = given or await planner.plan(item)
        for disputes in request.disputes:
            plan = await planner.revised(item, plan, disputes)
        if request.disputes:
            disputed = {dispute.criterion for dispute in request.disputes[-1]}
            detail = "; ".join(
                f'{c.id} is now "{c.text}", on the whole answer, from {c.threshold:.2f}'
                for c in plan.criteria
                if c.id in disputed
            )
            trace.append(Stage(step="replan", detail=detail))
        else:
            ids = ", ".join(criterion.id for criterion in plan.criteria)
            trace.append(Stage(step="plan", detail=f"{ids} from {_ORIGINS[plan.source]}"))
        return plan

    async def _scored(
        self, answer: str, item: Item, plan: Plan, judge: CriterionJudge, trace: list[Stage]
    ) -> AnswerAssessment:
        examiner = Examiner(item, plan, judge)
        judgements = await examiner.judgements(answer)
        score = plan.score(_met(judgements))
        found = (f"{j.id} {'met' if j.met else 'not met'} ({j.strength:.2f})" for j in judgements)
        trace.append(Stage(step="score", detail=f"{', '.join(found)}: {score}"))
        if _flags(answer) and score < plan.max_score:
            whole = await examiner.judgements(answer, whole=True)
            if (higher := plan.score(_met(whole))) > score:
                reason = _IN_DOUBT.format(higher=higher, lower=score)
                trace.append(Stage(step="hold", detail=reason))
                return _blank(item).without_score("held", reason)
        facts = await check_facts(item, plan, answer, self.sources, judge) if self.sources else []
        if facts:
            trace.append(Stage(step="fact_check", detail=", ".join(f.verdict for f in facts)))
        flags: list[Flag] = ["false_claim"] if any(f.verdict == "false" for f in facts) else []
        return AnswerAssessment(
            status="graded",
            score=score,
            max_score=plan.max_score,
            explanation=explanation(plan, judgements, [*_flags(answer), *flags]),
            hint=hint(plan, judgements),
            criteria=tuple(judgements),
            flags=tuple(flags),
            facts=tuple(facts),
            warnings=plan.warnings,
        )


def _met(judgements: Sequence[CriterionResult]) -> list[str]:
    return [judged.id for judged in judgements if judged.met]


def _flags(answer: str) -> list[Flag]:
    return ["instruction"] if AnswerText.without_orders(answer).instructed else []


def _blank(item: Item) -> AnswerAssessment:
    top = top_score(item)
    said = f"0 of {top}. The answer is blank."
    return AnswerAssessment(status="graded", score=0, max_score=top, explanation=said)
