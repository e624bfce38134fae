"""The prompt file of a model that writes JSON, and the shapes of its two replies."""

import json
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from evenhand.assessment import HIGHEST_GRADE, Basis, Brought
from evenhand.assessment.steps import work_alone
from evenhand.transcript import render
from evenhand.versioned import Versioned
from evenhand_grader.prompts import Chat, Wording

Credit = Annotated[float, Field(ge=0, le=1, strict=True)]
Support = Literal["independent", "prompted", "copied"]
Talk = Literal["talk"]


class Attempt(BaseModel):
    """A step as the model found it, before code has verified the quote."""

    turn: int
    quote: str
    skill: str
    criterion: str
    support: Support


class Attempts(BaseModel):
    """The call that gives these reads the talk, so it gives no grade."""

    problems: list[Brought]
    observations: list[Attempt]


class Mark(BaseModel):
    """The right answer comes before the credit, so that it is worked out first."""

    turn: int
    expected: str = ""
    basis: Basis | Talk
    explanation: str = ""
    grade: float | None = Field(default=None, allow_inf_nan=False)
    credit: Credit


class Placing(BaseModel):
    grade: float = Field(ge=0, le=HIGHEST_GRADE)


class Marks(Placing):
    observations: list[Mark]
    summary: str = ""


class Claim(Attempt, Mark):
    """A step with its mark, as an example gives it."""

    basis: Basis = "worked"


class WorkedProblem(Brought, Placing):
    pass


class WorkedReply(BaseModel):
    problems: list[WorkedProblem]
    observations: list[Claim]
    summary: str = ""


class WorkedExample(Chat):
    reply: WorkedReply

    @property
    def attempts(self) -> Attempts:
        return Attempts.model_validate(self.reply.model_dump())

    @property
    def finding(self) -> str:
        return _example(self.transcript, self.attempts)

    @property
    def marking(self) -> str:
        claims, grade = self.reply.observations, self.reply.problems[0].grade
        quotes = [(claim.turn, claim.quote) for claim in claims]
        shown, lines = work_alone(self.said, quotes, self.reply.problems)
        marks = [
            Mark.model_validate(claim.model_dump() | {"turn": line, "grade": claim.grade or grade})
            for claim, line in zip(claims, lines, strict=True)
        ]
        return _example(
            render(shown), Marks(grade=grade, observations=marks, summary=self.reply.summary)
        )


class StructuredPrompt(Versioned, Wording):
    paraphrases: tuple[Wording, ...] = ()
    form: str
    marking: str
    placing: str
    objections: str
    styles_shown: int = Field(default=1, ge=0)
    examples: dict[str, tuple[WorkedExample, ...]] = Field(default_factory=dict)

    @property
    def example_sets(self) -> list[list[WorkedExample]]:
        """The first set is the one in use."""
        styles = list(self.examples.values())
        turned = [(styles[n:] + styles[:n])[: self.styles_shown or 1] for n in range(len(styles))]
        sets = [[example for style in shown for example in style] for shown in turned]
        return sets if sets and self.styles_shown else [[], *sets]

    def is_echo(self, attempts: Attempts) -> bool:
        shown: Sequence[WorkedExample] = [e for style in self.examples.values() for e in style]
        return any(attempts.model_dump() == example.attempts.model_dump() for example in shown)


def _example(transcript: str, reply: BaseModel) -> str:
    """A whole number is written as one, as the schema wants it."""
    whole = json.loads(reply.model_dump_json(), parse_float=_plain_number)
    return f"Example:\n{transcript}\n{json.dumps(whole, ensure_ascii=False, separators=(',', ':'))}"


def _plain_number(written: str) -> float:
    return int(number) if (number := float(written)).is_integer() else number
