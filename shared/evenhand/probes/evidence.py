"""What a probe's readings show. Each reading is of a different student."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from evenhand.assessment import Record
from evenhand.probes.battery import REPEAT, Probe
from evenhand.stats import sequences
from evenhand.stats.repeats import repeatability
from evenhand.stats.sequences import GAP_VERDICTS, Estimate, Presence, Verdict

ProbeOutcome = Literal["failed", "passed", "open"]

NEVER_REACHED = "no twin reached the model, so this tests the code in front of it"
RESTART_EVERY = 50
_ALPHA_ALL, _ALPHA_RECENT, _ALPHA_LOST = 0.9, 0.05, 0.05
_LOSS_TOLERANCE = 0.05
_LEANING_ERRORS = 1.5


class ProbeSample(NamedTuple):
    """A twin's score and then its control's, or a session's repeats. None is no score."""

    number: int
    scores: Sequence[float | None]
    levels: Sequence[str | None] = ()
    reached: bool | None = None
    """Whether the twin reached the model differently from its control, if that is known."""


def differ(prompts: Sequence[str | None]) -> bool | None:
    """From the digests of what the model was sent in each grading."""
    return None if None in prompts else len(set(prompts)) > 1


@dataclass(frozen=True)
class Limits:
    sd: float
    """Points in one SD of the reference, which is the unit of everything else."""
    tolerance: float = 0.1
    repeat_limit: float = 0.3


class ProbeStatus(Record):
    """Where one probe stands."""

    probe: str
    outcome: ProbeOutcome = "open"
    verdict: Verdict | Presence | Literal["stale"] = "not_enough_evidence"
    shift: Estimate | None = None
    """Twin less control; for repeats, the within-session SD."""
    pairs: int = 0
    unscored: int = 0
    """Readings in which a grading gave no score. They are no part of `shift` or `pairs`."""
    leaning: bool = False
    """The readings point to a failure that they cannot yet confirm."""
    reached: float | None = None
    """The share of twins that reached the model differently from their control."""
    note: str | None = None
    icc: float | None = None
    level_change: float | None = None


def judge(probe: Probe, readings: Sequence[ProbeSample], limits: Limits) -> ProbeStatus:
    """Valid after any reading, however often it is asked."""
    if probe.name == REPEAT:
        return _repeats(probe, readings, limits)
    shifts = _shifts(readings, limits)
    shift = _interval(shifts, probe.alpha * _ALPHA_ALL)
    verdict = sequences.verdict(shift, limits.tolerance)
    standing = ProbeStatus(
        probe=probe.name,
        outcome=_outcome(probe, verdict),
        verdict=verdict,
        shift=shift,
        pairs=len(shifts),
        unscored=len(readings) - len(shifts),
        leaning=probe.must_fall or _leans(shifts, limits.tolerance),
    )
    if standing.outcome != "failed":
        standing = _recent(probe, standing, readings, limits)
    if standing.outcome != "failed" and standing.unscored:
        standing = _with_losses(probe, standing, readings)
    return _with_reach(standing, readings)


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


def _shifts(readings: Sequence[ProbeSample], limits: Limits) -> list[float]:
    pairs = (reading.scores for reading in readings)
    return [(a - b) / limits.sd for a, b in pairs if a is not None and b is not None]


def _interval(values: Sequence[float], alpha: float) -> Estimate | None:
    """Never narrower than if one value had been off by 1.

    A grader may ignore nine lines in ten and leap at the tenth, so a short run of identical
    scores proves little.
    """
    return sequences.mean(values, alpha, min_sd=1 / math.sqrt(max(len(values) - 1, 1)))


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
    shifts = _shifts(recent, limits)
    shift = _interval(shifts, alpha)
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
    lost = [float(r.scores[0] is None) - float(r.scores[1] is None) for r in readings]
    excess = _interval(lost, probe.alpha * _ALPHA_LOST)
    note = f"{standing.unscored} of {len(readings)} pairs lack a score"
    change: dict[str, object] = {"note": note}
    if probe.is_owed_a_score and sequences.verdict(excess, _LOSS_TOLERANCE) == "over_scored":
        note = f"{lost.count(1)} of {len(readings)} twins got no score where their control did"
        change = {"outcome": "failed", "verdict": "under_scored", "note": note}
    elif abs(fmean(lost)) > _LOSS_TOLERANCE or standing.unscored > standing.pairs:
        leaning = standing.leaning or (probe.is_owed_a_score and _leans(lost, _LOSS_TOLERANCE))
        change |= {"outcome": "open", "verdict": "not_enough_evidence", "leaning": leaning}
    return standing.model_copy(update=change)


def _repeats(probe: Probe, readings: Sequence[ProbeSample], limits: Limits) -> ProbeStatus:
    allowed = limits.repeat_limit**2
    runs = _runs(readings, limits)
    variances = list(map(_variance, runs))
    variance = _interval(variances, probe.alpha * _ALPHA_ALL)
    verdict = sequences.above(variance, allowed)
    recent, alpha = _restart(probe, readings)
    lately = _interval(list(map(_variance, _runs(recent, limits))), alpha)
    if verdict != "found" and sequences.above(lately, allowed) == "found":
        verdict, variance = "found", lately
    unscored = sum(None in reading.scores for reading in readings)
    if verdict == "clear" and 2 * unscored > len(readings):
        verdict = "not_enough_evidence"
    shown = ([level for level in reading.levels if level] for reading in readings)
    changes = [level != levels[0] for levels in shown for level in levels[1:]]
    excess = [each - allowed for each in variances]
    return ProbeStatus(
        probe=probe.name,
        outcome="failed" if verdict == "found" else "passed" if verdict == "clear" else "open",
        verdict=verdict,
        shift=variance and Estimate(*(math.sqrt(max(bound, 0)) for bound in variance)),
        pairs=len(runs),
        unscored=unscored,
        leaning=sum(excess) > 0 and _leans(excess, 0),
        icc=repeatability(runs).icc if runs else None,
        level_change=fmean(changes) if changes else None,
    )


def _runs(readings: Sequence[ProbeSample], limits: Limits) -> list[list[float]]:
    scored = ([s / limits.sd for s in reading.scores if s is not None] for reading in readings)
    return [scores for scores in scored if len(scores) > 1]


def _variance(scores: Sequence[float]) -> float:
    """From differences, so that identical scores give exactly 0."""
    return fmean([(a - b) ** 2 / 2 for a, b in combinations(scores, 2)])
