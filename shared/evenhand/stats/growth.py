"""How fast scores change within students: a fixed-effects slope, in a pattern-mixture average.

Four things could pass for growth, and each is designed out.

- A new grader version or calibration. Scores are compared only within one student, subject and
  version, so a shift between versions cancels.
- Weaker students leaving. Each student is compared only with themself.
- A first session that was unusually bad, or a last that made the student leave. Both are left
  out, so no score is used that was selected by its own luck.
- Students who grow more staying longer. A plain fixed-effects slope would weigh them most, so
  students are banded by how long they were followed, and each band counts by its number of
  students (Little 1995; Hedeker and Gibbons 1997).

Students are taken to be independent, and the interval is heteroskedasticity-robust (HC3).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.sequences import Estimate, Floats

MONTH = 30
SHORTEST_DAYS = 14
"""Over less than this, the slope of a few noisy scores says next to nothing."""
_MOST_BANDS, _STUDENTS_A_BAND = 5, 15
_FEWEST = 3

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Slopes:
    """For each student who can be followed, in points a month."""

    student: Codes
    slope: Floats
    information: Floats
    """The sum of squares of their sessions' times, to which a slope's precision is proportional."""

    @classmethod
    def joined(cls, parts: Sequence["Slopes"]) -> "Slopes":
        """Of different students, who are numbered anew."""
        slope = np.concatenate([own.slope for own in parts])
        return cls(np.arange(len(slope)), slope, np.concatenate([own.information for own in parts]))

    def of(self, students: NDArray[np.bool_]) -> "Slopes":
        """Only those marked, by code."""
        kept = students[self.student]
        return Slopes(self.student[kept], self.slope[kept], self.information[kept])


def slopes(student: Codes, subject: Codes, version: Codes, day: Floats, score: Floats) -> Slopes:
    """One row a scored session, in any order."""
    order = np.lexsort((day, subject, student))
    starts = np.diff(student[order], prepend=-1, append=-1) != 0
    starts |= np.diff(subject[order], prepend=-1, append=-1) != 0
    rows = order[~(starts[:-1] | starts[1:])]
    named = np.column_stack((student, subject, version))[rows]
    cells, cell = np.unique(named, axis=0, return_inverse=True)
    cell, month, sizes = cell.ravel(), day[rows] / MONTH, np.bincount(cell.ravel())
    first, last = np.full(len(cells), np.inf), np.full(len(cells), -np.inf)
    np.minimum.at(first, cell, day[rows])
    np.maximum.at(last, cell, day[rows])
    long_enough = (last - first >= SHORTEST_DAYS)[cell]
    x, y = (v - (np.bincount(cell, v) / sizes)[cell] for v in (month, score[rows]))
    followed, own = np.unique(student[rows][long_enough], return_inverse=True)
    xx, xy = (np.bincount(own, product[long_enough]).astype(float) for product in (x * x, x * y))
    return Slopes(followed, xy / np.where(xx, xx, 1), xx)


def growth(students: Slopes, alpha: float = 0.05) -> Estimate | None:
    """The average student's change in points a month, with its 1 - `alpha` interval."""
    from statsmodels.regression.linear_model import WLS  # type: ignore[import-untyped]

    if (count := len(students.slope)) < _FEWEST:
        return None
    if not np.ptp(students.slope):  # no spread, from which no interval follows
        return Estimate(*[float(students.slope[0])] * 3)
    bands = min(max(count // _STUDENTS_A_BAND, 1), _MOST_BANDS)
    rank = np.argsort(np.argsort(students.information, kind="stable"))
    design = np.eye(bands)[rank * bands // count]
    fit = WLS(students.slope, design, students.information).fit(cov_type="HC3", use_t=True)
    average = fit.t_test(design.mean(axis=0))
    low, high = average.conf_int(alpha)[0]
    return Estimate(float(average.effect[0]), float(low), float(high))
