"""Settings for calling models and for reading their replies."""

from typing import Literal

from pydantic import Field, NonNegativeFloat

from evenhand.settings import Environment

NO_MODEL = "none"


class CriticModelSettings(Environment):
    critic_model: str | None = Field(
        default=None,
        description="The model that reviews drafts: by default EVENHAND_MODEL; `none` leaves only "
        "the checks made by code.",
    )
    critic_api_base: str | None = Field(
        default=None, description="The address of the server for the critic's model."
    )


class ReadingSettings(Environment):
    reading: Literal["auto", "structured", "probabilities"] = Field(
        default="auto",
        description="How the grader and critic read a model: JSON, or the token probabilities of "
        "Yes and No. `auto` is probabilities for the local model and JSON for any other.",
    )
    context_tokens: int | None = Field(
        default=None,
        ge=1024,
        description="How many tokens the model can read at once. The default is litellm's figure "
        "for the model, or 8192 if it has none.",
    )

    def by_probabilities(self, *, local: bool) -> bool:
        return self.reading == "probabilities" or (self.reading == "auto" and local)


class ProviderSettings(Environment):
    base_models: dict[str, str] = Field(
        default={},
        description="Which model each of your own model names stands for, as in "
        '`{"azure/grading": "azure/gpt-5"}`. That decides its options, context and price.',
    )
    prices: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = Field(
        default={},
        description="US dollars for a million tokens read and written, in place of list prices: "
        '`{"azure/grading": [1.25, 10]}`.',
    )
    max_output_tokens: int | None = Field(
        default=None,
        ge=1,
        description="The limit on one reply, reasoning included. Unset, a model that reasons gets "
        "16,000 tokens for that, and 32,000 once it has needed more.",
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = Field(
        default=None, description="How hard models reason; by default as their provider chooses."
    )


def is_local(model: str) -> bool:
    return model.partition(":")[0] == "local"
