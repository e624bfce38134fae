"""Finding the row of column names, and a column among them."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

Row = Sequence[str | None]

ROWS_SEARCHED = 200
_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(maxsize=1024)
def spelling(name: str) -> str:
    """What stays of a name when letter case, spaces and punctuation are set aside."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return _PUNCTUATION.sub("", folded) or folded.strip()


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def matches(row: Row, expected: Collection[str]) -> int:
    return len({spelling(cell) for cell in filled(row)} & {spelling(name) for name in expected})


def find_header(rows: Sequence[Row], expected: Collection[str]) -> int | None:
    """The index of the header: the row with most of the expected names, else the first wide one.

    Titles and export notes are narrower than the table below them.
    """
    cells = {index: found for index, row in enumerate(rows) if (found := filled(row))}
    if not cells:
        return None
    widths = sorted(map(len, cells.values()))
    usual = widths[len(widths) * 3 // 4]

    def merit(index: int) -> tuple[int, bool, int]:
        first = cells[index][0]
        is_comment = first.startswith("#") and len(first) > 1 and len(cells[index]) < usual
        is_wide = len(cells[index]) > usual / 2 and not is_comment
        return matches(rows[index], expected), is_wide, -index

    return max(cells, key=merit)


def candidates(columns: Sequence[str], wanted: str) -> list[int]:
    """The columns that `wanted` may mean, by the strictest comparison that finds any."""
    plain = spelling(wanted)
    tests = (
        [name == wanted.strip() for name in columns],
        [name.casefold() == wanted.strip().casefold() for name in columns],
        [spelling(name) == plain for name in columns],
        # A nested field, such as groups.race, answers to its last part.
        [spelling(name.rpartition(".")[2]) == plain for name in columns],
    )
    return next(([i for i, hit in enumerate(test) if hit] for test in tests if any(test)), [])
