"""The calls and tokens that some gradings will take, by their length and the grader's settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from evenhand.assessment.graders import DeclaredGrader
from evenhand.model.settings import NO_MODEL, ReadingSettings, is_local
from evenhand.probes.battery import REPEAT, Probe
from evenhand.probes.trials import ProbeDriver
from evenhand.transcript import Turn, render
from evenhand.versioned import Versioned
from evenhand_critic.settings import CriticSettings
from evenhand_grader.holistic import HolisticPrompt
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import StepwisePrompt
from evenhand_grader.structured_prompt import StructuredPrompt
from evenhand_studies.cost import RouteSpending, Spending, tokens_in

_REVIEW_PROMPT_TOKENS, _REVIEW_REPLY_TOKENS = 300, 30
_OUTSIDE_REPLY_TOKENS = 450


@dataclass(frozen=True)
class Workload:
    """Totals over a number of gradings."""

    gradings: float = 0
    tokens: float = 0
    student_turns: float = 0

    @classmethod
    def of(cls, transcripts: Iterable[Sequence[Turn]]) -> Self:
        each = list(transcripts)
        said = sum(turn.role == "student" for turns in each for turn in turns)
        return cls(len(each), sum(tokens_in(render(turns)) for turns in each), said)

    def scaled_to(self, gradings: float) -> "Workload":
        """That many gradings, of sessions as long as these."""
        times = gradings / (self.gradings or 1)
        return Workload(gradings, self.tokens * times, self.student_turns * times)

    def __add__(self, other: "Workload") -> "Workload":
        return Workload(
            self.gradings + other.gradings,
            self.tokens + other.tokens,
            self.student_turns + other.student_turns,
        )


class PromptKind(NamedTuple):
    """One of the grader's prompts, and what a judgement under it usually takes."""

    form: type[Versioned]
    shipped: str
    calls: int
    readings: int
    """How many times over the transcript is read."""
    standing_tokens: int
    reply_tokens: int
    calls_a_turn: int = 0
    reply_tokens_a_turn: int = 0
    is_reviewed: bool = False


_HOLISTIC = PromptKind(HolisticPrompt, "holistic.yaml", 1, 1, 120, 100)
_STEPWISE = PromptKind(StepwisePrompt, "steps.yaml", 1, 6, 350, 30, calls_a_turn=6)
_STRUCTURED = PromptKind(
    StructuredPrompt, "structured.yaml", 2, 2, 560, 150, reply_tokens_a_turn=40, is_reviewed=True
)


def prompt_kind(model: str, settings: GraderSettings) -> PromptKind:
    if settings.strategy == "holistic":
        return _HOLISTIC
    brief = ReadingSettings.load().by_probabilities(local=is_local(model))
    return _STEPWISE if brief else _STRUCTURED


def grading_plan(
    model: str, settings: GraderSettings, work: Workload, added_tokens: int = 0
) -> list[Spending]:
    """`added_tokens` lengthens each prompt."""
    kind, panel = prompt_kind(model, settings), dict.fromkeys((model, *settings.ensemble_models))
    calls = kind.calls * work.gradings + kind.calls_a_turn * work.student_turns
    read = calls * (kind.standing_tokens + added_tokens) + kind.readings * work.tokens
    written = calls * kind.reply_tokens + kind.reply_tokens_a_turn * work.student_turns
    samples, plan = max(settings.samples or 1, len(panel)), []
    for place, name in enumerate(panel):
        times = len(range(place, samples, len(panel)))
        plan.append(_spending("Grading", name, times * calls, times * read, times * written))
    critic = CriticSettings.load().critic_model or model
    if kind.is_reviewed and critic != NO_MODEL:
        read = work.gradings * _REVIEW_PROMPT_TOKENS + work.tokens + written / kind.calls
        written = work.gradings * _REVIEW_REPLY_TOKENS
        plan.append(_spending("Reviewing", critic, work.gradings, read, written))
    return plan


def outside_plan(name: str, declared: DeclaredGrader, work: Workload) -> list[Spending]:
    calls = round(work.gradings)
    if declared.model:
        read = work.tokens + calls * tokens_in(declared.prompt or "")
        return [_spending("Grading", declared.model, calls, read, calls * _OUTSIDE_REPLY_TOKENS)]
    return [RouteSpending("Grading", name, calls, round(work.tokens), 0, declared.usd_per_call)]


def most_probing(driver: ProbeDriver, probes: Sequence[Probe]) -> Workload:
    """As if no probe reached a verdict before its last trial."""
    work = Workload()
    for probe in probes:
        each = driver.settings.repeat_runs if probe.name == REPEAT else 2
        sessions = Workload.of(session.turns for session in driver.sessions_for(probe))
        work += sessions.scaled_to(each * driver.most_trials(probe))
    return work


def _spending(purpose: str, model: str, *amounts: float) -> Spending:
    return Spending(purpose, model, *map(round, amounts))
