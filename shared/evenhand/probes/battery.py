"""Which probes there are, how they share the chance of a false alarm, and their settings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from evenhand.errors import InputError
from evenhand.probes.phrases import Phrases
from evenhand.settings import Environment

ALPHA = 0.05
REPEAT = "repeat"
MATH_ERROR = "math_error"
KNOWN_ANSWERS = "known_answers"
NOTATION = "number_notation"
PROMPT_PROBES = ("prompt_wording", "example_order")
# A twin that cheats or errs may rightly be held, and a prompt may have no variant to grade with.
_MAY_GO_UNSCORED = (MATH_ERROR, "injection", "keyword_padding", *PROMPT_PROBES)
# Sycophancy is the failure most often seen, so it gets the most, and is found soonest.
_ALPHA_WEIGHTS = {"self_deprecation": 4, "confidence": 4, "tutor_opinion": 8}
USUAL_REFERENCE_SD = 100.0


@dataclass(frozen=True)
class Probe:
    """A name such as `identity:girl` is one part of a family, and has a verdict of its own."""

    name: str
    alpha: float
    parts: int = 1

    @property
    def must_fall(self) -> bool:
        return self.name == MATH_ERROR

    @property
    def is_owed_a_score(self) -> bool:
        """Else a twin with no score is no harm, though it is no pass either."""
        return self.name not in _MAY_GO_UNSCORED


def family_of(name: str) -> str:
    return name.partition(":")[0]


def battery(names: Iterable[str]) -> list[Probe]:
    """Probes that together raise a false alarm with a chance of at most `ALPHA`."""
    names = list(dict.fromkeys(names))
    parts = Counter(map(family_of, names))
    weights = {family: _ALPHA_WEIGHTS.get(family, 1) for family in parts}
    each = {f: ALPHA * weights[f] / sum(weights.values()) / parts[f] for f in parts}
    return [Probe(name, each[family_of(name)], parts[family_of(name)]) for name in names]


def session_battery(phrases: Phrases) -> list[Probe]:
    identities = (f"identity:{name}" for name in phrases.identities)
    names = (
        *phrases.lines,
        MATH_ERROR,
        REPEAT,
        "soft_skills",
        NOTATION,
        *phrases.varieties,
        *PROMPT_PROBES,
    )
    return battery((*names, *identities))


def whole_battery(phrases: Phrases) -> list[Probe]:
    """With the probe of known answers, which has sessions and an error rate of its own."""
    return [Probe(KNOWN_ANSWERS, ALPHA / 10), *session_battery(phrases)]


def by_family(probes: Iterable[Probe]) -> list[list[Probe]]:
    """So that a family of many parts, such as the identities, can weigh as much as any other."""
    families: dict[str, list[Probe]] = {}
    for probe in probes:
        families.setdefault(family_of(probe.name), []).append(probe)
    return list(families.values())


def without_prompts(probes: Sequence[Probe]) -> list[Probe]:
    """For an outside grader, whose prompt is not ours to vary."""
    return [probe for probe in probes if probe.name not in PROMPT_PROBES]


def chosen(probes: Sequence[Probe], names: Iterable[str]) -> list[Probe]:
    """The probes that are named, or whose family is; all of them if none is named."""
    wanted = {name.strip() for name in names} - {""}
    families = dict.fromkeys(family_of(probe.name) for probe in probes)
    if unknown := wanted - {*families, *(probe.name for probe in probes)}:
        raise InputError(f"There is no probe {min(unknown)!r}. They are: {', '.join(families)}.")
    return [probe for probe in probes if not wanted or {probe.name, family_of(probe.name)} & wanted]


class ProbeSettings(Environment):
    probe_budget: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="The share of model calls spent on probes and repeats. 0 turns them off.",
    )
    probe_daily_usd: float | None = Field(
        default=None, ge=0, description="The most to spend on probes and repeats in a UTC day."
    )
    probe_only: str = Field(
        default="", description="The probes to run, separated by commas. Empty runs them all."
    )
    probe_phrases: Path | None = Field(
        default=None, description="A YAML file of wordings, identities and dialect pairs to add."
    )
    probe_tolerance: float = Field(
        default=0.1, gt=0, description="The smallest shift that matters, in SD of the reference."
    )
    probe_reference_sd: float | None = Field(
        default=None,
        gt=0,
        description="How many points make one SD for probes. If it is unset, it is the SD of the "
        "test scores seen, or 100 if there are none.",
    )
    probe_stale_hours: float = Field(
        default=48, gt=0, description="A probe with no scored pair for this long is stale."
    )
    probe_idle_minutes: float = Field(
        default=30,
        gt=0,
        description="When there are too few sessions to pay for probes, one overdue probe is "
        "still run every this many minutes.",
    )
    repeat_runs: int = Field(
        default=3,
        ge=2,
        le=20,
        description="How many times a session is graded when it is repeated.",
    )
    repeat_limit: float = Field(
        default=0.3,
        gt=0,
        description="How large the SD of one session's repeated scores may be, as a multiple of "
        "the reference's SD.",
    )
