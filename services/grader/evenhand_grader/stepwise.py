"""The rubric for a small model, which cannot follow a whole dialogue or write JSON.

The model is asked narrow things, one at a time. It copies each answer out of its message. It then
follows the tutor's side of the chat, which shows it none of those answers, and works out each
question that can be worked out. Last, it compares each answer with that key.
"""

import math
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.assessment import HIGHEST_GRADE, Basis, Observation, Problem, steps
from evenhand.assessment.scoring import TOO_LITTLE
from evenhand.assessment.steps import Exchange, has_notation
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements
from evenhand_grader.judgement import Draw, Grounding, Judgement
from evenhand_grader.plain_answers import answer_of, can_be_checked
from evenhand_grader.stepwise_calls import StepCalls
from evenhand_grader.stepwise_prompt import Odds, StepwisePrompt
from evenhand_grader.stepwise_solver import Solver

_ONE_BREATH = 25  # words
_TOSS_UP = 0.15  # how far from a half its credit may be


class _Attempt(NamedTuple):
    exchange: Exchange
    turn: int
    quote: str


@dataclass(frozen=True)
class Stepwise:
    prompt: StepwisePrompt
    grounding: Grounding
    most_steps: int | None = None

    @property
    def version(self) -> str:
        return self.prompt.version + (f".last{self.most_steps}" if self.most_steps else "")

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        """Calls of one kind go together, so that the server reads what they share only once."""
        asking, turns = StepCalls(self.prompt, request, draw), request.turns
        if not (attempts := await self._attempts(asking)):
            raise JudgementError(TOO_LITTLE)
        problem = await self._problem(asking)
        keys = [own async for own in _keys(asking, attempts)]
        found = [
            await self._observed(asking, attempt, own, problem)
            for attempt, own in zip(attempts, keys, strict=True)
        ]
        if not any(turn.problems for turn in turns) and _is_guesswork(found):
            found = [_unknown(seen) if seen.weight else seen for seen in found]
        counted = sum(bool(seen.weight) for seen in found)
        which = "last " * (len(found) == self.most_steps)
        rationale = f"The model could check {counted} of the {which}{len(found)} attempts."
        return self.grounding.judgement(turns, [problem], found, rationale)

    async def _attempts(self, asking: StepCalls) -> list[_Attempt]:
        found: list[_Attempt] = []
        for exchange in reversed(steps.exchanges(asking.request.turns)):
            if len(found) == self.most_steps:
                break
            answer = await asking.answer_in(exchange)
            if answer and not await asking.is_talk(exchange, answer[1]):
                found.append(_Attempt(exchange, *answer))
        return found[::-1]

    async def _observed(
        self, asking: StepCalls, attempt: _Attempt, keys: list[str], problem: Problem
    ) -> Observation:
        rubric, turns = self.grounding.rubric, asking.request.turns
        basis: Basis = "worked"
        if keys and not can_be_checked(attempt.quote, keys):
            basis = "unknown"
        elif not keys:
            stated = await asking.tutors_answer(attempt.exchange)
            keys, basis = ([stated], "tutor") if stated else ([], "unknown")
        seen = Observation(
            skill=problem.skills[0],
            criterion="answer" if "answer" in rubric.criteria else next(iter(rubric.criteria)),
            turn=attempt.turn,
            quote=attempt.quote,
            shown=1 / 2,
            chance=True,
            basis=basis,
            difficulty=rubric.difficulty(problem.grade),
        )
        if (settled := self.grounding.checked(seen, turns)) != seen:
            return settled
        odds = self.prompt.odds.get(asking.draw.conversation.model.name, Odds())
        is_worked = basis == "worked"
        agrees = await asking.agreement(attempt.exchange, keys, attempt.quote, is_worked=is_worked)
        whose = "the tutor's answer" if basis == "tutor" else "the key"
        endings = " and with: ".join(answer_of(key).splitlines()[-1][-120:] for key in keys)
        said = f"Compared with {whose}, which ends with: {endings}"
        return seen.model_copy(update={"shown": round(odds.credit(agrees), 4), "explanation": said})

    async def _problem(self, asking: StepCalls) -> Problem:
        """Placed by how the work was posed, so that a student's choice of words cannot move it.

        Where the problems' own words name a skill, the grade is one in which that is taught.
        """
        request, skills = asking.request, self.grounding.skills
        posed = [problem.text for turn in request.turns for problem in turn.problems]
        posed += [t.text for t in request.turns if t.role == "tutor" and has_notation(t.text)]
        posed = posed or [turn.text for turn in request.turns if has_notation(turn.text)][:1]
        cued = skills.cued_by(" ".join((request.concept or "", *posed)))
        skill = cued or skills.usual
        if (grade := await asking.grade_of(posed) if posed else None) is None:
            low, high = skill.grades
            # A band that starts in kindergarten is mostly met at its top, in a tutoring chat.
            grade = math.ceil((low + high) / 2) if low else high
        grade = skill.nearest_grade(grade) if cued else min(grade, HIGHEST_GRADE)
        return Problem(kind=skill.name, grade=grade, skills=(skill.id,), evidence=skill.evidence)


async def _keys(asking: StepCalls, attempts: Sequence[_Attempt]) -> AsyncIterator[list[str]]:
    """The keys to each attempt; none where the chat does not show enough to work one out.

    The solver is shown a student's turn only if it was not checked and may state a problem.
    A small model that sees a student's working follows it into the same mistake.
    """
    turns, solver, read = asking.request.turns, Solver(asking), 0
    for exchange, _, quote in attempts:
        for turn in turns[read : exchange.replied[0] - 1]:
            solver.read(turn, hidden=turn.role == "student" and not has_notation(turn.text))
        replies = turns[exchange.replied[0] - 1 : (read := exchange.replied[-1])]
        for turn in replies:
            solver.read(turn, hidden=True)
        said = " ".join(turn.text for turn in replies)
        if not exchange.asked and not solver.has_news and _poses_its_own(said, quote):
            solver.read(Turn(role="student", text="?".join(said.rsplit(quote, 1))))
        yield (keys := await solver.keys(quote))
        for turn in () if keys else replies:
            is_shown = _may_pose(turn.text) and not statements(turn.text)
            solver.read(Turn(role="student", text=turn.text), hidden=not is_shown)


def _is_guesswork(found: Sequence[Observation]) -> bool:
    """Toss-ups alone, or one answer in words, which may have been only a remark."""
    counted = [seen for seen in found if seen.weight]
    is_one_remark = len(counted) == 1 and not has_notation(counted[0].quote)
    return is_one_remark or all(abs(seen.shown - 1 / 2) < _TOSS_UP for seen in counted)


def _unknown(seen: Observation) -> Observation:
    why = "The model could not tell whether this answers the question that it worked out."
    return seen.model_copy(update={"basis": "unknown"}).unjudged(why)


def _poses_its_own(said: str, quote: str) -> bool:
    """As in "is 3/4 of 20 15?"."""
    return has_notation("".join(said.rsplit(quote, 1))) and _may_pose(said)


def _may_pose(said: str) -> bool:
    """Longer working with no question is of a problem set elsewhere."""
    return has_notation(said) and (steps.has_a_question(said) or len(said.split()) <= _ONE_BREATH)
