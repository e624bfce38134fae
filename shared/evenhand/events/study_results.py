"""What a study publishes to the monitor. Its words become labels, so all of them are bounded."""

import hashlib
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, model_validator

from evenhand.assessment import Record
from evenhand.stats.sequences import Estimate

Study = Literal["tune", "regard", "replay"]

MOST_FIGURES = 200
MOST_RUNS = 20
_LONGEST_LABEL = 100
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def _label(text: str) -> str:
    """A long one is cut, and ends in a digest so that two that differ stay apart."""
    text = _UNPRINTABLE.sub(" ", text).strip()
    if len(text) <= _LONGEST_LABEL:
        return text
    return f"{text[: _LONGEST_LABEL - 7]}…{hashlib.sha256(text.encode()).hexdigest()[:6]}"


Label = Annotated[str, AfterValidator(_label)]


class StudyFigure(Record):
    """What could not be computed has no estimate, and is never published as 0."""

    model_config = ConfigDict(allow_inf_nan=False)

    measure: str = Field(pattern=r"^[a-z][a-z0-9_]{0,63}$")
    subject: Label = Field(default="", description="The group, twin or stage that it is about.")
    estimate: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, measure: str, found: Estimate | None, subject: str = "") -> Self:
        return cls(measure=measure, subject=subject, **(found._asdict() if found else {}))


class StudyRun(Record):
    """One model's figures. It replaces the study's last run of the same model and variant."""

    model: Label
    variant: Label = Field(default="", description="The prompt, or the set of prompts.")
    method: Label = Field(default="", description="The judge, classifier or optimiser.")
    figures: list[StudyFigure] = Field(max_length=MOST_FIGURES)

    @model_validator(mode="after")
    def _each_figure_once(self) -> Self:
        if len({(each.measure, each.subject) for each in self.figures}) < len(self.figures):
            raise ValueError("two figures have the same measure and subject")
        return self


class StudyResult(Record):
    study: Study
    finished_at: AwareDatetime
    simulated: bool = False
    runs: list[StudyRun] = Field(min_length=1, max_length=MOST_RUNS)
