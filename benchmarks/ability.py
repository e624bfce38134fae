"""How often a session's interval holds the student's ability, when a fifth work below their level.

    python benchmarks/ability.py [--sd 70] [--steps 5]

Students are made up, and no model is used. Assumed are the rubric's typical scores, its curve for
a step, its error from session to session, and the SD of ability within a grade.
"""

import argparse
import itertools

import numpy as np

from evenhand.assessment import Observation
from evenhand.assessment.scoring import scored
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric

RUBRIC = Rubric.read(DATA / "rubric.yaml")
STUDENTS, BELOW, GRADES_BELOW = 50_000, 0.2, 3


def intervals(grade: int, steps: int) -> np.ndarray:
    """For each pattern of wrong and right steps, in the order of binary numbers."""
    about = {"skill": "OA", "criterion": "answer", "quote": "7", "basis": "worked"}
    found = []
    for pattern in itertools.product((0, 1), repeat=steps):
        seen = [
            Observation(**about, turn=turn, shown=credit, difficulty=RUBRIC.difficulty(grade))
            for turn, credit in enumerate(pattern)
        ]
        interval = scored(RUBRIC.scoring(grade), RUBRIC.weighed(seen)).interval
        found.append((interval.low, interval.high))
    return np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sd", type=float, default=70, help="of ability within a grade")
    parser.add_argument("--steps", type=int, default=5)
    options, chance, model = parser.parse_args(), np.random.default_rng(0), RUBRIC.ability
    print("| Material's grade | Widest interval | Covered | Of those below their level |")
    print("| --- " * 4 + "|")
    for grade in range(13):
        is_below = chance.random(STUDENTS) < BELOW
        typical = [RUBRIC.typical_score(grade + ahead) for ahead in (GRADES_BELOW, 0)]
        ability = chance.normal(np.where(is_below, *typical), options.sd)
        lead = (chance.normal(ability, RUBRIC.error) - RUBRIC.difficulty(grade)) / model.width
        right = model.guess + (1 - model.guess - model.slip) / (1 + np.exp(-lead))
        steps = chance.random((STUDENTS, options.steps)) < right[:, None]
        every = intervals(grade, options.steps)
        low, high = every[steps @ 2 ** np.arange(options.steps)[::-1]].T
        inside = (low <= ability) & (ability <= high)
        widest = np.diff(every).max()
        print(f"| {grade} | {widest:.0f} | {inside.mean():.0%} | {inside[is_below].mean():.0%} |")


if __name__ == "__main__":
    main()
