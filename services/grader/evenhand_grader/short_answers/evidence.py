"""Judging one criterion. The model is shown the quote, and no other word of the answer."""

import math
from dataclasses import dataclass

from evenhand.answers.items import Item
from evenhand.answers.judge import JUDGING, Blend, CriterionJudge
from evenhand.answers.plans import Criterion, Plan
from evenhand.answers.reading import AnswerText
from evenhand.answers.results import CriterionResult
from evenhand.transcript.wording import lacks_specifics

_SUREST = 0.999


@dataclass(frozen=True)
class CriterionEvidence:
    quote: str
    strength: float

    def judgement(self, criterion: Criterion) -> CriterionResult:
        met = bool(self.quote) and self.strength >= criterion.threshold
        return CriterionResult(
            id=criterion.id,
            text=criterion.text,
            met=met,
            quote=self.quote if met else None,
            strength=self.strength,
        )


NO_EVIDENCE = CriterionEvidence("", 0)


def logit(share: float) -> float:
    share = min(max(share, 1 - _SUREST), _SUREST)
    return math.log(share / (1 - share))


def blended(share: float, overlap: float, blend: Blend) -> float:
    return 1 / (1 + math.exp(-(blend.bias + blend.model * logit(share) + blend.overlap * overlap)))


class Examiner:
    """Weighs answers to one item against one plan."""

    def __init__(self, item: Item, plan: Plan, judge: CriterionJudge) -> None:
        self._item, self._plan, self._judge = item, plan, judge
        self._vocabulary = plan.vocabulary(item.question)

    async def judgements(self, answer: str, *, whole: bool = False) -> list[CriterionResult]:
        """Unless `whole`, what looks like an order to the grader is set aside."""
        criteria = self._plan.criteria
        return [(await self.weigh(c, answer, whole=whole)).judgement(c) for c in criteria]

    async def weigh(
        self, criterion: Criterion, answer: str, *, whole: bool = False
    ) -> CriterionEvidence:
        reading = AnswerText.of(answer) if whole else AnswerText.without_orders(answer)
        if not reading.parts:
            return NO_EVIDENCE
        topical = reading.on_topic(self._vocabulary)
        if self._item.is_all_it_asks(criterion.text):
            return await self._rated(
                criterion, topical if self._judge.is_small else reading, answer
            )
        if self._judge.is_small:
            return await self._with_wording(criterion, topical, answer)
        passage = topical.passage(criterion.text, self._vocabulary)
        if passage != reading and not criterion.whole_answer:
            narrow = await self._by_the_model(criterion, passage, answer)
            if narrow.strength >= criterion.threshold:
                return narrow
        return await self._by_the_model(criterion, reading, answer)  # it may be in other words

    async def _rated(
        self, criterion: Criterion, shown: AnswerText, answer: str
    ) -> CriterionEvidence:
        rating = await self._judge.rates(self._item, shown.whole)
        blend = JUDGING.rating.small_blend if self._judge.is_small else JUDGING.rating.blend
        strength = blended(rating, self._vocabulary.overlap(criterion.text, shown.whole), blend)
        return CriterionEvidence(shown.quote(answer), round(strength, 3))

    async def _by_the_model(
        self, criterion: Criterion, shown: AnswerText, answer: str
    ) -> CriterionEvidence:
        yes = await self._judge.makes_point(self._item, criterion.text, shown.whole, JUDGING.score)
        return CriterionEvidence(shown.quote(answer), round(yes, 3))

    async def _with_wording(
        self, criterion: Criterion, topical: AnswerText, answer: str
    ) -> CriterionEvidence:
        vocabulary = self._vocabulary
        overlap = vocabulary.overlap(criterion.text, topical.whole)
        if not overlap or lacks_specifics(criterion.text, topical.whole, vocabulary):
            return NO_EVIDENCE
        shown = topical if criterion.whole_answer else topical.passage(criterion.text, vocabulary)
        yes = await self._judge.makes_point(self._item, criterion.text, shown.whole, JUDGING.score)
        strength = round(blended(yes, overlap, self._judge.blend), 3)
        return CriterionEvidence(shown.quote(answer), strength)
