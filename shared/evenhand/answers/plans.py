"""A plan is data: criteria, and a rule from the criteria met to a score.

A rule can only ask that criteria be met, so no plan can express a deduction.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from evenhand.events.inbound import Text
from evenhand.transcript.wording import Vocabulary

MOST_CRITERIA = 12
MOST_POINTS = 100

Points = Annotated[int, Field(ge=0, le=MOST_POINTS)]
Wording = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]
Source = Literal["criteria", "guide", "reference", "model", "pinned"]


class TeacherInput(BaseModel):
    """What a teacher writes by hand, where a misspelt field must not pass unseen."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Criterion(TeacherInput):
    id: str = Field(pattern=r"^[\w-]{1,40}$")
    text: Wording = Field(description="One thing that a good answer says or does.")
    hint: Wording | None = Field(default=None, description="For a student who missed it.")
    points: int = Field(default=1, ge=1, le=MOST_POINTS, description="Its weight in the rule.")
    threshold: float = Field(default=0.5, gt=0, lt=1, description="The strength that meets it.")
    whole_answer: bool = Field(default=False, description="Never judge it on one passage alone.")


class Step(TeacherInput):
    """`score` is earned when the criteria met, among those in `of`, weigh `at_least` this much."""

    score: Points
    at_least: int = Field(ge=1)
    of: tuple[str, ...] = Field(default=(), description="Ids of criteria; by default all.")


class Plan(TeacherInput):
    criteria: tuple[Criterion, ...] = Field(min_length=1, max_length=MOST_CRITERIA)
    rule: tuple[Step, ...] = Field(min_length=1, max_length=200)
    otherwise: Points = Field(default=0, description="The score when no step is reached.")
    source: Source = "pinned"
    warnings: tuple[Text, ...] = ()

    @model_validator(mode="after")
    def _names_its_own_criteria(self) -> Self:
        ids = [criterion.id for criterion in self.criteria]
        if len(set(ids)) < len(ids):
            raise ValueError("two criteria have the same id")
        if unknown := sorted({name for step in self.rule for name in step.of} - set(ids)):
            raise ValueError(f"the rule names {unknown[0]!r}, which is not a criterion")
        return self

    @property
    def max_score(self) -> int:
        return self.score([criterion.id for criterion in self.criteria])

    def score(self, met: Collection[str]) -> int:
        """The highest step reached."""
        reached = (s.score for s in self.rule if self._weight(met, s.of) >= s.at_least)
        return max([self.otherwise, *reached])

    def scores(self) -> set[int]:
        """Every score that some answer could get."""
        return {self.score(met) for met in subsets([criterion.id for criterion in self.criteria])}

    def vocabulary(self, question: str) -> Vocabulary:
        return Vocabulary(question, [criterion.text for criterion in self.criteria])

    def with_criteria(self, criteria: Sequence[Criterion]) -> "Plan":
        return self.model_copy(update={"criteria": tuple(criteria)})

    def warning(self, *warnings: str) -> "Plan":
        return self.model_copy(update={"warnings": (*self.warnings, *warnings)})

    def _weight(self, met: Collection[str], among: Collection[str]) -> int:
        return sum(c.points for c in self.criteria if c.id in met and (not among or c.id in among))


def subsets(ids: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(ids) + 1):
        yield from itertools.combinations(ids, size)


def level_fault(plan: Plan, levels: Collection[int] | None, max_score: int | None) -> str | None:
    """Why the plan does not fit the item's levels, or None if it does."""
    if levels is not None and (given := plan.scores()) != set(levels):
        return f"it gives the scores {listed(given)}, and the guide's levels are {listed(levels)}"
    if max_score is not None and plan.max_score != max_score:
        return f"its top score is {plan.max_score}, and the item's is {max_score}"
    if plan.max_score == plan.otherwise:
        return "it gives every answer the same score"
    return None


def listed(scores: Collection[int]) -> str:
    return ", ".join(map(str, sorted(scores)))
