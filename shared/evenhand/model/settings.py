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
        description="How the grader and critic read a model: `structured` (JSON) or "
        "`probabilities` (of Yes and No). `auto` is the second for the local model only.",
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
        description="The most tokens in one reply, reasoning included. If it is unset, a reply "
        "gets what its answer needs, plus 16,000 if the model reasons (32,000 if it needs more).",
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = Field(
        default=None,
        description="How hard models reason: `none`, `minimal`, `low`, `medium`, `high` or "
        "`xhigh`. By default their provider chooses.",
    )


def is_local(model: str) -> bool:
    return model.partition(":")[0] == "local"
