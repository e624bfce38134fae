"""Which side of the tutoring a speaker's label stands for, and which student."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from evenhand.errors import InputError
from evenhand.transcript import Role

CLASSMATE = "classmate"
SPEAKERS: dict[str, Role | None] = {
    **dict.fromkeys(("student", "learner", "pupil", "tutee"), "student"),
    **dict.fromkeys(("estudiante", "alumno", "alumna"), "student"),
    **dict.fromkeys(("tutor", "teacher", "volunteer", "coach", "instructor"), "tutor"),
    **dict.fromkeys(("tutora", "maestro", "maestra", "profesor", "profesora", "docente"), "tutor"),
    "system": None,  # the platform's own notices are no part of the tutoring
    CLASSMATE: None,
}
ROLES: dict[str, Role | None] = {
    **SPEAKERS,
    **dict.fromkeys(("user", "human"), "student"),
    **dict.fromkeys(("assistant", "model", "ai", "bot"), "tutor"),
    **dict.fromkeys(("developer", "tool", "function"), None),
}
SEVERAL = r"(?:(?:multiple|several|many|all|other|another|unknown|varios|varias|ai)[ _-])?"
NUMBERED = r"(?:s|[ _-]?#?\d{1,3}|[ _-][a-z])?"
ASIDE = r"(?: ?[(\[][^()\[\]]{1,60}[)\]])?"
_LABEL = re.compile(rf"({SEVERAL})({'|'.join(ROLES)})({NUMBERED})({ASIDE})[:.]?", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:[ '’.-]+[^\W\d_a-z][^\W\d_]*)*\.?")
_ANYONE, _CROWD = "", "*"


@lru_cache(maxsize=256)
def _parts(label: str) -> re.Match[str] | None:
    return _LABEL.fullmatch(" ".join(unicodedata.normalize("NFKC", label).split()))


@lru_cache(maxsize=256)
def role_word(label: str) -> str | None:
    """The key of `ROLES` in a label such as `Tutor 1` or `multiple students`, if it has one."""
    found = _parts(label)
    return found[2].casefold() if found and found[2].casefold() in ROLES else None


def side_of(label: str) -> Role | None:
    return ROLES.get(role_word(label) or "")


def students_among(labels: Iterable[str]) -> dict[str, str | None]:
    """For each label of a student, who it is. None is a voice that belongs to no one student.

    `Student B`, `student_b` and `Learner B` are one student. A bare `Student` is the only one or
    the first of two, and among more it could be anyone.
    """
    marks = {label: _mark(label) for label in dict.fromkeys(labels) if side_of(label) == "student"}
    known = set(marks.values()) - {_ANYONE, _CROWD}
    bare: str | None = None
    if len(known) <= 1:
        only = next(iter(known), "1")
        bare = "1" if only.isdecimal() or (len(only) == 1 and only != "a") else only
    who = {_ANYONE: bare, _CROWD: None}
    return {label: who.get(mark, mark) for label, mark in marks.items()}


def sides(labels: Iterable[str], speaker: str | None) -> dict[str, Role | None]:
    """Whose turns each label gives. In a group lesson the other students' are left out."""
    labels = list(dict.fromkeys(labels))
    students = students_among((*labels, *filter(None, [speaker])))
    present = {students[label] for label in labels if label in students}
    if speaker and students.get(speaker) not in present - {None}:
        raise InputError("speaker: should be the label of one student who speaks in the session")
    if present == {None}:
        raise InputError("this is a group lesson, and its labels do not tell the students apart")
    if not speaker and len(present - {None}) > 1:
        raise InputError(
            f"this is a group lesson with {len(present - {None})} students, under one student_id; "
            "send a session for each student, with their label in `speaker` (in a file, "
            "--student LABEL)"
        )
    own = students[speaker] if speaker else next(iter(present - {None}), None)
    return {label: side_of(label) if students.get(label, own) == own else None for label in labels}


def _mark(label: str) -> str:
    """What sets a student's label apart: a number, a letter, or a name in brackets."""
    several, _, number, aside = found.groups() if (found := _parts(label)) else ("",) * 4
    if several.casefold()[:2] not in ("", "ai") or number.casefold() == "s":
        return _CROWD
    name = aside.strip(" ()[]")
    return (
        re.sub(r"^[ _#-]*0*(?=.)", "", number) or (name if _NAME.fullmatch(name) else "")
    ).casefold()
