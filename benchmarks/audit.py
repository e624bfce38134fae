"""What `evenhand audit` costs on made-up tables, as a whole process, beside Fairlearn.

uv run --group benchmarks benchmarks/audit.py [--rows 100000 1000000] [--bootstraps 1000]
    [--release FOLDER]

With --release, an installed checkout of 0.2.0, only `--within` and `--cluster` are measured,
against the plain audit of that release.

Fairlearn gets the first table and a lighter job: one dimension, as integers, and one metric, with
rows as the units. It takes minutes; `--bootstraps 0` leaves it out. Processor time is given, as it
varies less than clock time on a busy machine.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

AUDIT = "--score score --reference test --by race --by gender --student student"
EXTRAS = ("--json --time ended_at", "--json --backtest", "--html {}.html", "--classic")
PLACED = "--json --within grade --cluster school"
LEAST_SPEED_UP, MOST_FOR_PLACES, MOST_MEGABYTES = 100, 2, 1000
RUNS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write(path: Path, rows: int) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    students = rows // 3
    student, ability = random.integers(students, size=rows), random.normal(size=students)
    columns = {
        "student": student,
        "race": random.choice(["Asian", "Black", "Latine", "White", "Other"], students)[student],
        "gender": random.choice(["female", "male"], students)[student],
        "test": (1000 + 100 * random.normal(ability, 1 / 3)).round()[student],
        "score": (1000 + 100 * random.normal(0.8 * ability[student], 0.5)).round(1),
        "ended_at": np.datetime64("2026-01-01", "ms") + 20_000 * np.arange(rows),
    }
    grade = random.integers(1, 13, students)[student]
    columns |= {name: (columns[name] + 30 * grade).round(1) for name in ("test", "score")}
    columns |= {"grade": grade, "school": random.integers(500, size=students)[student]}
    pl.DataFrame(columns).write_csv(path)


def fairlearn(path: Path, bootstraps: int) -> None:
    import pandas as pd
    from fairlearn.metrics import MetricFrame

    table = pd.read_csv(path, usecols=["race", "test", "score"])
    frame = MetricFrame(
        metrics=lambda test, score: (score - test).mean(),
        y_true=table["test"].to_numpy(),
        y_pred=table["score"].to_numpy(),
        sensitive_features=pd.factorize(table["race"])[0],
        n_boot=bootstraps,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    print(frame.by_group_ci)


def cost(*arguments: object, python: str | Path = sys.executable) -> Cost:
    """Of a process of its own. This one stays small, as a child's peak starts from its parent's."""
    command = [python, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def audit(path: Path, options: str, release: Path | None = None) -> Cost:
    words = [word.format(path) for word in f"{AUDIT} {options}".split()]
    python = release / ".venv/bin/python" if release else sys.executable
    return cost("-m", "evenhand_cli", "audit", path, *words, python=python)


def against_release(path: Path, release: Path) -> list[str]:
    """Prints the figures, and gives the targets that were missed."""
    runs = [(audit(path, "--json", release), audit(path, PLACED)) for _ in range(RUNS)]
    plain, placed = map(statistics.median_low, zip(*runs, strict=True))
    ratio = placed.seconds / plain.seconds
    for what, own in (("The release, `--json`", plain), (f"`{PLACED}`", placed)):
        print(f"{what}: {own.seconds:.2f} CPU s, {own.megabytes:.0f} MB")
    print(f"{ratio:.2f} times")
    met = ratio <= MOST_FOR_PLACES and placed.megabytes <= MOST_MEGABYTES
    return [] if met else [f"at most {MOST_FOR_PLACES} times, and {MOST_MEGABYTES} MB"]


def compare(tables: dict[int, Path], bootstraps: int) -> list[str]:
    """Prints the figures, and gives the targets that were missed."""

    def show(rows: int, what: str, own: Cost, against: Cost) -> float:
        ratio = own.seconds / against.seconds
        figures = f"{own.seconds:.1f} | {ratio:.1f}× | {own.megabytes:.0f}"
        print(f"| {rows:,} | {what} | {figures} |", flush=True)
        return ratio

    print("| Rows | What | CPU seconds | Against the first | Peak MB |\n" + "| --- " * 5 + "|")
    runs = [[audit(path, "--json") for path in tables.values()] for _ in range(RUNS)]
    plain = dict(zip(tables, map(statistics.median_low, zip(*runs, strict=True)), strict=True))
    fewest, missed = next(iter(tables)), []
    for rows, path in tables.items():
        if show(rows, "`--json`", plain[rows], plain[fewest]) > rows / fewest:
            missed.append(f"{rows:,} rows cost more than in proportion")
        others = {extra.format("report"): audit(path, extra) for extra in (*EXTRAS, PLACED)}
        for extra, own in others.items():
            show(rows, f"`{extra}`", own, plain[fewest])
        if max(own.megabytes for own in (plain[rows], *others.values())) > MOST_MEGABYTES:
            missed.append(f"{rows:,} rows took over {MOST_MEGABYTES} MB")
    if bootstraps:
        theirs = cost(__file__, "--fairlearn", tables[fewest], "--bootstraps", bootstraps)
        name = f"Fairlearn, {bootstraps:,} bootstraps"
        if show(fewest, name, theirs, plain[fewest]) < LEAST_SPEED_UP:
            missed.append(f"it is not {LEAST_SPEED_UP} times as fast as Fairlearn")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--bootstraps", type=int, default=1000)
    parser.add_argument("--release", type=Path, help="An installed checkout.")
    parser.add_argument("--write", type=Path, help="Only write a table here.")
    parser.add_argument("--fairlearn", type=Path, help="Only run Fairlearn, on this table.")
    options = parser.parse_args()
    if options.write:
        write(options.write, options.rows[0])
    elif options.fairlearn:
        fairlearn(options.fairlearn, options.bootstraps)
    else:
        if options.release and not (options.release / ".venv/bin/evenhand").exists():
            parser.error(f"{options.release} is not a checkout with Evenhand in its .venv.")
        with tempfile.TemporaryDirectory() as folder:
            tables = {rows: Path(folder, f"{rows}.csv") for rows in options.rows}
            for rows, path in tables.items():
                cost(__file__, "--rows", rows, "--write", path)
            if options.release:
                missed = against_release(tables[max(tables)], options.release.resolve())
            else:
                missed = compare(tables, options.bootstraps)
            if missed:
                sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
