import csv
import json

import openpyxl
import pytest

from evenhand.errors import InputError
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.turns import turns_of
from tests.support.events import described, scored, session

CLEAN = [session("007", "u1"), session("s2", "u2", wrong=3)]
CLEAN[0]["messages"][1]["text"] = 'café, "NA";\n-5 = x'
ABOUT = ["session_id", "student_id", "started_at", "ended_at", "discipline", "subject"]


def meaning(item):
    event = event_of(item)
    return event.model_dump(include=set(ABOUT)), turns_of(event)


def transcript(event):
    return "\n".join(f"{m['role'].upper()}: {m['text']}" for m in event["messages"])


def save(path, rows, encoding="utf-8", delimiter=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


PER_SESSION = [[*ABOUT, "Transcript"], *([*map(e.get, ABOUT), transcript(e)] for e in CLEAN)]
PER_MESSAGE = [
    ["Session ID", "Student ID", *ABOUT[2:], "Speaker", "Message"],
    *([*map(e.get, ABOUT), m["role"].title(), m["text"]] for e in CLEAN for m in e["messages"]),
]


@pytest.mark.parametrize("rows", [PER_SESSION, PER_MESSAGE], ids=["per session", "per message"])
@pytest.mark.parametrize(
    ("name", "encoding", "delimiter"),
    [
        ("a.csv", "utf-8-sig", ","),
        ("a.csv", "cp1252", ";"),
        ("a.txt", "utf-16", "\t"),
        ("a.xlsx", None, None),
    ],
)
def test_a_table_gives_the_same_sessions_as_clean_json(tmp_path, rows, name, encoding, delimiter):
    path = save(tmp_path / name, [["Chat export"], [], *rows], encoding, delimiter)
    assert [meaning(found.item) for found in read_events(path)] == list(map(meaning, CLEAN))


def test_messages_are_put_in_order_of_time_and_a_bad_session_spares_the_rest(tmp_path):
    rows = [
        ["session_id", "student_id", "user", "contents", "createdAt"],
        ["a", "7", "7", "second", "2026-03-02 16:30"],
        ["b", "8", "parent", "hello", "2026-03-02 16:00"],
        ["a", "7", "v1", "first", "2026-03-02 16:10"],
    ]
    good, bad = read_events(save(tmp_path / "a.csv", rows))
    about, turns = meaning(good.item)
    assert [(t.role, t.text) for t in turns] == [("tutor", "first"), ("student", "second")]
    assert (about["started_at"].minute, about["ended_at"].minute) == (10, 30)
    assert "role in row 3" in str(bad.item)


def test_a_folder_of_text_files(tmp_path):
    (tmp_path / "u1").mkdir()
    (tmp_path / "u1/monday.txt").write_text(f"[16:10] {transcript(CLEAN[0])}", encoding="utf-16")
    (tmp_path / "notes.txt").write_text("buy milk")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    bad, good = read_events(tmp_path)
    about, turns = meaning(good.item)
    assert (about["session_id"], about["student_id"]) == ("u1/monday", "u1")
    assert turns == meaning(CLEAN[0])[1]
    assert bad.where.endswith("notes.txt")
    assert "line 1" in str(bad.item)


def test_json_in_a_windows_encoding(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("\r\n".join(json.dumps(e, ensure_ascii=False) for e in CLEAN), "cp1252")
    assert [found.item for found in read_events(path)] == CLEAN


def test_a_researchers_sheet_gives_groups_and_scores_and_names_only_for_removal(tmp_path):
    rows = [
        ["Student ID", "Name", "Race", "Band", "Test score", "Test date"],
        ["u1", "Dana", "Black; White", "A", "1,042", "2026-03-04"],
        ["u1", "Dana", "Black; White", "A", "0", "2026-05-04"],
        ["u2", "Theo", "", "", "NA", ""],
    ]
    found = read_events(save(tmp_path / "a.csv", rows), groups=["band"])
    expected = [
        described("u1", race="Black; White", band="A") | {"names": ["Dana"]},
        described("u2", race=None, band=None) | {"names": ["Theo"]},
        scored("u1", 1042),
        scored("u1", 0, "2026-05-04"),
    ]
    assert [event_of(event.item) for event in found] == list(map(event_of, expected))


def test_ids_saved_as_decimals_are_the_same_students(tmp_path):
    rows = [["student_id", "race"], ["101.0", "Black"]]
    assert read_events(save(tmp_path / "a.csv", rows))[0].item["student_id"] == "101"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["student_id", "shoe"], ["u1", "4"]], "Its columns are: 'student_id', 'shoe'"),
        ([["student_id", "score"], ["u1", "4"]], "no column 'taken_at'"),
        ([["student_id", "score", "date"], ["u1", "4", "03/04/2026"]], "row 2.*ambiguous"),
        ([["session_id", "text"], ["s1", "hi"]], "no column 'role'"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_events(save(tmp_path / "a.csv", rows))
