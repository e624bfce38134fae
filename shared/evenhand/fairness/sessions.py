"""Sessions as columns, with every group named once and every student in one group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.fairness import groups
from evenhand.stats.sequences import Floats

Codes = NDArray[np.int64]


class Labels(NamedTuple):
    """A column of text, as indexes into its distinct values. -1 is a blank."""

    codes: Codes
    names: Sequence[str]

    @classmethod
    def of(cls, values: pl.Series | Sequence[str | None] | NDArray[Any]) -> "Labels":
        column = pl.Series(values).cast(pl.String)
        names = column.drop_nulls().unique(maintain_order=True)
        codes = column.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return cls(codes.to_numpy(), names.to_list())

    def take(self, rows: slice | NDArray[Any]) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def where(self, name: str) -> NDArray[np.bool_]:
        found = [code for code, own in enumerate(self.names) if groups.fold(own) == name]
        return np.isin(self.codes, found)

    def codes_in(self, names: Sequence[str]) -> Codes:
        """The same column as indexes into other names. Any that is absent there is not reported."""
        index = {name: code for code, name in enumerate(names)}
        silent = index[groups.NOT_REPORTED]
        return np.array([*(index.get(name, silent) for name in self.names), silent])[self.codes]


def first_rows(codes: Codes, count: int = 0) -> Codes:
    """For each code, of at least `count`. One that never occurs gets the number of rows."""
    first = np.full(max(count, codes.max(initial=-1) + 1), len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def with_crossings(
    dimensions: Mapping[str, Labels], wanted: Sequence[Sequence[str]]
) -> dict[str, Labels]:
    """The dimensions, followed by the intersections of them that are wanted."""
    found = dict(dimensions)
    for by, bys in groups.crossings(dimensions, wanted).items():
        columns = [dimensions[part] for part in bys]
        joint = np.zeros_like(columns[0].codes)
        for column in columns:
            _, first, joint = np.unique(
                joint * len(column.names) + column.codes, return_index=True, return_inverse=True
            )
        each = Labels.of([groups.crossed([c.names[c.codes[i]] for c in columns]) for i in first])
        found[by] = Labels(each.codes[joint], each.names)
    return found


@dataclass(frozen=True)
class Sessions:
    """One row a session. A number that is missing is NaN."""

    student: Codes
    score: Floats
    reference: Floats
    groups: Mapping[str, Labels]
    status: Labels
    draft: Floats | None = None
    second_reference: Floats | None = None
    ended_at: Floats | None = None
    within: Labels | None = None
    clusters: Mapping[str, Labels] = field(default_factory=dict)
    test: Labels | None = None
    test_age: Floats | None = None
    """Days between the session and its reference."""

    def __len__(self) -> int:
        return len(self.student)

    def take(self, rows: slice | NDArray[Any]) -> "Sessions":
        return Sessions(
            student=self.student[rows],
            score=self.score[rows],
            reference=self.reference[rows],
            groups={by: own.take(rows) for by, own in self.groups.items()},
            status=self.status.take(rows),
            draft=None if self.draft is None else self.draft[rows],
            second_reference=None if self.second_reference is None else self.second_reference[rows],
            ended_at=None if self.ended_at is None else self.ended_at[rows],
            within=self.within and self.within.take(rows),
            clusters={name: own.take(rows) for name, own in self.clusters.items()},
            test=self.test and self.test.take(rows),
            test_age=None if self.test_age is None else self.test_age[rows],
        )

    def latest(self, count: int) -> "Sessions":
        return self.take(slice(max(0, len(self) - count), None))

    @property
    def comparable(self) -> NDArray[np.bool_]:
        return np.isfinite(self.score) & np.isfinite(self.reference)

    def codes(self, by: str, names: Sequence[str]) -> Codes:
        if by in self.groups:
            return self.groups[by].codes_in(names)
        return np.full(len(self), names.index(groups.NOT_REPORTED))


class Students:
    """Turns columns about sessions into columns about students, so that each counts once."""

    def __init__(self, student: Codes) -> None:
        self._student = student - student.min(initial=0)
        if len(student) and self._student.max() > 4 * len(student):
            self._student = np.unique(student, return_inverse=True)[1]
        sessions = np.bincount(self._student)
        self._present = np.flatnonzero(sessions)
        self.sessions = sessions[self._present]
        last = np.zeros(len(sessions), dtype=np.int64)
        last[self._student] = np.arange(len(student))
        self.rows = last[self._present]
        """Each student's last row."""

    def mean(self, values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(self._student, values)[self._present] / self.sessions)
