"""A cell is what the person saw, and keeps its header when the sheet is written back."""

import csv
import io
import tempfile
import zipfile
from datetime import UTC, date, datetime, time
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.answers.items import item_of
from evenhand.answers.results import AnswerAssessment
from evenhand.answers.sheets import Sheet
from evenhand.spreadsheets.reading import parse_table, read_table
from tests.support.properties import SEEDED

SHOWN = [
    (0.4, "0%", "40%"),
    (0.125, "0.00%", "12.50%"),
    (-0.075, "0.0%", "-7.5%"),
    (0.375, "# ?/?", "3/8"),
    (2.25, "# ??/??", "2 1/4"),
    (1.5, "?/4", "6/4"),
    (42, "00000", "00042"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (2.5, "0.00", "2.50"),
    (2.675, "0.00", "2.68"),
    (1250, "#,##0", "1,250"),
    (4.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$4.50"),
    (-4.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($4.50)"),
    (3, "#,##0.00\\ [$€-407]", "3.00 €"),
    (9.8, '0.0" m/s"', "9.8 m/s"),
    (12, 'General" days"', "12 days"),
    (1.6e-19, "0.00E+00", "1.60E-19"),
    (6.02e23, "0.00E+00", "6.02E+23"),
    (410077000123, "0.00E+00", "410077000123"),
    (date(2026, 3, 4), "m/d", "3/4"),
    (date(2026, 1, 2), "d-mmm", "2-Jan"),
    (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
    (time(3, 45), "h:mm", "3:45"),
    (time(16, 5), "h:mm AM/PM", "4:05 PM"),
    (7, ";;;", "7"),
]
ITEMS = {"q1": item_of({"question_id": "q1", "question": "How much?", "reference_answer": "Half."})}


def workbook(rows, merged=(), corner=(1, 1)):
    """A cell is a value, or a value with its format."""
    book = openpyxl.Workbook()
    for row, cells in enumerate(rows, corner[0]):
        for column, given_cell in enumerate(cells, corner[1]):
            value, code = given_cell if isinstance(given_cell, tuple) else (given_cell, "General")
            book.active.cell(row, column, value).number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("corner", [(1, 1), (3, 2)])
def test_a_cells_text_is_what_its_format_shows(corner):
    rows = [["n", "answer"], *([n, cell[:2]] for n, cell in enumerate(SHOWN))]
    table = parse_table(workbook(rows, corner=corner), "a.xlsx")
    assert table.text("answer") == [cell[2] for cell in SHOWN]


def test_numbers_and_dates_lose_nothing_to_their_format():
    row = [(0.8567, "0%"), (1041.6, "#,##0"), (date(2026, 3, 4), "d-mmm")]
    table = parse_table(workbook([["share", "score", "on"], row]), "a.xlsx")
    assert (table.numbers("share")[0], table.numbers("score")[0]) == (85.67, 1041.6)
    assert table.seconds("on")[0] == datetime(2026, 3, 4, tzinfo=UTC).timestamp()


def test_a_merged_cell_reaches_every_row_that_it_spans():
    rows = [
        ["Spring scores"],
        ["class", "id", "Tutor", None, "Test"],
        [None, None, "score", "level", "score"],
        [(7, "00"), "a", 1, "low", 2],
        [None, "b", "absent", None, 4],
        [None, "c", 5, "low", 6],
    ]
    merged = ["B1:F1", "B2:B3", "C2:C3", "D2:E2", "B4:B5"]
    table = parse_table(workbook(rows, merged, (1, 2)), "a.xlsx", expect=["id", "class"])
    assert table.columns[:4] == ["class", "id", "Tutor score", "level"]
    assert (table.text("class"), table.rows.tolist()) == (["07", "07", None], [4, 5, 6])
    assert table.text("level") == ["low", None, "low"]


def test_a_record_that_is_two_rows_high_counts_once():
    data = workbook([["id", "score"], ["a", 1], [], ["b", 2]], ["A2:A3", "B2:B3"])
    assert list(parse_table(data, "a.xlsx").lines()) == [("a", "1"), ("b", "2")]


def test_a_header_of_two_rows_is_read_from_csv_too():
    table = parse_table(b"id,Scores,\n,ai,test\na,1,2\n", "a.csv", expect=["id", "ai", "test"])
    assert list(table.records()) == [(3, {"id": "a", "ai": "1", "test": "2"})]


def test_an_ods_file_is_read_as_it_is_shown():
    def cell(text, about='office:value-type="string"'):
        return f"<table:table-cell {about}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("class") + cell("share"),
        cell("6C", 'office:value-type="string" table:number-rows-spanned="2"')
        + cell("86%", 'office:value-type="percentage" office:value="0.8567"'),
        "<table:covered-table-cell/>" + cell("007", 'office:value-type="float" office:value="7"'),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row><table:table-cell/>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="One">{body}'
            "</table:table></office:document-content>",
        )
    table = parse_table(saved.getvalue(), "a.ods")
    assert list(table.lines()) == [("6C", "86%"), ("6C", "007")]
    assert table.numbers("share").tolist() == [85.67, 7]


TEXTS = ["-5", "007", 'a "b", c', "two\nlines", "NA", "1.0", "½;", None]
CELLS = st.sampled_from([*((c[:2], c[2]) for c in SHOWN), *(((t, "@"), t) for t in TEXTS)])
HEADERS = ["1.0", "1.0", "score", "status q1", "evenhand_status q1", "Notes", "notes"]


@settings(SEEDED, max_examples=40)
@given(st.data(), st.sampled_from([".csv", ".xlsx"]), st.sampled_from([".csv", ".tsv", ".xlsx"]))
def test_a_scored_sheet_keeps_every_cell_under_its_own_header(data, brought, kind):
    others = data.draw(st.lists(st.sampled_from(HEADERS), max_size=5))
    header = ["id", *data.draw(st.permutations(["How much?", *others]))]
    row = st.lists(CELLS, min_size=len(header) - 1, max_size=len(header) - 1)
    rows = data.draw(st.lists(row, min_size=1, max_size=3))
    seen = [(f"s{n}", *(shown for _, shown in cells)) for n, cells in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, f"in{brought}"), Path(folder, f"out{kind}")
        if brought == ".xlsx":
            stored = ([f"s{n}", *(cell for cell, _ in cells)] for n, cells in enumerate(rows))
            path.write_bytes(workbook([header, *stored]))
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([header, *seen])
        sheet = Sheet.read(path, ITEMS, None)
        results = [AnswerAssessment(status="held", reason="r", explanation=own[0]) for own in seen]
        sheet.write(out, results)
        back = read_table(out, expect=header)
    assert [row.answer or None for row in sheet.rows] == [
        own[header.index("How much?")] for own in seen
    ]
    assert back.columns[: len(header)] == header
    assert not set(back.columns[len(header) :]) & set(header)
    assert [line[: len(header)] for line in back.lines()] == seen
    assert back.text("explanation q1") == [own[0] for own in seen]


def test_an_xls_file_keeps_its_merged_cells_and_formats():
    """The file holds `SHOWN` on its second sheet, from column B, and was written by xlwt."""
    table = read_table(Path(__file__).parents[1] / "fixtures/shown.xls", expect=["answer"])
    assert table.text("answer") == [cell[2] for cell in SHOWN]
    assert table.text("class")[:4] == ["7B", "7B", "7B", None]


def test_a_formula_that_was_never_worked_out_is_read_as_typed():
    rows = [["id", "answer"], ["a", "=3+4<8"], ["b", "7"]]
    assert parse_table(workbook(rows), "a.xlsx").text("answer") == ["=3+4<8", "7"]


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("mac_roman", ["José Peña", "Zoë Muñoz", "García"]),
        ("mac_roman", ["García", "López"]),
        ("cp1252", ["don’t know", "it’s 3–4", "“so”"]),
        ("cp1252", ["José Peña", "Zoë Muñoz", "García"]),
    ],
)
def test_mac_roman_is_told_from_windows(encoding, cells):
    rows = "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
    assert parse_table(f"id,text\n{rows}".encode(encoding), "a.csv").text("text") == cells
