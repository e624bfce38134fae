"""Finding a plan that passes the checks, and revising it when the critic disagrees."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from evenhand.answers import drafting, thresholds
from evenhand.answers.caches import Cache
from evenhand.answers.evidence import Examiner
from evenhand.answers.items import Item
from evenhand.answers.judge import JUDGING, CriterionJudge
from evenhand.answers.plans import Criterion, Plan, level_fault
from evenhand.answers.proposals import PLANNING, proposed_plan, restated
from evenhand.answers.results import Dispute
from evenhand.answers.thresholds import Marked
from evenhand.assessment import Record
from evenhand.errors import JudgementError
from evenhand.model import Conversation
from evenhand.transcript.wording import LANGUAGE

VERSION = f"{JUDGING.version}+{LANGUAGE.version}+{PLANNING.version}"

_PROPOSALS = 2
_CONCESSION = 0.1
_SHOWN = 60


class NoPlanError(JudgementError):
    """No plan passes the checks, so the item's answers are held for a person."""


class _Found(Record):
    plan: Plan | None = None
    fault: str = "the guide does not say what a full answer holds"


@dataclass(frozen=True)
class Planner:
    conversation: Conversation
    memory: Cache

    async def plan(self, item: Item) -> Plan:
        """Made once for each content of an item."""

        async def search() -> str:
            return (await self._search(item)).model_dump_json()

        about = ["plan", self.conversation.model.name, VERSION, self._judge.is_small, item.digest]
        found = _Found.model_validate_json(await self.memory.get_or_make(about, search))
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
    ) -> list[Marked]:
        """How strongly each answer meets each criterion, beside the score that it was given."""
        examiner = Examiner(item, plan, self._judge)
        weighed = await asyncio.gather(*(examiner.judgements(answer) for answer, _ in scored))
        return [
            Marked({judged.id: judged.strength for judged in judgements}, score)
            for judgements, (_, score) in zip(weighed, scored, strict=True)
        ]

    @property
    def _judge(self) -> CriterionJudge:
        return CriterionJudge(self.conversation, self.memory)

    async def _search(self, item: Item) -> _Found:
        faults: list[str] = []
        near_miss = None
        async for candidate in self._candidates(item, faults):
            if fault := level_fault(candidate, item.levels, drafting.top_score(item)):
                faults.append(fault)
                continue
            plan, fault = await self._on_the_examples(item, candidate)
            if not item.plan:
                plan = plan.warning(*drafting.guide_warnings(item, plan))
            if not fault:
                return _Found(plan=plan)
            faults.append(fault)
            near_miss = near_miss or plan.warning(f"The plan is used although {fault}.")
        # A pinned plan is the teacher's last word, and the simulator cannot read an example.
        if near_miss and (item.plan or self.conversation.simulated):
            return _Found(plan=near_miss)
        return _Found(fault=faults[0]) if faults else _Found()

    async def _candidates(self, item: Item, faults: Sequence[str]) -> AsyncIterator[Plan]:
        """A capable model's plans come before those of code. A small one is not asked."""
        if item.plan:
            yield item.plan.model_copy(update={"source": "pinned", "warnings": ()})
            return
        if not (drafting.is_spelled_out(item) or self._judge.is_small):
            for _ in range(_PROPOSALS):
                fault = faults[-1] if faults else None
                if (plan := await proposed_plan(item, self.conversation, fault)) is None:
                    break
                yield plan
        for plan in drafting.drafts(item):
            yield plan

    async def _on_the_examples(self, item: Item, plan: Plan) -> tuple[Plan, str | None]:
        """The plan, calibrated on the item's examples, and the first that it still gets wrong."""
        marked = await self.marked(item, plan, [(e.answer, e.score) for e in item.examples])
        if marked and not item.plan:
            plan = thresholds.calibrated(plan, marked)
        for example, one in zip(item.examples, marked, strict=True):
            if (score := thresholds.score_of(plan, one)) != example.score:
                said = example.answer[:_SHOWN]
                return plan, f'it gives the example "{said}" {score} in place of {example.score}'
        return plan, None

    async def _revised(self, item: Item, criterion: Criterion, *, stricter: bool) -> Criterion:
        text = criterion.text
        if not (drafting.is_spelled_out(item) or self._judge.is_small):
            about = ["restated", self.conversation.model.name, VERSION, item.digest, text]
            text = await self.memory.get_or_make(
                about, partial(restated, item, text, self.conversation)
            )
        moved = criterion.threshold + (_CONCESSION if stricter else -_CONCESSION)
        threshold = round(min(max(moved, thresholds.LOWEST), thresholds.HIGHEST), 4)
        changed = {"text": text, "threshold": threshold, "whole_answer": True}
        return criterion.model_copy(update=changed)
