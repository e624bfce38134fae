"""CSV and its relatives, as a grid of text cells."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, zip_longest

import polars as pl

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import ROWS_SEARCHED, Row, find_header, matches

# A comma comes last, as it is the likeliest to be there for another reason.
_SEPARATORS = "\t;|,"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_SAMPLE = _LARGE = 300_000
_BATCH = 2000  # larger ones keep the garbage collector busy
_LONGEST_CELL = 2**31 - 1


def split(text: str, name: str, expected: Collection[str]) -> tuple[pl.DataFrame, int, str]:
    """Every row of the file, blank ones too; the index of its header; and its separator."""
    csv.field_size_limit(_LONGEST_CELL)
    if "\0" in text[:_SAMPLE]:
        if text.count("\0", 0, _SAMPLE) > min(len(text), _SAMPLE) / 200 + 1:
            raise InputError(f"{name} is not a table. Save it as CSV or xlsx.")
        text = text.replace("\0", "")
    text = _LONE_RETURN.sub("\n", text)
    hint = _HINT.match(text)
    if hint:
        text = text[hint.end() :]
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda s: _fit(text, s, expected))
    start = _first_rows(text, separator)
    header = find_header(start, expected)
    if header is None:
        raise InputError(f"{name} is empty.")
    grid = regular_grid(text, separator, len(start[header])) if len(text) > _LARGE else None
    if grid is None:
        grid = as_grid(_rows(text, separator, name))
    _refuse_overflow(grid, header, len(start[header]), name, separator)
    return grid, header, separator


def as_grid(rows: Iterable[Row]) -> pl.DataFrame:
    """Rows of any lengths as one frame, built in batches so that Python never holds them all."""
    rest, parts = iter(rows), []
    while batch := list(islice(rest, _BATCH)):
        cells = list(zip_longest(*batch)) or [(None,) * len(batch)]
        columns = {str(place): column for place, column in enumerate(cells)}
        parts.append(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)))
    return pl.concat(parts, how="diagonal", rechunk=True) if parts else pl.DataFrame()


def regular_grid(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """Polars is far quicker, but agrees with `csv` only where there is nothing to forgive."""
    if separator not in _SEPARATORS or text.startswith(("\ufeff", "\r", "\n")):
        return None
    cell = rf'(?:[^ "\r\n{separator}][^"\r\n{separator}]*|"(?:[^"\r\n]|"")*")?'
    regular, data = rf"\A(?:{cell}(?:[{separator}]|\r?\n))*\z", text.encode(errors="replace")
    if not data.endswith(b"\n"):
        data += b"\n"
    if not pl.Series([data]).cast(pl.String).str.contains(regular).item():
        return None
    try:
        grid = pl.read_csv(data, has_header=False, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:  # a row is longer than the first
        return None
    return grid if grid.shape == (data.count(b"\n"), width) else None


def _first_rows(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:_SAMPLE], newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(islice(rows, ROWS_SEARCHED))


def _fit(text: str, separator: str, expected: Collection[str]) -> tuple[int, int]:
    """How well a separator explains the file: names found, then rows as wide as the header."""
    rows = _first_rows(text, separator)
    header = find_header(rows, expected)
    if header is None:
        return 0, 0
    width = len(rows[header])
    alike = sum(len(row) == width for row in rows[header:]) if width > 1 else 0
    return matches(rows[header], expected), alike


def _rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.TextIOWrapper(
            io.BytesIO(text.encode(errors="replace")), "utf-8", newline="\n"
        )
        ended = True

    rows = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(rows, 1):
        if ended:
            raise InputError(
                f'{name}, row {number}: a quotation mark (") opens a cell and is never closed.'
            )
        yield row


def _refuse_overflow(grid: pl.DataFrame, header: int, width: int, name: str, mark: str) -> None:
    """A row that is too long has a cell split in two, and nobody can tell which."""
    if beyond := grid.columns[width:]:
        spills = pl.any_horizontal(pl.col(beyond).str.strip_chars() != "")
        rows = grid.select(spills).to_series().arg_true()
        if len(rows := rows.filter(rows > header)):
            raise InputError(
                f"{name}, row {rows[0] + 1} has more cells than the header's {width}. "
                f"A cell that holds the separator {mark!r} must be in quotation marks."
            )
