"""What a sheet shows beyond its stored values: merged cells, and numbers in their formats.

The library that reads the values gives neither. The one that does is many times slower, and makes
an object for every cell that a merge covers.
"""

import html
import io
import posixpath
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse

from evenhand.spreadsheets import xls
from evenhand.spreadsheets.number_formats import Cell, formatted, is_plain

UNREADABLE = (
    zipfile.BadZipFile,
    ParseError,
    struct.error,
    LookupError,
    ValueError,
    ArithmeticError,
)
_MERGE = re.compile(rb"<(?:\w+:)?mergeCell\s[^>]*?ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
# A program that writes a workbook works out no formula. One that gave blank text has a type.
_NEVER_WORKED_OUT = re.compile(
    rb'<c r="([A-Z]+\d+)"(?: s="\d+")?(?: t="n")?><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>'
)
_MOST_REPEATS = 16_384


@dataclass(frozen=True)
class Appearance:
    """By column, and then by row, each counted from 0."""

    cells: defaultdict[int, dict[int, Cell]] = field(default_factory=lambda: defaultdict(dict))
    merges: defaultdict[int, list[slice]] = field(default_factory=lambda: defaultdict(list))


def appearance_of(data: bytes, sheet: str, place: int) -> Appearance:
    """Of the sheet that has this name, and this place in the workbook."""
    if not data.startswith(b"PK"):
        return _of_xls(xls.read_sheet(data, place))
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        return (_of_xlsx if "xl/workbook.xml" in book.namelist() else _of_ods)(book, sheet)


def _of_xls(sheet: xls.XlsSheet) -> Appearance:
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

    found, epoch = Appearance(), MAC_EPOCH if sheet.counts_from_1904 else WINDOWS_EPOCH
    for top, bottom, left, _ in sheet.merges:
        found.merges[left].append(slice(top, bottom + 1))
    known = BUILTIN_FORMATS | sheet.own_formats
    codes = dict(enumerate(known.get(number, "") for number in sheet.styles))
    for row, column, style, stored in sheet.numbers:
        code = codes.get(style, "")
        if not is_plain(code) and (cell := formatted(str(stored), code, epoch)):
            found.cells[column][row] = cell
    return found


def _named(element: Element) -> dict[str, str]:
    """Its attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _part(book: zipfile.ZipFile, name: str) -> Element:
    # Python's parser fetches no outside entity, and limits how far one may expand.
    return fromstring(book.read(name))  # noqa: S314


def _of_xlsx(book: zipfile.ZipFile, sheet: str) -> Appearance:
    from openpyxl.utils.cell import coordinate_to_tuple
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

    about = _part(book, "xl/workbook.xml")
    links = {
        link.get("Id"): link.attrib["Target"] for link in _part(book, "xl/_rels/workbook.xml.rels")
    }
    sheets = {each.get("name"): _named(each)["id"] for each in about.iterfind(".//{*}sheet")}
    xml = book.read(posixpath.normpath(posixpath.join("/xl", links[sheets[sheet]])).lstrip("/"))
    found = Appearance()
    for merge in _MERGE.findall(xml):
        (top, left), (bottom, _) = map(coordinate_to_tuple, merge.decode().split(":"))
        found.merges[left - 1].append(slice(top - 1, bottom))
    for place, formula in _NEVER_WORKED_OUT.findall(xml):
        row, column = coordinate_to_tuple(place.decode())
        typed = f"={html.unescape(formula.decode())}"
        found.cells[column - 1][row - 1] = Cell(typed, typed)
    is_mac = any(e.get("date1904") in ("1", "true") for e in about.iterfind("{*}workbookPr"))
    if codes := _format_codes(book):
        for row, column, style, stored in _numbers(xml):
            epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH
            if style in codes and (cell := formatted(stored, codes[style], epoch)):
                found.cells[column][row] = cell
    return found


def _format_codes(book: zipfile.ZipFile) -> dict[str, str]:
    """The number format of each style that has one."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = _part(book, "xl/styles.xml")
    known = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    for own in styles.iterfind("{*}numFmts/{*}numFmt"):
        known[own.get("numFmtId", "")] = own.get("formatCode", "")
    codes = (known.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): code for style, code in enumerate(codes) if not is_plain(code)}


def _numbers(xml: bytes) -> Iterator[tuple[int, int, str, str]]:
    """The row, column, style and value of each number. A row or cell need not say where it is."""
    from openpyxl.utils.cell import column_index_from_string

    row = 0
    for _, element in iterparse(io.BytesIO(xml)):  # noqa: S314
        if element.tag.endswith("}row"):
            row, column = int(element.get("r") or row + 1), 0
            value = f"{element.tag.removesuffix('row')}v"
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if cell.get("t", "n") == "n" and (stored := cell.findtext(value)):
                    yield row - 1, column - 1, cell.get("s", "0"), stored
            element.clear()


def _of_ods(book: zipfile.ZipFile, sheet: str) -> Appearance:
    """An ods file keeps the text that each cell shows."""
    tables = _part(book, "content.xml").iterfind(".//{*}table")
    found, top = Appearance(), 0
    for row in {_named(t).get("name"): t for t in tables}[sheet].iterfind(".//{*}table-row"):
        height, left = int(_named(row).get("number-rows-repeated", 1)), 0
        for element in row:
            said = _named(element)
            width = int(said.get("number-columns-repeated", 1))
            cell = _ods_number(element, said)
            spanned = int(said.get("number-rows-spanned", 1))
            if spanned > 1:
                found.merges[left].append(slice(top, top + spanned))
            if cell and width * height <= _MOST_REPEATS:
                for column in range(left, left + width):
                    found.cells[column].update(dict.fromkeys(range(top, top + height), cell))
            left += width
        top += height
    return found


def _ods_number(element: Element, said: dict[str, str]) -> Cell | None:
    text = "".join(part for line in element.iterfind("{*}p") for part in line.itertext())
    if "value" not in said or not text or "E+" in text:  # a narrow column rounds a long id
        return None
    is_percent = said.get("value-type") == "percentage"
    return Cell(text, f"{(Decimal(said['value']) * 100).normalize():f}" if is_percent else None)
