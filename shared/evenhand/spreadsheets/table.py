"""A user's table. Cells are text until a caller asks for a column as numbers or times."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.errors import InputError
from evenhand.spreadsheets import dates, numerals
from evenhand.spreadsheets.headers import candidates

_NOT_AVAILABLE = (
    r"(?i)^(?:n/?a|n\.a\.?|<na>|nan|nat|null|nil|none|missing|\\N|[-–—.?]+"
    r"|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!))$"
)
# Few digits stand for many. R's 1e+05 has lost none.
_ROUNDED = r"(?i)^\d(?:[.,]\d{1,9})?e\+(?:1[1-9]|[2-9]\d)$|^\d[.,]\d{1,5}e\+(?:0[7-9]|10)$"
_ROWS_CONSULTED = 2000
_ISO_FORMS = ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f%#z")


class AmbiguousNumberError(InputError):
    """A column's numbers can be read in two ways, and nothing in the file says which."""


class AmbiguousDateError(InputError):
    """A column's dates can be read in two ways, and nothing in the file says which."""


@dataclass(frozen=True)
class Table:
    """Columns are asked for by name, in any letter case and with any spaces or punctuation."""

    name: str
    columns: Sequence[str]
    rows: NDArray[np.int64]
    """The number of each row as a spreadsheet program shows it, for messages."""
    cells: pl.DataFrame
    separator: str | None = None
    shown: pl.DataFrame | None = None
    """A workbook's cells as their formats show them. Text comes from these, numbers do not."""
    subtitles: Sequence[str] = ()
    """Where the header has a second row, what that calls each column."""

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, index: int) -> str:
        return f"{self.name}, row {self.rows[index]}"

    def find(self, *names: str) -> str | None:
        """The file's own name for the first of these columns that it has."""
        for name in names:
            found = candidates(self.columns, name)
            if len(found) > 1:
                places = " and ".join(str(index + 1) for index in found)
                raise InputError(f"{self.name} has {name!r} more than once: columns {places}.")
            if found:
                return self.columns[found[0]]
        for name in names:
            if name.strip() and len(found := candidates(self.subtitles, name)) == 1:
                return self.columns[found[0]]
        return None

    def require(self, *names: str) -> str:
        """As `find`, but a missing column is an error that lists the columns."""
        if (found := self.find(*names)) is not None:
            return found
        close = difflib.get_close_matches(names[0], self.columns, n=1)
        raise InputError(
            f"{self.name} has no column {names[0]!r}. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + f"Its columns are: {', '.join(map(repr, self.columns))}."
        )

    def without(self, unwanted: NDArray[np.bool_]) -> "Table":
        shown = None if self.shown is None else self.shown.filter(~unwanted)
        return replace(
            self, rows=self.rows[~unwanted], cells=self.cells.filter(~unwanted), shown=shown
        )

    def text(self, column: str, *, na: bool = False) -> list[str | None]:
        """The cells, trimmed; None if empty. With `na`, also None for NA, null and their like."""
        return self._text(self._column(column, shown=True), na=na).to_list()

    def lines(self) -> Iterator[tuple[str | None, ...]]:
        """Each row's text, with a cell for every column even where two have one name."""
        grid = self.cells if self.shown is None else self.shown
        return pl.DataFrame([self._text(column) for column in grid]).iter_rows()

    def records(self) -> Iterator[tuple[int, dict[str, str | None]]]:
        """Each row's number, and its text by column name."""
        for number, row in zip(self.rows.tolist(), self.lines(), strict=True):
            yield number, dict(zip(self.columns, row, strict=True))

    def identifiers(self, column: str, *, na: bool = False) -> list[str | None]:
        """As `text`, for a column that names things. An id or a grade saved as 7.0 is 7."""
        return self._identifiers(column, na=na).to_list()

    def labels(self, column: str) -> tuple[NDArray[np.int64], list[str]]:
        """Each row's index among the distinct identifiers, and those in order of first use.

        An empty cell is the label "".
        """
        texts = self._identifiers(column, na=False).fill_null("")
        distinct = texts.unique(maintain_order=True)
        codes = texts.cast(pl.Enum(distinct)).to_physical()
        return codes.to_numpy().astype(np.int64), distinct.to_list()

    def missing(self, column: str) -> NDArray[np.bool_]:
        """Which cells are empty, or say NA, null, #N/A or the like."""
        return self._text(self._column(column), na=True).is_null().to_numpy()

    def numbers(
        self,
        column: str,
        *,
        strict: bool = True,
        decimal: numerals.Mark | None = None,
        near: float | None = None,
    ) -> NDArray[np.float64]:
        """The column as finite numbers, NaN where missing.

        A cell that is no number is an error, or NaN when not `strict`. A cell such as 1,234 is
        read by `decimal` if given, else by what the rest of the file shows, else by the size of
        the other cells or of `near`, a value that they should resemble.
        """
        cells = self._column(column)
        values = cells.cast(pl.Float64, strict=False) if cells.dtype.is_numeric() else _plain(cells)
        if values is None:
            cells = self._text(cells, na=True)
            values = _plain(cells)
        if values is None:
            tidy = numerals.tidy(cells)
            values = numerals.read(tidy, decimal or self._decimal_mark(column, tidy, near))
        found = values.to_numpy()
        found = np.where(np.isfinite(found), found, np.nan)
        if strict:
            self._refuse_unread(column, found, "a number")
        return found

    def seconds(
        self, column: str, *, strict: bool = True, day_first: bool | None = None
    ) -> NDArray[np.float64]:
        """The column as seconds since 1970, NaN where missing. A time with no zone is in UTC."""
        cells = self._text(self._column(column), na=True)
        found = _iso_seconds(cells)
        if (left := np.isnan(found) & cells.is_not_null().to_numpy()).any():
            rest = cells.filter(left)
            distinct = rest.unique(maintain_order=True).to_list()
            if day_first is None:
                day_first = self._day_comes_first(column, cells, distinct)
            moments = {cell: dates.read(cell, day_first=day_first) for cell in distinct}
            found[left] = [m.timestamp() if (m := moments[cell]) else np.nan for cell in rest]
        if strict:
            self._refuse_unread(column, found, "a date")
        return found

    def _column(self, name: str, *, shown: bool = False) -> pl.Series:
        grid = self.shown if shown and self.shown is not None else self.cells
        return grid.to_series(self.columns.index(self.require(name)))

    def _identifiers(self, column: str, *, na: bool) -> pl.Series:
        cells = self._text(self._column(column, shown=True), na=na)
        if len(rounded := cells.str.contains(_ROUNDED).arg_true()):
            raise InputError(
                f"{self.where(rounded[0])}: a spreadsheet has rounded the ids in column "
                f"{column!r}, as in {cells[rounded[0]]!r}, so different ids now look the same. "
                "Export the file again, and open that column as text if you must edit it."
            )
        if cells.str.contains(r"^\d+[.,]\d*[1-9]").any():
            return cells  # beside 1.1, the question 1.0 is no whole number
        return cells.str.replace(r"^(\d+)[.,]00?$", "$1")

    def _text(self, cells: pl.Series, *, na: bool = False) -> pl.Series:
        text = pl.first().cast(pl.String)
        if cells.dtype.is_float():
            # A column of ids with one hole in it is often stored as floats.
            text = pl.first().fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        text = text.str.strip_chars()
        cells = cells.to_frame().select(text).to_series()
        if cells.str.contains("^['=]|[\r\ufeff\u200b]").any():
            cells = cells.str.replace_all("\r\n", "\n").str.strip_chars("\ufeff\u200b ")
            if self.separator:
                # Undo the guards that keep a spreadsheet from reading text as a formula or number.
                cells = cells.str.replace(r"""^'('*\s*[=+\-@])|^="([^"]*)"$""", "$1$2")
        absent = pl.first() == ""
        if na:
            absent |= pl.first().str.contains(_NOT_AVAILABLE)
        return cells.to_frame().select(pl.when(~absent).then(pl.first())).to_series()

    def _neighbours(self) -> Iterator[pl.Series]:
        return (self._text(column) for column in self.cells.head(_ROWS_CONSULTED))

    def _decimal_mark(self, column: str, cells: pl.Series, near: float | None) -> numerals.Mark:
        doubtful = numerals.in_doubt(cells)
        if not len(doubtful):
            return "."
        if mark := numerals.shown_mark([cells]):
            return mark
        by_file = numerals.shown_mark(filter(numerals.are_numbers, self._neighbours()))
        by_size = numerals.mark_by_size(cells, None if by_file else near)
        mark = by_file or by_size or numerals.mark_by_custom(doubtful, self.separator)
        if mark is None or by_size not in {None, mark}:
            cell = doubtful[0]
            whole, thousandths = cell[:-4], cell[-3:]
            raise AmbiguousNumberError(
                f"{self.where((cells == cell).arg_true()[0])}: {cell!r} in column {column!r} is "
                f"ambiguous. It may be {whole}{thousandths}, or {whole} and a fraction. "
                "Save the file as xlsx, or without thousands separators."
            )
        return mark

    def _day_comes_first(self, column: str, cells: pl.Series, distinct: list[str]) -> bool:
        doubtful = next(filter(dates.in_doubt, distinct), None)
        if doubtful is None:
            return False
        order = dates.shown_order(distinct)
        if order is None:
            others = (cell for other in self._neighbours() for cell in other.drop_nulls())
            order = dates.shown_order([*distinct, *others])
        if order is None:
            raise AmbiguousDateError(
                f"{self.where((cells == doubtful).arg_true()[0])}: {doubtful!r} in column "
                f"{column!r} is ambiguous, as the day or the month may come first. "
                "Write dates as 2026-03-31."
            )
        return order

    def _refuse_unread(self, column: str, values: NDArray[np.float64], kind: str) -> None:
        if len(unread := np.flatnonzero(np.isnan(values) & ~self.missing(column))):
            index = int(unread[0])
            cell = str(self._column(column)[index])[:60]
            raise InputError(f"{self.where(index)}: {cell!r} in column {column!r} is not {kind}.")


def _plain(cells: pl.Series) -> pl.Series | None:
    """The numbers, if every cell is written as a program would write it and leaves no doubt."""
    cells = cells.cast(pl.String)
    values = cells.cast(pl.Float64, strict=False)
    clear = values.null_count() == cells.null_count() and not len(numerals.in_doubt(cells))
    return values if clear else None


def _iso_seconds(cells: pl.Series) -> NDArray[np.float64]:
    """NaN for any cell that is not in one of the usual ISO forms."""
    found = np.full(len(cells), np.nan)
    left = cells.str.contains(r"^\d{4}-").fill_null(value=False).to_numpy(writable=True)
    for form in _ISO_FORMS:
        if left.any():
            rest = cells.filter(left).str.replace(" ", "T", literal=True)
            times = rest.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False)
            found[left] = times.dt.epoch("us").to_numpy() / 1e6
            left &= np.isnan(found)
    return found
