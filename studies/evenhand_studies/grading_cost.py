"""The calls and tokens that a number of gradings will take, by the grader's settings."""

from typing import NamedTuple

from evenhand.model.settings import NO_MODEL, ReadingSettings, is_local
from evenhand.versioned import Versioned
from evenhand_critic.settings import CriticSettings
from evenhand_grader.holistic import HolisticPrompt
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import StepwisePrompt
from evenhand_grader.structured_prompt import StructuredPrompt
from evenhand_studies.cost import Spending

_REVIEW_TOKENS = 400


class PromptKind(NamedTuple):
    """One of the grader's prompts, and what a call under it usually takes."""

    form: type[Versioned]
    shipped: str
    samples: int
    standing_tokens: int
    reply_tokens: int
    is_reviewed: bool = True


_HOLISTIC = PromptKind(HolisticPrompt, "holistic.yaml", 1, 60, 100, is_reviewed=False)
_STEPWISE = PromptKind(StepwisePrompt, "steps.yaml", 6, 350, 30, is_reviewed=False)
_STRUCTURED = PromptKind(StructuredPrompt, "structured.yaml", 2, 1000, 450)


def prompt_kind(model: str, settings: GraderSettings) -> PromptKind:
    if settings.strategy == "holistic":
        return _HOLISTIC
    brief = ReadingSettings.load().by_probabilities(local=is_local(model))
    return _STEPWISE if brief else _STRUCTURED


def grading_plan(
    model: str,
    settings: GraderSettings,
    gradings: int,
    transcript_tokens: int,
    added_tokens: int = 0,
) -> list[Spending]:
    """`transcript_tokens` is a total over the gradings. `added_tokens` lengthens each prompt."""
    kind, panel = (
        prompt_kind(model, settings),
        list(dict.fromkeys((model, *settings.ensemble_models))),
    )
    samples = max(settings.samples or kind.samples, len(panel))
    plan = []
    for place, name in enumerate(panel):
        its_samples = len(range(place, samples, len(panel)))
        calls = gradings * its_samples
        read = calls * (kind.standing_tokens + added_tokens) + its_samples * transcript_tokens
        plan.append(Spending("Grading", name, calls, read, calls * kind.reply_tokens))
    critic = CriticSettings.load().critic_model or model
    if kind.is_reviewed and critic != NO_MODEL:
        read = transcript_tokens + gradings * (_REVIEW_TOKENS + kind.reply_tokens)
        plan.append(Spending("Reviewing", critic, gradings, read, gradings * _REVIEW_TOKENS))
    return plan
