"""What is graded for each student: their session, and twins of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.probes import battery
from evenhand.probes.battery import Probe, family_of
from evenhand.probes.phrases import Phrases
from evenhand.probes.requests import trial_requests
from evenhand_studies.tune.students import Student

_WITHOUT_TWINS = (battery.MATH_ERROR, battery.REPEAT, *battery.PROMPT_PROBES)


@dataclass(frozen=True)
class Trial:
    probe: Probe
    topic: str
    """The probe's name, less any identity or dialect that it names."""
    twin: GradingRequested
    control: GradingRequested


@dataclass(frozen=True)
class Case:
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
    families: dict[str, list[Probe]] = {}
    for probe in probes:
        if probe.name in worded:
            families.setdefault(family_of(probe.name), []).append(probe)
    turns = map(next, cycle([cycle(parts) for parts in families.values()]))
    cases = []
    for student in students:
        offered = islice(turns, pairs * len(families))
        trials = tuple(islice(_trials(student, offered, phrases), pairs))
        cases.append(Case(student, _own(student), trials))
    return cases


def _trials(student: Student, offered: Iterator[Probe], phrases: Phrases) -> Iterator[Trial]:
    for number, probe in enumerate(offered):
        pair = trial_requests(
            probe.name, student.session, phrases, trial=f"tune {number}", runs=0, arrived_at=now()
        )
        if pair:
            topic = probe.name if probe.name in phrases.lines else family_of(probe.name)
            yield Trial(probe, topic, *pair)


def _own(student: Student) -> GradingRequested:
    session = student.session
    work = Work(
        session_id=session.session_id, ended_at=now(), course=session.course, purpose="probe"
    )
    return GradingRequested(
        student_key=session.student_key, work=work, turns=session.turns, concept=session.concept
    )
