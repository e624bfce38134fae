import csv
import io
import json
from datetime import UTC, datetime

import numpy as np
import openpyxl
import polars as pl
import pytest

from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import assuming, decode
from evenhand.spreadsheets.reading import parse_table, read_table
from evenhand.spreadsheets.writing import write_table

CLEAN = "id,name,score\n007,José,1042.5\n008,Zoë,0\n"


def table(text, **options):
    return parse_table(text if isinstance(text, bytes) else text.encode(), "t.csv", **options)


def times(found, column):
    return [None if np.isnan(s) else datetime.fromtimestamp(s, UTC) for s in found.seconds(column)]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(columns):
    pl.DataFrame(columns).write_parquet(saved := io.BytesIO())
    return saved.getvalue()


ROWS = [["id", "name", "score"], ["007", "José", 1042.5], ["008", "Zoë", 0]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mac": CLEAN.replace("\n", "\r"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "european": "id;name;score\n007;José;1.042,5\n008;Zoë;0\n",
    "thousands": 'id,name,score\n007,José,"1,042.5"\n008,Zoë,0\n',
    "spaced thousands": "id;name;score\n007;José;1\u00a0042,5\n008;Zoë;0\n",
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "title": "Scores, spring\n\n" + CLEAN.replace(",", ";"),
    "padded title": "Scores,,\n,,\n" + CLEAN + ",,\n",
    "comments": "# Exported: today\n" + CLEAN,
    "spaces": ' ID , Name, SCORE \n007, "José", 1042.5 \n\n008 ,Zoë\u00a0,0',
    "empty columns": ",id,name,score,\n,007,José,1042.5,\n,008,Zoë,0,\n",
    "two files in one": "id,name,score\n007,José,1042.5\nid,name,score\n008,Zoë,0\n",
    "guarded ids": 'id,name,score\n="007",José,1042.5\n="008",Zoë,0\n',
    "workbook": workbook([["Read me"]], [["Scores"], [], *ROWS]),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "fenced": f"```csv\n{CLEAN}```\n",
    "commented json": "# exported today\n" + "\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
    "parquet": parquet({"id": ["007", "008"], "name": ["José", "Zoë"], "score": [1042.5, 0.0]}),
}


@pytest.mark.parametrize("expect", [(), ("score", "id")])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_the_same_however_it_was_saved(way, expect):
    found = table(SAVED[way], expect=expect)
    assert [name.lower() for name in found.columns] == ["id", "name", "score"]
    assert found.text("id") == ["007", "008"]
    assert found.text("name") == ["José", "Zoë"]
    assert found.numbers("score").tolist() == [1042.5, 0]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("id,answer\n1,12 m³/h\n", "cp1252"),
        ("id,answer\n1,3×4=12 ½ don’t\n", "cp1252"),
        ("id,name\n1,Dvořák\n", "cp1250"),
        ("Małgorzata Dąbrowska, Łódź", "cp1250"),
        ("Привет, это моя работа по математике", "cp1251"),
    ],
)
def test_legacy_encodings(words, encoding):
    assert decode(words.encode(encoding)) == words


@pytest.mark.parametrize(
    ("words", "encoding"), [("“Très” bien – 5€, 2 m³", "cp1252"), ("José, Zoë", "mac_roman")]
)
def test_a_stated_encoding_settles_what_is_too_short_or_rare_to_tell(words, encoding):
    with assuming(encoding):
        assert decode(words.encode(encoding)) == words
    with assuming("utf-8"), pytest.raises(InputError, match="does not fit"):
        decode(words.encode(encoding))


def test_na_is_an_answer_unless_the_caller_says_otherwise():
    found = table("id,answer\n1,Na\n2,NA\n3,\n")
    assert found.text("answer") == ["Na", "NA", None]
    assert found.text("answer", na=True) == [None] * 3


def test_quoted_cells_and_stray_quotation_marks():
    found = table('id,answer\r\n1,"two\r\nlines, ""quoted"""\r\n2,5" tall\r\n3,6" wide\r\n')
    assert found.text("answer") == ['two\nlines, "quoted"', '5" tall', '6" wide']


@pytest.mark.parametrize(
    "saved",
    [
        "\nTitle\n\na,b\n1,2\n\n3,x\n",
        workbook([[], ["Title"], [], ["a", "b"], [1, 2], [], [3, "x"]]),
    ],
    ids=["csv", "xlsx"],
)
def test_rows_are_numbered_as_a_spreadsheet_shows_them(saved):
    with pytest.raises(InputError, match="row 7: 'x' in column 'b' is not a number"):
        table(saved).numbers("b")
    assert np.isnan(table(saved).numbers("b", strict=False)).tolist() == [False, True]


def test_a_workbook_keeps_digits_and_dates():
    rows = [["id", "x", "on"], [123456789012, 4.115458390414013, datetime(2026, 3, 4, 16, 10)]]  # noqa: DTZ001
    found = table(workbook([*rows, [7, 1.234, None]]))
    assert found.text("id") == ["123456789012", "7"]
    assert found.numbers("x").tolist() == pytest.approx([4.115458390414013, 1.234], abs=1e-14)
    assert times(found, "on") == [datetime(2026, 3, 4, 16, 10, tzinfo=UTC), None]


def test_nested_fields_and_lists():
    record = {"id": 12345678901234567890, "groups": {"race": ["Black", "White"]}}
    assert table(json.dumps(record)).text("id") == ["12345678901234567890"]
    assert table(json.dumps(record)).text("race") == ["Black; White"]
    assert table(parquet({"groups": [record["groups"]]})).text("race") == ["Black; White"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1.042;a\n990;b", [1042, 990]),
        ("x\ty\n1,042\ta\n990\tb", [1042, 990]),
        ("x;y\n1,042;a\n2,5;b", [1.042, 2.5]),
        ("x;y\n1.042;2,5\n1.100;3", [1042, 1100]),
        ('x,y\n"1,042",a\n"1,100",b', [1042, 1100]),
        ("x,y\n1.042,a\n1.100,b", [1.042, 1.1]),
        ("x,y\n−3,a\n(4),b\n5-,c\n１２,d\n1e3,e\n50%,f", [-3, -4, -5, 12, 1000, 50]),
    ],
)
def test_numbers_are_read_by_what_the_file_shows(text, values):
    assert table(text).numbers("x").tolist() == values


def test_a_workbook_may_hold_numbers_as_european_text():
    found = table(workbook([["x", "y"], ["1.042", "2,5"], [990, "3,5"]]))
    assert found.numbers("x").tolist() == [1042, 990]


def test_a_number_is_refused_when_the_signs_disagree():
    with pytest.raises(InputError, match="ambiguous"):
        table("x,y\n1.042,2.5\n990,3").numbers("x")


def test_a_number_that_nothing_settles_is_refused():
    found = table("x\ty\n1,042\ta\n1,100\tb")
    with pytest.raises(InputError, match=r"row 2: '1,042' .* is ambiguous"):
        found.numbers("x")
    assert found.numbers("x", decimal=",").tolist() == [1.042, 1.1]
    assert found.numbers("x", near=900).tolist() == [1042, 1100]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14T16:10:00Z",
        "2026-03-14 16:10",
        "2026-03-14T11:10:00-0500",
        "2026-03-14 21:40:00+05:30",
        "14/03/2026 16:10",
        "3/14/26 4:10 PM",
        "14.03.2026 16:10:00",
        "Sat, 14 Mar 2026 16:10:00 GMT",
        "March 14th, 2026 4:10pm",
        "1773504600",
        "1773504600000",
        "46095.673611111",
    ],
)
def test_times(cell):
    assert times(table(f"a;at\n1;{cell}"), "at") == [datetime(2026, 3, 14, 16, 10, tzinfo=UTC)]


def test_one_date_settles_the_order_of_the_others():
    assert times(table("a,on\n1,01/02/2026\n2,13/02/2026"), "on")[0].month == 2
    with pytest.raises(InputError, match=r"row 2: '01/02/2026' .* is ambiguous"):
        table("a,on\n1,01/02/2026").seconds("on")


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no column 'x'. Its columns are: 'a', 'b'"),
        ("x,x\n1,2\n", "more than once"),
        ("x,b\n1,2\n1,2,5\n", "row 3 has more cells"),
        ('x,b\n1,"2\n3,4\n', "row 2: a quotation mark"),
        ('{"x": 1}\n{"x": \n', "is not JSON"),
        (b"PK\x03\x04 broken", "cannot be opened as a workbook"),
        (b"PAR1 broken", "cannot be read as Parquet"),
        (b"%PDF-1.7", "is not a table"),
    ],
)
def test_what_cannot_be_read_is_named(saved, message):
    with pytest.raises(InputError, match=message):
        table(saved).text("x")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_formulas_are_written_as_text_and_read_back_unchanged(tmp_path, name):
    texts = ["=1+1", "-x", "@a", "'=b", "it's", "é,\n;"]
    write_table(path := tmp_path / name, ["text", "number"], [(text, -1.5) for text in texts])
    assert read_table(path).text("text") == texts
    assert read_table(path).numbers("number").tolist() == [-1.5] * len(texts)
    if name == "out.xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}
    elif name == "out.csv":
        assert list(csv.reader(path.read_text().splitlines()))[1] == ["'=1+1", "-1.5"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["x"], ([1 / n] for n in (1, 0)))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_long_parquet_table_keeps_its_order_and_a_type_that_shows_late(tmp_path):
    rows = [(n, None if n < 45_000 else n / 2) for n in range(50_000)]
    write_table(path := tmp_path / "long.parquet", ["n", "half"], iter(rows))
    assert pl.read_parquet(path).rows() == rows
