"""The columns that an audit takes from a table, and what in them cannot be used or may mislead."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.auditing.design import Design
from evenhand.auditing.request import Request
from evenhand.errors import InputError
from evenhand.fairness.report import LOST
from evenhand.fairness.sentences import counted
from evenhand.fairness.sessions import Codes, fold
from evenhand.fairness.table import Labels, ScoreTable
from evenhand.spreadsheets.numerals import TRUTHS
from evenhand.spreadsheets.reading import about_the_marks, read_table
from evenhand.spreadsheets.table import AmbiguousDateError, AmbiguousNumberError, Table
from evenhand.stats.sequences import Floats

_FAR_IN_RANGES = 2
"""Of the middle 80% of a column. For normal scores, that is over 6 SD from the mean."""
Mask = NDArray[np.bool_]
_SUMMARY = re.compile(r"(grand )?(totals?|sum|average|avg|mean|median|overall):?", re.IGNORECASE)
_SUMMARY_ROWS = 4
_MOST_LEVELS = 50
_MOST_STRATA = 2000
# With nothing else to go by: a score of 3.125 or 52.500 is likelier than one of 3125 or 52500.
_SMALL = 20.0


def unread(table: Table, name: str, cells: NDArray[np.bool_], kind: str) -> Iterator[str]:
    if len(places := np.flatnonzero(cells)):
        cell = table.without(np.arange(len(cells)) != places[0]).text(name)[0] or ""
        yield (
            f"{name} is not {kind} on {counted(len(places), 'row')}, "
            f"such as {cell[:40]!r} on row {table.rows[places[0]]}."
        )


def far_values(table: Table, name: str, values: Floats) -> Iterator[str]:
    """The commonest is named, as a code for "no score" repeats."""
    if not len(known := values[np.isfinite(values)]):
        return
    low, high = np.quantile(known, [0.1, 0.9])
    reach = _FAR_IN_RANGES * (high - low)
    far = np.flatnonzero((values < low - reach) | (values > high + reach))
    if reach and len(far):
        _, firsts, counts = np.unique(values[far], return_index=True, return_counts=True)
        first = far[firsts[counts.argmax()]]
        yield (
            f"{name} has {counted(len(far), 'value')} far from the rest, such as {values[first]:g} "
            f"on row {table.rows[first]}. If that means no score, pass --missing={values[first]:g}."
        )


@dataclass(frozen=True)
class Numbers:
    values: Floats
    unreadable: Mask


class Columns:
    """Rows that are about nobody are set aside; the others stay, with NaN for what they lack."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.notes: list[str] = []
        if (whole := request.table) is None:
            whole = read_table(request.file, expect=request.columns, sheet=request.sheet)
        for name in request.columns:
            whole.require(name)
        if not len(whole):
            raise InputError(f"{whole.name} has column names but no rows.")
        self.rows = len(whole)
        aside = {"totals row": _summary_rows(whole, request)}
        aside["a gradebook's row, such as Points Possible"] = about_the_marks(whole)
        if request.student is not None:
            aside["missing student"] = whole.missing(request.student)
        self._set_aside, unwanted = _count_first_reason(aside)
        self.positions = np.flatnonzero(~unwanted) + 1
        """Each remaining row's place among the file's rows of data, counted from 1."""
        self._table = table = whole.without(unwanted) if unwanted.any() else whole
        self.design = Design.of(table, request)
        self._request = request = self.design.request
        self._numbers = self._read_numbers()
        self.reference = self._numbers[request.reference].values
        self.student = None if request.student is None else self._students(request.student)
        if table.require(request.reference) in map(table.require, request.scores):
            self.notes.append("The score is the reference itself, so no gap can show.")
        self.notes += self.design.notes
        self.ended_at = self._read_times()
        self._groups = {by: Labels(*table.labels(by)) for by in request.dimensions}
        self._status = None if request.status is None else Labels(*table.labels(request.status))
        self._clusters = {name: self._labels(name) for name in request.clusters}
        self._within, self._test = (
            None if name is None else self._strata(name) for name in (request.within, request.test)
        )
        self._test_age = None if request.test_age is None else self._ages(request.test_age)
        # A number left behind by a failed or withheld judgement is not a score.
        self._lost = {s: self._status.where(s) for s in (*LOST, "pending")} if self._status else {}

    def numbers(self, name: str) -> Floats:
        return self._numbers[name].values

    def score(self, name: str) -> Floats:
        return np.where(sum(self._lost.values()), np.nan, self.numbers(name))

    def score_table(self, score: Floats) -> ScoreTable:
        second, draft = self._request.second_reference, self._request.draft
        return ScoreTable(
            score=score,
            reference=self.reference,
            groups=self._groups,
            student=self.student,
            second_reference=None if second is None else self.numbers(second),
            draft=None if draft is None else self.numbers(draft),
            ended_at=self.ended_at,
            status=self._status,
            within=self._within,
            clusters=self._clusters,
            test=self._test,
            test_age=self._test_age,
        )

    def dropped(self, scores: list[str]) -> dict[str, int]:
        """Each row that cannot be used, counted once, under the first reason that applies."""
        reasons = dict(self._lost)
        for role, names in (("score", scores), ("reference", [self._request.reference])):
            own = [self._numbers[name] for name in names]
            reasons[f"{role} is not a number"] = np.any([c.unreadable for c in own], axis=0)
            reasons[f"missing {role}"] = np.any([np.isnan(c.values) for c in own], axis=0)
        return self._set_aside | _count_first_reason(reasons)[0]

    def covariates(self) -> Floats | None:
        """A column for each covariate that is a number, and for each value of one that is not."""
        found = [part for name in self._request.covariates for part in self._covariate(name)]
        return np.column_stack(found) if found else None

    def slices(self) -> dict[str, Labels]:
        """A value keeps its first spelling. A row with none belongs to no slice."""
        found = {}
        for name in self._request.slices:
            codes, written = self._table.labels(name)
            first: dict[str, str] = {}
            merged = Labels.of([first.setdefault(fold(value), value) for value in written])
            codes = np.where(self._table.missing(name), -1, merged.codes[codes])
            found[name] = Labels(codes, merged.names)
        return found

    def _students(self, name: str) -> Codes:
        """A row with no id is a student of its own. It is still here only if the id was guessed."""
        codes, names = self._table.labels(name)
        blank = self._table.missing(name)
        return np.where(blank, len(names) + np.cumsum(blank), codes)

    def _labels(self, name: str) -> Labels:
        codes, names = self._table.labels(name)
        if (blank := self._table.missing(name)).any():
            self.notes.append(f"Taken together, with no {name}: {counted(blank.sum(), 'row')}.")
        return Labels(np.where(blank, -1, codes), names)

    def _strata(self, name: str) -> Labels:
        found = self._labels(name)
        if len(found.names) > _MOST_STRATA:
            raise InputError(
                f"{name} has {len(found.names):,} different values. Students can be compared "
                f"within {_MOST_STRATA:,} at most; for schools or tutors, use --cluster."
            )
        return found

    def _ages(self, name: str) -> Floats:
        found = self._read(name, _SMALL)
        if found.unreadable.any():
            problem = next(unread(self._table, name, found.unreadable, "a number of days"))
            raise InputError(problem)
        return found.values

    def _covariate(self, name: str) -> list[Floats]:
        absent, values = self._table.missing(name), self._read(name).values
        if 2 * np.isfinite(values).sum() > (~absent).sum():
            return [values]
        codes, written = self._table.labels(name)
        levels, merged = np.unique([fold(label) for label in written], return_inverse=True)
        if len(levels) > _MOST_LEVELS:
            raise InputError(
                f"--covariate {name} has {len(levels):,} different values that are not numbers. "
                f"Students can be matched on {_MOST_LEVELS} at most."
            )
        # "None" is an answer to many questions, so only a blank is unknown.
        blank = levels[merged[codes]] == ""
        return [np.where(blank, np.nan, merged[codes] == level) for level in range(len(levels))]

    def _read_numbers(self) -> dict[str, Numbers]:
        """Columns that leave no doubt come first, and show how large the others should be."""
        request, found = self._request, {}
        wanted = (request.reference, *request.scores, request.second_reference, request.draft)
        names = list(dict.fromkeys(n for n in (*wanted, *request.repeats) if n is not None))
        for name in names:
            try:
                found[name] = self._read(name)
            except InputError as error:
                if not isinstance(error.__cause__, AmbiguousNumberError):
                    raise
        known = [c.values[np.isfinite(c.values)] for c in found.values()]
        near = next((float(np.median(np.abs(values))) for values in known if len(values)), _SMALL)
        found |= {name: self._read(name, near) for name in names if name not in found}
        for name in names:
            self.notes += unread(self._table, name, found[name].unreadable, "a number")
            self.notes += far_values(self._table, name, found[name].values)
        return found

    def _read(self, name: str, near: float | None = None) -> Numbers:
        table, request = self._table, self._request
        try:
            values = table.numbers(name, strict=False, decimal=request.decimal_mark, near=near)
        except AmbiguousNumberError as error:
            raise InputError(f"{error} Or pass --decimal point or --decimal comma.") from error
        if np.isin(values[np.isfinite(values)], (0, 1)).all():  # among marks, "fail" is no 0
            codes, words = table.labels(name)
            truths = np.array([TRUTHS.get(fold(word), np.nan) for word in words])[codes]
            values = np.where(np.isnan(values), truths, values)
        unreadable = np.isnan(values)
        if unreadable.any():
            unreadable &= ~table.missing(name)
        return Numbers(np.where(np.isin(values, request.missing), np.nan, values), unreadable)

    def _read_times(self) -> Floats | None:
        if (name := self._request.time) is None:
            return None
        try:
            seconds = self._table.seconds(name, strict=False, day_first=self._request.day_first)
        except AmbiguousDateError as error:
            raise InputError(f"{error} Or pass --day-first or --month-first.") from error
        unknown = np.isnan(seconds)
        if len(seconds) and unknown.all():
            self._table.seconds(name, day_first=self._request.day_first)
            raise InputError(f"{self._table.name} has no dates in column {name!r}.")
        if unknown.any():
            written = unknown & ~self._table.missing(name)
            self.notes += unread(self._table, name, written, "a date")
            self.notes.append(
                f"Taken to come first, with no time: {counted(unknown.sum(), 'row')}."
            )
        return seconds


def _count_first_reason(reasons: dict[str, Mask]) -> tuple[dict[str, int], Mask]:
    counts, taken = {}, np.zeros_like(next(iter(reasons.values())))
    for reason, rows in reasons.items():
        if count := int((rows & ~taken).sum()):
            counts[reason] = count
        taken |= rows
    return counts, taken


def _summary_rows(table: Table, request: Request) -> Mask:
    """A last row such as "Total" or "Average", unless that word is a group that others share."""
    found = np.zeros(len(table), dtype=bool)
    first = max(len(table) - _SUMMARY_ROWS, 0)
    for place, (_, row) in enumerate(table.without(np.arange(len(table)) < first).records(), first):
        column, word = next(((name, cell) for name, cell in row.items() if cell), ("", ""))
        if _SUMMARY.fullmatch(word):
            is_group = column in map(table.require, request.dimensions)
            found[place] = not is_group or table.text(column).count(word) == 1
    return found
