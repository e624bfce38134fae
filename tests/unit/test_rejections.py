import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand_ingest.envelope import event_of
from tests.support.events import described, scored, session
from tests.support.properties import SEEDED, json_values, spoilt

INTERNALS = re.compile(
    r"[\[\]]|function-|constrained-|after validation|instance of|Input should|Value error"
    r"|dictionary|\b(str|bool|int|ChatMessage|Part|_\w+(?<!_id))\b"
)
UPCHIEVE = {"id": "s", "studentId": "u", "messages": [{"user": "u", "contents": "hi"}]}
PARTS = [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]
SOUND = [
    session(messages=PARTS, names=["Dana"]),
    described("u1", race=["Black"], gender="female"),
    scored("u1", 900),
    UPCHIEVE,
]


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (described("u1", race=list("x" * 21)), "groups.race: may have 20 items at most"),
        (described("u1", **{f"g{n}": "x" for n in range(51)}), "groups: may have 50 items at most"),
        (described("u1", race="x" * 201), "groups.race: may have 200 characters at most"),
        (described("u1", race=["a", {}]), "groups.race.1: should be text"),
        (described("u1", race={}), "groups.race: should be a list, or text, or true or false"),
        (described("u1", **{"x" * 201: "a"}), "groups: a name may have 200 characters at most"),
        (session(messages=["hi"]), "messages.0: should be an object"),
        (session(messages=[{"text": "hi"}]), "messages.0.role: is required"),
        (
            session(messages=[{"role": "user", "content": [{"text": []}]}]),
            "messages.0.content.0.text: should be text",
        ),
        (session(student_id=" "), "student_id: should not be empty"),
        (session(revision=-1), "revision: should be greater than or equal to 0"),
        (UPCHIEVE | {"messages": [7]}, "messages.0: should be an object"),
    ],
)
def test_a_rejection_names_the_field_and_the_cause(event, reason):
    with pytest.raises(InputError) as rejected:
        event_of(event)
    assert str(rejected.value) == reason


@settings(SEEDED, max_examples=120)
@given(st.sampled_from(SOUND).flatmap(lambda event: spoilt(event, json_values(keys="ab"))))
def test_no_rejection_shows_how_it_was_checked(event):
    try:
        event_of(event)
    except InputError as error:
        assert not INTERNALS.search(str(error))  # noqa: PT017 (many such events are sound)
