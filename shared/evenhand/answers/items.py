"""An item: a question, and what a teacher has said about scoring it."""

import hashlib
from typing import Any, Self

from pydantic import AliasChoices, Field, ValidationError, field_validator, model_validator

from evenhand.answers.guides import Guide, read_guide
from evenhand.answers.ideas import entries
from evenhand.answers.plans import (
    MOST_CRITERIA,
    MOST_POINTS,
    Plan,
    Points,
    TeacherInput,
    Wording,
    level_fault,
    listed,
)
from evenhand.errors import InputError
from evenhand.events.inbound import Id, Text
from evenhand.validation import explained


class Example(TeacherInput):
    """An answer whose score is known."""

    answer: Text = Field(max_length=20_000)
    score: Points


class Expectation(TeacherInput):
    """A criterion as a teacher writes it."""

    text: Wording
    hint: Wording | None = None
    points: int = Field(default=1, ge=1, le=MOST_POINTS)

    @model_validator(mode="before")
    @classmethod
    def _from_a_line(cls, value: Any) -> Any:
        return value if isinstance(value, dict | Expectation) else {"text": value}


class Item(TeacherInput):
    question_id: Id = Field(validation_alias=AliasChoices("question_id", "id"))
    question: Wording
    reference_answer: Wording | None = Field(
        default=None, validation_alias=AliasChoices("reference_answer", "reference")
    )
    guide: dict[Points, Wording] | Wording | None = Field(
        default=None, validation_alias=AliasChoices("guide", "scoring_guide", "rubric")
    )
    criteria: tuple[Expectation, ...] = Field(default=(), max_length=MOST_CRITERIA)
    examples: tuple[Example, ...] = Field(default=(), max_length=50)
    max_score: int | None = Field(default=None, ge=1, le=MOST_POINTS)
    plan: Plan | None = Field(default=None, description="A pinned plan, used as it stands.")

    @field_validator("guide", mode="before")
    @classmethod
    def _as_prose(cls, guide: Any) -> Any:
        """Levels may be listed as lines, or keyed by such words as "2 points"."""
        if isinstance(guide, list) and all(isinstance(line, str) for line in guide):
            return "\n".join(guide)
        if isinstance(guide, dict) and not all(str(level).isdecimal() for level in guide):
            return "\n".join(f"{level}: {text}" for level, text in guide.items())
        return guide

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not (self.reference_answer or self.guide or self.criteria or self.plan):
            raise ValueError("an item needs a `reference_answer`, a `guide` or `criteria`")
        if (levels := self.levels) is not None and not 0 < max(levels) <= MOST_POINTS:
            raise ValueError(f"the guide's top level must be from 1 to {MOST_POINTS}")
        return self

    @property
    def contradiction(self) -> str | None:
        """A new item is refused for one. A stored item must open, so its answers are held."""
        if self.max_score not in (None, self.top_score):
            return f"`max_score` is not the guide's top level, {self.top_score}"
        levels = self.levels
        if levels and (stray := {example.score for example in self.examples} - levels):
            return f"an example has the score {listed(stray)}, which is not a level"
        if self.plan and (fault := level_fault(self.plan, levels, self.top_score)):
            return f"the pinned plan does not fit: {fault}"
        return None

    @property
    def scoring(self) -> Guide:
        """The guide as it is read. The ideas that it counts may be listed in another field."""
        ideas = [criterion.text for criterion in self.criteria]
        return read_guide(self.guide, ideas or entries(self.reference_answer or "", is_list=False))

    @property
    def levels(self) -> frozenset[int] | None:
        """The guide's levels, where it has any."""
        return self.scoring.levels

    @property
    def top_score(self) -> int | None:
        """None where that is left to the plan."""
        guide = self.scoring
        return max(guide.levels or (), default=guide.cap or self.max_score)

    def is_all_it_asks(self, criterion: str) -> bool:
        """Whether the criterion is the whole reference answer, and the teacher said no more."""
        if self.guide or self.criteria or not self.reference_answer:
            return False
        return criterion.rstrip(".") == self.reference_answer.rstrip(".")

    @property
    def guidance(self) -> list[str]:
        """All that the teacher said of scoring, as lines for a person or a model to read."""
        lines = [f"Reference answer: {self.reference_answer}"] if self.reference_answer else []
        if isinstance(self.guide, dict):
            lines += [f"Score {level}: {text}" for level, text in self.guide.items()]
        elif self.guide:
            lines.append(f"Guide: {self.guide}")
        return lines + [f"Criterion: {criterion.text}" for criterion in self.criteria]

    @property
    def digest(self) -> str:
        """Stands for the item's content, whatever its id."""
        content = self.model_dump_json(exclude={"question_id"}, exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:32]


def item_of(fields: Any) -> Item:
    try:
        item = Item.model_validate(fields)
    except ValidationError as error:
        raise InputError(explained(error)) from None
    if fault := item.contradiction:
        raise InputError(fault)
    return item
