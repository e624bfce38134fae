"""The prompt file of a small model, and the requests that are made from it."""

import logging
import math
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, model_validator

from evenhand.events.internal import PromptVariant
from evenhand.model import Message
from evenhand.transcript import Turn, quoted
from evenhand.versioned import Part, Versioned
from evenhand_grader.prompts import DATA, Example, variant

log = logging.getLogger(__name__)

Task = Literal["quote", "screen", "solve", "compare"]
_SUREST = 1e-6


class Wording(Part):
    instructions: str
    tasks: dict[Task, str] = Field(min_length=4)


class TaskExample(Example):
    task: Task
    key: str | None = None


class Odds(Part):
    """Platt's scaling: the log-odds of right work are `intercept + slope *` those of Yes."""

    intercept: float = 0
    slope: float = Field(default=1, gt=0)

    def credit(self, yes: float) -> float:
        yes = min(max(yes, _SUREST), 1 - _SUREST)
        return 1 / (1 + math.exp(-self.intercept - self.slope * math.log(yes / (1 - yes))))


class StepwisePrompt(Versioned, Wording):
    paraphrases: tuple[Wording, ...] = ()
    examples: tuple[TaskExample, ...] = ()
    steps_judged: int = Field(ge=1)
    odds: dict[str, Odds] = Field(default_factory=dict, description="By model.")

    @model_validator(mode="before")
    @classmethod
    def _converted(cls, content: Any) -> Any:
        if not isinstance(content, dict) or "questions" not in content:
            return content
        shipped = cls.read(DATA / "steps.yaml")
        log.warning(
            "The prompt %r was written for the yes/no questions of release 0.2.0, which are no "
            "longer asked. Its instructions are added to those of steps.yaml, and `turns_judged` "
            "is read as `steps_judged`. The rest is ignored.",
            content.get("version"),
        )
        return shipped.model_dump() | {
            "version": f"{content.get('version')}.{shipped.version}",
            "instructions": f"{content.get('instructions', '')} {shipped.instructions}",
            "steps_judged": content.get("turns_judged", shipped.steps_judged),
        }

    @property
    def example_sets(self) -> list[Sequence[TaskExample]]:
        """The same examples in other orders."""
        shown, half = self.examples, len(self.examples) // 2
        return list(dict.fromkeys((shown, shown[::-1], shown[half:] + shown[:half])))

    def messages(
        self, chosen: PromptVariant, task: Task, turns: Sequence[Turn], key: str | None = None
    ) -> list[Message]:
        wording = variant((self, *self.paraphrases), chosen.wording)
        messages: list[Message] = [{"role": "system", "content": wording.instructions}]
        examples = variant(self.example_sets, chosen.examples)
        opening = [example for example in examples if example.task != "screen"]
        # Few replies are screened, so those examples follow the opening that every task shares.
        closing = [example for example in examples if example.task == task == "screen"]
        for example in (*opening, *closing):
            messages.append(_asking(wording.tasks[example.task], example.said, example.key))
            messages.append({"role": "assistant", "content": example.reply})
        return [*messages, _asking(wording.tasks[task], turns, key)]


def _asking(task: str, turns: Sequence[Turn], key: str | None) -> Message:
    lines = [f"Key: {quoted('; '.join(filter(None, key.splitlines())))}"] if key else []
    lines += [f"{turn.role.title()}: {quoted(turn.text)}" for turn in turns]
    return {"role": "user", "content": "\n".join((*lines, task))}
