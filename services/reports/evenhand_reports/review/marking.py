"""The rubric of blind marking, and how a mark follows from a marker's judgement of each step."""

from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Literal, Self

import numpy as np
import yaml
from pydantic import BaseModel, Field

from evenhand import yaml_files
from evenhand.assessment import scale
from evenhand.errors import InputError

StepMark = Literal["right", "partly", "wrong"]
CREDITS: dict[StepMark, float] = {"right": 1, "partly": 0.5, "wrong": 0}
_PERCENT = 100


class Looked(BaseModel):
    meaning: str


class Credit(BaseModel):
    credit: float
    meaning: str


class MarkingGuide(BaseModel):
    criteria: dict[str, Looked]
    levels: list[Credit] = Field(description="The credit that one step earns.")
    typical_scores: dict[int, float] = Field(description="By the grade of the material.")
    typical_mastery: float = Field(description="The share of the credit that earns those.")
    span: float = Field(description="Points between none of the credit and all of it.")
    range: tuple[float, float]

    @classmethod
    def load(cls, rubric_file: Path | None) -> Self:
        file = rubric_file or files("evenhand_reports") / "data/marking.yaml"
        own = scale.current()
        with yaml_files.reading(f"EVENHAND_RUBRIC_FILE ({file})"):
            content = yaml.safe_load(file.read_bytes())
            is_a_guide = isinstance(content, dict)
            guide = cls.model_validate(content | {"range": own.range} if is_a_guide else content)
        shift, stretch = own.conversion
        typical = {n: own.clamped(shift + stretch * x) for n, x in guide.typical_scores.items()}
        return guide.model_copy(update={"typical_scores": typical, "span": stretch * guide.span})

    def mark(self, steps: Collection[StepMark], grade: int) -> float:
        """The typical score for the grade, moved by the share of the credit that was earned."""
        grades, typical = zip(*sorted(self.typical_scores.items()), strict=True)
        if not 0 <= grade <= grades[-1]:
            raise InputError(f"The grade of the material is K, or from 1 to {grades[-1]}.")
        earned = fmean(CREDITS[step] for step in steps) - self.typical_mastery
        own = scale.current()
        mark = float(np.interp(grade, grades, typical)) + self.span * earned
        return round(own.clamped(mark), own.decimals)

    def check(self, mark: float) -> None:
        """Refuses a number that is off the scale, or that can only be a percent or a share."""
        low, high = self.range
        if not low <= mark <= high:
            raise InputError(f"A mark is a number from {low:g} to {high:g}.")
        if mark <= _PERCENT < (least := self.mark(["wrong"], 0)):
            raise InputError(
                f"The mark {mark:g} looks like a percent or a share. The scale runs to {high:g}, "
                f"and the rubric gives no less than {least:g}."
            )
