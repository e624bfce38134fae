"""Finding a plan that passes the checks, with a model's proposals where code can write none."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from pydantic import BaseModel, Field, ValidationError

from evenhand.answers.caches import Cache
from evenhand.answers.items import Example, Expectation, Item
from evenhand.answers.judge import JUDGING, CriterionJudge
from evenhand.answers.plans import (
    MOST_CRITERIA,
    Criterion,
    Plan,
    Points,
    Step,
    Wording,
    level_fault,
    listed,
)
from evenhand.answers.results import Dispute
from evenhand.assessment import Record
from evenhand.errors import JudgementError, UnreadableReplyError
from evenhand.model import Conversation, Reply, Request
from evenhand.model.replies import json_reply
from evenhand.model.request import TEXT, WHOLE, many, record
from evenhand.transcript.wording import LANGUAGE
from evenhand.versioned import Versioned
from evenhand_grader.short_answers import drafting, thresholds
from evenhand_grader.short_answers.drafting import assembled, top_score
from evenhand_grader.short_answers.evidence import Examiner
from evenhand_grader.short_answers.thresholds import MarkedAnswer

_PROPOSALS = 2
_CONCESSION = 0.1
_SHOWN = 60


class Planning(Versioned):
    instructions: str
    levels: str
    no_levels: str
    refused: str
    restate: str


PLANNING = Planning.read(files(__package__) / "data/planning.yaml")


class _Criterion(BaseModel):
    id: str
    text: Wording
    hint: str = ""


class _Step(BaseModel):
    score: Points
    at_least: int
    of: list[str] = []


class ScoringPlan(BaseModel):
    criteria: list[_Criterion] = Field(max_length=MOST_CRITERIA)
    rule: list[_Step] = []
    examples: list[Example] = []


_SCHEMA = {
    "title": ScoringPlan.__name__,
    **record(
        criteria=many(record(id=TEXT, text=TEXT, hint=TEXT)),
        rule=many(record(score=WHOLE, at_least=WHOLE, of=many(TEXT))),
        examples=many(record(score=WHOLE, answer=TEXT)),
    ),
}


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    made_up: Sequence[Example] = ()
    """The answers that a model wrote for the guide's levels, to try its own plan on."""


async def proposed_plan(
    item: Item, conversation: Conversation, fault: str | None
) -> Candidate | None:
    """None if the model has no plan, or none that can be read. `fault` is its last one's."""
    if item.levels:
        task = PLANNING.levels.format(levels=listed(item.levels))
    else:
        task = PLANNING.no_levels.format(top=top_score(item))
    if fault:
        task += f" {PLANNING.refused.format(fault=fault)}"
    try:
        return await conversation.ask(_request(item, task), lambda reply: _plan(item, reply))
    except UnreadableReplyError:
        return None


async def restated(item: Item, criterion: str, conversation: Conversation) -> str:
    """The criterion in plainer terms, or as it was if the model offers none."""
    request = _request(item, PLANNING.restate.format(criterion=criterion))
    try:
        proposal = await conversation.ask(request, lambda reply: json_reply(reply, ScoringPlan))
    except UnreadableReplyError:
        return criterion
    return proposal.criteria[0].text if len(proposal.criteria) == 1 else criterion


def _request(item: Item, task: str) -> Request:
    examples = (f'An answer that scores {e.score}: "{e.answer}"' for e in item.examples)
    said = "\n".join((f"Question: {item.question}", *item.guidance, *examples, task))
    return Request(
        [{"role": "system", "content": PLANNING.instructions}, {"role": "user", "content": said}],
        max_tokens=2000,
        schema=_SCHEMA,
    )


def _plan(item: Item, reply: Reply) -> Candidate | None:
    proposal = json_reply(reply, ScoringPlan)
    if not proposal.criteria:
        return None
    try:
        expected = [
            Expectation(text=c.text, hint=c.hint.strip() or None) for c in proposal.criteria
        ]
        if not item.levels:
            return Candidate(assembled(item, expected, "model"))
        named = zip(proposal.criteria, expected, strict=True)
        plan = Plan(
            criteria=tuple(Criterion(id=c.id, **dict(one)) for c, one in named),
            rule=tuple(Step(**dict(step)) for step in proposal.rule if step.at_least),
            otherwise=item.scoring.floor,
            source="model",
        )
    except ValidationError:
        raise UnreadableReplyError("the model's plan is not a valid one") from None
    return Candidate(plan, proposal.examples[: len(item.levels)])


VERSION = f"{JUDGING.version}+{LANGUAGE.version}+{PLANNING.version}"


def _misscored(
    plan: Plan, examples: Sequence[Example], marked: Sequence[MarkedAnswer]
) -> str | None:
    for example, one in zip(examples, marked, strict=True):
        if (score := thresholds.score_of(plan, one)) != example.score:
            said = example.answer[:_SHOWN]
            return f'it gives the example "{said}" {score} in place of {example.score}'
    return None


class NoPlanError(JudgementError):
    """No plan passes the checks, so the item's answers are held for a person."""


class _Found(Record):
    plan: Plan | None = None
    fault: str = "the guide does not say which ideas earn its points"


@dataclass(frozen=True)
class Planner:
    conversation: Conversation
    memory: Cache

    async def plan(self, item: Item) -> Plan:
        """Made once for each content of an item."""

        async def search() -> str:
            return (await self._search(item)).model_dump_json()

        about = ["plan", self.conversation.model.name, VERSION, self._judge.is_small, item.digest]
        kept = await self.memory.get_or_make(about, search, self.conversation.queued)
        found = _Found.model_validate_json(kept)
        if found.plan is None:
            raise NoPlanError(
                f"no plan fits this item ({found.fault}); give the item `criteria`, or pin a plan"
            )
        return found.plan

    async def revised(self, item: Item, plan: Plan, disputes: Sequence[Dispute]) -> Plan:
        """The rule stays, so the levels do. The revision is for the disputed answer alone."""
        kinds = {dispute.criterion: dispute.kind for dispute in disputes}
        criteria = [
            await self._revised(item, c, stricter=kinds[c.id] == "not_met") if c.id in kinds else c
            for c in plan.criteria
        ]
        return plan.with_criteria(criteria)

    async def marked(
        self, item: Item, plan: Plan, scored: Sequence[tuple[str, float]]
    ) -> list[MarkedAnswer]:
        """How strongly each answer meets each criterion, beside the score that it was given."""
        examiner = Examiner(item, plan, self._judge)
        weighed = await asyncio.gather(*(examiner.judgements(answer) for answer, _ in scored))
        return [
            MarkedAnswer({judged.id: judged.strength for judged in judgements}, score)
            for judgements, (_, score) in zip(weighed, scored, strict=True)
        ]

    @property
    def _judge(self) -> CriterionJudge:
        return CriterionJudge(self.conversation, self.memory)

    async def _search(self, item: Item) -> _Found:
        if obstacle := drafting.obstacle(item):
            return _Found(fault=obstacle)
        faults: list[str] = []
        near_miss = None
        async for candidate in self._candidates(item, faults):
            if fault := await self._against_the_guide(item, candidate):
                faults.append(fault)
                continue
            plan, fault = await self._on_the_examples(item, candidate.plan)
            if not item.plan:
                plan = plan.warning(*drafting.guide_warnings(item, plan))
            else:
                fault = fault or drafting.guide_fault(item, plan)
            if not fault:
                return _Found(plan=plan)
            faults.append(fault)
            near_miss = near_miss or plan.warning(f"The plan is used although {fault}.")
        # A pinned plan is the teacher's last word, and the simulator cannot read an example.
        if near_miss and (item.plan or self.conversation.simulated):
            return _Found(plan=near_miss)
        return _Found(fault=faults[0]) if faults else _Found()

    async def _candidates(self, item: Item, faults: Sequence[str]) -> AsyncIterator[Candidate]:
        """A capable model's plans come before those of code. A small one is not asked."""
        if item.plan:
            yield Candidate(item.plan.model_copy(update={"source": "pinned", "warnings": ()}))
            return
        if not (drafting.is_spelled_out(item) or self._judge.is_small):
            for _ in range(_PROPOSALS):
                fault = faults[-1] if faults else None
                if (proposed := await proposed_plan(item, self.conversation, fault)) is None:
                    break
                yield proposed
        for plan in drafting.drafts(item):
            yield Candidate(plan)

    async def _against_the_guide(self, item: Item, candidate: Candidate) -> str | None:
        """Why the plan does not follow the guide, or None if it does."""
        plan = candidate.plan
        if (fault := level_fault(plan, item.levels, top_score(item))) or item.plan:
            return fault
        if fault := drafting.guide_fault(item, plan):
            return fault
        marked = await self.marked(item, plan, [(e.answer, e.score) for e in candidate.made_up])
        return _misscored(plan, candidate.made_up, marked)

    async def _on_the_examples(self, item: Item, plan: Plan) -> tuple[Plan, str | None]:
        """The plan, calibrated on the item's examples, and the first that it still gets wrong."""
        marked = await self.marked(item, plan, [(e.answer, e.score) for e in item.examples])
        if marked and not item.plan:
            plan = thresholds.calibrated(plan, marked)
        return plan, _misscored(plan, item.examples, marked)

    async def _revised(self, item: Item, criterion: Criterion, *, stricter: bool) -> Criterion:
        text = criterion.text
        if not (drafting.is_spelled_out(item) or self._judge.is_small):
            about = ["restated", self.conversation.model.name, VERSION, item.digest, text]
            text = await self.memory.get_or_make(
                about, partial(restated, item, text, self.conversation), self.conversation.queued
            )
        moved = criterion.threshold + (_CONCESSION if stricter else -_CONCESSION)
        threshold = round(min(max(moved, thresholds.LOWEST), thresholds.HIGHEST), 4)
        changed = {"text": text, "threshold": threshold, "whole_answer": True}
        return criterion.model_copy(update=changed)
