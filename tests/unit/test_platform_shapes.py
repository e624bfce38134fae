import base64
import json

import pytest

from evenhand.errors import InputError
from evenhand_ingest.eligibility import is_watched
from evenhand_ingest.envelope import event_of, typed_by
from evenhand_ingest.turns import OTHER_PARTS, left_out_of, parse_transcript, turns_of
from tests.support.events import scored, session


def said(item):
    return [(turn.role, turn.text) for turn in turns_of(event_of(item))]


def test_a_chat_apis_messages_give_only_what_the_two_people_wrote():
    picture = {"type": "image_url", "image_url": {"url": "https://example.org/a.png"}}
    messages = [
        {"role": "developer", "content": "Be kind."},
        {"role": "assistant", "content": "Halve 18."},
        {"role": "user", "content": [{"type": "input_text", "text": "18 / 2"}, picture, "so 9"]},
        {"role": "assistant", "tool_calls": [{"id": "c"}]},
        {"role": "tool", "content": "9"},
        {"role": "user", "content": [{"type": "tool_result", "content": "9"}]},
        {"role": "model", "parts": [{"text": "Yes."}]},
    ]
    item = session(messages=messages)
    assert said(item) == [("tutor", "Halve 18."), ("student", "18 / 2\nso 9"), ("tutor", "Yes.")]
    assert left_out_of(event_of(item))[OTHER_PARTS] == 2


def test_words_under_an_unknown_field_are_not_read_as_silence():
    with pytest.raises(InputError, match=r"messages\.0: a message needs `text` or `content`"):
        event_of(session(messages=[{"role": "user", "words": "9"}]))


@pytest.mark.parametrize(
    ("label", "role"),
    [
        ("Tutor 2", "tutor"),
        ("TUTORA", "tutor"),
        ("Student B", "student"),
        ("student_1", "student"),
        ("Estudiante", "student"),
    ],
)
def test_a_speakers_label_means_the_same_in_messages_and_in_a_transcript(label, role):
    assert said(session(messages=[{"role": label, "text": "7"}])) == [(role, "7")]
    assert [(t.role, t.text) for t in parse_transcript(f"{label}: 7")] == [(role, "7")]


@pytest.mark.parametrize("name", ["Matemáticas", "maths", "Math K-12", "satMath", "Álgebra"])
def test_math_by_any_name(name):
    assert is_watched(name, "math")
    assert not is_watched(name, "reading")


@pytest.mark.parametrize(
    "about", [{"type": "science", "subTopic": "physicsOne"}, {"topicName": "science"}]
)
def test_upchieves_server_shapes_keep_their_discipline_names_and_voice(about):
    item = {
        "_id": "s1",
        "student": {"id": "7", "firstName": "Noor"},
        "messages": [
            {"user": "7", "type": "voice", "contents": "rec-1", "transcript": "nine"},
            {"user": "7", "contents": "0191c2aa-7b1e-7c3d-9f00-5a6b7c8d9e0f"},
            {"user": "v", "contents": "Yes"},
        ],
        **about,
    }
    event = event_of(item)
    assert (event.discipline, event.names, left_out_of(event)[OTHER_PARTS]) == (
        "science",
        ["Noor"],
        1,
    )
    assert said(item) == [("student", "nine"), ("tutor", "Yes")]


def test_every_mode_of_a_cloud_event_is_the_same_event():
    data = {k: v for k, v in scored("u1", 900).items() if k != "type"}
    envelope = {"specversion": "1.0", "type": "org.example.test.scored.v1"}
    encoded = base64.b64encode(json.dumps(data).encode()).decode()
    forms = [envelope | {"data": data}, envelope | {"data_base64": encoded}]
    forms += typed_by({"Ce-Type": "org.example.test.scored"}, [data])
    assert [event_of(form) for form in forms] == [event_of(scored("u1", 900))] * 3
    with pytest.raises(InputError, match="data_base64"):
        event_of(envelope | {"data_base64": "not base 64"})
