"""The prompt file of a model that writes JSON, and the shapes of its two replies."""

import json
import logging
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, model_validator

from evenhand.assessment import Problem
from evenhand.assessment.steps import work_alone
from evenhand.transcript import render
from evenhand.versioned import Versioned
from evenhand_grader.prompts import DATA, Chat, Wording

log = logging.getLogger(__name__)

Credit = Annotated[float, Field(ge=0, le=1, strict=True)]
Support = Literal["independent", "prompted", "copied"]


class Attempt(BaseModel):
    """A step as the model found it, before code has verified the quote."""

    turn: int
    quote: str
    skill: str
    criterion: str
    support: Support


class Attempts(BaseModel):
    problems: list[Problem]
    observations: list[Attempt]


class Mark(BaseModel):
    """The right answer comes before the credit, so that it is worked out first."""

    turn: int
    expected: str = ""
    explanation: str = ""
    attempt: bool = True
    grade: float | None = Field(default=None, allow_inf_nan=False)
    credit: Credit


class Marks(BaseModel):
    observations: list[Mark]
    summary: str = ""


class Claim(Attempt, Mark):
    """A step with its mark, as an example gives it."""


class WorkedReply(BaseModel):
    problems: list[Problem]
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
        posed = [turn for problem in self.reply.problems for turn in problem.posed_in]
        shown, lines = work_alone(self.said, [(c.turn, c.quote) for c in claims], posed)
        marks = [
            Mark.model_validate(claim.model_dump() | {"turn": line, "grade": claim.grade or grade})
            for claim, line in zip(claims, lines, strict=True)
        ]
        return _example(render(shown), Marks(observations=marks, summary=self.reply.summary))


class StructuredPrompt(Versioned, Wording):
    paraphrases: tuple[Wording, ...] = ()
    form: str
    marking: str
    objections: str
    styles_shown: int = Field(default=1, ge=1)
    examples: dict[str, tuple[WorkedExample, ...]] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _converted(cls, content: Any) -> Any:
        if not isinstance(content, dict) or "form" not in content or "marking" in content:
            return content
        shipped = cls.read(DATA / "structured.yaml")
        log.warning(
            "The prompt %r was written for the single call of release 0.2.0. Its instructions and "
            "examples are kept; `form` and `marking` are taken from structured.yaml.",
            content.get("version"),
        )
        return content | {"form": shipped.form, "marking": shipped.marking}

    @property
    def example_sets(self) -> list[list[WorkedExample]]:
        styles = list(self.examples.values())
        turned = [(styles[n:] + styles[:n])[: self.styles_shown] for n in range(len(styles))]
        return [[example for style in shown for example in style] for shown in turned] or [[]]

    def is_echo(self, attempts: Attempts) -> bool:
        shown: Sequence[WorkedExample] = [e for style in self.examples.values() for e in style]
        return any(attempts == example.attempts for example in shown)


def _example(transcript: str, reply: BaseModel) -> str:
    written = json.dumps(reply.model_dump(mode="json"), ensure_ascii=False, separators=(",", ":"))
    return f"Example:\n{transcript}\n{written}"
