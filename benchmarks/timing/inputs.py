"""Made-up files for the rows to read."""

import json
import random
import shutil
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import audit
from evenhand.simulator.population import TEXTING_GROUP, Student, population
from evenhand.spreadsheets.writing import write_table

_EXAMPLES = Path(__file__).parents[2] / "examples"
_SEED = 7
_PLANTED_GAP = 150  # points; large enough to open an incident at either size
_PHRASES = ("2 sodium", "4 sodium", "one sulfur", "4 oxygen", "3 carbon", "Na, S, O", "a salt")


class Size(NamedTuple):
    sessions: int
    """There are as many short answers, and a tenth as many moments to replay."""
    students: int
    """Those with a test score and a score from an outside grader."""
    rows: int
    scenes: int


# The large size is ten times a class's sessions, a school's students and a district's table.
SIZES = {"small": Size(10, 300, 1000, 5), "large": Size(300, 3000, 100_000, 120)}


def write(folder: Path, size: Size) -> None:
    students = list(islice(population(_SEED), size.students))
    tutored, chance = students[: size.sessions], random.Random(_SEED)
    answers = [
        {
            "answer_id": f"a{number}",
            "question_id": "na2so4",
            "answer": f"It has {' and '.join(chance.sample(_PHRASES, 3))}, {number} in all.",
        }
        for number in range(size.sessions)
    ]
    submitted = [
        {"type": "answer.submitted", "student_id": one.session["student_id"], **answer}
        for one, answer in zip(tutored, answers, strict=True)
    ]
    files = {
        "sessions": (event for one in tutored for event in one.events),
        "students": (*(one.session for one in tutored), *submitted),
        "reported": (e for one in students for e in (one.described, one.tested, _reported(one))),
        "moments": (_moment(one) for one in tutored[::10]),
    }
    for name, lines in files.items():
        _write_lines(folder / f"{name}.jsonl", lines)
    write_table(folder / "answers.csv", list(answers[0]), [list(one.values()) for one in answers])
    tested = [[_reported(one)["score"], one.tested["score"]] for one in students]
    write_table(folder / "tested.csv", ["score", "reference"], tested)
    shutil.copy(_EXAMPLES / "na2so4.yaml", folder / "items.yaml")
    audit.write(folder / "scores.csv", size.rows)


def _write_lines(path: Path, lines: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def _reported(student: Student) -> dict[str, Any]:
    about = {name: student.session[name] for name in ("student_id", "ended_at")}
    gap = _PLANTED_GAP * (student.group == TEXTING_GROUP)
    return about | {
        "type": "score.reported",
        "session_id": f"outside-{about['student_id']}",
        "grader": "theirs",
        "score": max(round(student.tested["score"] - gap + 20 * student.ability % 40), 0),
    }


def _moment(student: Student) -> dict[str, Any]:
    turns = enumerate(student.session["messages"][:4], start=1)
    context = [{"turn_number": number, **turn} for number, turn in turns]
    return {"id": student.session["session_id"], "dimension": "rigor", "context": context}
