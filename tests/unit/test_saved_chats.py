"""No line of a saved chat vanishes, moves, or passes to another speaker. Every chat is made up."""

import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.turns import turns_of
from tests.support.properties import SEEDED

TUTORS = ["Imre Halasz", "Amy Zu", "Mr. Halasz (he/him)", "Zoë O'Neil", "+44 7700 900123", "王老师"]
STUDENTS = [
    "Noor Bell",
    "6C Noor Bell",
    "🌸 Noor",
    "noor bell",
    "Noor's iPad",
    "Bell, Noor",
    "Noor?",
]
WORDS = ["x < 4", "3:4", "12:30", "1,500", "-7", '"so"', "½", "it's", "=", "to", "From", "3/4/26"]
MORE = [
    "",
    "",
    "\nStep 2: halve it.",
    "\n12:30 is when.",
    "\n3: 4.",
    "\nCheck: 6 x 7 = 42.",
    "\nx: 4.",
    "\nWidth: 5.",
]
SAID = st.builds(
    lambda words, more: f"{' '.join(words)}.{more}",
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=6),
    st.sampled_from(MORE),
)
LINES = {
    "zoom": "16:{m:02}:00 From  {who}  to  Everyone:\n\t{reply}{text}",
    "zoom, dated": "2026-03-14 16:{m:02}:00 From {who} to Everyone:\n\t{reply}\n\n{text}\n",
    "zoom, recorded": "00:{m:02}:00\t{who}:\t{reply}{text}",
    "zoom in spanish": "16:{m:02}:00 De {who} para Noor Bell(Mensaje directo):\n\t{text}",
    "zoom's window": "{who} to Noor Bell (Direct Message)  4:{m:02} PM\n{text}",
    "zoom's captions": "[{who}] 16:{m:02}:00\n{text}\n",
    "android": "3/14/26, 4:{m:02}\u202fPM - {who}: {text}",
    "android in spanish": "14/3/2026 4:{m:02} p.\xa0m. - {who}: {text}",
    "iphone": "\u200e[14.03.26, 16:{m:02}:00] {who}: {text}",
    "copied from the web": "[4:{m:02} PM, 3/14/2026] {who}: {text}",
    "clock first": "[16:{m:02}] {who}: {text}",
    "name first": "{who} (4:{m:02} PM): {text}",
    "name above": "{who}   {m}:03\n{text}\n",
    "date above": "[3/14/2026 4:{m:02} PM] {who}\n{text}\n",
}
UNORDERED = {
    "names alone": ("", "{who}: {text}"),
    "vtt": ("WEBVTT\n\n", "00:{n:02}:00.000 --> 00:{n:02}:05.000\n{who}: {text}\n"),
    "voices": ("WEBVTT\n\n", "00:{n:02}:00.000 --> 00:{n:02}:05.000\n<v {who}>{text}</v>\n"),
    "srt": ("", "1{n}\n00:{n:02}:00,000 --> 00:{n:02}:05,000\n{who}: {text}\n"),
    "sbv": ("", "00:{n:02}:00.000,00:{n:02}:05.000\n{who}: {text}\n"),
}


@st.composite
def chats(draw):
    """Three messages share each minute, and the student may be renamed at any of them."""
    tutor, chat = draw(st.sampled_from(TUTORS)), []
    roles = ["tutor", "student"] * 2 + draw(
        st.lists(st.sampled_from(["tutor", "student"]), max_size=5)
    )
    for n, role in enumerate(roles):
        who = tutor if role == "tutor" else draw(st.sampled_from(STUDENTS))
        quoted = chat[-1]["text"] if chat and draw(st.booleans()) else ""
        quoted = f"{quoted[:20]}..." if len(quoted) > 20 else quoted
        reply = quoted and f'Replying to "{quoted}" '
        chat.append(
            {"n": n, "m": 10 + n // 3, "role": role, "who": who, "reply": reply, "text": draw(SAID)}
        )
    return chat


def written(chat, form):
    if form == "table":
        rows = [(f"2026-03-14 16:{said['m']}", said["who"], said["text"]) for said in chat]
        csv.writer(text := io.StringIO()).writerows([("time", "speaker", "text"), *rows])
        return text.getvalue()
    if form == "json":
        said = [{"role": s["who"], "text": s["text"], "ts": 1773504000 + 60 * s["m"]} for s in chat]
        return json.dumps({"messages": said})
    opening, line = UNORDERED.get(form) or ("", LINES[form])
    return opening + "\n".join(line.format(**said) for said in chat)


def read(text, name="lesson.txt", **hints):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(text, encoding="utf-8")
        (found,) = read_events(path, hints=Hints(**hints or {"students": ["Noor"]}))
    return found.item


def turns(item):
    return [(turn.role, " ".join(turn.text.split())) for turn in turns_of(event_of(item))]


@pytest.mark.parametrize("form", [*LINES, *UNORDERED, "table", "json"])
@settings(SEEDED, max_examples=40)
@given(chat=chats(), newest_first=st.booleans())
def test_a_chat_is_read_back_as_it_was_held(form, chat, newest_first):
    saved = chat[::-1] if newest_first and form not in UNORDERED else chat
    item = read(written(saved, form), "lesson.csv" if form == "table" else "lesson.txt")
    assert turns(item) == [(said["role"], " ".join(said["text"].split())) for said in chat]


TALK = [("tutor", "5 + 8?"), ("student", "13")]
ANDROID = """3/14/26, 4:00 PM - Messages and calls are end-to-end encrypted.
3/14/26, 4:01 PM - Imre changed the subject to "Week 2: sums"
3/14/26, 4:10 PM - Imre: 5 + 8?
3/14/26, 4:11 PM - Noor: <Media omitted>
3/14/26, 4:12 PM - Noor: This message was deleted
3/14/26, 4:30 PM - Noor: 13 <This message was edited>
"""
IPHONE = """[14/03/2026, 16:00:00] Sums: \u200eImre added you
[14/03/2026, 16:10:00] Imre: 5 + 8?
\u200e[14/03/2026, 16:11:00] Noor: \u200eimage omitted
[14/03/2026, 16:12:00] Noor: \u200eThis message was deleted.
[14/03/2026, 16:13:00] Noor: Liked “5 + 8?”
[14/03/2026, 16:30:00] ~\u202fNoor: 13
"""


@pytest.mark.parametrize("text", [ANDROID, IPHONE])
def test_a_messengers_notices_are_counted_and_are_nobodys_words(text, capsys):
    item = read(text)
    assert (turns(item), item["names"]) == (TALK, ["Imre", "Noor"])
    assert (item["started_at"][:16], item["ended_at"][11:16]) == ("2026-03-14T16:10", "16:30")
    assert "left out 4 notices" in capsys.readouterr().err


def test_a_no_break_space_makes_no_second_speaker():
    text = "Imre Kis: 5 + 8?\nNoor: 13\nImre\xa0Kis: Yes"
    assert read(text)["names"] == ["Imre Kis", "Noor"]


def test_a_date_that_could_be_two_is_not_guessed():
    text = ANDROID.replace("3/14/", "3/4/")
    assert (read(text)["minutes"], "ended_at" in read(text)) == (20, False)
    assert read(text, students=["Noor"], day_first=True)["ended_at"].startswith("2026-04-03")


def test_a_line_that_has_no_place_is_named(capsys):
    assert turns(read("7 + 7 is 14\nImre: 5 + 8?\nNoor:13\nNoor: 13")) == [*TALK, TALK[1]]
    assert "on line 1" in capsys.readouterr().err
    with pytest.raises(InputError, match="line 6 is in no cue"):
        read("WEBVTT\n\n00:01.000 --> 00:02.000\nImre: 5 + 8?\n\nNoor: 13\n")


@pytest.mark.parametrize("cue", ["<v Imre>5 + 8?</v><v Noor>13</v>", "<v Imre>5 + 8?\n<v Noor>13"])
def test_two_people_may_share_a_cue(cue):
    assert turns(read(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{cue}\n")) == TALK


def test_a_cue_that_goes_on_with_a_colon_names_nobody():
    said = ["Imre: 5 + 8?", "007: hm.", "the sum is: 13"]
    cues = (f"00:{n}1.000 --> 00:{n}2.000\n{text}\n" for n, text in enumerate(said))
    item = read("\n".join(["WEBVTT\n", *cues]), tutors=["Imre"])
    assert turns(item) == [TALK[0], ("student", "hm."), ("student", "the sum is: 13")]


def test_the_student_is_told_from_others_of_that_name():
    with pytest.raises(InputError, match="could be 'Noor Bell' or 'Noor Amin'"):
        read("Imre: 5 + 8?\nNoor Bell: 13\nNoor Amin: 12")
    text = "Imre: 5 + 8?\nNoor Bell: 13\nNoor's Mum: 12\nNoor: 13"
    assert turns(read(text, students=["Noor Bell"], tutors=["Imre"])) == [*TALK, TALK[1]]
    assert (
        turns(read("Imre: 5 + 8?\nNoor Bell: 13\n6C Noor Bell: 13", tutors=["Imre"]))[2] == TALK[1]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "[16:12] Student: 13\n[16:10] Tutor: 5 + 8?"),
        ("a.txt", "[23:58] Tutor: 5 + 8?\n[00:01] Student: 13"),
        ("a.txt", "[12:58] Tutor: 5 + 8?\n[1:01] Student: 13"),
        ("a.csv", "time,role,text\n4:12 PM,student,13\n4:10 PM,tutor,5 + 8?"),
        ("a.csv", "time,role,text\n00:12:00,student,13\n00:10:00,tutor,5 + 8?"),
    ],
)
def test_times_with_no_date_show_which_way_a_chat_runs(name, text):
    assert turns(read(text, name, students=[])) == TALK


def test_a_table_that_was_sorted_newest_first_goes_by_its_message_ids():
    text = (
        "message_id,time,role,text\n3,2026-03-14 16:12,tutor,Yes\n"
        "1,2026-03-14 16:10,tutor,5 + 8?\n2,2026-03-14 16:10,student,13\n"
    )
    assert turns(read(text, "a.csv", students=[])) == [*TALK, ("tutor", "Yes")]


@pytest.mark.parametrize("lines", [[0], [1], [0, 1]])
def test_a_terminals_colours_hide_no_line(lines):
    def coloured(*said):
        return "\n".join(f"\x1b[1;32m{x}\x1b[0m" if n in lines else x for n, x in enumerate(said))

    saved = coloured("3/14/26, 4:10 PM - Imre: 5 + 8?", "3/14/26, 4:11 PM - Noor: 13")
    sent = {"type": "session.ended", "session_id": "s", "student_id": "u"}
    assert turns(read(saved)) == TALK
    assert turns(sent | {"transcript": coloured("Tutor: 5 + 8?", "Student: 13")}) == TALK
