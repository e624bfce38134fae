"""A table of scores as a caller has it, and its tidying into sessions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from evenhand.errors import InputError
from evenhand.fairness.sessions import (
    NOT_REPORTED,
    Codes,
    Labels,
    Sessions,
    Spellings,
    first_rows,
    with_crossings,
)
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats

__all__ = ["Labels", "ScoreTable"]


@dataclass(frozen=True)
class ScoreTable:
    """One row a session. A number that is missing is NaN; `ended_at` is in epoch seconds.

    Without `student`, or where its code is negative, each row is a student of its own.
    """

    score: ArrayLike
    reference: ArrayLike
    groups: Mapping[str, Labels]
    student: ArrayLike | None = None
    second_reference: ArrayLike | None = None
    draft: ArrayLike | None = None
    ended_at: ArrayLike | None = None
    status: Labels | None = None
    within: Labels | None = None
    """The enrolled grade, or whatever else students are only compared within."""
    clusters: Mapping[str, Labels] = field(default_factory=dict)
    """Schools, classes or tutors. The gap within the first is shown too."""
    test: Labels | None = None
    test_age: ArrayLike | None = None

    def grouped(self, settings: FairnessSettings) -> dict[str, Labels]:
        """Each row's group in every dimension and intersection."""
        return dict(self.tidied(settings)[0].groups)

    def tidied(self, settings: FairnessSettings) -> tuple[Sessions, list[str]]:
        """The sessions, and a sentence on anything that had to be decided."""
        score = _numbers(self.score)
        columns = (self.reference, self.student, self.second_reference, self.draft, self.ended_at)
        named = (
            *self.groups.values(),
            *self.clusters.values(),
            self.status,
            self.within,
            self.test,
        )
        labels = [self.test_age, *(own.codes for own in named if own)]
        if any(c is not None and np.shape(c) != score.shape for c in (*columns, *labels)):
            raise InputError("The columns of a score table must be equally long.")
        student = self._students(len(score))
        dimensions, notes = {}, []
        for by, written in self.groups.items():
            dimensions[by], torn = _one_group_each(_named(by, written), student)
            if torn:
                notes.append(
                    f"{torn:,} of the students are listed in more than one group of {by}. "
                    "Each counts in the first."
                )
        sessions = Sessions(
            student=student,
            score=score,
            reference=_numbers(self.reference),
            groups=with_crossings(dimensions, settings.intersections),
            status=self.status or Labels(np.isnan(score).astype(np.int64), ("graded", "unscored")),
            draft=None if self.draft is None else _numbers(self.draft),
            second_reference=(
                None if self.second_reference is None else _numbers(self.second_reference)
            ),
            ended_at=None if self.ended_at is None else _numbers(self.ended_at),
            within=self.within,
            clusters=self.clusters,
            test=self.test,
            test_age=None if self.test_age is None else _numbers(self.test_age),
        )
        return sessions, notes

    def _students(self, rows: int) -> Codes:
        if self.student is None:
            return np.arange(rows)
        given = np.asarray(self.student)
        if given.dtype.kind in "iu":
            given = np.where(given < 0, -1 - np.arange(rows), given.astype(np.int64))
            if rows and 0 <= given.min() <= given.max() < rows and np.bincount(given).all():
                return given  # already numbered with no holes, which spares a sort
        return np.unique(given, return_inverse=True)[1]


def _numbers(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _named(by: str, written: Labels) -> Labels:
    """Spellings of one group become one name. Code 0 is `Not reported`."""
    codes, said = np.asarray(written.codes, dtype=np.int64) + 1, [None, *written.names]
    first = first_rows(codes, len(said))
    spellings, index = Spellings(), {NOT_REPORTED: 0}
    renamed = np.zeros(len(said), dtype=np.int64)
    for code in np.argsort(first)[: np.count_nonzero(first < len(codes))]:
        renamed[code] = index.setdefault(spellings.group(by, said[code]), len(index))
    return Labels(renamed[codes], list(index))


def _one_group_each(labels: Labels, student: Codes) -> tuple[Labels, int]:
    """A student's first answer stands for all their rows. Also counts those who gave two."""
    reported = np.flatnonzero(labels.codes)
    first = first_rows(student[reported], int(student.max(initial=-1)) + 1)
    codes = np.append(labels.codes[reported], 0)[first][student]
    torn = np.unique(student[reported][codes[reported] != labels.codes[reported]])
    return Labels(codes, labels.names), len(torn)
