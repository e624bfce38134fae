"""The rubric as a marker reads it, on the platform's scale."""

from importlib.resources import files
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, Field, ValidationError

from evenhand.assessment import scale
from evenhand.errors import SetupError
from evenhand.validation import explained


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
        try:
            guide = cls.model_validate(yaml.safe_load(file.read_bytes()) | {"range": own.range})
        except (OSError, yaml.YAMLError, TypeError, ValidationError) as error:
            said = explained(error) if isinstance(error, ValidationError) else str(error)
            why = " ".join(said.split())[:200]
            raise SetupError(f"EVENHAND_RUBRIC_FILE ({file}) is not usable: {why}") from None
        shift, stretch = own.conversion
        typical = {n: own.clamped(shift + stretch * x) for n, x in guide.typical_scores.items()}
        return guide.model_copy(update={"typical_scores": typical, "span": stretch * guide.span})
