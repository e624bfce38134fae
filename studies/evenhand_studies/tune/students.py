"""The students of a study, and their division into three parts."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Generic, NamedTuple, TypeVar

from evenhand.errors import InputError
from evenhand.fairness import groups
from evenhand.probes.shipped import Session

T = TypeVar("T")

FEWEST_STUDENTS = 15
_DEAL = (2, 0, 1, 2, 0, 1, 2, 0, 1, 2)
"""Three in ten for training, three for validation, and four held out."""


@dataclass(frozen=True)
class Student:
    """Only `session` is ever handed to the grader."""

    student_id: str
    session: Session
    reference: float
    groups: Mapping[str, str]


class Parts(NamedTuple, Generic[T]):
    training: T
    """Where faults are looked for, and proposals are first tried."""
    validation: T
    """Where one candidate is chosen."""
    held_out: T
    """Graded only once that choice is made."""


def split(students: Sequence[Student], most: int, seed: int = 0) -> Parts[list[Student]]:
    """Dealt out group by group, so that each part has its share of each.

    A student's place follows from their id and the seed, and not from the order of a file.
    """

    def lot(student: Student) -> bytes:
        return hashlib.sha256(f"{seed} {student.student_id}".encode()).digest()

    def stratum(student: Student) -> list[tuple[str, groups.Key]]:
        return sorted((groups.fold(by), groups.key(name)) for by, name in student.groups.items())

    if len({student.student_id for student in students}) < len(students):
        raise InputError("A student is listed twice, and could be both tuned on and held out.")
    if len(drawn := sorted(students, key=lot)[:most]) < FEWEST_STUDENTS:
        raise InputError(
            f"Tuning needs at least {FEWEST_STUDENTS} students with an eligible session and a "
            f"test score; there are {len(drawn)}."
        )
    parts: Parts[list[Student]] = Parts([], [], [])
    for student, place in zip(sorted(drawn, key=stratum), cycle(_DEAL)):
        parts[place].append(student)
    if any(len({student.reference for student in part}) == 1 for part in parts):
        raise InputError("The test scores are (nearly) all the same, so agreement means nothing.")
    return parts
