"""A workbook's sheet, as a grid of text cells."""

from collections.abc import Collection

import fastexcel
import polars as pl

from evenhand.errors import InputError
from evenhand.spreadsheets.appearance import UNREADABLE, Appearance, appearance_of
from evenhand.spreadsheets.headers import ROWS_SEARCHED, candidates, find_header, matches


def open_sheet(
    data: bytes, name: str, expected: Collection[str], sheet: str | None
) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """The sheet named, or else the one that looks most like the table.

    It comes twice, with exact values and as it is shown, and then comes its header's index.
    """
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
        tables = []
        for one in (one for one in sheets if one.height):
            grid = _cells(book, one)
            if (header := find_header(grid.head(ROWS_SEARCHED).rows(), expected)) is not None:
                merit = (
                    matches(grid.row(header), expected),
                    one.visible == "visible",
                    grid.width > 1,
                )
                tables.append((merit, one, grid, header))
        if not tables:
            raise InputError(f"{name} is empty.")
        _, chosen, grid, header = max(tables, key=lambda table: table[0])
        appearance = appearance_of(data, chosen.name, book.sheet_names.index(chosen.name))
    except (fastexcel.FastExcelError, *UNREADABLE) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, locked with a password, "
            "or another kind of file. Save it as xlsx or CSV."
        ) from error
    first_column = chosen.available_columns()[0].absolute_index
    return *_as_seen(grid, appearance, first_column), header


def _as_seen(
    grid: pl.DataFrame, appearance: Appearance, first_column: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A merged cell belongs to every row that it spans, and to the first of its columns."""
    exact, shown = grid.get_columns(), grid.get_columns()
    # A report may give each record two rows, all merged. The second is no record.
    is_used = grid.select(pl.any_horizontal(pl.all().str.contains(r"\S"))).to_series().to_list()
    for place in range(grid.width):
        cells = appearance.cells.get(first_column + place, {})
        merges = appearance.merges.get(first_column + place, ())
        if not cells and not merges:
            continue
        values, texts = exact[place].to_list(), exact[place].to_list()
        for row in cells.keys() & range(grid.height):
            values[row], texts[row] = cells[row].exact or values[row], cells[row].shown
        for columns, column in ((exact, values), (shown, texts)):
            for rows in merges:
                for row in range(grid.height)[rows]:
                    column[row] = column[rows.start] if is_used[row] else None
            columns[place] = pl.Series(columns[place].name, column, pl.String)
    return pl.DataFrame(exact), pl.DataFrame(shown)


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
