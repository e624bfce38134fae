"""Whatever form a conversation is exported in, the same turns come out, or a clear refusal."""

import base64
import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_ingest.admission import Admission
from evenhand_ingest.boards.arrival import Images
from evenhand_ingest.envelope import event_of, ids_in
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.settings import Eligibility, Limits, WhiteboardSettings
from evenhand_ingest.speaker_roles import ROLES, role_word
from evenhand_ingest.turns import turns_of
from tests.support.boards import part, picture
from tests.support.events import session
from tests.support.properties import SEEDED, damaged, json_values, spoilt

NAMES = {"student": "Noor Quill", "tutor": "Tobias Reed"}
HINTS = Hints(students=["Noor"])
SEEING = WhiteboardSettings(vision_model="any")
ADMISSION = Admission(Pseudonyms("made up"), Eligibility(), Limits(), whiteboards=SEEING)
WORDS = ("x < 4", "y > 2", "3:4", "12:30", "1,500", "-7", "a&b", '"so"', "½", "it's", "=", "é", "0")
SAID = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(lambda w: f"{' '.join(w)}.")
CHATS = st.lists(st.tuples(st.sampled_from(list(NAMES)), SAID), max_size=4).map(
    lambda more: [("tutor", "Hello."), ("student", "Hi."), *more]
)


def vtt(chat, cue):
    cues = (
        f"00:0{n}:00.000 --> 00:0{n}:05.000\n{cue.format(NAMES[role], text)}\n"
        for n, (role, text) in enumerate(chat)
    )
    return "\n".join(["WEBVTT\n", *cues])


def lines(chat, line):
    return "\n".join(line.format(n, NAMES[role], text) for n, (role, text) in enumerate(chat))


def table(chat):
    rows = [(f"00:0{n}:00", NAMES[role], text) for n, (role, text) in enumerate(chat)]
    csv.writer(written := io.StringIO()).writerows([("time", "speaker", "text"), *rows])
    return written.getvalue()


def chat_api(chat):
    roles = {"student": "user", "tutor": "assistant"}
    said = [{"role": roles[role], "content": [{"type": "text", "text": t}]} for role, t in chat]
    return {"id": "s1", "messages": said}


def named(chat):
    return {"names": [], "messages": [{"role": NAMES[role], "text": text} for role, text in chat]}


def upchieve(chat):
    said = [
        {"user": role, "contents": text, "createdAt": f"2026-03-02T16:0{n}:00Z"}
        for n, (role, text) in enumerate(chat)
    ]
    return {"_id": "s1", "student": {"_id": "student", "firstName": "Noor"}, "messages": said[::-1]}


def rows(chat):
    return [{"session_id": "s1", "speaker": NAMES[role], "text": text} for role, text in chat]


def wrapped(chat):
    said = [{"role": role, "text": text} for role, text in chat]
    return {"specversion": "1.0", "type": "org.x.session.ended", "data": session(messages=said)}


TEXTS = {
    "zoom.vtt": lambda chat: vtt(chat, "{}: {}"),
    "teams.vtt": lambda chat: vtt(chat, "<v {}>{}</v>"),
    "saved_chat.txt": lambda chat: lines(chat, "16:0{}:00 From {} to Everyone:\n\t{}"),
    "old_chat.txt": lambda chat: lines(chat, "16:0{}:00\t{}:\t{}"),
    "named.txt": lambda chat: lines(chat, "{1}: {2}"),
    "messages.csv": table,
}
OBJECTS = (chat_api, named, upchieve, rows, wrapped)
FILES = TEXTS | {f"{f.__name__}.json": lambda chat, f=f: json.dumps(f(chat)) for f in OBJECTS}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")

    def events(name, text):
        (file := folder / name).write_bytes(text.encode(errors="surrogatepass"))
        return [event_of(found.item) for found in read_events(file, hints=HINTS)]

    return events


@SEEDED
@given(st.sampled_from(sorted(FILES)), CHATS)
def test_each_form_gives_back_the_turns_that_were_written(read, name, chat):
    (event,) = read(name, FILES[name](chat))
    assert [(turn.role, turn.text) for turn in turns_of(event)] == chat


@SEEDED
@given(st.sampled_from(sorted(TEXTS)), CHATS, st.data())
def test_a_damaged_file_is_read_or_refused(read, name, chat, data):
    with suppress(InputError):
        for event in read(name, data.draw(damaged(TEXTS[name](chat)))):
            ADMISSION.admit(event, now()).event.model_dump_json()


@SEEDED
@given(st.sampled_from(OBJECTS), CHATS, st.data())
def test_an_export_with_a_wrong_value_is_read_or_refused(read, form, chat, data):
    item = data.draw(spoilt(form(chat), json_values()))
    assert all(found is None or 0 < len(found) <= 200 for found in ids_in(item))
    with suppress(InputError):
        for event in read("export.json", json.dumps(item)):
            ADMISSION.admit(event, now()).event.model_dump_json()


@SEEDED
@given(
    st.sampled_from(sorted(ROLES)),
    st.sampled_from((str.upper, str.title, str)),
    st.sampled_from(("{}", " {} ", "{} 2", "{}_12", "{} B:", "multiple {}s", "{} #3")),
)
def test_a_speaker_keeps_their_side_however_the_label_is_dressed(word, cased, dress):
    assert ROLES[role_word(dress.format(cased(word)))] == ROLES[word]


def image_parts(image):
    data, safe = base64.b64encode(image).decode(), base64.urlsafe_b64encode(image).decode()
    return [
        part(image),
        {"type": "input_image", "image_url": part(image)["image_url"]["url"]},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        {"inlineData": {"mimeType": "image/png", "data": safe.rstrip("=")}},
    ]


def drawn(*parts):
    return event_of(session(messages=[{"role": "student", "content": list(parts)}]))


@settings(SEEDED, max_examples=20)
@given(st.tuples(st.integers(1, 40), st.integers(1, 40)), SAID)
def test_every_providers_image_part_gives_the_same_pixels(size, words):
    image = picture(words, size)
    boards = Images.of(drawn(*image_parts(image)), SEEING).boards
    pixels = [Image.open(io.BytesIO(b)).tobytes() for b in (image, *(b.image for b in boards))]
    assert pixels == [pixels[0]] * 5


@SEEDED
@given(st.sampled_from(("PNG", "JPEG", "GIF", "WEBP")), st.data())
def test_a_damaged_image_is_cleaned_or_unreadable_or_refused(kind, data):
    image = bytearray(picture(size=(16, 16), kind=kind))
    for place in data.draw(st.lists(st.integers(0, len(image) - 1), min_size=1, max_size=3)):
        image[place] = data.draw(st.integers(0, 255))
    small = SEEING.model_copy(update={"max_image_pixels": 10_000})
    with suppress(InputError):
        (board,) = Images.of(drawn(part(bytes(image))), small).boards
        assert board.image is None or Image.open(io.BytesIO(board.image)).mode == "RGB"


@SEEDED
@given(st.sampled_from(image_parts(picture())).flatmap(lambda p: spoilt(p, json_values())))
def test_a_part_with_a_wrong_value_is_read_or_refused(wrong):
    with suppress(InputError):
        assert ADMISSION.admit(drawn(wrong), now()).event.model_dump_json()
