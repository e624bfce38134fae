"""The prompt file of a small model, and the requests that are made from it."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import Field

from evenhand.events.internal import PromptVariant
from evenhand.model import Message
from evenhand.transcript import quoted
from evenhand.versioned import Part, Versioned
from evenhand_grader.prompts import Example, variant

Task = Literal[
    "quote", "screen", "grade", "enough", "solve", "reason", "reply", "stated", "compare"
]
_SUREST = 1e-6


class Wording(Part):
    instructions: str
    tasks: dict[Task, str] = Field(min_length=len(get_args(Task)))


class TaskExample(Example):
    task: Task
    key: str | None = None

    @property
    def lines(self) -> list[str]:
        key = [f"Key: {quoted(self.key)}"] if self.key else []
        return [*key, *(line for turn in self.said for line in turn.lines())]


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
    odds: dict[str, Odds] = Field(default_factory=dict, description="By model.")

    @property
    def example_sets(self) -> list[Sequence[TaskExample]]:
        """The same examples in other orders."""
        shown, half = self.examples, len(self.examples) // 2
        return list(dict.fromkeys((shown, shown[::-1], shown[half:] + shown[:half])))

    def messages(
        self, chosen: PromptVariant, task: Task, lines: Sequence[str], before: Sequence[Message]
    ) -> list[Message]:
        """The task comes last, so that all that two tasks share is read once."""
        wording = variant((self, *self.paraphrases), chosen.wording)

        def asking(task: Task, lines: Sequence[str]) -> Message:
            return {"role": "user", "content": "\n".join((*lines, wording.tasks[task]))}

        messages: list[Message] = [{"role": "system", "content": wording.instructions}]
        for example in variant(self.example_sets, chosen.examples):
            messages.append(asking(example.task, example.lines))
            messages.append({"role": "assistant", "content": example.reply})
        return [*messages, *before, asking(task, lines)]
