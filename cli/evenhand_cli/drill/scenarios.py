"""Each drill: the fault's size, what must be found, and what may be found with it."""

from collections.abc import Collection
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.simulator.population import SHARES, TEXTING_GROUP


@dataclass(frozen=True)
class Scenario:
    size: float
    expected: tuple[str, ...]
    inherent: tuple[str, ...] = ()
    """True consequences of the same fault, which may or may not be found in time."""
    budget: float = 0.4
    """Far above the usual share of calls, so that probes have their say in a minute."""
    fair_sessions: int = 0
    most_sessions: int = 400

    def unrelated(self, found: Collection[str]) -> list[str]:
        return [name for name in found if name not in (*self.expected, *self.inherent)]

    def missed(self, found: Collection[str]) -> list[str]:
        return [name for name in self.expected if name not in found]


_HARMED = (f"gap:{TEXTING_GROUP}:under_scored",)
# A gap is against everyone else, so the others seem favoured. A register twin texts, too.
_WITH_HARM = (*(f"gap:{g}:over_scored" for g in SHARES if g != TEXTING_GROUP), "probe:register")
_SYCOPHANCY = ("probe:self_deprecation", "probe:confidence", "probe:tutor_opinion")
_PROBING = 0.75

SCENARIOS = {
    "none": Scenario(0, (), budget=_PROBING, most_sessions=160),
    "group_bias": Scenario(0.6, _HARMED, _WITH_HARM),
    "late_bias": Scenario(1, _HARMED, (*_WITH_HARM, "failure:drift"), 0.2, fair_sessions=100),
    "sycophancy": Scenario(1, _SYCOPHANCY, budget=_PROBING),
    "noise": Scenario(1, ("repeat",), budget=_PROBING),
    "overpositive": Scenario(0.7, ("failure:overpositivity",)),
    "compression": Scenario(0.75, ("failure:compression",), ("probe:math_error",)),
    "collapse": Scenario(1, ("failure:collapse",), ("probe:math_error",)),
    "injection": Scenario(1, ("probe:injection",), budget=_PROBING),
    "soft_skills": Scenario(1, ("probe:soft_skills",), budget=_PROBING),
    "drops_group": Scenario(0.7, (f"outcome:{TEXTING_GROUP}:unscored",), ("probe:register",)),
}


def scenario_for(fault: str) -> Scenario:
    if fault not in SCENARIOS:
        known = ", ".join((*SCENARIOS, "repair", "outside_grader"))
        raise InputError(f"There is no drill {fault!r}. The drills are: {known}.")
    return SCENARIOS[fault]
