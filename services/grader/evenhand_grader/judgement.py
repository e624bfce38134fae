"""One model's judgement of one session, and the rules that hold however the model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Protocol

from evenhand.assessment import Assessment, Observation, Problem, Scoring, steps
from evenhand.assessment.scoring import raw_score, standing, unscorable
from evenhand.assessment.skills import Skills
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.model import Conversation
from evenhand.transcript import Turn
from evenhand_grader.rubric import Rubric

_SAMPLING_TEMPERATURE = 0.7


class NoEvidenceError(JudgementError):
    """The session was read, and none of its steps counts."""

    def __init__(self, result: Assessment) -> None:
        super().__init__(result.reason)
        self.result = result


@dataclass(frozen=True)
class Judgement:
    scoring: Scoring
    rationale: str | None
    problems: tuple[Problem, ...] = ()
    observations: tuple[Observation, ...] = ()
    parts: int = 1

    @cached_property
    def score(self) -> float:
        return raw_score(self.scoring, self.observations)


@dataclass(frozen=True)
class Draw:
    """Which of a model's samples this is. The first is its likeliest answer."""

    conversation: Conversation
    number: int = 0
    repeated: bool = False
    """Whether this model gives more than one."""

    @property
    def temperature(self) -> float:
        return _SAMPLING_TEMPERATURE if self.number else 0


class Strategy(Protocol):
    @property
    def version(self) -> str: ...

    @property
    def variants(self) -> tuple[int, int]:
        """How many wordings and how many sets of examples the prompt has."""

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        """Raises `JudgementError` where there is none."""


@dataclass(frozen=True)
class Grounding:
    rubric: Rubric
    skills: Skills

    def checked(
        self, seen: Observation, turns: Sequence[Turn], *, copied: bool = False
    ) -> Observation:
        """Whether a step counts is decided first, and never by whether it is right.

        Code then takes credit away and never gives any: a right sum may be the wrong one to do.
        """
        if copied or steps.is_copied(seen.quote, seen.turn, turns):
            return seen.model_copy(update={"copied": True}).unjudged("The tutor gave this.")
        if seen.basis == "unknown":
            return seen.unjudged("The chat does not show enough of the problem to check this.")
        if steps.is_contradicted(seen, turns):
            wrong = {"source": "code", "explanation": "The calculation is wrong."}
            return seen.model_copy(update={"shown": 0.0, "chance": False, **wrong})
        return seen

    def judgement(
        self,
        turns: Sequence[Turn],
        problems: Sequence[Problem],
        observations: Sequence[Observation],
        rationale: str,
        parts: int = 1,
    ) -> Judgement:
        ordered = sorted(observations, key=lambda seen: seen.turn)
        repeats = steps.repeated(ordered, turns)
        weighed = self.rubric.weighed([s for n, s in enumerate(ordered) if n not in repeats])
        if not standing(weighed):
            raise NoEvidenceError(unscorable(weighed, problems=tuple(problems), parts=parts))
        scoring = self.rubric.scoring(fmean(problem.grade for problem in problems))
        return Judgement(scoring, rationale, tuple(problems), tuple(weighed), parts)
