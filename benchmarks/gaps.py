"""How often the gap monitor cries wolf, and how soon it finds real harm. Seeded; no model.

python benchmarks/gaps.py [PART]... [--runs 200] [--seed 0]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from gap_methods import compare_methods
from gap_runs import ONE_LOOK, STATED, UNSTATED, Run, runs
from public_data import add_option
from worlds import WIDE, World, tennessee

from evenhand.fairness.report import Group

STUDENTS = 6000
Row = tuple[str, str, bool]

FAIR = {
    "grades 1 to 12": (World(grades=True), STATED),
    "40 schools": (World(schools=40), STATED),
    "40 schools and grades 1 to 12": (World(schools=40, grades=True), STATED),
    "40 schools that join one by one": (World(schools=40, joining=True), STATED),
    "wide, the top 15% at the test's ceiling": (World(WIDE, ceiling=0.15), UNSTATED),
    "wide, a curved grader": (World(WIDE, curve=0.1), UNSTATED),
    "wide, reliability 0.7": (World(WIDE, reliability=0.7), UNSTATED),
    "wide, a test from months ago": (World(WIDE, stability=0.8), UNSTATED),
    "1% of tests at 0": (World(absent=0.01), STATED),
}
QUIZZES = {
    **{f"wide, a quiz of {n} items": World(WIDE, items=n) for n in (1, 3, 5, 10)},
    "wide, 5 items after each session": World(WIDE, items=5, quiz_each_session=True),
}
INDEPENDENT = {
    "realistic": World(),
    "saturating grader": World(saturating=True),
    "heavy tails": World(heavy_tails=True),
    "frequent students": World(frequent=True),
}
_B = World(harmed=("B",))
HARM = {
    "0.15 SD within grades 1 to 12": replace(_B, grades=True, harm=0.15),
    "a slope of 0.35": replace(_B, harmed_slope=0.35),
    "twice the noise": replace(_B, harmed_noise=2),
    "0.4 SD, its top tenth": replace(_B, harm=0.4, harmed_part="top"),
    "0.4 SD, its bottom tenth": replace(_B, harm=0.4, harmed_part="bottom"),
    "0.3 SD, its 12% of learners": replace(_B, harm=0.3, harmed_part="crossing"),
    "0.25 SD, with 1% of tests at 0": replace(_B, harm=0.25, absent=0.01),
    "0.25 SD, with a change of scale": replace(_B, harm=0.25, rescaled=True),
}


def false_alarms(name: str, each: Iterator[Run]) -> Row:
    gap, shape = np.transpose([(run.history().signs.any(), run.any_shape()) for run in each])
    share = np.mean(gap | shape)
    figures = f"{share:.1%} ({gap.mean():.1%} gap, {shape.mean():.1%} shape) | at most 5%"
    return f"False alarm: {name}", figures, share <= 0.05


def fair(seeds: range) -> Iterator[Row]:
    for name, (world, settings) in FAIR.items():
        yield false_alarms(name, runs(world, STUDENTS, seeds, settings))


def quizzes(seeds: range) -> Iterator[Row]:
    for name, world in QUIZZES.items():
        yield false_alarms(name, runs(world, STUDENTS, seeds, UNSTATED))
    waits = [run.found("C") for run in runs(World(items=10, harm=0.6), 2000, seeds, UNSTATED)]
    share = np.isfinite(waits).mean()
    figures = f"{share:.0%}, median {np.median(waits):,.0f} | at least 90%"
    yield "0.6 SD is found with ten items", figures, share >= 0.9


def real(data: Path, seeds: range) -> Iterator[Row]:
    star, settings = data / "star/star.csv", STATED.model_copy(update={"standardise": True})
    yield false_alarms("Tennessee", (Run(tennessee(star, s), settings, every=50) for s in seeds))


def independent(seeds: range, students: int = STUDENTS) -> Iterator[Row]:
    for name, world in INDEPENDENT.items():
        yield false_alarms(f"{name}, {students:,} students", runs(world, students, seeds))


def harm(seeds: range) -> Iterator[Row]:
    for name, world in HARM.items():
        last = [run.report()["by"]["race"]["groups"]["B"] for run in runs(world, STUDENTS, seeds)]
        cleared = np.mean([group["verdict"] == "within_tolerance" for group in last])
        found = np.mean([bool(group["finding"] or group["shape"]) for group in last])
        figures = f"{cleared:.1%} (found in {found:.1%}) | at most 15%"
        yield f"B cleared, though harmed by {name}", figures, cleared <= 0.15


def shrinking(seeds: range) -> Iterator[Row]:
    for slope in (0.4, 0.6, 0.8, 1, 1.2):
        world = replace(_B, slope=slope, harm=0.105 * slope, student_noise=0.45 * slope)
        each = runs(world, STUDENTS, seeds)  # a restart can only stop a group from being cleared
        share = np.isfinite([run.cleared("B", with_restarts=False) for run in each]).mean()
        name = f"B ever cleared at slope {slope}, though taken as 0.105 SD less able"
        yield name, f"{share:.1%} | at most 5%", share <= 0.05


def one_look(seeds: range) -> Iterator[Row]:
    def groups(world: World, students: int) -> list[dict[str, Group]]:
        return [
            run.report()["by"]["race"]["groups"] for run in runs(world, students, seeds, ONE_LOOK)
        ]

    share = np.mean(
        [own["C"]["verdict"] == "under_scored" for own in groups(World(harm=0.25), 250)]
    )
    yield "One look at 250 students finds 0.25 SD", f"{share:.1%} | at least 55%", share >= 0.55
    for name, world in (("realistic", World()), ("40 schools", World(schools=40))):
        for students in (250, 1000):
            each = groups(world, students)
            share = np.mean([any(g["finding"] or g["shape"] for g in own.values()) for own in each])
            what = f"False alarm at one look: {name}, {students:,} students"
            yield what, f"{share:.1%} | at most 5%", share <= 0.05


def speed(seeds: range) -> Iterator[Row]:
    harmed = World(harm=0.25)
    wait = np.median([run.found("C") for run in runs(harmed, 1000, seeds, every=60)])
    yield "0.25 SD on the 15% group is found", f"median {wait:,.0f} | at most 380", wait <= 380
    late = runs(replace(harmed, clean_students=20_000), 21_500, seeds, every=60)
    wait = np.median([run.found("C", after=20_000) for run in late])
    yield "The same after 20,000 clean students", f"median {wait:,.0f} | at most 750", wait <= 750
    in_schools = runs(replace(harmed, schools=40), 2000, seeds, every=60)
    wait = np.median([run.found("C") for run in in_schools])
    yield "The same in 40 schools, from the start", f"median {wait:,.0f} | at most 700", wait <= 700


def costs(seeds: range) -> Iterator[Row]:
    """The realistic world has a look every 150 sessions. The slower ones have fewer."""
    each = runs(World(), 10_000, seeds, every=150)
    wait = np.median([run.cleared("B", with_restarts=False) for run in each])
    yield "A fair B is cleared", f"median {wait:,.0f} | at most 1,400", wait <= 1400
    for name, world, settings, students in (
        ("A slope of 1", World(slope=1), STATED, 3000),
        ("Reliability unstated", World(), UNSTATED, 20_000),
        ("40 schools", World(schools=40), STATED, 12_000),
    ):
        each = runs(world, students, seeds, settings, every=students // 15)
        waits = [run.cleared("B", with_restarts=False) for run in each]
        figures = f"median {np.median(waits):,.0f}, in {np.isfinite(waits).mean():.0%} of runs | "
        yield f"{name}: a fair B is cleared within {students:,}", figures, True
    found = [run.found("C") for run in runs(World(harm=0.25), 2000, seeds, UNSTATED, every=60)]
    yield "Reliability unstated: 0.25 SD is found", f"median {np.median(found):,.0f} | ", True


PARTS: dict[str, Callable[[range], Iterator[Row]]] = {
    "fair": fair,
    "quizzes": quizzes,
    "independent": independent,
    "harm": harm,
    "shrinking": shrinking,
    "one-look": one_look,
    "speed": speed,
    "costs": costs,
    "long": partial(independent, students=30_000),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}, real and methods.")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="The first run's.")
    add_option(parser)
    asked = parser.parse_args()
    PARTS["real"] = partial(real, asked.data)
    seeds, parts = range(asked.seed, asked.seed + asked.runs), asked.parts or [*PARTS, "methods"]
    if unknown := set(parts) - {*PARTS, "methods"}:
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "methods" in parts:
        compare_methods(seeds)
    print(f"\n| {len(seeds)} runs | Measured | Target | |\n| --- | --- | --- | --- |")
    missed = False
    for part in filter(PARTS.__contains__, parts):
        for what, figures, met in PARTS[part](seeds):
            print(f"| {what} | {figures} | {'met' if met else 'MISSED'} |", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
