"""How models are read."""

from typing import Literal

from pydantic import Field

from evenhand.settings import Environment

NO_MODEL = "none"


class CriticModelSettings(Environment):
    critic_model: str | None = Field(
        default=None,
        description="The model that reviews drafts: by default EVENHAND_MODEL; `none` leaves only "
        "the checks made by code.",
    )
    critic_api_base: str | None = Field(default=None, description="The address of its server.")


class ReadingSettings(Environment):
    reading: Literal["auto", "structured", "probabilities"] = Field(
        default="auto",
        description="How the grader and critic read a model: JSON, or the token probabilities of "
        "Yes and No. `auto` is probabilities for the local model and JSON for any other.",
    )
    context_tokens: int | None = Field(
        default=None,
        ge=1024,
        description="The model's context. By default litellm's figure for it, else 8192.",
    )

    def by_probabilities(self, *, local: bool) -> bool:
        return self.reading == "probabilities" or (self.reading == "auto" and local)


def is_local(model: str) -> bool:
    return model.partition(":")[0] == "local"
