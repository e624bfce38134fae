"""Files in the shapes that vendors export. Every one is made up."""

import csv
import json

import pytest
from typer.testing import CliRunner

import evenhand
from evenhand.answers.items import item_of
from evenhand.answers.results import AnswerAssessment
from evenhand.answers.sheets import Sheet
from evenhand.errors import InputError
from evenhand_cli.main import app
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.turns import turns_of
from tests.support.events import session, write_lines


@pytest.fixture
def read(tmp_path):
    def items(name, text, *columns, **hints):
        (tmp_path / name).write_text(text, encoding="utf-8")
        told = Hints.gathered(None, columns, None, **hints)
        return [found.item for found in read_events(tmp_path / name, hints=told)]

    return items


def said(item):
    return [(turn.role, turn.text) for turn in turns_of(event_of(item))]


TEAMS = """WEBVTT

a1/7-0
00:00:03.000 --> 00:00:05.000
<v Imre Halasz>Is x < 4 and y > 2?</v>

a1/8-0
00:17:00.000 --> 00:17:02.000
<v Noor Bell>yes because 3 plus</v>

a1/8-1
00:17:02.000 --> 00:17:03.000
<v Noor Bell>1 is 4</v>
"""
ZOOM = """WEBVTT

1
00:00:03.000 --> 00:00:05.000
Imre Halasz: Is x < 4 and y > 2?

2
00:17:00.000 --> 00:17:03.000
Noor Bell (she/her): yes because 3 plus 1 is 4
"""
CHAT = """23:50:00 From Imre Halasz to Everyone:
\tIs x < 4 and y > 2?
23:51:00 From Noor Bell to Everyone:
\tReacted to "Is x < 4..." with 👍
00:07:00\t From  Noor Bell  to  Imre Halasz(Direct Message) : yes because 3 plus 1 is 4
"""
TALK = [("tutor", "Is x < 4 and y > 2?"), ("student", "yes because 3 plus 1 is 4")]


@pytest.mark.parametrize(("name", "text"), [("a.vtt", TEAMS), ("a.vtt", ZOOM), ("a.txt", CHAT)])
def test_a_call_with_named_speakers_asks_who_the_student_is(read, name, text):
    with pytest.raises(InputError, match=r"2 speakers \('Imre Halasz', 'Noor Bell.*--student"):
        read(name, text)
    for told in ({"students": ["noor"]}, {"tutors": ["Imre Halasz"]}):
        (item,) = read(name, text, **told)
        assert (said(item), item["minutes"]) == (TALK, 17)
        assert item["names"] == ["Imre Halasz", "Noor Bell"]


@pytest.mark.parametrize("label", ["🌸 Noor 6B", "noor2013"])
def test_an_odd_speaker_is_not_taken_for_the_one_before(read, label):
    (item,) = read("a.vtt", ZOOM.replace("Noor Bell (she/her)", label), tutors=["Imre"])
    assert (said(item), item["names"]) == (TALK, ["Imre Halasz", label])


def test_a_recordings_name_gives_its_date(read):
    (item,) = read("GMT20260302-161000_Recording.vtt", ZOOM, students=["Noor"])
    assert item["ended_at"] == "2026-03-02T16:27:00+00:00"


def test_a_call_that_is_broken_or_too_long_is_refused(read, monkeypatch):
    with pytest.raises(InputError, match="not valid WebVTT"):
        read("a.vtt", ZOOM.replace("00:17:00.000", "17"))
    monkeypatch.setenv("EVENHAND_MAX_SESSION_CHARACTERS", "50")
    with pytest.raises(InputError, match="50 characters at most"):
        read("a.txt", CHAT)


def test_a_classmates_work_is_not_the_students(read):
    text = "Tutor 1: 6 x 7?\nStudent A: 42\nStudent B: 48\n"
    (item,) = read("a.txt", text, students=["Student B"])
    assert said(item) == [("tutor", "6 x 7?"), ("student", "48")]


def test_json_with_a_row_for_each_message(read):
    parts = [{"type": "text", "text": TALK[1][1]}, {"type": "image"}]
    rows = [
        {"start": 3.5, "type": "message", "role": "Tutora", "content": TALK[0][1]},
        {"start": 1023.5, "type": "message", "role": "Estudiante", "content": parts},
    ]
    lines = "\n".join(map(json.dumps, rows))
    for text in (json.dumps(rows), lines):
        (item,) = read("lesson.json", text)
        assert (item["session_id"], said(item), item["minutes"]) == ("lesson", TALK, 17)
    with pytest.raises(InputError, match="line 3"):
        read("lesson.jsonl", lines + '\n{"role": ')


def test_any_table_can_be_mapped_and_the_mapping_saved(read, tmp_path):
    text = "Room,Kid,Who,Words,text\nr1,7,Coach,2 + 2?,no\nr1,7,Learner,4,no\n"
    pairs = ["session_id=Room", "student_id=kid", "role=Who", "text=Words"]
    (item,) = read("a.csv", text, *pairs)
    assert (item["student_id"], said(item)) == ("7", [("tutor", "2 + 2?"), ("student", "4")])
    saved = Hints.gathered(None, pairs, tmp_path / "map.yaml")
    assert Hints.gathered(tmp_path / "map.yaml", None, None) == saved
    with pytest.raises(InputError, match="--column role=HEADER"):
        read("a.csv", text)
    with pytest.raises(InputError, match="no such field"):
        read("a.csv", text, "pupil=Kid")


MAP = """StudentID,Subject,TestStartDate,TestRITScore,TestPercentile
7,Mathematics,1/5/2026,221,50
7,Reading,1/6/2026,209,41
Total,,,430,91
"""


def test_only_a_test_of_the_watched_subject_is_sent(read, capsys):
    (item,) = read("a.csv", MAP)
    assert (item["score"], item["taken_at"][:10], item["test"]) == (221, "2026-01-05", "map")
    assert "1 test scores were not sent" in capsys.readouterr().err
    text = "Student ID,Completion Date,Overall Scale Score\n7,1/5/2026,480\n"
    assert [item["score"] for item in read("diagnostic_math.csv", text)] == [480]
    assert read("diagnostic_ela.csv", text) == []


@pytest.mark.parametrize(("one", "other"), [("ScaledScore", "UnifiedScore"), ("score", "test")])
def test_two_columns_that_could_be_the_score_are_asked_about(read, one, other):
    text = f"student_id,date,{one},{other}\n7,2026-01-05,700,1050\n"
    with pytest.raises(InputError, match=f"--column score={one} or --column score={other}"):
        read("a.csv", text)
    assert [item["score"] for item in read("a.csv", text, f"score={other}")] == [1050]


def test_a_score_that_is_not_recognised_is_said_not_to_be_sent(read, capsys):
    read("a.csv", "student_id,gender,Final Result\n7,F,480\n")
    assert "No test score was sent" in capsys.readouterr().err


def test_a_column_for_each_race_gives_one_dimension_and_no_birth_date(read):
    text = (
        "sourcedId,status,birthDate,Race - Asian,Race - White,Is Hispanic,Multiracial,School\n"
        "1,,2012-01-01,Y,Y,N,Y,north\n2,,2012-01-01,,1,1,,north\n3,tobedeleted,2012-01-01,Y,,,,\n"
    )
    first, second = items = read("a.csv", text)
    assert first["groups"] == {"race": ["Asian", "White"], "ethnicity": "Not Hispanic or Latino"}
    assert second["groups"] == {"race": ["White"], "ethnicity": "Hispanic or Latino"}
    assert first["school_id"] == "north"
    assert "2012" not in json.dumps(items)
    with pytest.raises(InputError, match="never sent"):
        read("a.csv", text, groups=["birthDate"])


def test_finer_race_columns_count_and_other_flags_do_not(read, capsys):
    text = (
        "id,LegalFirstName,LastSurname,Gifted,Hmong,Asian,Yupik,White,Race - Cape Verdean,Bus\n"
        "1,Mai,Vang,Y,Y,N,N,N,N,Y\n2,Jon,Alde,N,N,N,Y,Y,Y,N\n"
    )
    first, second = read("a.csv", text)
    assert (first["groups"], first["names"]) == ({"race": ["Hmong"]}, ["Mai", "Vang"])
    assert second["groups"] == {"race": ["Yupik", "White", "Cape Verdean"]}
    assert "Not taken for races: Gifted, Bus" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["Race (choice={})", "Race [{}]"])
def test_a_forms_boxes_for_race(read, form):
    header = ",".join(map(form.format, ["White", "Karen", "Unknown"]))
    (item,) = read("a.csv", f"id,{header}\n1,Checked,Checked,Checked\n")
    assert item["groups"] == {"race": ["White", "Karen"]}


def test_a_grade_saved_as_a_decimal_is_a_whole_number(read):
    items = read("a.csv", "student_id,grade_level\n1,7.0\n2,K\n3,NA\n")
    assert [(i["groups"]["grade_level"], i["grade_level"]) for i in items] == [
        ("7", "7"),
        ("K", "K"),
    ]


@pytest.mark.parametrize("rounded", ["4.10077E+11", "4,10077E+11", "4.1e+14", "4E+11"])
def test_ids_that_a_spreadsheet_rounded_are_refused(read, tmp_path, rounded):
    text = f"student_id;race;score;rit\n1e+05;a;1;2\n{rounded};b;2;3\n"
    with pytest.raises(InputError, match=r"row 3: a spreadsheet has rounded .*'student_id'"):
        read("a.csv", text)
    with pytest.raises(InputError, match="has rounded"):
        evenhand.audit(
            tmp_path / "a.csv", score="score", reference="rit", by="race", student="student_id"
        )


def test_points_possible_is_not_a_student(tmp_path):
    rows = [f"s{n},{'ab'[n % 2]},{50 + n},{55 + n * 7 % 13}" for n in range(20)]
    reports = []
    for above in ([], ["  Points Possible,,100,100"], ["0,Points\xa0Possible,100,100"]):
        (path := tmp_path / "a.csv").write_text(
            "\n".join(["Student,Class,AI,Test", *above, *rows]), "utf-8"
        )
        reports.append(evenhand.audit(path, score="AI", reference="Test", by="Class"))
    assert reports[0]["agreement"] == reports[1]["agreement"] == reports[2]["agreement"]
    assert sum(reports[1]["dropped"].values()) == 1


ITEMS = {
    name: item_of({"question_id": name, "question": asked, "reference_answer": "It melts."})
    for name, asked in (("q1", "What does ice do in the sun?"), ("q2", "And wax?"))
}


@pytest.mark.parametrize(
    ("header", "blank", "named"),
    [
        ("Response 1,Response 2", "-", {}),
        ("1. What does ice do in the sun?,And wax?", "", {}),
        ("Ice,Wax", "", {"q1": "Ice", "q2": "Wax"}),
    ],
)
def test_a_quiz_with_a_column_for_each_question(tmp_path, header, blank, named):
    (path := tmp_path / "a.csv").write_text(f"Name,Email,{header}\nNoor,n@x.org,melts,{blank}\n")
    sheet = Sheet.read(path, ITEMS, None, named)
    assert [(row.answer_id, row.question_id, row.answer, row.names) for row in sheet.rows] == [
        ("n@x.org:q1", "q1", "melts", ("Noor",)),
        ("n@x.org:q2", "q2", "", ("Noor",)),
    ]
    results = [AnswerAssessment(status="unscored", reason=why, explanation=why) for why in "ab"]
    sheet.write(tmp_path / "out.csv", results)
    (written,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (written["explanation q1"], written["explanation q2"]) == ("a", "b")


def test_a_question_number_saved_as_a_decimal_finds_its_item(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,question_id,answer\n7.0,1.0,a\n8.0,2.0,b\n")
    rows = Sheet.read(path, {"1": ITEMS["q1"], "2.0": ITEMS["q2"]}, None).rows
    assert [(row.answer_id, row.question_id) for row in rows] == [("7", "1"), ("8", "2.0")]


SURVEY = "EndDate,ResponseId,Q2,Q7\nEnd Date,Response ID,What does ice do in the sun?,And wax?\n"
CODES = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4)) + "\n"
MONKEY = (
    "Collector,Respondent ID,What does ice do in the sun?,And wax?\n"
    ",,Open-Ended Response,Open-Ended Response\n"
)


@pytest.mark.parametrize("header", [SURVEY + CODES, SURVEY, MONKEY])
def test_a_surveys_header_rows_are_not_students(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}5,R_1,melts,drips\n")
    rows = Sheet.read(path, ITEMS, None).rows
    assert [(row.answer_id, row.answer) for row in rows] == [
        ("R_1:q1", "melts"),
        ("R_1:q2", "drips"),
    ]


def test_a_surveys_column_answers_to_its_wording(read):
    (item,) = read(
        "a.csv",
        f"EndDate,ResponseId,Q1,Q2\nEnd Date,Response ID,Student ID,Gender\n{CODES}5,R,u7,F",
    )
    assert (item["student_id"], item["groups"]) == ("u7", {"gender": "F"})


def test_a_first_row_of_ticked_boxes_is_no_header(read):
    items = read("a.csv", "Asian,White,id\nAsian,,1\n,White,2\nAsian,White,3\n")
    assert [item["student_id"] for item in items] == ["1", "2", "3"]


def test_a_dry_run_counts_and_prices_with_no_server(tmp_path):
    events = [session(), session("s2", discipline="art"), {"type": "test.scored"}]
    path = write_lines(tmp_path / "a.jsonl", events)
    done = CliRunner().invoke(app, ["send", str(path), "--dry-run", "--model", "gpt-4o-mini"])
    assert "2 accepted, 1 ineligible, 1 rejected" in done.stdout
    assert "calls to gpt-4o-mini" in done.stdout
    assert "$0.00" in done.stdout
    assert "event 3" in str(done.exception)
