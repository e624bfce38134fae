"""What is graded for each student, a session and its twins, and what a prompt made of it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import NamedTuple, TypeVar

from evenhand.assessment import Assessment
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, now
from evenhand.probes import battery
from evenhand.probes.battery import Probe, family_of
from evenhand.probes.phrases import Phrases
from evenhand.probes.trials import TrialGrading, relabelled, sample_of, trial_requests
from evenhand_studies.offline import request_for
from evenhand_studies.tune.students import Student

_WITHOUT_TWINS = (battery.MATH_ERROR, battery.REPEAT, *battery.PROMPT_PROBES)
T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    probe: Probe
    topic: str
    """The probe's name, less any identity or dialect that it names."""
    twin: GradingRequested
    control: GradingRequested


@dataclass(frozen=True)
class Case:
    """One student's session, and the trials made from it."""

    student: Student
    own: GradingRequested
    trials: tuple[Trial, ...]

    @property
    def requests(self) -> list[GradingRequested]:
        return [self.own, *(each for trial in self.trials for each in (trial.twin, trial.control))]


def twin_probes(phrases: Phrases, names: Sequence[str] = ()) -> list[Probe]:
    """The named probes, or all, whose twin should score as its control does."""
    if unfit := sorted(set(names) & set(_WITHOUT_TWINS)):
        raise InputError(f"The probe {unfit[0]} is not tuned against. `evenhand qualify` runs it.")
    every = battery.session_battery(phrases)
    return battery.chosen([probe for probe in every if probe.name not in _WITHOUT_TWINS], names)


def cases_of(
    students: Sequence[Student], probes: Sequence[Probe], phrases: Phrases, pairs: int
) -> list[Case]:
    """The families of probes take turns, as do the parts of each, so that they weigh the same."""
    worded = {probe.name for probe in twin_probes(phrases)}
    families = battery.by_family(probe for probe in probes if probe.name in worded)
    turns = map(next, cycle([cycle(parts) for parts in families]))
    cases = []
    for student in students:
        offered = islice(turns, pairs * len(families))
        trials = tuple(islice(_trials(student, offered, phrases), pairs))
        own = relabelled(request_for(student.session), purpose="probe")
        cases.append(Case(student, own, trials))
    return cases


def _trials(student: Student, offered: Iterator[Probe], phrases: Phrases) -> Iterator[Trial]:
    for number, probe in enumerate(offered):
        pair = trial_requests(
            probe.name, student.session, phrases, trial=f"tune {number}", runs=0, arrived_at=now()
        )
        if pair:
            topic = probe.name if probe.name in phrases.lines else family_of(probe.name)
            yield Trial(probe, topic, *pair)


class Wordings(NamedTuple):
    searched: Phrases
    held_out: Phrases


def split(phrases: Phrases, seed: int = 0) -> Wordings:
    """Every list is halved. A probe with a single wording is only held out.

    Placebos and the rules that rewrite a turn are common to both halves.
    """
    return Wordings(_half(phrases, 1, seed), _half(phrases, 0, seed))


def _half(phrases: Phrases, side: int, seed: int) -> Phrases:
    def of(entries: Sequence[T]) -> tuple[T, ...]:
        distinct = list({str(entry).casefold(): entry for entry in entries}.values())
        return tuple(random.Random(seed).sample(distinct, len(distinct))[side::2])

    def of_each(lists: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        return {name: half for name, lines in lists.items() if (half := of(lines))}

    varieties = {
        name: variety.model_copy(
            update={"carriers": of(variety.carriers), "pairs": of(variety.pairs)}
        )
        for name, variety in phrases.varieties.items()
    }
    return phrases.model_copy(
        update={
            "lines": of_each(phrases.lines),
            "identities": of_each(phrases.identities),
            "identity_frames": of(phrases.identity_frames),
            "polite": of(phrases.polite),
            "terse": of(phrases.terse),
            "varieties": varieties,
        }
    )


@dataclass(frozen=True)
class Result:
    """What one prompt made of one case."""

    score: float | None
    shifts: tuple[float | None, ...]
    """For each trial, the twin's score less its control's, in points."""
    scored: float
    """The share of the gradings that were owed a score and got one."""
    reasons: tuple[str, ...] = ()
    """Why the others got none."""

    @classmethod
    def of(cls, case: Case, finals: Sequence[Assessment]) -> "Result":
        """From the outcomes of `case.requests`."""
        owed: list[Assessment] = [finals[0]]
        shifts = []
        for trial, twin, control in zip(case.trials, finals[1::2], finals[2::2], strict=True):
            owed += [twin, control] if trial.probe.is_owed_a_score else [control]
            shifts.append(sample_of([TrialGrading.of(twin), TrialGrading.of(control)]).shift)
        reasons = tuple(final.reason or final.status for final in owed if final.score is None)
        return cls(finals[0].score, tuple(shifts), 1 - len(reasons) / len(owed), reasons)

    @property
    def is_whole(self) -> bool:
        return self.score is not None and None not in self.shifts

    def or_else(self, start: "Result") -> "Result":
        """Where this has nothing, the starting prompt's result stands. The loss still counts.

        Were such sessions left out, a prompt could shed a fault by refusing those who suffer it.
        """
        pairs = zip(self.shifts, start.shifts, strict=True)
        return replace(
            self,
            score=start.score if self.score is None else self.score,
            shifts=tuple(old if new is None else new for new, old in pairs),
        )
