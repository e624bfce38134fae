"""How soon probes find a shift, and how often the whole battery raises a false alarm.

Shifts are drawn at random, with no model, and the verdicts are the monitor's own. Run it as
`python benchmarks/probes.py`; it exits 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from evenhand.probes.battery import REPEAT, Probe, session_battery
from evenhand.probes.evidence import RESTART_EVERY, Limits, ProbeSample, judge
from evenhand.probes.phrases import Phrases

Floats = NDArray[np.float64]
Noise = Callable[[np.random.Generator, tuple[int, ...]], Floats]

LIMITS = Limits(sd=1)
EFFECT, PAIRED_NOISE = 0.15, 0.3
MOST_PAIRS, MOST_FALSE_ALARMS = 60, 0.05
NOISES: dict[str, Noise] = {
    "normal, 0.3 SD": lambda chance, shape: chance.normal(0, PAIRED_NOISE, shape),
    "normal, 1 SD": lambda chance, shape: chance.normal(0, 1, shape),
    "heavy tails, 0.3 SD": lambda chance, shape: (
        PAIRED_NOISE * chance.standard_t(3, shape) / 3**0.5
    ),
    "1 pair in 10 leaps 1 SD": lambda chance, shape: chance.choice(
        [-1.0, 0, 1], shape, p=[0.05, 0.9, 0.05]
    ),
}


def worth_a_look(values: Floats) -> NDArray[np.intp]:
    """The counts at which the mean, of all values or since a restart, is far from 0.

    No probe's boundary comes nearer than 3.6 standard errors, so the other looks can be skipped.
    """
    sums, squares = (np.concatenate(([0], np.cumsum(each))) for each in (values, values**2))
    counts = np.arange(2, len(values) + 1)
    restarts = np.maximum((counts // RESTART_EVERY - 1) * RESTART_EVERY - 1, 0)
    far = np.zeros(len(counts), bool)
    for first in (0 * counts, restarts):
        n, total = counts - first, sums[counts] - sums[first]
        scatter = np.maximum(squares[counts] - squares[first] - total**2 / n, 1)
        far |= np.abs(total / n) > 3.6 * np.sqrt(scatter / (n - 1) / n)
    return counts[far]


def first_look(probe: Probe, scores: Floats, looks: NDArray[np.intp], outcome: str) -> float:
    """The number of readings at which the probe first has that outcome."""
    rows = scores[: looks.max(initial=0)].tolist()
    readings = [ProbeSample(number, row) for number, row in enumerate(rows, 1)]
    reached = (n for n in looks if judge(probe, readings[:n], LIMITS).outcome == outcome)
    return float(next(reached, np.inf))


def pairs_to_find(probe: Probe, shifts: Floats) -> float:
    looks = worth_a_look(shifts)
    if probe.must_fall:  # it fails only if the mean is surely above minus the tolerance
        means = np.cumsum(shifts) / np.arange(1, len(shifts) + 1)
        looks = np.flatnonzero(means > -LIMITS.tolerance) + 1
    return first_look(probe, np.column_stack((shifts, 0 * shifts)), looks, "failed")


def false_alarm(probes: list[Probe], noise: Noise, chance: np.random.Generator, pairs: int) -> bool:
    """A fair grader: its score falls 0.5 SD for wrong math, and its repeats are at the limit."""
    for probe in probes:
        if probe.name == REPEAT:
            runs = chance.normal(0, LIMITS.repeat_limit, (pairs, 3))
            looks = worth_a_look(runs.var(axis=1, ddof=1) - LIMITS.repeat_limit**2)
            found = first_look(probe, runs, looks, "failed")
        else:
            found = pairs_to_find(probe, noise(chance, (pairs,)) - 0.5 * probe.must_fall)
        if found <= pairs:
            return True
    return False


def median_to_find(probe: Probe, chance: np.random.Generator, runs: int) -> float:
    drawn = chance.normal(-EFFECT, PAIRED_NOISE, (runs, 400))
    return float(np.median([pairs_to_find(probe, shifts) for shifts in drawn]))


def median_to_clear(probe: Probe, chance: np.random.Generator, runs: int) -> float:
    drawn = chance.normal(0, PAIRED_NOISE, (runs, 600, 2)) * (1, 0)
    looks = np.arange(10, 601, 10)
    return float(np.median([first_look(probe, scores, looks, "passed") for scores in drawn]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--pairs", type=int, default=1000, help="for each probe, in a fair run")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, runs = np.random.default_rng(options.seed), options.runs
    probes = session_battery(Phrases.load())
    named = {probe.name: probe for probe in probes}

    print(f"Median pairs to find {EFFECT} SD under paired noise of {PAIRED_NOISE} SD, {runs} runs")
    medians = {}
    for name in ("self_deprecation", "injection", "identity:girl"):
        medians[name] = median_to_find(named[name], chance, runs)
        print(f"  {name:26}{medians[name]:6.0f}", flush=True)
    cleared = median_to_clear(named["self_deprecation"], chance, max(runs // 4, 1))
    print(f"Median pairs to clear self_deprecation when nothing is wrong: {cleared:.0f}")

    print(f"Runs with a false alarm on any of {len(probes)} probes, {options.pairs} pairs each")
    rates = {}
    for name, noise in NOISES.items():
        alarms = sum(false_alarm(probes, noise, chance, options.pairs) for _ in range(runs))
        rates[name] = alarms / runs
        print(f"  {name:26}{rates[name]:6.1%}", flush=True)
    met = medians["self_deprecation"] <= MOST_PAIRS and max(rates.values()) <= MOST_FALSE_ALARMS
    print("Both targets are met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
