"""The monitor's method beside simpler ones, on the same made-up students."""

import numpy as np
from gap_runs import STATED, Run, runs
from scipy import special
from worlds import EQUAL, GROUPS, World

from evenhand.fairness.backtest import GapHistory
from evenhand.fairness.gaps import Fit, Spread, difference
from evenhand.stats import sequences

METHODS = (
    "ANOVA on score minus test, at every look",
    "95% interval per group, at every look",
    "Confidence sequence on score minus test",
    "Betting tests on the adjusted gap",
    "The same with restarts: the monitor",
)


def column(history: GapHistory, group: str) -> int:
    return history.view.columns.index(group)


def alarms(run: Run, harmed: str | None) -> list[bool]:
    """For each method: any alarm at all, or the harmed group called under-scored."""
    alone, smallest = run.history(with_restarts=False), STATED.min_group_students
    cells, alpha = alone.cells, STATED.gap_alpha / len(GROUPS)
    one, other = alone.view.sides(cells, np.zeros(cells.shape[:2], dtype=bool))
    raw = difference(one, other, Fit.raw(cells), alpha, smallest)
    units = np.maximum(one[..., 0] * other[..., 0] / (one + other)[..., 0], 1)
    error = raw.half_width / sequences.boundary(units, alpha, df=Fit.raw(cells).df[:, None, None])
    signs = (
        sequences.direction(raw.estimate, special.ndtri(0.975) * error, 0)[:, 0],
        sequences.direction(*raw, STATED.gap_tolerance)[:, 0],
        alone.signs,
        run.history().signs,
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
    shares = [
        np.mean([alarms(r, g) for r in runs(w, 6000, seeds, every=60)], axis=0) for w, g in worlds
    ]
    print(f"6,000 students, {len(seeds)} runs of each world\n")
    print("| Method | Fair, equal groups: false alarm | Fair, realistic | 0.15 SD low: found |")
    print("| --- | --- | --- | --- |")
    for method, row in zip(METHODS, np.transpose(shares), strict=True):
        print(f"| {method} | " + " | ".join(f"{share:.1%}" for share in row) + " |", flush=True)
