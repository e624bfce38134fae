"""A workbook's sheet, as a grid of text cells."""

from collections.abc import Collection

import fastexcel
import polars as pl

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import ROWS_SEARCHED, candidates, find_header, matches


def open_sheet(
    data: bytes, name: str, expected: Collection[str], sheet: str | None
) -> tuple[pl.DataFrame, int]:
    """The sheet named, or else the one that looks most like the table; and its header's index."""
    try:
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        if sheet is not None:
            if not (found := candidates(names, sheet)):
                listed = ", ".join(map(repr, names))
                raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are: {listed}.")
            names = [names[found[0]]]
        sheets = [
            book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in names
        ]
        grids = [(_cells(book, one), one.visible == "visible") for one in sheets if one.height]
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, locked with a password, "
            "or another kind of file. Save it as xlsx or CSV."
        ) from error
    tables = []
    for grid, visible in grids:
        header = find_header(grid.head(ROWS_SEARCHED).rows(), expected)
        if header is not None:
            merit = (matches(grid.row(header), expected), visible, grid.width > 1)
            tables.append((merit, grid, header))
    if not tables:
        raise InputError(f"{name} is empty.")
    _, grid, header = max(tables, key=lambda table: table[0])
    return grid, header


def _cells(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """Numbers that are read as text are cut to nine decimals, so long ones are read again."""
    grid = sheet.to_polars()
    if not any(column.str.contains(r"^-?\d+\.\d{8,9}$").any() for column in grid):
        return grid
    exact = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    return grid.select(
        pl.when(pl.col(key).cast(pl.Float64, strict=False) != exact[key])
        .then(exact[key].cast(pl.String))
        .otherwise(pl.col(key))
        .alias(key)
        for key in grid.columns
    )
