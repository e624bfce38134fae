"""Write scores.csv: made-up schools, and a made-up grader that scores one group too low."""  # noqa: INP001

from datetime import date, timedelta
from pathlib import Path

import numpy as np

from evenhand.spreadsheets.writing import write_table

STUDENTS = 1200
SCHOOLS = 30
UNSCORED = 0.01
# Each home language's share of the students, mean ability, and the grader's bias, in SD.
LANGUAGES = {
    "English": (0.52, 0.15, 0),
    "Spanish": (0.26, -0.3, -0.35),
    "Vietnamese": (0.11, 0.4, 0),
    "Arabic": (0.07, -0.1, 0),
    "Navajo": (0.006, 0, 0),
    "": (0.034, 0, 0),
}


def rows(random: np.random.Generator) -> list[list[object]]:
    found: list[list[object]] = []
    shares = [share for share, _, _ in LANGUAGES.values()]
    mixes, effects = (
        random.dirichlet(20 * np.array(shares), SCHOOLS),
        random.normal(0, 0.08, SCHOOLS),
    )
    for number in range(STUDENTS):
        school = random.integers(SCHOOLS)
        language = str(random.choice(list(LANGUAGES), p=mixes[school]))
        _, mean, bias = LANGUAGES[language]
        ability, grade = random.normal(mean), int(random.integers(6, 11))
        typical = 1000 + 25 * (grade - 8)
        test = round(typical + 100 * (ability + random.normal(0, 1 / 3)))
        known = [
            f"u{number + 1:04}",
            language,
            random.choice(["female", "male"]),
            f"s{school + 1:02}",
            grade,
            test,
        ]
        impression = 0.75 * ability + bias + effects[school] + random.normal(0, 0.2)
        for _ in range(1 + random.binomial(1, 0.3)):
            day = date(2026, 1, 12) + timedelta(number // 8 + int(random.integers(7)))
            runs = [round(typical + 5 + 100 * random.normal(impression, 0.15)) for _ in range(2)]
            found.append([day, *known, *(runs if random.random() > UNSCORED else [None, None])])
    return sorted(found, key=lambda row: str(row[0]))


if __name__ == "__main__":
    columns = [
        "date",
        "student",
        "language",
        "gender",
        "school",
        "grade",
        "test",
        "score",
        "second_run",
    ]
    write_table(Path(__file__).with_name("scores.csv"), columns, rows(np.random.default_rng(1)))
