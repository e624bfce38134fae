"""What `evenhand audit` costs on made-up tables, as a whole process, beside Polars' bare reading.

Processor time is given, as it varies less than clock time on a busy machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

AUDIT = "--score score --reference test --by race --by gender --student student"
EXTRAS = ("--json", "--json --time ended_at", "--json --backtest", "--html {}.html", "--classic")


def write(path: Path, rows: int) -> None:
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
    pl.DataFrame(columns).write_csv(path)


def cost(*arguments: str) -> tuple[float, float]:
    """Processor seconds, and peak megabytes."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--write", type=Path, help="Only write a table here.")
    arguments = parser.parse_args()
    if arguments.write:
        write(arguments.write, arguments.rows[0])
        return
    print(
        "| Rows | Options | Processor seconds | Against reading | Peak MB |\n" + "| --- " * 5 + "|"
    )
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "scores.csv"))
            # In another process, since a child's peak memory starts from its parent's.
            cost(__file__, "--rows", str(rows), "--write", path)
            reading, _ = cost("-c", f"import polars; polars.read_csv({path!r})")
            for extra in EXTRAS:
                options = f"{AUDIT} {extra.format(path)}".split()
                seconds, peak = cost("-m", "evenhand_cli", "audit", path, *options)
                shown = f"`{extra.format('report')}` | {seconds:.1f} | {seconds / reading:.1f}×"
                print(f"| {rows:,} | {shown} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
