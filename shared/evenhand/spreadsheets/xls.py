"""The merged cells and number formats of an old xls workbook.

The file is a compound file ([MS-CFB]). One of its streams holds the workbook's records ([MS-XLS]).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from struct import iter_unpack, unpack, unpack_from

_NO_SECTOR = 0xFFFFFFFA  # this number and those above it end a chain
_SMALL_SECTOR, _SMALLEST_LARGE_STREAM = 64, 4096
_BEGIN, _END, _SHEET, _DATE_SYSTEM, _FORMAT, _STYLE = 0x809, 0x0A, 0x85, 0x22, 0x41E, 0xE0
_MERGES, _NUMBER, _FORMULA, _PACKED, _PACKED_ROW = 0xE5, 0x203, 0x06, 0x27E, 0xBD
_NOT_A_NUMBER = b"\xff\xff"


@dataclass
class XlsSheet:
    """Rows and columns are counted from 0."""

    counts_from_1904: bool = False
    own_formats: dict[int, str] = field(default_factory=dict)
    styles: list[int] = field(default_factory=list)
    """The number of each style's format."""
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    """Top, bottom, left and right."""
    numbers: list[tuple[int, int, int, float]] = field(default_factory=list)
    """Row, column, style and value."""


def read_sheet(data: bytes, place: int) -> XlsSheet:
    """`place` counts the workbook's sheets from 0."""
    stream, sheet, starts = _workbook_stream(data), XlsSheet(), []
    is_excel_95 = stream[4:6] == b"\x00\x05"
    for kind, body in _records(stream, 0):
        if kind == _SHEET:
            starts.append(unpack_from("<I", body)[0])
        elif kind == _DATE_SYSTEM:
            sheet.counts_from_1904 = body[0] == 1
        elif kind == _STYLE:
            sheet.styles.append(unpack_from("<H", body, 2)[0])
        elif kind == _FORMAT:
            is_wide = not is_excel_95 and body[4] & 1
            code = body[3 if is_excel_95 else 5 :].decode("utf-16-le" if is_wide else "latin-1")
            sheet.own_formats[unpack_from("<H", body)[0]] = code
    _add_cells(sheet, _records(stream, starts[place]))
    return sheet


def _add_cells(sheet: XlsSheet, records: Iterable[tuple[int, bytes]]) -> None:
    for kind, body in records:
        if kind == _MERGES:
            sheet.merges += iter_unpack("<4H", body[2:])
        elif kind == _NUMBER or (kind == _FORMULA and body[12:14] != _NOT_A_NUMBER):
            sheet.numbers.append(unpack_from("<3Hd", body))
        elif kind in (_PACKED, _PACKED_ROW):
            row, first = unpack_from("<2H", body)
            cells = iter_unpack("<Hi", body[4:] if kind == _PACKED else body[4:-2])
            for column, (style, packed) in enumerate(cells, first):
                sheet.numbers.append((row, column, style, _unpacked(packed)))


def _unpacked(packed: int) -> float:
    """Its lowest bit asks for hundredths. The next tells a whole number from half of a float."""
    if packed & 2:
        number = float(packed >> 2)
    else:
        (number,) = unpack("<d", ((packed & 0xFFFFFFFC) << 32).to_bytes(8, "little"))
    return number / 100 if packed & 1 else number


def _records(stream: bytes, place: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record in the part that begins here, without a chart inside it."""
    depth = 0
    while place < len(stream):
        kind, size = unpack_from("<2H", stream, place)
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, stream[place + 4 : place + 4 + size]
        place += 4 + size


def _workbook_stream(data: bytes) -> bytes:
    size = 1 << unpack_from("<H", data, 30)[0]
    directory, _, _, small_table, _, more_tables = unpack_from("<6I", data, 48)
    sectors = _cut(data[size:], size)
    tables = _numbers(data[76:512])
    for _ in sectors:  # a damaged file may lead in a circle
        if more_tables >= min(_NO_SECTOR, len(sectors)):
            break
        *more, more_tables = _numbers(sectors[more_tables])
        tables += more
    in_use = dict.fromkeys(table for table in tables if table < len(sectors))
    following = _numbers(b"".join(sectors[table] for table in in_use))
    entries = list(iter_unpack("<64s52xII4x", _chain(sectors, following, directory)))
    streams = {
        name.decode("utf-16-le", "replace").partition("\0")[0].lower(): (start, length)
        for name, start, length in reversed(entries)
    }
    start, length = streams.get("workbook") or streams["book"]
    if length < _SMALLEST_LARGE_STREAM:  # small streams share the sectors of the first entry
        shared = _chain(sectors, following, entries[0][1])
        following = _numbers(_chain(sectors, following, small_table))
        sectors = _cut(shared, _SMALL_SECTOR)
    return _chain(sectors, following, start)[:length]


def _chain(sectors: Sequence[bytes], following: Sequence[int], place: int) -> bytes:
    found: dict[int, bytes] = {}
    while place < _NO_SECTOR and place not in found:
        found[place], place = sectors[place], following[place]
    return b"".join(found.values())


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _numbers(data: bytes) -> list[int]:
    return list(unpack_from(f"<{len(data) // 4}I", data))
