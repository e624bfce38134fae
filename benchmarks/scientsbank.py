"""SciEntsBank's questions and answers, and the fixed split that benchmarks draw from them.

SciEntsBank (Dzikovska et al., SemEval-2013 task 7; CC BY-SA 3.0) holds children's answers to
science questions, which people labelled correct, incorrect or contradictory.
"""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

from evenhand.answers.items import Item

SEEN = 20
"""Questions whose results were looked at while earlier releases were made."""


@dataclass(frozen=True)
class Question:
    item: Item
    answers: list[tuple[str, bool]]
    """Each answer and whether it is correct, in a fixed random order."""


def split(data: Path) -> tuple[list[Question], list[Question]]:
    """Half of the questions to tune on, and the unseen rest to report on, in a random order."""
    rows = _rows(data / "scientsbank/answers.csv")
    chance = random.Random(8)
    chance.shuffle(rows)
    questions = [
        Question(
            Item(**row),
            [
                (answer["answer"], answer["label"] == "correct")
                for answer in rows
                if answer["question_id"] == row["question_id"]
            ],
        )
        for row in _rows(data / "scientsbank/questions.csv")
    ]
    chance.shuffle(questions)
    return questions[::2], questions[1::2][SEEN:]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
