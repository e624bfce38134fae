"""How often the interval for growth covers the truth, in made-up terms.

python -m benchmarks.growth
"""

from dataclasses import dataclass

import numpy as np

from evenhand.stats.growth import MONTH, growth, slopes

DAYS, STUDENTS, MOST_SESSIONS, NOISE = 120, 300, 20, 50


@dataclass(frozen=True)
class World:
    growth: float = 0
    """The average student's, in points a month."""
    new_version: float = 0
    bad_start: float = 0
    leaving: str | None = None


WORLDS = {
    "8 points a month": World(8),
    "No growth": World(),
    "No growth; a version 40 points higher from mid-term": World(new_version=40),
    "No growth; first sessions 60 points low": World(bad_start=60),
    "No growth; students leave after a low score": World(leaving="score"),
    "8 points; slow growers leave sooner": World(8, leaving="growth"),
    "8 points; that version, those first sessions, leaving after a low score": World(
        8, 40, 60, "score"
    ),
}


def term(world: World, chance: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Columns of student, subject, version, day and score."""
    shape = STUDENTS, MOST_SESSIONS
    day = chance.uniform(0, 40, (STUDENTS, 1)) + chance.exponential(10, shape).cumsum(axis=1)
    own = chance.normal(0, 5, (STUDENTS, 1))
    score = chance.normal(950, 100, (STUDENTS, 1)) + (world.growth + own) * day / MONTH
    score += chance.normal(0, NOISE, shape)
    score[:, 0] -= world.bad_start
    risk = {
        None: 0.05,
        "score": np.where(score < 900, 0.35, 0.02),
        "growth": np.where(own < 0, 0.15, 0.02),
    }
    leaves = chance.random(shape) < risk[world.leaving]
    present = (leaves.cumsum(axis=1) - leaves == 0) & (day < DAYS)
    version = (day >= DAYS / 2).astype(np.int64) * bool(world.new_version)
    student = np.nonzero(present)[0]
    score += world.new_version * version
    return student, 0 * student, version[present], day[present], score[present]


def measured(world: World, runs: int = 200, seed: int = 0) -> tuple[float, ...]:
    """Coverage, the mean estimate, the mean half-width, and a plain line through all scores."""
    chance, found, plain = np.random.default_rng(seed), [], []
    for _ in range(runs):
        columns = term(world, chance)
        found.append(growth(slopes(*columns)))
        plain.append(np.polyfit(columns[3] / MONTH, columns[4], 1)[0])
    estimate, low, high = np.array(found).T
    covered = (low <= world.growth) & (world.growth <= high)
    return covered.mean(), estimate.mean(), (high - low).mean() / 2, np.mean(plain)


if __name__ == "__main__":
    print("| World | Covered | Estimate | A plain trend line |\n| --- | --- | --- | --- |")
    for name, each in WORLDS.items():
        share, middle, reach, naive = measured(each, seed=1)
        print(f"| {name} | {share:.1%} | {middle:z.1f} ± {reach:.0f} | {naive:z.1f} |")
