"""The skills that an observation may name: the Common Core math domains, unless replaced."""

import functools
import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from evenhand.assessment import HIGHEST_GRADE
from evenhand.settings import Environment
from evenhand.versioned import Part, Versioned

Grade = Annotated[int, Field(ge=0, le=HIGHEST_GRADE)]


class Skill(Part):
    id: str = Field(min_length=1)
    name: str
    standard: bool = Field(default=False, description="A model knows the id without the name.")
    grades: tuple[Grade, Grade] = Field(description="The first and last in which it is taught.")
    evidence: str = Field(default="", description="What a student who has the skill does.")
    cues: re.Pattern[str] | None = Field(default=None, description="Searched in lower-case text.")

    def nearest_grade(self, grade: float) -> float:
        return min(max(grade, min(self.grades)), max(self.grades))


class Skills(Versioned):
    skills: tuple[Skill, ...] = Field(min_length=1)
    fallback: str | None = Field(default=None, description="For no cue; by default the first.")

    @model_validator(mode="after")
    def _ids_are_sound(self) -> Self:
        if len({skill.id.casefold() for skill in self.skills}) < len(self.skills):
            raise ValueError("two skills share an id")
        if self.fallback and self.get(self.fallback) is None:
            raise ValueError(f"the fallback {self.fallback} is not in the list")
        return self

    def get(self, skill_id: str) -> Skill | None:
        wanted = skill_id.strip().casefold()
        return next((skill for skill in self.skills if skill.id.casefold() == wanted), None)

    @property
    def usual(self) -> Skill:
        return self.get(self.fallback or "") or self.skills[0]

    def cued_by(self, text: str) -> Skill | None:
        """The skill whose cues the text holds most often; of equals, the later in the list."""
        text = text.lower()
        counts = [(len(s.cues.findall(text)), n) for n, s in enumerate(self.skills) if s.cues]
        count, best = max(counts, default=(0, 0))
        return self.skills[best] if count else None


class SkillSettings(Environment):
    skills_file: Path | None = Field(
        default=None,
        description="A skills list in place of the Common Core domains. Give the same one to the "
        "grader, the critic and reports.",
    )


@functools.cache
def shipped() -> Skills:
    return Skills.read(files(__package__) / "data/skills.yaml")


def load() -> Skills:
    """The list in force. Call it once, at start."""
    path = SkillSettings.load().skills_file
    return shipped() if path is None else Skills.read(path).fingerprinted()
