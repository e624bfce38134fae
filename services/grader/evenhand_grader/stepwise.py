"""The rubric for a small model, which cannot follow a whole dialogue or write JSON.

A step takes three narrow calls. One copies the student's answer out of their message. One works out
the right answer, and never sees the student's. One compares the two, and sees only the question
besides. An answer in words alone is first screened, by a fourth.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evenhand.assessment import Observation, Problem
from evenhand.assessment.scoring import TOO_LITTLE
from evenhand.assessment.steps import Exchange, exchanges, has_notation
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.transcript import Turn
from evenhand.transcript.expressions import numbers
from evenhand_grader.grounding import Grounding
from evenhand_grader.judgement import Draw, Judgement
from evenhand_grader.stepwise_calls import StepCalls
from evenhand_grader.stepwise_prompt import Odds, StepwisePrompt

_TRIES_A_STEP = 2
_SHORT_TURN = 25  # words
_RECENT_CHARACTERS = 1200


@dataclass(frozen=True)
class Stepwise:
    prompt: StepwisePrompt
    grounding: Grounding

    @property
    def version(self) -> str:
        return self.prompt.version

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        """The last attempt, and others spread evenly before it."""
        asking, every = StepCalls(self.prompt, request, draw), exchanges(request.turns)
        left = [exchange for exchange in every if exchange.asked] or every
        problem, wanted = self._problem(request), self.prompt.steps_judged
        found: list[Observation] = []
        while left and not found:
            found += await self._steps(asking, left.pop(), problem)
        for exchange in list(_spread(left, wanted - 1))[: _TRIES_A_STEP * (wanted - 1)]:
            if len(found) < wanted:
                found += await self._steps(asking, exchange, problem)
        if not found:
            raise JudgementError(TOO_LITTLE)
        rationale = (
            f"A sample: the model judged the last attempt and {len(found) - 1} before it, of the "
            f"student's {len(every)} replies."
        )
        return self.grounding.judgement(request.turns, [problem], found, rationale)

    async def _steps(
        self, asking: StepCalls, exchange: Exchange, problem: Problem
    ) -> list[Observation]:
        """The exchange's step, if it has one."""
        answer = await asking.answer_in(exchange)
        if not answer or await asking.is_talk(exchange, answer[1]):
            return []
        (turn, quote), rubric, turns = answer, self.grounding.rubric, asking.request.turns
        seen = Observation(
            skill=problem.skills[0],
            criterion="answer" if "answer" in rubric.criteria else next(iter(rubric.criteria)),
            turn=turn,
            quote=quote,
            shown=1 / 2,
            chance=True,
            difficulty=rubric.difficulty(problem.grade),
        )
        if (settled := self.grounding.checked(seen, turns)) != seen:
            return [settled]
        key = await asking.key(setting(turns, exchange, quote))
        odds = self.prompt.odds.get(asking.draw.conversation.model.name, Odds())
        credit = odds.credit(await asking.agreement(exchange, key, quote))
        said = f"Compared with the model's own working, which ends: {key.splitlines()[-1][-120:]}"
        return [seen.model_copy(update={"shown": round(credit, 4), "explanation": said})]

    def _problem(self, request: GradingRequested) -> Problem:
        """Placed by how the work was posed, so that a student's choice of words cannot move it."""
        posed = [t.text for t in request.turns if t.role == "tutor" and has_notation(t.text)]
        posed = posed or [turn.text for turn in request.turns[:1]]
        skill = self.grounding.skills.cued_by(" ".join((request.concept or "", *posed)))
        low, high = skill.grades
        # A band that starts in kindergarten is mostly met at its top, in a tutoring chat.
        grade = math.ceil((low + high) / 2) if low else high
        return Problem(kind=skill.name, grade=grade, skills=(skill.id,), evidence=skill.evidence)


def setting(turns: Sequence[Turn], exchange: Exchange, quote: str) -> list[Turn]:
    """What the solver sees: how the problem was posed, and the turns that lead to the question.

    Of the student's turns it sees those that bring mathematics. It is not shown their long
    workings of numbers already given, as a small model follows those into the same mistake.
    """
    if not exchange.asked:  # the student poses the problem and answers it in one breath
        said = " ".join(turns[number - 1].text for number in exchange.replied)
        return [Turn(role="student", text="?".join(said.rsplit(quote, 1)))]
    shown: list[Turn] = []
    known: set[object] = set()
    for turn in turns[: exchange.asked[-1]]:
        written = set(numbers(turn.text))
        is_working = len(turn.text.split()) > _SHORT_TURN and len(written & known) > 1
        if turn.role == "tutor" or not shown or (has_notation(turn.text) and not is_working):
            shown.append(turn)
        known |= written
    posed = next((n for n, turn in enumerate(shown) if has_notation(turn.text)), 0)
    start = len(shown) - 1
    while start > posed + 1 and sum(len(t.text) for t in shown[start - 1 :]) <= _RECENT_CHARACTERS:
        start -= 1
    return shown if start <= posed + 1 else [shown[posed], *shown[start:]]


def _spread(earlier: Sequence[Exchange], count: int) -> Iterator[Exchange]:
    """Evenly spaced ones first, then their neighbours."""
    aims = [len(earlier) * (n + 1 / 2) / count - 1 / 2 for n in range(count)]
    left = list(range(len(earlier)))
    while left and aims:
        for aim in aims[: len(left)]:
            nearest = min(left, key=lambda place: (abs(place - aim), -place))
            left.remove(nearest)
            yield earlier[nearest]
