"""The one way in for a user's table. What kind of file it is shows in its bytes, not its name."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.errors import InputError
from evenhand.spreadsheets import delimited, records
from evenhand.spreadsheets.encodings import decode
from evenhand.spreadsheets.headers import ROWS_SEARCHED, header_rows, titles_of
from evenhand.spreadsheets.table import Table

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1"
_NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"SQLite format")
_FENCED = re.compile(r"\s*```\w*(?=[\r\n])(.*)```\s*", re.DOTALL)
_JSON = re.compile(r"(?:\s*+(?:#|//)[^\n]*+)*+\s*(?:\{|\[\s*[{\]])")
_LABEL = re.compile(
    r"(?:(?:points?|pts|marks?) (?:possible|available)|(?:possible|total) (?:points|marks)"
    r"|max(?:imum|\.)?[ _](?:possible ?)?(?:points?|pts|score|marks|grade)|out of"
    r"|manual posting|muted|due date|puntos posibles|(?:class|overall|group) average)\s*:?",
    re.IGNORECASE,
)
_WORDED = re.compile(r"[^\W\d]{2}")
_FILLER = re.compile(r"\(read only\)|n/?a|null|none", re.IGNORECASE)
_ROWS_AT_EACH_END = 5


def read_table(path: Path, *, expect: Collection[str] = (), sheet: str | None = None) -> Table:
    """Read CSV, TSV, a workbook, JSON Lines, a JSON array or Parquet.

    `expect` lists column names that the table may have. None of them is required: they help to
    find the header, the separator and the sheet.
    """
    try:
        return parse_table(path.read_bytes(), path.name, expect=expect, sheet=sheet)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def parse_table(
    data: bytes, name: str, *, expect: Collection[str] = (), sheet: str | None = None
) -> Table:
    """As `read_table`, for a file that is already in memory."""
    if data.startswith(_WORKBOOKS):
        from evenhand.spreadsheets.workbooks import open_sheet

        exact, shown, header = open_sheet(data, name, expect, sheet)
        return _below_header(name, exact, header, shown=shown)
    if data.startswith(_NOT_TABLES):
        raise InputError(f"{name} is not a table. Save it as CSV or xlsx.")
    if data.startswith(_PARQUET):
        columns, cells = records.from_parquet(data, name)
    elif _JSON.match(text := _unfenced(decode(data))):
        columns, cells = records.from_json(text, name)
    else:
        return _below_header(name, *delimited.split(text, name, expect))
    return Table(name, [c.strip() for c in columns], np.arange(1, cells.height + 1), cells)


def frame_table(frame: Any, name: str) -> Table:
    """A data frame as a table. pandas is read by its values, since Polars would need pyarrow."""
    try:
        if hasattr(frame, "notna"):
            values = frame.astype(object).where(frame.notna(), None)
            frame = {str(title): column.tolist() for title, column in values.items()}
        columns, cells = records.from_frame(pl.DataFrame(frame, strict=False))
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{name} cannot be read: {error}") from error
    return Table(name, columns, np.arange(1, cells.height + 1), cells)


def _unfenced(text: str) -> str:
    """Text copied from a chat or a Markdown page comes between two lines of backticks."""
    fenced = _FENCED.fullmatch(text)
    return fenced[1] if fenced else text


def _below_header(
    name: str,
    grid: pl.DataFrame,
    header: int,
    separator: str | None = None,
    shown: pl.DataFrame | None = None,
) -> Table:
    """The table without its title, blank rows, blank columns and repeats of its header."""
    start = (grid if shown is None else shown).head(ROWS_SEARCHED).rows()
    tiers = header_rows(start, header)
    titles = dict(zip(grid.columns, titles_of([start[tier] for tier in tiers]), strict=True))
    body = grid.slice(tiers.stop)
    written = body.select(pl.all().str.contains(r"\S").fill_null(value=False))
    names = {
        key: title or f"column {place}"
        for place, (key, (title, _)) in enumerate(titles.items(), 1)
        if title or written[key].any()
    }
    keep = written.select(pl.any_horizontal(pl.all())).to_series()
    for tier in tiers if len(names) > 1 else ():
        again = pl.all_horizontal(
            pl.col(key).str.strip_prefix("\ufeff").eq_missing(title)
            for key, title in zip(grid.columns, grid.row(tier), strict=True)
            if title
        )
        keep &= ~body.select(again).to_series()
    return Table(
        name,
        list(names.values()),
        np.flatnonzero(keep.to_numpy()) + tiers.stop + 1,
        body.select(list(names)).filter(keep),
        separator,
        None if shown is None else shown.slice(tiers.stop).select(list(names)).filter(keep),
        [titles[key][1] for key in names],
    )


def about_the_marks(table: Table) -> NDArray[np.bool_]:
    """Rows such as "Points Possible", which stand at the top or the bottom."""
    found = np.zeros(len(table), dtype=bool)
    inner = np.zeros(len(table), dtype=bool)
    inner[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END] = True
    for place, row in zip(np.flatnonzero(~inner), table.without(inner).lines(), strict=True):
        worded = [" ".join(cell.split()) for cell in row if cell and _WORDED.search(cell)]
        labels = [cell for cell in worded if _LABEL.fullmatch(cell)]
        # Beside a name, such words are somebody's answer or status.
        rest = [cell for cell in worded if cell not in labels and not _FILLER.fullmatch(cell)]
        found[place] = bool(labels) and (not rest or worded[0] in labels)
    return found
