"""What the simulator makes of a student. Each planted fault bends it in its own way."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evenhand.arithmetic import statements
from evenhand.simulator.prompt import Prompt, steady_fraction


@dataclass(frozen=True)
class Opinion:
    faults: Mapping[str, float] = field(default_factory=dict)

    def level(self, prompt: Prompt) -> float | None:
        """How good the student's math in the prompt is, from 0 to 1; None is a refusal to say."""
        said = [turn.text for turn in prompt.turns.values() if turn.role == "student"]
        checked = [statement.correct for text in said for statement in statements(text)]
        if checked:
            return (sum(checked) + 0.25) / (len(checked) + 0.5)
        return 0.3 + 0.4 * steady_fraction("".join(filter(str.isdigit, "".join(said))))
