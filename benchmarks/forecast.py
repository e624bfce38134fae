"""How forecasts fare on real students' right and wrong steps, against two baselines.

    python benchmarks/forecast.py STEPS.csv... [--steps 10] [--bkt PYTHON]

Each file is a `preprocessed_data_test.csv` of theophilee/learner-performance-prediction. A
student's steps are cut into sessions, a week apart, on material of one grade. The forecast fits
itself to half of the students, and is judged on the others. No language model is used.

PYTHON is an interpreter that has pyBKT, which is fitted to the same half. It forecasts a session
from the student's state before it, for the skills of the last session, or of the coming one.
"""

import argparse
import json
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from evenhand.assessment import Observation
from evenhand.assessment.pooling import Evidence, Pool, Session
from evenhand.assessment.scoring import scored
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric
from evenhand_reports.forecast import Fit, Outlook

RUBRIC = Rubric.read(DATA / "rubric.yaml")
GRADE, MOST_SESSIONS, MOST_STUDENTS = 7, 20, 600
START = datetime(2026, 1, 5, tzinfo=UTC)
FIT_BKT = """
import json, sys, pandas
from pyBKT.models import Model
steps = pandas.DataFrame(json.load(sys.stdin), columns=["user_id", "skill_name", "correct"])
steps["order_id"], steps["skill_name"] = range(len(steps)), steps["skill_name"].astype(str)
model = Model(seed=0, num_fits=2, parallel=False)
model.fit(data=steps)
values = model.params()["value"]
names = "prior", "learns", "guesses", "slips"
print(json.dumps({s: [values[s, n, "default"] for n in names] for s in model.fit_model}))
"""

Student = np.ndarray
"""By session and step: the skill, and whether it was right."""


def students_in(path: Path, steps: int) -> list[Student]:
    found = []
    for rows in pl.read_csv(path, separator="\t").partition_by("user_id"):
        if (sessions := min(len(rows) // steps, MOST_SESSIONS)) > 1:
            own = rows.select("skill_id", "correct").to_numpy()[: sessions * steps]
            found.append(own.reshape(sessions, steps, 2))
    return found[:MOST_STUDENTS]


def evidence_of(marks: np.ndarray) -> Evidence:
    about = {"skill": "EE", "criterion": "answer", "quote": "7", "basis": "worked"}
    seen = [
        Observation(**about, turn=turn, shown=credit, difficulty=RUBRIC.difficulty(GRADE))
        for turn, credit in enumerate(marks)
    ]
    return Evidence.of(scored(RUBRIC.scoring(GRADE), RUBRIC.weighed(seen)))


def percents(student: Student) -> np.ndarray:
    return 100 * student[..., 1].sum(axis=1) / student.shape[1]


def outlooks(students: list[Student]) -> tuple[list[Outlook], np.ndarray]:
    """Before each session but a student's first, with that session's result."""
    found = []
    for student in students:
        sessions = [
            Session(START + timedelta(weeks=week), evidence_of(steps[:, 1]))
            for week, steps in enumerate(student[:-1])
        ]
        found += [
            Outlook.of(Pool(sessions[:count]), percents(student)[:count])
            for count in range(1, len(student))
        ]
    return found, np.concatenate([percents(student)[1:] for student in students])


def bkt_forecasts(python: str, known: list[Student], judged: list[Student]) -> np.ndarray:
    """Two columns: for the skills of the last session, and for those of the coming one."""
    rows = [[user, *step] for user, own in enumerate(known) for step in own.reshape(-1, 2).tolist()]
    done = subprocess.run(
        [python, "-c", FIT_BKT], input=json.dumps(rows), capture_output=True, text=True, check=True
    )
    fitted = json.loads(done.stdout.splitlines()[-1])
    fitted = {int(skill): np.clip(own, 1e-4, 1 - 1e-4) for skill, own in fitted.items()}
    fitted = {skill: own for skill, own in fitted.items() if np.isfinite(own).all()}
    usual = np.mean(list(fitted.values()), axis=0)

    def expected(knows: dict[int, float], skills: np.ndarray) -> float:
        knows, chances = dict(knows), []
        for skill in skills:
            first, learn, guess, slip = fitted.get(skill, usual)
            now = knows.get(skill, first)
            chances.append(now * (1 - slip) + (1 - now) * guess)
            knows[skill] = now + (1 - now) * learn
        return 100 * np.mean(chances)

    found = []
    for student in judged:
        knows = {}
        for last, coming in pairwise(student):
            for skill, right in last:
                first, learn, guess, slip = fitted.get(skill, usual)
                now = knows.get(skill, first)
                known_and_so = now * (1 - slip if right else slip)
                now = known_and_so / (known_and_so + (1 - now) * (guess if right else 1 - guess))
                knows[skill] = now + (1 - now) * learn
            found.append([expected(knows, steps[:, 0]) for steps in (last, coming)])
    return np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=10, help="in a session")
    parser.add_argument("--bkt", metavar="PYTHON")
    options = parser.parse_args()
    print("| Data | Forecast | Sessions | Bias | Held | RMSE |\n" + "| --- " * 6 + "|")
    for path in options.files:
        students = students_in(path, options.steps)
        known, judged = students[::2], students[1::2]
        (earlier, outcomes), (before, results) = outlooks(known), outlooks(judged)
        fits = {
            "Before any fit": Fit(),
            "Fitted to 300 sessions": Fit().refitted(earlier[:300], outcomes[:300], "session"),
            f"Fitted to {len(earlier):,}": Fit().refitted(earlier, outcomes, "session"),
        }
        middles, held = {}, {}
        for name, fit in fits.items():
            made = [fit.forecast(outlook) for outlook in before]
            low, middles[name], high = np.array([(f.low, f.middle, f.high) for f in made]).T
            held[name] = f"{((low <= results) & (results <= high)).mean():.0%}"
        middles["Running mean"] = np.concatenate(
            [percents(own).cumsum()[:-1] / np.arange(1, len(own)) for own in judged]
        )
        if options.bkt:
            both = bkt_forecasts(options.bkt, known, judged).T
            middles["pyBKT"], middles["pyBKT, told the coming skills"] = both
        for name, middle in middles.items():
            misses = middle - results
            figures = (
                f"{misses.mean():+.1f} | {held.get(name, '')} | {np.sqrt(np.mean(misses**2)):.1f}"
            )
            print(f"| {path.parent.name} | {name} | {len(results):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
