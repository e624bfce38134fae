"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), 12%."""

import math
from collections.abc import Iterable
from typing import Literal

import polars as pl

Mark = Literal[".", ","]

TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "pass", "passed", "right", "correct"), 1),
    **dict.fromkeys(("false", "no", "n", "fail", "failed", "wrong", "incorrect"), 0),
}
"""The words in which people write 1 and 0."""
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_WRITTEN_WITH: dict[Mark, str] = {
    ".": rf"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:,[0-9]{{2,3}})*,[0-9]{{3}})(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}$",  # noqa: E501
    ",": rf"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+)(?:,[0-9]+)?|,[0-9]+){_EXPONENT}$",  # noqa: E501
}
_TWO_WAYS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def tidy(cells: pl.Series) -> pl.Series:
    """Set aside all that leaves no doubt: signs, units, and spaces between thousands."""
    return (
        cells.str.normalize("NFKC")
        .str.replace_all("[−–]", "-")
        .str.replace_all(r"^'|[$€£¥]\s*|\s*[$€£¥%]$", "")
        .str.replace_all(r"[ '’]([0-9]{3})\b", "$1")
        .str.replace(r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$", "-$1$2")
    )


def are_numbers(cells: pl.Series) -> bool:
    """Whether most cells are numbers, so that a stray 1,2 among words proves nothing."""
    return 2 * read(tidy(cells), ".").count() > cells.count()


def in_doubt(cells: pl.Series) -> pl.Series:
    """The cells, such as 1,234, whose one mark may be a decimal mark or may group thousands."""
    return cells.filter(cells.str.contains(_TWO_WAYS))


def shown_mark(columns: Iterable[pl.Series]) -> Mark | None:
    """The decimal mark that these cells prove, if they prove one and not the other."""
    shown: set[Mark] = set()
    for cells in columns:
        point, comma = (cells.str.contains(pattern) for pattern in _WRITTEN_WITH.values())
        if (point & ~comma).any():
            shown.add(".")
        if (comma & ~point).any():
            shown.add(",")
    return shown.pop() if len(shown) == 1 else None


def mark_by_size(cells: pl.Series, near: float | None) -> Mark | None:
    """The mark that makes doubtful cells as large as the others: beside 990, 1.042 is 1042."""
    doubtful = in_doubt(cells)
    usual = _size(read(cells.filter(~cells.str.contains(_TWO_WAYS)), ".")) or near
    marks: tuple[Mark, ...] = (".", ",")
    for mark in marks:
        size = _size(read(doubtful, mark))
        if usual and size and abs(math.log10(size / abs(usual))) <= 1:
            return mark
    return None


def mark_by_custom(doubtful: pl.Series, separator: str | None) -> Mark | None:
    """The mark of the countries that use this separator, where the cells do not belie it."""
    if separator == ";":
        return "," if doubtful.str.contains(",").all() else None
    return "." if separator == "," or not doubtful.str.contains(",").any() else None


def read(cells: pl.Series, mark: Mark) -> pl.Series:
    """Each cell by `mark`, or by the other mark if only that makes it a number; else null."""
    cell = pl.col("cell")
    ways = {
        ".": cell.str.replace_all(",", "", literal=True),
        ",": cell.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True),
    }
    order: tuple[Mark, Mark] = (mark, "," if mark == "." else ".")
    readings = (pl.when(cell.str.contains(_WRITTEN_WITH[way])).then(ways[way]) for way in order)
    number = pl.coalesce(readings).cast(pl.Float64, strict=False)
    return cells.to_frame("cell").select(number).to_series()


def _size(values: pl.Series) -> float | None:
    middle = values.abs().median()
    return middle if isinstance(middle, float) else None
