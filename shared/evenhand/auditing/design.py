"""The student, cluster and grade columns that a table plainly has, though nobody named them.

Leaving them out makes verdicts wrong, so an audit uses them unless it is told not to.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from evenhand.auditing.request import Request
from evenhand.fairness.sentences import listed
from evenhand.fairness.sessions import Codes, first_rows, fold
from evenhand.spreadsheets.headers import spelling
from evenhand.spreadsheets.table import Table

_ID = r"(id|name|code|number|num|no|key)?"
_STUDENTS = (re.compile(rf"(student|pupil|learner|child|user){_ID}"), re.compile(r"(s|stu|u)?id"))
_CLUSTERS = (
    re.compile(rf"(school|sch|campus|site){_ID}"),
    re.compile(rf"(class(room)?|section){_ID}"),
    re.compile(rf"(teacher|tch|tutor){_ID}"),
)
_ENROLLED = re.compile(r"(student)?(enroll?(ed|ment)grade(level)?|gradelevel|yeargroup)")
_GRADE = re.compile(r"(student|school)?(grade|gr)")
_SCHOOL_YEAR = re.compile(
    r"((grade|gr|g|year|y)\.? ?)?(pre-?k|[pt]?kg?|kindergarten|(0?\d|1[0-3])(\.0|st|nd|rd|th)?)"
    r"( grade)?"
)
_MOSTLY = 0.9
_MOST_GRADES = 30


@dataclass(frozen=True)
class Design:
    """The request, with the columns that were recognised."""

    request: Request
    notes: list[str]
    doubtful_grade: bool = False
    """Its `within` may be a mark or the material's grade, and comparing within those hides harm."""

    @classmethod
    def of(cls, table: Table, asked: Request) -> "Design":
        if not asked.guess:
            return cls(asked, [])
        columns, found = _Candidates(table, asked), {}
        if asked.student is None and (student := columns.student()):
            found[student] = "the student"
            asked = replace(asked, student=student)
        if not asked.clusters and (clusters := columns.clusters()):
            found |= dict.fromkeys(clusters, "a school, class or tutor")
            asked = replace(asked, clusters=clusters)
        if asked.within is None and (enrolled := columns.enrolled_grade()):
            found[enrolled] = "the enrolled grade"
            asked = replace(asked, within=enrolled)
        taken = listed([f"{name} as {role}" for name, role in found.items()])
        notes = [f"Took {taken}. If that is wrong, pass --no-guess."] if found else []
        if asked.within is None and (grade := columns.grade()):
            notes.append(
                f"{grade} may be the enrolled grade, a mark or the material's grade. So students "
                "are compared both within it and across it, and a group is cleared only on both. "
                f"If it is the enrolled grade, pass --within {shlex.quote(grade)}. If not, pass "
                "--no-guess."
            )
            return cls(replace(asked, within=grade), notes, doubtful_grade=True)
        return cls(asked, notes)


class _Candidates:
    """The columns that have no other part in the audit. A name counts only if its values fit."""

    def __init__(self, table: Table, asked: Request) -> None:
        self._table, self._dimensions = table, asked.dimensions
        taken = set(map(table.require, replace(asked, slices=(), covariates=()).columns))
        self._free = [n for n in table.columns if n not in taken and table.columns.count(n) == 1]

    def student(self) -> str | None:
        likely = (name for pattern in _STUDENTS for name in self._repeating(pattern))
        return next((name for name in likely if self._keeps_its_groups(name)), None)

    def clusters(self) -> list[str]:
        return [name for kind in _CLUSTERS if (name := next(self._repeating(kind), None))]

    def enrolled_grade(self) -> str | None:
        few = (n for n in self._repeating(_ENROLLED) if len(set(self._codes(n))) <= _MOST_GRADES)
        return next(few, None)

    def grade(self) -> str | None:
        return next(filter(self._holds_school_years, self._repeating(_GRADE)), None)

    def _repeating(self, pattern: re.Pattern[str]) -> Iterator[str]:
        """Those that have several values, and some value more than once."""
        for name in self._free:
            if pattern.fullmatch(spelling(name)):
                counts = np.bincount(self._codes(name))
                if np.count_nonzero(counts) > 1 and counts.max() > 1:
                    yield name

    def _codes(self, name: str) -> Codes:
        return self._table.labels(name)[0][~self._table.missing(name)]

    def _keeps_its_groups(self, name: str) -> bool:
        """The rows of a real student agree on their groups. Those of an item's id do not."""
        for by in self._dimensions:
            known = ~(self._table.missing(name) | self._table.missing(by))
            student, (codes, written) = self._table.labels(name)[0][known], self._table.labels(by)
            group = np.unique([fold(own) for own in written], return_inverse=True)[1][codes[known]]
            first = first_rows(student)[student]
            agree = (group == group[first])[first != np.arange(len(first))]
            if len(agree) and agree.mean() >= _MOSTLY:
                return True
        return not self._dimensions

    def _holds_school_years(self, name: str) -> bool:
        fits = np.array(
            [bool(_SCHOOL_YEAR.fullmatch(fold(v))) for v in self._table.labels(name)[1]]
        )
        return bool(fits[self._codes(name)].mean() >= _MOSTLY)
