"""An item: a question, and what a teacher has said about scoring it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import AliasChoices, Field, ValidationError, field_validator, model_validator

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

_NAMES = {"no": 0, "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_NUMBER = rf"(?:\d{{1,2}}|{'|'.join(_NAMES)})"
_UNIT = r"(?:points?|pts?|marks?|credits?)"
_LEVEL = re.compile(
    rf"""(?:^|(?<=[.;,:|]\s))[\s*•-]{{0,8}}(?:(?:give|award)\s)?(?:
        (?:score(?:\spoint|\sof)?|level)\s(?P<named>{_NUMBER})\b(?:\s{_UNIT}\b)?
        | (?P<counted>{_NUMBER})\s?{_UNIT}\b
        | (?P<bare>\d{{1,2}})(?=\s?[:=]|\s[-–—]\s)
        | (?P<nothing>0|zero)(?=\s(?:for|if|otherwise)\b)
    )[\s:=–—-]*(?:(?:is\s|are\s)?(?:for|if|when|needs?|requires?)\s)?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_EACH = re.compile(r"(?:each|per)\b(?:[^:]{0,60}:|\sfor\b)", re.IGNORECASE)
_ENTRY = re.compile(r"[;\n]")
_HALF_POINT = re.compile(rf"(?:\d[.,]5|½|\bhalf a)\s?{_UNIT}\b|^\s*\d[.,]5\s?:", re.MULTILINE)
_WRONG = re.compile(
    r"(?:(?:the|an?|student's|answer|response|is|shows|completely) )*"
    r"(?:wrong|incorrect|irrelevant|off.topic|no\b|little or no\b)",
    re.IGNORECASE,
)
_EDGES = " \t\r\n.;,|*•-"


@dataclass(frozen=True)
class Guide:
    """Either `descriptions` of levels, or `awards` that add up, or only a `preamble`."""

    preamble: str = ""
    descriptions: Mapping[int, str] = field(default_factory=dict)
    awards: tuple[tuple[int, str], ...] = ()

    @property
    def floor(self) -> int:
        """The score of a wrong answer: 0, unless the guide's lowest level is for those."""
        lowest = min(self.descriptions, default=0)
        has_others = len(self.descriptions) > 1
        return lowest if has_others and _WRONG.match(self.descriptions[lowest]) else 0

    @property
    def levels(self) -> frozenset[int] | None:
        if self.descriptions:
            return frozenset({self.floor, *self.descriptions})
        totals = {0}
        for points, _ in self.awards:
            totals |= {total + points for total in totals}
        return frozenset(totals) if self.awards else None


def read_guide(guide: str | Mapping[int, str] | None) -> Guide:
    if not isinstance(guide, str):
        return Guide(descriptions=dict(guide or {}))
    if _HALF_POINT.search(guide):
        raise ValueError("the guide gives half points; double its points to make them whole")
    marks = list(_LEVEL.finditer(guide))
    if not marks:
        return Guide(guide)
    ends = [mark.start() for mark in marks[1:]] + [len(guide)]
    found = [
        (_points(mark), guide[mark.end() : end].strip(_EDGES))
        for mark, end in zip(marks, ends, strict=True)
    ]
    preamble = guide[: marks[0].start()].strip(_EDGES)
    earning = [(points, text) for points, text in found if points]
    if len(earning) == 1 and (each := _EACH.match(earning[0][1])):
        points, rest = earning[0][0], earning[0][1][each.end() :]
        entries = _ENTRY.split(rest) if _ENTRY.search(rest) else re.split(r",? and |, ", rest)
        kept = filter(None, (entry.strip(_EDGES) for entry in entries))
        return Guide(preamble, awards=tuple((points, entry) for entry in kept))
    if len(dict(earning)) < len(earning):  # "1 point for this. 1 point for that."
        return Guide(preamble, awards=tuple(earning))
    return Guide(preamble, dict(found))


def _points(mark: re.Match[str]) -> int:
    said = next(filter(None, mark.groups())).lower()
    return _NAMES[said] if said in _NAMES else int(said)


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
        if (levels := self.levels) is not None:
            if not 0 < max(levels) <= MOST_POINTS:
                raise ValueError(f"the guide's top level must be from 1 to {MOST_POINTS}")
            if self.max_score not in (None, max(levels)):
                raise ValueError(f"`max_score` is not the guide's top level, {max(levels)}")
            if stray := {example.score for example in self.examples} - levels:
                raise ValueError(f"an example has the score {listed(stray)}, which is not a level")
        if self.plan and (fault := level_fault(self.plan, levels, self.max_score)):
            raise ValueError(f"the pinned plan does not fit: {fault}")
        return self

    @property
    def levels(self) -> frozenset[int] | None:
        """The guide's levels, where it has any."""
        return read_guide(self.guide).levels

    @property
    def top_score(self) -> int | None:
        """None where that is left to the plan."""
        return max(self.levels or (), default=self.max_score)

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
        return Item.model_validate(fields)
    except ValidationError as error:
        raise InputError(explained(error)) from None
