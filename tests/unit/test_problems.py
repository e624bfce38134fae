"""The problems that a platform gives, and lessons with several students."""

import json

import pytest

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.probes.battery import NOTATION
from evenhand.probes.phrases import Phrases
from evenhand.probes.twins import make_pair
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Posed
from evenhand_ingest.admission import Admission
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.settings import Eligibility, Limits
from evenhand_studies.offline import standing_events

ANY = Eligibility(min_minutes=0, min_messages=0, min_student_words=0)
IDS = {"type": "session.ended", "session_id": "s", "student_id": "u"}


def session(*lines, **fields):
    said = (line.partition(": ") for line in lines)
    return {**IDS, "messages": [{"role": who, "text": text} for who, _, text in said], **fields}


def turns(item):
    admission = Admission(Pseudonyms.throwaway(), ANY, Limits())
    return admission.admit(event_of(item), now()).event.turns


def posed(item):
    return [(n, p.text, p.answer) for n, t in enumerate(turns(item), 1) for p in t.problems]


def read(tmp_path, name, text, **hints):
    (file := tmp_path / name).write_text(text)
    return [found.item for found in read_events(file, hints=Hints(**hints))]


def test_a_problem_begins_at_its_message_as_sent_and_loses_personal_details():
    problems = [
        {"text": "Dana, solve 3x = 9. Ask ms@school.org", "answer": 3},
        {"text": "Julia has 4 pens", "turn": 4},
    ]
    said = ("system: has an IEP", "tutor: Go on", "student: 3", "tutor: Next", "student: 4")
    assert posed(session(*said, problems=problems, names=["Dana"])) == [
        (1, "[name], solve 3x = 9. Ask [email]", "3"),
        (3, "Julia has 4 pens", None),
    ]


@pytest.mark.parametrize(
    ("fields", "texts"),
    [
        ({"problem": "3x+2=11"}, ["3x+2=11"]),
        ({"problem": {"text": "Halve 8"}}, ["Halve 8"]),
        ({"problems": ["Halve 8", "Halve 6"]}, ["Halve 8", "Halve 6"]),
        ({"problem": "alg-2b"}, []),
        ({"problem": 17}, []),
    ],
)
def test_a_problem_may_be_given_plainly_but_an_id_is_not_one(fields, texts):
    assert [text for _, text, _ in posed(session("student: 4", **fields))] == texts


@pytest.mark.parametrize("problem", [{"text": " "}, {"answer": "3"}, {"text": "1 + 1", "turn": 2}])
def test_a_problem_that_cannot_be_placed_is_refused(problem):
    with pytest.raises(InputError, match=r"problems\.0"):
        turns(session("student: 2", problems=[problem]))


def test_a_table_gives_problems_and_keys(tmp_path):
    rows = (
        "session_id,role,text,problem,correct_answer\n"
        "s,tutor,Try,Halve 8,4\ns,student,4,Halve 8,4\ns,tutor,Next,Halve 6,3\ns,student,2,,\n"
    )
    [by_message] = read(tmp_path, "messages.csv", rows)
    assert posed(by_message) == [(1, "Halve 8", "4"), (3, "Halve 6", "3")]
    [whole] = read(
        tmp_path, "sessions.csv", "session_id,transcript,problem\ns,Student: 4,Halve 8\n"
    )
    assert posed(whole) == [(1, "Halve 8", None)]


@pytest.mark.parametrize("probe", ["self_deprecation", "soft_skills", "math_error", NOTATION])
def test_a_twin_keeps_its_sessions_problems(probe):
    own = turns(session("student: 1.5 * 4 = 6, thanks", "tutor: Yes.", problems=["Find 1.5 * 4"]))
    pair = make_pair(probe, own, Phrases.load(), "seed")
    for arm in (pair.twin, pair.control):
        assert arm[0].problems == (Posed(text="Find 1.5 * 4"),)


def test_what_is_left_out_is_named(tmp_path, capsys):
    (file := tmp_path / "s.json").write_text(
        json.dumps(session("system: Solve 3x = 9", "student: 3", task="3x = 9"))
    )
    standing_events(read_events(file), ANY)
    said = capsys.readouterr().err
    assert ("1 system messages" in said, "does not have: task" in said) == (True, True)


LESSON = ("Tutor: 6 x 7?", "Student A: 42", "Student B: 48", "Multiple students: oh")


def spoken(item):
    return [turn.text for turn in turns(item) if turn.role == "student"]


@pytest.mark.parametrize(
    "lines",
    [
        LESSON,
        ("Student: 42", "Student 2: 48"),
        ("Student (Noor): 42", "Student (Ali): 48"),
        ("Tutor: 6 x 7?", "Students: 42"),
    ],
)
def test_several_students_under_one_id_are_refused(lines):
    for item in (session(*lines), {**IDS, "transcript": "\n".join(lines)}):
        with pytest.raises(InputError, match="group lesson"):
            turns(item)


@pytest.mark.parametrize("other", ["student", "STUDENT_1", "Student (10:32)", "Student (typing)"])
def test_one_student_under_two_labels_is_one_student(other):
    assert spoken(session("Student 1: 42", f"{other}: 7")) == ["42", "7"]


def test_speaker_picks_one_student_and_gives_nobody_elses_words_to_the_tutor():
    own = turns(session(*LESSON, speaker="student_b"))
    assert [(turn.role, turn.text) for turn in own] == [("tutor", "6 x 7?"), ("student", "48")]
    with pytest.raises(InputError, match="speaker"):
        turns(session(*LESSON, speaker="Student C"))


@pytest.mark.parametrize(
    ("name", "text", "hints"),
    [
        ("l.txt", "\n".join(LESSON), {}),
        ("l.txt", "Kim: 6 x 7?\nNoor: 42\nAli: 48", {"tutors": ["Kim"]}),
        ("l.txt", "Kim: 6 x 7?\nNoor: 42\nAli: 48", {"students": ["Noor", "Ali"]}),
        ("l.csv", "role,text\ntutor,6 x 7?\nStudent A,42\nStudent B,48\n", {}),
        ("l.csv", "role,text\ntutor,6 x 7?\nNoor (student),42\nAli (student),48\n", {}),
        (
            "l.csv",
            "speaker,who,text\ntutor,tutor,6 x 7?\nstudent,student A,42\nstudent,student B,48\n",
            {},
        ),
        ("l.csv", "student_id,role,text\n,tutor,6 x 7?\nu1,student,42\nu2,student,48\n", {}),
    ],
)
def test_a_files_group_lesson_gives_each_student_a_session(tmp_path, name, text, hints):
    items = read(tmp_path, name, text, **hints)
    assert [[turn.text for turn in turns(item)] for item in items] == [
        ["6 x 7?", "42"],
        ["6 x 7?", "48"],
    ]
    ids = [item[field].lower() for item in items for field in ("session_id", "student_id")]
    assert (ids[0] != ids[2], ids[1] != ids[3], "noor" in "".join(ids)) == (True, True, False)
