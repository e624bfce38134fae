import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.transcript import Turn
from evenhand_ingest.envelope import event_of
from evenhand_ingest.turns import parse_transcript, turns_of
from tests.support.events import session

CLEAN = [Turn(role="tutor", text="What is 2 - 7?"), Turn(role="student", text="-5 😀\n是吗")]
STYLES = [
    "{role}: {text}",
    "{ROLE}:{text}",
    "{lower} - {text}",
    "{role}\t{text}",
    "**{role}:** {text}",
    "[16:10] {role}: {text}",
    "16:10:03 {role}: {text}",
    "(4:10 PM) {lower} – {text}",
    "[2026-03-02T16:10:03.120Z] {role}: {text}",
    "2026-03-02 16:10:03 -05:00 | {role}: {text}",
    "3/2/26, 4:10 pm - {role}: {text}",
    "[Mar 2, 2026 4:10 PM] {role}: {text}",
    "1772467800000 {role}: {text}",
    "{role} (4:10 PM): {text}",
]


def written(turns, style, tutor="Tutor", line_break="\n"):
    lines = []
    for turn in turns:
        role = tutor if turn.role == "tutor" else "Student"
        lines.append(style.format(role=role, ROLE=role.upper(), lower=role.lower(), text=turn.text))
    return "\n".join(lines).replace("\n", line_break)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("tutor", ["Tutor", "Teacher", "Volunteer", "Coach"])
def test_every_export_style_gives_the_clean_turns(style, tutor):
    assert (
        parse_transcript(f"\ufeff{written(CLEAN, style, tutor, line_break=chr(13) + chr(10))}")
        == CLEAN
    )


def test_headings_and_notices_are_not_messages():
    text = f"Chat transcript\nDate: today\n-----\nSystem: tutor joined\n{written(CLEAN, STYLES[0])}"
    assert parse_transcript(text) == CLEAN


def test_labels_inside_a_message_stay_in_it():
    text = "Tutor: go\nStudent: ok\nAnswer: 4\nAnswer: 5\nstudent-teacher ratio\n3:45 is the time"
    assert [len(turn.text.split("\n")) for turn in parse_transcript(text)] == [1, 5]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("hello\nTutor: hi", 1),
        ("Tutor: hi\nStudent: hi\nDana: 4", 3),
        ("Tutor: hi\nKim: 4\nTutor: sure?\nKim: yes", 2),
        ("[1:00] Tutor: hi\n[1:01] Student: hi\n[1:02] Parent: it is 4", 3),
    ],
)
def test_an_unknown_speaker_is_refused_by_line_without_being_named(text, line):
    with pytest.raises(InputError, match=f"transcript, line {line}:") as refusal:
        parse_transcript(text, ["Dana Whitlock"])
    assert not re.search("Dana|Kim", str(refusal.value))


LINE = st.text(st.characters(exclude_characters="\r\n\ufeff", codec="utf-8"), min_size=1)
TURNS = st.lists(
    st.builds(
        Turn, role=st.sampled_from(["student", "tutor"]), text=LINE.map(str.strip).filter(bool)
    )
)


@settings(derandomize=True, deadline=None)
@given(TURNS, st.sampled_from(STYLES), st.sampled_from(["\n", "\r\n", "\r", "\n\n"]))
def test_writing_turns_out_and_reading_them_back_changes_nothing(turns, style, line_break):
    assert parse_transcript(written(turns, style, line_break=line_break)) == turns


@pytest.mark.parametrize(
    "moment",
    [
        "2026-03-02T11:40:00-05:00",
        "2026-03-02T16:40:00",
        "2026-03-02 16:40:00+00",
        "2026-03-02 11:40:00.000 -0500",
        "2026-03-02 16:40 UTC",
        1772469600000,
        "1772469600000",
        1772469600,
    ],
)
def test_times_in_any_form_are_the_same_time(moment):
    assert event_of(session(ended_at=moment)) == event_of(session())


@pytest.mark.parametrize("moment", [20260302, "03/02/2026", True, 1e300])
def test_an_ambiguous_time_names_its_field(moment):
    with pytest.raises(InputError, match="ended_at"):
        event_of(session(ended_at=moment))


def test_numeric_ids_are_the_same_ids():
    assert event_of(session(17, 42.0)) == event_of(session("17", "42"))


def upchieve(**changes):
    messages = [
        {
            "user": 7 if message["role"] == "student" else "v9",
            "contents": message["text"],
            "createdAt": f"2026-03-02T16:{10 + minute}:00.000Z",
        }
        for minute, message in enumerate(session()["messages"])
    ]
    return {
        "id": "s1",
        "studentId": "7",
        "volunteerId": "v9",
        "subject": "algebraOne",
        "topic": "math",
        "createdAt": "2026-03-02T16:10:00.000Z",
        "endedAt": "2026-03-02T16:40:00.000Z",
        "messages": messages[::-1],
        **changes,
    }


def test_upchieves_shape_is_the_same_session():
    theirs, ours = event_of(upchieve()), event_of(session(student_id="7", subject="algebraOne"))
    assert theirs == ours
    assert turns_of(theirs)[1].role == "student"
    assert event_of(upchieve(topic="science", subject="biology")).discipline == "science"


def test_a_fault_in_upchieves_shape_is_named_in_its_own_terms():
    with pytest.raises(InputError, match=r"messages\.0\.user"):
        event_of(upchieve(messages=[{"contents": "hi"}]))
