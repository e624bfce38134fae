"""One model's judgement of one session, and what makes one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from evenhand.assessment import Assessment, Observation, Problem, Scoring
from evenhand.assessment.scoring import raw_score
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.model import Conversation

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
