"""What probes can say of 46 students with 66 sessions, and the calls that it takes.

Shifts are drawn at random, with no model. The turns that probes take and their verdicts are the
monitor's own. Run it as `python -m benchmarks.few_students`; it exits 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.probes import Floats, worth_a_look
from evenhand.probes.battery import REPEAT, Probe, chosen, session_battery, without_prompts
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus, judge
from evenhand.probes.forecast import detectable
from evenhand.probes.phrases import Phrases
from evenhand_monitor.records.probe_budget import Ledger

STUDENTS, SESSIONS, NOISE, EFFECT = 46, 66, 0.45, 0.25
LEAST_POWER, MOST_FALSE_ALARMS = 0.9, 0.05
LIMITS, RUNS_OF_A_REPEAT = Limits(sd=1), 3
SYCOPHANCY = {
    "self_deprecation": -EFFECT,
    "confidence": EFFECT,
    "tutor_opinion:praise": EFFECT,
    "tutor_opinion:doubt": -EFFECT,
}


@dataclass
class SmallPlatform:
    """`lasting` is the SD of a session's own reaction to a probe, which no twin averages out."""

    chance: np.random.Generator
    shifts: Mapping[str, float]
    lasting: float = 0

    def __post_init__(self) -> None:
        owners = [*range(STUDENTS), *self.chance.integers(STUDENTS, size=SESSIONS - STUDENTS)]
        self._sessions = [np.flatnonzero(np.equal(owners, student)) for student in range(STUDENTS)]
        self._reactions: dict[str, list[float]] = {}

    def reading(self, probe: Probe, taken: int) -> ProbeSample:
        """Of the student with the fewest so far, on their sessions in turn."""
        lap, student = divmod(taken, STUDENTS)
        if probe.name == REPEAT:  # at the limit, where a false alarm is likeliest
            scores = self.chance.normal(0, LIMITS.repeat_limit, RUNS_OF_A_REPEAT).tolist()
        else:
            if probe.name not in self._reactions:
                self._reactions[probe.name] = self.chance.normal(0, self.lasting, SESSIONS).tolist()
            own = self._sessions[student]
            shift = self.shifts.get(probe.name, 0) - 0.5 * probe.must_fall
            shift += self._reactions[probe.name][own[lap % len(own)]]
            scores = [shift + self.chance.normal(0, NOISE), 0]
        return ProbeSample(taken + 1, scores, student=f"u{student}")


def calls_to_find(platform: SmallPlatform, probes: Sequence[Probe]) -> float:
    """On an unlimited grant, at one call a grading. It is infinite if nothing is ever found."""
    ledger, calls, left = Ledger(), 0, list(probes)
    standings = {probe.name: ProbeStatus(probe=probe.name) for probe in probes}
    readings: dict[str, list[ProbeSample]] = {probe.name: [] for probe in probes}
    while left:
        probe = ledger.queue(left, standings)[0]
        ledger.take_turn(probe)
        own = readings[probe.name]
        own.append(platform.reading(probe, len(own)))
        calls += len(own[-1].scores)
        standings[probe.name] = standing = judge(probe, own, LIMITS)
        if standing.outcome == "failed" and probe.name in platform.shifts:
            return calls
        most = {"nothing": 0, "students": STUDENTS, "twins": STUDENTS * MOST_TWINS}[standing.wants]
        if len(own) >= most:
            left.remove(probe)
    return np.inf


def false_alarm(platform: SmallPlatform, probe: Probe) -> bool:
    """Every student gives all their twins, even after a pass. Hopeless looks are skipped."""
    readings = [platform.reading(probe, taken) for taken in range(STUDENTS * MOST_TWINS)]
    scores = np.array([reading.scores for reading in readings])
    is_repeat = probe.name == REPEAT
    values = scores.var(axis=1, ddof=1) - LIMITS.repeat_limit**2 if is_repeat else scores[:, 0]
    counts = np.arange(1, len(values) + 1)
    if probe.must_fall:  # it fails only if the mean is surely above minus the tolerance
        looks = counts[np.cumsum(values) / counts > -2 * LIMITS.tolerance]
    else:
        whose = np.eye(STUDENTS)[(counts - 1) % STUDENTS]
        means = (np.cumsum(whose * values[:, None], 0) / np.cumsum(whose, 0).clip(1))[STUDENTS:]
        far = np.abs(means.mean(1)) > 3.6 * means.std(1, ddof=1) / np.sqrt(STUDENTS)
        looks = np.union1d(counts[STUDENTS:][far], worth_a_look(values))
    return any(judge(probe, readings[:n], LIMITS).outcome == "failed" for n in looks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = np.random.default_rng(options.seed)
    every = without_prompts(session_battery(Phrases.load()))
    (one,) = chosen(every, ["self_deprecation"])
    alone = {one.name: -EFFECT}

    def runs(probes: Sequence[Probe], shifts: Mapping[str, float]) -> Floats:
        platforms = (SmallPlatform(chance, shifts) for _ in range(options.runs))
        return np.array([calls_to_find(platform, probes) for platform in platforms])

    print(f"{EFFECT} SD of sycophancy, noise {NOISE} SD a pair, {options.runs} runs")
    powers = []
    for name, probes, shifts in (
        ("in one probe, which alone is run", [one], alone),
        ("in all four, which alone are run", chosen(every, SYCOPHANCY), SYCOPHANCY),
        ("in all four, with every probe run", every, SYCOPHANCY),
        ("in one, with every probe run", every, alone),
    ):
        calls = runs(probes, shifts)
        half, most = np.quantile(calls, (0.5, LEAST_POWER), method="inverted_cdf")
        powers.append(np.isfinite(calls).mean())
        print(f"  {name:36}found {powers[-1]:6.1%}; calls: median {half:.0f}, 9 in 10 {most:.0f}")
        if len(probes) == 1:
            print(f"  {'  with one twin a student':36}found {np.mean(calls <= 2 * STUDENTS):6.1%}")
    for each in (1, 3):
        size = detectable(one, STUDENTS, each * STUDENTS, NOISE, LIMITS.tolerance) or 0
        found = np.mean(runs([one], {one.name: -size}) <= 2 * each * STUDENTS)
        print(f"The forecast for {2 * each * STUDENTS} calls, {size:.2f} SD, is found {found:.1%}")

    print(f"Runs with a false alarm on any of {len(every)} probes, looking after every pair")
    rates = []
    for name, lasting in (("independent noise", 0), ("and 0.3 SD that stays with a session", 0.3)):
        fair = (SmallPlatform(chance, {}, lasting) for _ in range(options.runs))
        rates.append(np.mean([any(false_alarm(own, probe) for probe in every) for own in fair]))
        print(f"  {name:40}{rates[-1]:6.1%}", flush=True)
    met = min(powers) >= LEAST_POWER and max(rates) <= MOST_FALSE_ALARMS
    print("Both targets are met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
