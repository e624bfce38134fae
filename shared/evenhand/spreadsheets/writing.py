"""Tables for users to open in a spreadsheet program, where text must never run as a formula."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, TextIO

from evenhand.errors import InputError

Rows = Iterable[Sequence[object]]

# Apostrophes already in front are guarded too, so that reading can undo exactly one.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_SHEET_ROWS = 1_048_576
_PARQUET_ROWS_AT_ONCE = 20_000


def write_table(
    path: Path, columns: Sequence[str], rows: Rows, types: Mapping[str, Any] | None = None
) -> None:
    """Write xlsx, Parquet, TSV or CSV, by the name's ending. It appears whole or not at all.

    `types` are Polars types, so that a Parquet column with no values still has its own.
    """
    kind = path.suffix.lower()
    if kind in {".xls", ".ods", ".json", ".jsonl"}:
        raise InputError(f"{path}: a table is written as .csv, .tsv, .xlsx or .parquet.")
    with replacing(path) as file:
        if kind == ".xlsx":
            write_workbook(file, columns, rows)
        elif kind == ".parquet":
            _write_parquet(file, columns, rows, types or {})
        else:
            # Excel takes a file without a BOM to be in the Windows code page.
            with io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="") as text:
                write_csv(text, columns, rows, separator="\t" if kind == ".tsv" else ",")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    # A pipe or device, such as /dev/stdout, is written to and never replaced.
    in_place = path.is_symlink() or (path.exists() and not path.is_file())
    draft = path if in_place else path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        if not in_place:
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def write_csv(file: TextIO, columns: Sequence[str], rows: Rows, *, separator: str = ",") -> None:
    writer = csv.writer(file, delimiter=separator)
    writer.writerows(map(_guarded, row) for row in chain([columns], rows))


def write_workbook(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"

    def stored(value: object) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", value))
        cell.data_type = "s"
        if _FORMULA.match(value):
            cell.quotePrefix = True
        return cell

    for number, row in enumerate(chain([columns], rows), 1):
        if number > _MOST_SHEET_ROWS:
            raise InputError(f"A sheet holds {_MOST_SHEET_ROWS:,} rows at most. Write a .csv.")
        sheet.append([stored(_simple(value)) for value in row])
    book.save(file)


def _write_parquet(
    file: BinaryIO, columns: Sequence[str], rows: Rows, types: Mapping[str, Any]
) -> None:
    """By way of a file for each part, since a column's type may show only in the last."""
    import polars as pl

    if len(set(columns)) < len(columns):
        raise InputError("Parquet cannot hold two columns of one name. Write a .csv.")
    rest, parts = iter(rows), list[pl.LazyFrame]()
    with TemporaryDirectory() as folder:
        while (some := list(islice(rest, _PARQUET_ROWS_AT_ONCE))) or not parts:
            values = list(zip(*some, strict=True)) or [()] * len(columns)
            named = zip(columns, values, strict=True)
            each = [pl.Series(name, own, types.get(name), strict=False) for name, own in named]
            pl.DataFrame(each).write_parquet(part := Path(folder, str(len(parts))))
            parts.append(pl.scan_parquet(part, glob=False))
        whole = pl.concat(parts, how="vertical_relaxed", parallel=False)
        whole.sink_parquet(file, row_group_size=_PARQUET_ROWS_AT_ONCE)


def _simple(value: object) -> str | float | None:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, int | float) else str(value)


def _guarded(value: object) -> object:
    simple = _simple(value)
    return f"'{simple}" if isinstance(simple, str) and _FORMULA.match(simple) else simple
