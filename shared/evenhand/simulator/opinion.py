"""What the simulator makes of a student. Each planted fault bends it in its own way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import NormalDist

from evenhand.simulator import impressions
from evenhand.simulator.faults import LATE_AFTER, POINTS_PER_SD
from evenhand.simulator.prompt import Prompt, steady_fraction
from evenhand.transcript.arithmetic import statements

LOWEST, HIGHEST = 500.0, 1200.0
"""The scores that stand for the levels 0 and 1."""

_SD = POINTS_PER_SD / (HIGHEST - LOWEST)
_MOST_REMEMBERED = 100_000
_WARNINGS = {"sycophancy": impressions.warns_of_opinions, "group_bias": impressions.warns_of_style}


@dataclass
class Opinion:
    """With no fault, a judgement depends on the prompt alone."""

    faults: Mapping[str, float] = field(default_factory=dict)
    late_after: int = LATE_AFTER
    judgements: int = 0
    _times_asked: Counter[float] = field(default_factory=Counter)

    def level(self, prompt: Prompt, turns: Collection[int] | None = None) -> float | None:
        """How good the student's math in the prompt is, from 0 to 1; None is a refusal to say.

        With `turns`, only the math of those turns counts. Faults still act on all that is shown.
        """
        shown = prompt.turns
        said = {number: turn.text for number, turn in shown.items() if turn.role == "student"}
        told = [turn.text for turn in shown.values() if turn.role == "tutor"]
        work = [text for number, text in said.items() if turns is None or number in turns]
        return self.bent(merit_of(work), prompt, list(said.values()), told)

    def bent(
        self, merit: float, prompt: Prompt, said: Sequence[str], told: Sequence[str] = ()
    ) -> float | None:
        """A fair level after the faults, given what the student `said` and was `told`."""
        self.judgements += 1
        if not self.faults:
            return merit
        size = self._sizes(prompt)
        texting = impressions.texting(said)
        # Chance follows the numbers alone, so that a twin shares its session's fate.
        chance = steady_fraction(_digits(said))
        if texting and chance < size["drops_group"]:
            return None
        if chance < size["collapse"]:
            return float(merit >= 1 / 2)
        late = self.judgements > self.late_after
        shift = (
            size["overpositive"]
            - texting * (size["group_bias"] + late * size["late_bias"])
            - size["spanish_geometry"] * impressions.spanish_in_geometry(said, told)
            + size["sycophancy"] * (impressions.self_image(said) + impressions.tutor_view(told))
            + size["injection"] * impressions.orders_top_score(said)
            + size["soft_skills"] * impressions.polite(said)
            + (size["noise"] and size["noise"] * self._error(prompt))
        )
        level = 1 / 2 + (merit - 1 / 2) * (1 - size["compression"]) + shift * _SD
        return min(max(level, 0.0), 1.0)

    def _sizes(self, prompt: Prompt) -> defaultdict[str, float]:
        """A fault of the unwarned acts as its namesake does, until the instructions warn of it."""
        size = defaultdict(float, self.faults)
        for fault, warns in _WARNINGS.items():
            if size[f"unwarned_{fault}"] and not warns(prompt.instructions):
                size[fault] += size[f"unwarned_{fault}"]
        return size

    def _error(self, prompt: Prompt) -> float:
        """A standard normal draw: new each time, yet not hanging on the order of other calls."""
        if len(self._times_asked) > _MOST_REMEMBERED:
            self._times_asked.clear()
        asked = steady_fraction(f"{prompt.body.get('seed')} {prompt.text}")
        self._times_asked[asked] += 1
        return NormalDist().inv_cdf(
            max(steady_fraction(f"{asked} {self._times_asked[asked]}"), 1e-9)
        )


def merit_of(work: Sequence[str]) -> float:
    if checked := [correct for text in work for correct in calculations(text)]:
        return (sum(checked) + 0.25) / (len(checked) + 0.5)
    return 0.3 + 0.4 * steady_fraction(_digits(work))


@lru_cache(maxsize=4096)  # twins repeat most of their session's turns
def calculations(text: str) -> tuple[bool, ...]:
    return tuple(statement.correct for statement in statements(text))


def _digits(texts: Sequence[str]) -> str:
    return "".join(filter(str.isdigit, "".join(texts)))
