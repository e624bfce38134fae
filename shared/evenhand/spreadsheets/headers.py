"""Finding the row of column names, and a column among them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

Row = Sequence[str | None]

ROWS_SEARCHED = 200
_PUNCTUATION = re.compile(r"[\W_]+")
# What survey tools write under their header: Qualtrics, then SurveyMonkey.
_FIELD_CODE = re.compile(r"""\{["']ImportId["']:""")
_SURVEY_FIELDS = ("startdate", "recordeddate", "responseid")
_FILLERS = ("Response", "Open-Ended Response")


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


def header_rows(rows: Sequence[Row], found: int) -> range:
    """The rows of a header that takes several, as a survey's does. `found` is one of them."""
    if found and (_goes_on(rows[found - 1 :]) or _fills_in(rows[found - 1], rows[found:])):
        top, end = found - 1, found + 1
    else:
        top, end = found, found + 1 + _goes_on(rows[found:])
    return range(top, end + (end < len(rows) and _holds_codes(rows[end])))


def _fills_in(upper: Row, rows: Sequence[Row]) -> bool:
    """Whether the row above the header names a first column that the header leaves unnamed."""
    header, first = (*rows[:2], ())[:2]
    is_named_above = bool(filled(upper[:1]) and filled(first[:1]) and not filled(header[:1]))
    return is_named_above and len(filled(upper)) > 1


def _holds_codes(row: Row) -> bool:
    return any(map(_FIELD_CODE.match, filled(row)))


def _goes_on(rows: Sequence[Row]) -> bool:
    """Whether the second of these rows is more of the header that the first begins."""
    upper, lower, below = (*rows[:3], (), ())[:3]
    pairs = [
        (place, (above or "").strip(), (under or "").strip())
        for place, (above, under) in enumerate(zip(upper, lower, strict=False))
        if filled([above, under])
    ]
    if len(filled(upper)) <= 1 or not filled(lower) or _holds_codes(lower):
        return False
    if _holds_codes(below) or (not pairs[0][2] and set(_FILLERS) & set(filled(lower))):
        return True
    # A form also writes a ticked box as its own label, but then other rows do the same.
    return any(
        (place == pairs[0][0] or spelling(above) in _SURVEY_FIELDS)
        and spelling(above) == spelling(under)
        and not any(row[place] == lower[place] and row != lower for row in rows[2:])
        for place, above, under in pairs
    )


def titles_of(header: Sequence[Row]) -> list[tuple[str, str]]:
    """Each column's name, and another that it answers to. Either may be empty.

    Under a heading that spans several columns, each goes by its own: `Fall score` only if
    `score` comes twice.
    """
    tiers = [[" ".join((c or "").split()) for c in row] for row in header if not _holds_codes(row)]
    if len(tiers) <= 1:
        return [(title, "") for title in next(iter(tiers), [""] * len(header[0]))]
    upper, lower = tiers[0], ["" if cell in _FILLERS else cell for cell in tiers[1]]
    is_under = [bool(own and not above) for above, own in zip(upper, lower, strict=True)]
    titles, heading, times = [], "", Counter(lower)
    for place, (above, own) in enumerate(zip(upper, lower, strict=True)):
        heading = above or heading
        if own and any(is_under[place : place + 2]) and spelling(own) != spelling(above):
            whole = f"{heading} {own}".strip()
            titles.append((whole, "") if times[own] > 1 else (own, whole))
        else:
            titles.append((above, own))
    return titles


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
