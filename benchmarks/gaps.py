"""How often the gap monitor cries wolf, and how soon it finds real harm. Seeded; no model.

python benchmarks/gaps.py [--runs 300] [--long-runs 200] [--seed 0]
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special
from worlds import EQUAL, GROUPS, World

from evenhand.fairness.backtest import Course, Replay
from evenhand.fairness.gaps import Fit, difference
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.sums import Spread
from evenhand.stats import sequences

SETTINGS = FairnessSettings.model_construct()
ROWS_A_LOOK = 60  # about 20 students
METHODS = (
    "ANOVA on score minus test, at every look",
    "95% interval per group, at every look",
    "Confidence sequence on score minus test",
    "Confidence sequence on the adjusted gap",
    "The same with restarts: the monitor",
)


class Run(NamedTuple):
    replay: Replay
    students: np.ndarray
    """How many have arrived at each look."""

    def course(self, *, with_restarts: bool = True) -> Course:
        return self.replay.courses(with_restarts=with_restarts)[0]

    def first(self, looks: np.ndarray) -> float:
        return float(self.students[looks.argmax()]) if looks.any() else np.inf


def runs(world: World, students: int, seeds: range) -> Iterator[Run]:
    for seed in seeds:
        table = world.draw(students, seed)
        replay = Replay(table.tidied(SETTINGS)[0], SETTINGS, ROWS_A_LOOK)
        yield Run(replay, np.asarray(table.ended_at)[replay.rows - 1] + 1)


def column(course: Course, group: str) -> int:
    return course.view.columns.index(group)


def alarms(run: Run, harmed: str | None) -> list[bool]:
    """For each method: any alarm at all, or the harmed group called under-scored."""
    alone, smallest = run.course(with_restarts=False), SETTINGS.min_group_students
    cells, alpha = alone.cells, SETTINGS.gap_alpha / len(GROUPS)
    one, other = alone.view.sides(cells, np.zeros(cells.shape[:2], dtype=bool))
    raw = difference(one, other, Fit.raw(cells), alpha, smallest)
    units = np.maximum(one[..., 0] * other[..., 0] / (one + other)[..., 0], 1)
    error = raw.half_width / sequences.boundary(units, alpha, df=Fit.raw(cells).df[:, None, None])
    signs = (
        sequences.direction(raw.estimate, special.ndtri(0.975) * error, 0)[:, 0],
        sequences.direction(*raw, SETTINGS.gap_tolerance)[:, 0],
        alone.signs,
        run.course().signs,
    )
    hits = [s[:, column(alone, harmed)] < 0 if harmed else s != 0 for s in signs]
    return [anova_alarms(cells), *(bool(hit.any()) for hit in hits)]


def anova_alarms(cells: np.ndarray) -> bool:
    each, everyone = Spread.of(cells), Spread.of(cells.sum(axis=1))
    within, groups = each.residual(1).sum(axis=1), np.count_nonzero(each.n, axis=1)
    df = (groups - 1, everyone.n - groups)
    ratio = (everyone.residual(1) - within) / df[0] / (within / df[1])
    return bool((special.fdtrc(*df, ratio) < 0.05).any())


def compare_methods(seeds: range) -> None:
    worlds = ((EQUAL, None), (World(), None), (World(harm=0.15), "C"))
    shares = [np.mean([alarms(r, g) for r in runs(w, 6000, seeds)], axis=0) for w, g in worlds]
    print(f"6,000 students, {len(seeds)} runs of each world\n")
    print("| Method | Fair, equal groups: false alarm | Fair, realistic | 0.15 SD low: found |")
    print("| --- | --- | --- | --- |")
    for method, row in zip(METHODS, np.transpose(shares), strict=True):
        print(f"| {method} | " + " | ".join(f"{share:.1%}" for share in row) + " |", flush=True)


def targets(seeds: range, long_seeds: range) -> Iterator[tuple[str, str, bool]]:
    fair = {
        "realistic": World(),
        "saturating grader": World(saturating=True),
        "heavy tails": World(heavy_tails=True),
        "frequent students": World(frequent=True),
    }
    for name, world in fair.items():
        share = np.mean([run.course().signs.any() for run in runs(world, 30_000, long_seeds)])
        what = f"False alarm in 30,000 students, {name} ({len(long_seeds)} runs)"
        yield what, f"{share:.1%} | at most 5%", share <= 0.05
    harmed = World(harm=0.25)
    wait = np.median([found_after(run, 0) for run in runs(harmed, 1500, seeds)])
    what = f"0.25 SD on the 15% group from the start ({len(seeds)} runs)"
    yield what, f"median {wait:,.0f} students | at most 500", wait <= 500
    late = replace(harmed, clean_students=20_000)
    wait = np.median([found_after(run, 20_000) for run in runs(late, 22_000, long_seeds)])
    what = f"The same after 20,000 clean students ({len(long_seeds)} runs)"
    yield what, f"median {wait:,.0f} more | at most 750", wait <= 750
    wait = np.median([cleared_after(run) for run in runs(World(), 4000, seeds)])
    what = f"A fair grader: the 35% group cleared ({len(seeds)} runs)"
    yield what, f"median {wait:,.0f} students | at most 2,500", wait <= 2500


def found_after(run: Run, start: int) -> float:
    course = run.course()
    return run.first((course.signs[:, column(course, "C")] < 0) & (run.students > start)) - start


def cleared_after(run: Run) -> float:
    course = run.course()
    return run.first(course.cleared[:, column(course, "B")])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--long-runs", type=int, default=200, help="Of 20,000 students or more.")
    parser.add_argument("--seed", type=int, default=0, help="The first run's.")
    asked = parser.parse_args()
    seeds, long_seeds = (range(asked.seed, asked.seed + n) for n in (asked.runs, asked.long_runs))
    compare_methods(seeds)
    print("\n| | Measured | Target | |\n| --- | --- | --- | --- |")
    missed = False
    for what, figures, met in targets(seeds, long_seeds):
        print(f"| {what} | {figures} | {'met' if met else 'MISSED'} |", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
