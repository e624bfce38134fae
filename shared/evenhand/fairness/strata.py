"""Numbering sessions by grade, test and scale, and students by where they mostly are."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import sessions as groups
from evenhand.fairness.sessions import Codes, Labels, Sessions, first_rows
from evenhand.stats.sequences import Floats

_GRADE = re.compile(r"(?:grade )?0*(\d+)(?:\.0|st|nd|rd|th)?(?: grade)?")
_SPARSE = 4

TestScale = tuple[str, int]
"""A test's name, and which of the scales that it has had."""


class Stratum(NamedTuple):
    """Students are compared only within one."""

    grade: str
    test: str
    era: int

    @property
    def scale(self) -> TestScale:
        return self.test, self.era


class Strata(NamedTuple):
    """Each row's stratum, as an index into names that are in order."""

    codes: Codes
    names: Sequence[Stratum]

    @classmethod
    def of(cls, sessions: Sessions) -> "Strata":
        """By grade and test alone."""
        grade, test = (
            in_name_order(own, len(sessions)) for own in (sessions.within, sessions.test)
        )
        codes = joint(grade.codes, test.codes)
        firsts = first_rows(codes)
        pairs = zip(grade.codes[firsts], test.codes[firsts], strict=True)
        return cls(codes, [Stratum(grade.names[g], test.names[t], 0) for g, t in pairs])

    def in_eras(self, era: Codes) -> "Strata":
        codes = joint(self.codes, era)
        names = [
            self.names[self.codes[row]]._replace(era=int(era[row])) for row in first_rows(codes)
        ]
        return Strata(codes, names)

    def take(self, rows: NDArray[np.bool_] | Codes) -> "Strata":
        return Strata(self.codes[rows], self.names)


def scales_of(strata: Sequence[Stratum]) -> tuple[Codes, list[TestScale]]:
    """Each stratum's scale, as an index into those that occur, in order."""
    scales = sorted({own.scale for own in strata})
    index = {scale: code for code, scale in enumerate(scales)}
    return np.array([index[own.scale] for own in strata], dtype=np.int64), scales


def joint(one: Codes, other: Codes) -> Codes:
    """A code for each pair that occurs."""
    if not one.any() and not other.any():
        return one
    return ranks(one * (other.max() + 1) + other)


def ranks(codes: Codes) -> Codes:
    """Each one's place among the distinct codes. Counting is quicker than sorting."""
    if len(codes) and 0 <= codes.min() <= codes.max() < _SPARSE * len(codes):
        return np.asarray((np.cumsum(np.bincount(codes) > 0) - 1)[codes])
    return np.unique(codes, return_inverse=True)[1]


def in_name_order(labels: Labels | None, rows: int) -> Labels:
    """Numbered by name, not by arrival. Blanks share a code, as do `3rd` and `03`."""
    if labels is None or not rows:
        return Labels(np.zeros(rows, dtype=np.int64), [""])
    folded = [groups.fold(name) if groups.parts(name) else "" for name in (*labels.names, "")]
    plain = [found[1] if (found := _GRADE.fullmatch(name)) else name for name in folded]
    names, codes = np.unique(plain, return_inverse=True)
    return Labels(codes[labels.codes], names.tolist())


def commonest(student: Codes, codes: Codes) -> Codes:
    """For each row, the code that its student has most often."""
    if not codes.any():
        return codes
    student = ranks(student)
    if np.array_equal(codes, codes[first_rows(student)[student]]):
        return codes
    width = codes.max() + 1
    pairs, counts = np.unique(student * width + codes, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    return np.asarray((pairs[first_rows(pairs // width)] % width)[student])


def distinct_tests(student: Codes, values: Floats) -> tuple[Codes, Codes]:
    """The first row of each student's each score, and each row's place among those."""
    pair = ranks(student)
    if not np.array_equal(values, values[first_rows(pair)[pair]]):  # someone has several
        pair = joint(pair, np.unique(values, return_inverse=True)[1])
    return first_rows(pair), pair
