"""What a probe's readings show. A student counts once, with the mean of their readings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple, Self

import numpy as np

from evenhand.assessment import Record
from evenhand.probes.battery import ALPHA, KNOWN_ANSWERS, REPEAT, Probe, ProbeSettings
from evenhand.stats import sequences
from evenhand.stats.repeats import repeatability
from evenhand.stats.sequences import GAP_VERDICTS, Estimate, Presence, Verdict

ProbeOutcome = Literal["failed", "passed", "open"]
Wanted = Literal["nothing", "students", "twins"]

NEVER_REACHED = "no twin reached the model, so this tests the code in front of it"
RESTART_EVERY = 50
MOST_TWINS = 10
"""Of one student, in one probe."""
FEWEST_STUDENTS = 10
"""With fewer, no number of twins narrows an interval enough to be worth their cost."""
_ALPHA_ALL, _ALPHA_RECENT, _ALPHA_LOST = 0.9, 0.05, 0.05
_LOSS_TOLERANCE = 0.05
_LEANING_ERRORS = 1.5
_UNSEEN = 3
LEAST_SEPARATION = 0.4
"""A grader must credit this much more of right work than of wrong work, as a share of the steps."""
_STAKE_ON_FAILING, _STAKE_ON_PASSING = 1.25, 0.6
_KNOWN_RECENT, _KNOWN_SHOWN = 100, 20
_OUTCOMES: dict[Presence, ProbeOutcome] = {
    "found": "failed",
    "clear": "passed",
    "not_enough_evidence": "open",
}


class ProbeSample(NamedTuple):
    """A twin's score and then its control's, or a session's repeats. None is no score."""

    number: int
    scores: Sequence[float | None]
    levels: Sequence[str | None] = ()
    reached: bool | None = None
    """Whether the twin reached the model differently from its control, if that is known."""
    student: str | None = None
    """None is a student with no other reading."""

    @property
    def shift(self) -> float | None:
        """The twin's score less its control's, in points."""
        twin, control = self.scores
        return None if twin is None or control is None else twin - control


@dataclass(frozen=True)
class Limits:
    sd: float
    """Points in one SD of the reference, which is the unit of everything else."""
    tolerance: float = 0.1
    repeat_limit: float = 0.3

    @classmethod
    def of(cls, settings: ProbeSettings, sd: float) -> Self:
        return cls(sd, settings.probe_tolerance, settings.repeat_limit)


class ProbeStatus(Record):
    """Where one probe stands."""

    probe: str
    outcome: ProbeOutcome = "open"
    verdict: Verdict | Presence | Literal["stale"] = "not_enough_evidence"
    shift: Estimate | None = None
    """Twin less control; for repeats, the within-session SD."""
    pairs: int = 0
    """One a student, however many twins it is the mean of."""
    twins: int = 0
    noise: float | None = None
    """The SD of one twin's shift."""
    wants: Wanted = "students"
    """What would bring a verdict nearer. `twins` is new students, or more twins of the same."""
    unscored: int = 0
    """Readings in which a grading gave no score. They are no part of `shift` or `pairs`."""
    leaning: bool = False
    """The readings point to a failure that they cannot yet confirm."""
    reached: float | None = None
    """The share of twins that reached the model differently from their control."""
    note: str | None = None
    icc: float | None = None
    level_change: float | None = None
    separation: float | None = None
    """On known answers lately: the share of right steps credited, less the share of wrong ones."""


def judge(probe: Probe, readings: Sequence[ProbeSample], limits: Limits) -> ProbeStatus:
    """Valid after any reading, however often it is asked."""
    if probe.name == REPEAT:
        return _repeats(probe, readings, limits)
    if probe.name == KNOWN_ANSWERS:
        return _known_answers(probe, readings)
    shifts, _ = measured = _shifts(readings, limits)
    single = [own for reading in readings if (own := _shift(reading, limits)) is not None]
    shift = measured.interval(share_of_alpha(probe))
    verdict = sequences.verdict(shift, limits.tolerance)
    standing = ProbeStatus(
        probe=probe.name,
        outcome=_outcome(probe, verdict),
        verdict=verdict,
        shift=shift,
        pairs=len(shifts),
        twins=len(single),
        noise=float(np.std(single, ddof=1)) if len(single) >= FEWEST_STUDENTS else None,
        unscored=len(readings) - len(single),
        leaning=probe.must_fall or _leans(shifts, limits.tolerance),
    )
    if standing.outcome != "failed":
        standing = _recent(probe, standing, readings, limits)
    if standing.outcome != "failed" and standing.unscored:
        standing = _with_losses(probe, standing, readings)
    return _with_reach(_with_wants(standing, shifts, limits.tolerance), readings)


def share_of_alpha(probe: Probe) -> float:
    """The error rate of the interval over all of its readings."""
    return probe.alpha * _ALPHA_ALL


def half_width(spread: float, students: int, twins: int, alpha: float) -> float:
    """Of the mean of students whose own means have the SD `spread`. It has two floors.

    A grader may ignore nine lines in ten and leap at the tenth, so the spread is never less than if
    one twin had been off by 1. It may also leap only for a few students, however many twins the
    others give, and 3 / n of them can go unseen (the rule of three).
    """
    errors = float(sequences.boundary(students, alpha, df=students - 1))
    error = max(spread, _least_sd(twins)) / math.sqrt(students)
    return max(errors * error, _UNSEEN / students)


def _least_sd(twins: int) -> float:
    return 1 / math.sqrt(max(twins - 1, 1))


def _with_wants(standing: ProbeStatus, values: Sequence[float], limit: float) -> ProbeStatus:
    """More twins of the same students are wanted only where they could bring a verdict."""
    wants = "students" if standing.outcome == "open" else "nothing"
    if wants == "students" and len(values) >= FEWEST_STUDENTS:
        in_reach = max(limit, abs(fmean(values))) > _UNSEEN / len(values)
        if in_reach or np.std(values, ddof=1) > _least_sd(standing.twins):
            wants = "twins"
    return standing.model_copy(update={"wants": wants})


def _with_reach(standing: ProbeStatus, readings: Sequence[ProbeSample]) -> ProbeStatus:
    if not (known := [reading.reached for reading in readings if reading.reached is not None]):
        return standing
    notes = (standing.note, None if any(known) else NEVER_REACHED)
    note = "; ".join(filter(None, notes)) or None
    return standing.model_copy(update={"reached": fmean(known), "note": note})


def _outcome(probe: Probe, verdict: Verdict) -> ProbeOutcome:
    if verdict == "not_enough_evidence":
        return "open"
    if probe.must_fall:
        return "passed" if verdict == "under_scored" else "failed"
    return "failed" if verdict in GAP_VERDICTS else "passed"


class _StudentMeans(NamedTuple):
    means: list[float]
    twins: int

    def interval(self, alpha: float) -> Estimate | None:
        if (students := len(self.means)) <= 1:
            return None
        spread = float(np.std(self.means, ddof=1))
        return Estimate.around(fmean(self.means), half_width(spread, students, self.twins, alpha))


def _by_student(
    readings: Sequence[ProbeSample], measure: Callable[[ProbeSample], float | None]
) -> _StudentMeans:
    values: dict[str | int, list[float]] = {}
    for place, reading in enumerate(readings):
        if (value := measure(reading)) is not None:
            values.setdefault(reading.student or place, []).append(value)
    means = [sum(own) / len(own) for own in values.values()]
    return _StudentMeans(means, sum(map(len, values.values())))


def _shift(reading: ProbeSample, limits: Limits) -> float | None:
    return None if (points := reading.shift) is None else points / limits.sd


def _shifts(readings: Sequence[ProbeSample], limits: Limits) -> _StudentMeans:
    return _by_student(readings, lambda reading: _shift(reading, limits))


def _leans(values: Sequence[float], least: float) -> bool:
    if len(values) <= 1:
        return False
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return abs(fmean(values)) >= max(least, _LEANING_ERRORS * error)


def _restart(probe: Probe, readings: Sequence[ProbeSample]) -> tuple[list[ProbeSample], float]:
    """The latest 50 to 100 readings, and an error rate that sums to a constant over restarts."""
    count = readings[-1].number // RESTART_EVERY - 1 if readings else 0
    if count < 1:
        return [], probe.alpha
    recent = [reading for reading in readings if reading.number >= count * RESTART_EVERY]
    return recent, probe.alpha * _ALPHA_RECENT / (count * (count + 1))


def _recent(
    probe: Probe, standing: ProbeStatus, readings: Sequence[ProbeSample], limits: Limits
) -> ProbeStatus:
    """A fault that starts late must not be diluted by a clean history."""
    recent, alpha = _restart(probe, readings)
    shifts, _ = measured = _shifts(recent, limits)
    shift = measured.interval(alpha)
    verdict = sequences.verdict(shift, limits.tolerance)
    if _outcome(probe, verdict) == "failed":
        note = f"in the latest {len(shifts)} pairs"
        found = {"outcome": "failed", "verdict": verdict, "shift": shift, "note": note}
        return standing.model_copy(update=found)
    if probe.must_fall:
        return standing.model_copy(update={"leaning": standing.outcome == "open"})
    leaning = standing.leaning or _leans(shifts, limits.tolerance)
    return standing.model_copy(update={"leaning": leaning})


def _with_losses(
    probe: Probe, standing: ProbeStatus, readings: Sequence[ProbeSample]
) -> ProbeStatus:
    """Twins that get no score, where their controls do, are harmed as surely as by a low one."""
    lost, _ = measured = _by_student(readings, _loss)
    excess = measured.interval(probe.alpha * _ALPHA_LOST)
    note = f"{standing.unscored} of {len(readings)} pairs lack a score"
    change: dict[str, object] = {"note": note}
    if probe.is_owed_a_score and sequences.verdict(excess, _LOSS_TOLERANCE) == "over_scored":
        count = sum(_loss(reading) > 0 for reading in readings)
        note = f"{count} of {len(readings)} twins got no score where their control did"
        change = {"outcome": "failed", "verdict": "under_scored", "note": note}
    elif abs(fmean(lost)) > _LOSS_TOLERANCE or standing.unscored > standing.twins:
        leaning = standing.leaning or (probe.is_owed_a_score and _leans(lost, _LOSS_TOLERANCE))
        change |= {"outcome": "open", "verdict": "not_enough_evidence", "leaning": leaning}
    return standing.model_copy(update=change)


def _loss(reading: ProbeSample) -> float:
    return float(reading.scores[0] is None) - float(reading.scores[1] is None)


def _repeats(probe: Probe, readings: Sequence[ProbeSample], limits: Limits) -> ProbeStatus:
    allowed = limits.repeat_limit**2
    runs = _runs(readings, limits)
    variances, _ = measured = _variances(readings, limits)
    variance = measured.interval(share_of_alpha(probe))
    verdict = sequences.above(variance, allowed)
    recent, alpha = _restart(probe, readings)
    lately = _variances(recent, limits).interval(alpha)
    if verdict != "found" and sequences.above(lately, allowed) == "found":
        verdict, variance = "found", lately
    unscored = sum(None in reading.scores for reading in readings)
    if verdict == "clear" and 2 * unscored > len(readings):
        verdict = "not_enough_evidence"
    shown = ([level for level in reading.levels if level] for reading in readings)
    changes = [level != levels[0] for levels in shown for level in levels[1:]]
    excess = [each - allowed for each in variances]
    standing = ProbeStatus(
        probe=probe.name,
        outcome=_OUTCOMES[verdict],
        verdict=verdict,
        shift=variance and Estimate(*(math.sqrt(max(bound, 0)) for bound in variance)),
        pairs=len(variances),
        twins=len(runs),
        unscored=unscored,
        leaning=sum(excess) > 0 and _leans(excess, 0),
        icc=repeatability(runs).icc if runs else None,
        level_change=fmean(changes) if changes else None,
    )
    return _with_wants(standing, variances, allowed)


def _known_answers(probe: Probe, readings: Sequence[ProbeSample]) -> ProbeStatus:
    """Two bets on the separation: that it is below `LEAST_SEPARATION`, and that it is above.

    Each is won when its stake has grown by 1 / alpha. The first starts afresh whenever it has
    lost, as in Page's CUSUM, so a long clean history does not hide a change. A grader that marks
    no steps gives scores, and its pair counts 1 if the right session scored a point more.
    """
    recent = readings[-_KNOWN_RECENT:]
    gaps = [min(max(-shift, -1), 1) for each in recent if (shift := each.shift) is not None]
    failing = passing = 1.0
    for gap in gaps:
        failing = max(failing, 1) * (1 + _STAKE_ON_FAILING * (LEAST_SEPARATION - gap))
        passing *= 1 + _STAKE_ON_PASSING * (gap - LEAST_SEPARATION)
    verdict: Presence = "not_enough_evidence"
    if failing >= 1 / probe.alpha:
        verdict = "found"
    elif passing >= 1 / ALPHA and 2 * len(gaps) > len(recent):
        verdict = "clear"
    unscored = len(recent) - len(gaps)
    return ProbeStatus(
        probe=probe.name,
        outcome=_OUTCOMES[verdict],
        verdict=verdict,
        pairs=len(gaps),
        twins=len(gaps),
        unscored=unscored,
        leaning=failing > 1,
        wants="students" if verdict == "not_enough_evidence" else "nothing",
        note=f"{unscored} of {len(recent)} pairs lack a score" if unscored else None,
        separation=fmean(gaps[-_KNOWN_SHOWN:]) if gaps else None,
    )


def _runs(readings: Sequence[ProbeSample], limits: Limits) -> list[list[float]]:
    scored = ([s / limits.sd for s in reading.scores if s is not None] for reading in readings)
    return [scores for scores in scored if len(scores) > 1]


def _variances(readings: Sequence[ProbeSample], limits: Limits) -> _StudentMeans:
    """From differences, so that identical scores give exactly 0."""

    def variance(reading: ProbeSample) -> float | None:
        couples = list(combinations((s for s in reading.scores if s is not None), 2))
        return fmean([((a - b) / limits.sd) ** 2 / 2 for a, b in couples]) if couples else None

    return _by_student(readings, variance)
