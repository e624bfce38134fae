"""The critic's settings, the model that they choose, and its file of prompts and phrases."""

import re
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from pydantic import Field, field_validator

from evenhand.model import Model
from evenhand.model.launch import Models
from evenhand.model.settings import NO_MODEL, CriticModelSettings
from evenhand.versioned import Versioned

_PLACES_WITH_NO_MODEL = 4


class CriticSettings(CriticModelSettings):
    critic_prompt_file: Path | None = Field(
        default=None,
        description="A file of the critic's prompts, and of the words that it forbids in a "
        "draft's reasoning, in place of the one shipped.",
    )
    critic_disagreement: float = Field(
        default=75,
        gt=0,
        description="A session is held for a person when the scores of its several judgements "
        "have a robust SD above this many points.",
    )


async def chosen_model(models: Models) -> Model | None:
    """With none, only code's checks are made."""
    settings = CriticModelSettings.load()
    name = settings.critic_model
    if name == NO_MODEL or not (name or models.has_default):
        return None
    return await models.get(name, settings.critic_api_base)


def places_for(model: Model | None) -> int:
    """How many drafts are reviewed at once."""
    return model.gate.places if model else _PLACES_WITH_NO_MODEL


class CriticPrompt(Versioned):
    soft_skills: tuple[str, ...] = Field(min_length=1)
    self_assessment: tuple[str, ...] = Field(min_length=1)
    instructions: str
    question: str
    settling: str

    @classmethod
    def load(cls, replacement: Path | None = None) -> "CriticPrompt":
        return cls.chosen(replacement, files("evenhand_critic") / "data/critic.yaml")

    @field_validator("soft_skills", "self_assessment")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        try:
            re.compile("|".join(patterns))
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return patterns

    @cached_property
    def forbidden(self) -> dict[str, re.Pattern[str]]:
        """What a draft must not speak of, by the kind of finding."""
        return {
            kind: re.compile(rf"\b(?:{'|'.join(getattr(self, kind))})\b", re.IGNORECASE)
            for kind in ("soft_skills", "self_assessment")
        }
