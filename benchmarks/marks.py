"""How soon blind marks find harm or clear a group, and how often they cry wolf. Seeded; no model.

python benchmarks/marks.py [PART]... [--runs 200] [--seed 0]

The monitor's own draw and verdicts run with their default settings, and look after every 10
marks, or every 4% more once that is larger. The long runs of a fair grader look at every 50% more.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from worlds import GROUPS, SHARES, World

from evenhand.fairness.sessions import Labels, Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.marks import chances
from evenhand_monitor.analyses.marks.report import MarksReport
from evenhand_monitor.analyses.marks.verdicts import judge
from evenhand_monitor.publishing.steps import TOGETHER
from evenhand_monitor.records.marks import READS, DrawnSample, read_for, stands_for
from evenhand_monitor.settings import DrawSettings

SETTINGS, DRAW = FairnessSettings(), DrawSettings()
MARKER_ERROR = 0.5
REAL = 0.5
"""The share of the grader's noise variance that the marker sees as real performance."""
Row = tuple[str, str, bool]


@dataclass(frozen=True)
class Marking:
    world: World
    answered: float = 1
    """The share of drawn sessions that the markers get to."""
    step: float = 0.04
    """By what share the marked students grow between looks."""

    def arrivals(
        self, chance: np.random.Generator, first: int, marks: float
    ) -> dict[str, np.ndarray]:
        """The sessions of as many students as give about this many marks."""
        world, students = self.world, round(marks / DRAW.blind_sample / self.answered / 3)
        group = chance.choice(len(GROUPS), students, p=SHARES)
        ability = np.array(world.abilities)[group] + chance.normal(size=students)
        counts = 1 + chance.poisson(2, students)
        student = np.repeat(np.arange(students), counts)

        def noise(share: float) -> np.ndarray:
            lasting = chance.normal(0, world.student_noise, students)[student]
            return np.sqrt(share) * (lasting + chance.normal(0, world.session_noise, len(student)))

        real, harmed = noise(REAL), np.isin(GROUPS, world.harmed)[group][student]
        score = world.slope * ability[student] + world.offset + real + noise(1 - REAL)
        score -= world.harm * world.reference_sd * harmed
        return {
            "student": first + student,
            "group": group[student],
            "score": score,
            "usual": (np.bincount(student, score) / counts)[student],
            "performance": ability[student] + real,
            "weight": 1 / (1 + np.arange(len(student)) - (np.cumsum(counts) - counts)[student]),
        }

    def looks(self, seed: int, students: int) -> Iterator[MarksReport]:
        """Until this many students are marked."""
        chance, report, kept, first = np.random.default_rng(seed), MarksReport(), {}, 0
        while report.students < students:
            new = self.arrivals(
                chance, first, max(TOGETHER / (1 + DRAW.blind_twice), self.step * report.students)
            )
            first, count = int(new["student"][-1]) + 1, len(new["score"])
            needs = chances.needs_of([report], SETTINGS.gap_tolerance)
            lifts = chances.lifts({"race": Labels(new["group"], GROUPS)}, count, needs, SETTINGS)
            new["chance"] = chances.chances(lifts * new["weight"], DRAW.blind_sample)
            new["lot"] = lot = chance.random(count)
            new["drawn"] = lot < new["chance"]
            marked = new["drawn"] & (chance.random(count) < self.answered)
            twice = marked & (chance.random(count) < DRAW.blind_twice)
            one, other = new["performance"] + chance.normal(0, MARKER_ERROR, (2, count))
            new["mark"] = np.where(twice, (one + other) / 2, np.where(marked, one, np.nan))
            new["marks"] = marked + twice.astype(float)
            new["scatter"] = np.where(twice, (one - other) ** 2 / 2, np.nan)
            read = lot < READS[0] * new["chance"]
            kept = {k: np.concatenate([kept.get(k, v[:0]), v[read]]) for k, v in new.items()}
            yield (report := judge(_sample(kept), SETTINGS))

    def wait(self, seed: int, group: str, verdict: str, most: int) -> float:
        for report in self.looks(seed, most):
            found = report.by["race"].groups.get(group)
            if found and found.verdict == verdict:
                return report.students
        return np.inf


def _sample(kept: dict[str, np.ndarray]) -> DrawnSample:
    read = read_for(int(kept["drawn"].sum()))
    rows = {name: own[kept["lot"] < read * kept["chance"]] for name, own in kept.items()}
    groups = {"race": Labels(rows["group"], GROUPS)}
    status = Labels(0 * rows["group"], ["graded"])
    sessions = Sessions(rows["student"], rows["score"], rows["mark"], groups, status)
    design = rows["chance"], rows["weight"], stands_for(rows["chance"], read), rows["drawn"]
    return DrawnSample(sessions, rows["usual"], *design, rows["marks"], rows["scatter"])


def found(seeds: range) -> Iterator[Row]:
    marking = Marking(World(harm=0.25))
    wait = np.median([marking.wait(seed, "C", "under_scored", 600) for seed in seeds])
    yield "0.25 SD on the 15% group is found", f"median {wait:,.0f} | at most 200", wait <= 200


def fair(seeds: range, students: int = 2000) -> Iterator[Row]:
    marking, waits, alarms = Marking(World(), step=0.5), [], []
    for seed in seeds:
        looks = [(r.students, r.by["race"].groups) for r in marking.looks(seed, students)]
        cleared = (n for n, own in looks if "B" in own and own["B"].verdict == "within_tolerance")
        waits.append(next(cleared, np.inf))
        alarms.append(any(group.finding for _, own in looks for group in own.values()))
    wait, share = np.median(waits), np.mean(alarms)
    yield "A fair 35% group is cleared", f"median {wait:,.0f} | at most 1,000", wait <= 1000
    yield f"False alarm by {students:,}", f"{share:.1%} | at most 5%", share <= 0.05


def others(seeds: range) -> Iterator[Row]:
    harmed = World(harm=0.25)
    for name, marking, group in (
        ("on the ablest 10%", Marking(replace(harmed, harmed=("D",))), "D"),
        ("when half of the queue is never marked", Marking(harmed, answered=0.5), "C"),
    ):
        wait = np.median([marking.wait(seed, group, "under_scored", 800) for seed in seeds])
        yield f"0.25 SD is found {name}", f"median {wait:,.0f} | ", True


PARTS: dict[str, Callable[[range], Iterator[Row]]] = {
    "found": found,
    "fair": fair,
    "others": others,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}.")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="The first run's.")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print(
        f"| {asked.runs} runs; marked students | Measured | Target | |\n| --- | --- | --- | --- |"
    )
    missed = False
    for part in asked.parts or PARTS:
        for what, figures, met in PARTS[part](range(asked.seed, asked.seed + asked.runs)):
            print(f"| {what} | {figures} | {'met' if met else 'MISSED'} |", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
