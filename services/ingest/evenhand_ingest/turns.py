"""From a platform's messages or transcript to turns."""

import re
from collections import Counter
from collections.abc import Iterable

from pydantic import TypeAdapter

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand.transcript import Role, Turn
from evenhand_ingest.parts import text_of
from evenhand_ingest.speakers import NUMBERED, ROLES, SEVERAL, SPEAKERS, role_word

_TURNS = TypeAdapter(list[Turn])  # at half the cost of making them one by one
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})"
_CLOCK = (
    r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap]\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt|[ecmp][sd]?t|[+-]\d\d(?::?\d\d)?))?"
)
_WHEN = rf"(?:(?:{_DATE}(?:t|,? {{1,3}}))?{_CLOCK}|{_DATE}|\d{{10,13}})"
_LEAD = (
    rf"[\s\ufeff\u200e\u200f]{{0,40}}(?P<when>[\[(]?{_WHEN}[\])]?\s{{0,8}}(?:[-–—|:]\s{{0,8}})?)?"
)
_SPOKEN = re.compile(
    rf"{_LEAD}(?P<bold>\*\*)?{SEVERAL}(?P<speaker>{'|'.join(SPEAKERS)}){NUMBERED}"
    r"(?: ?[(\[][^()\[\]]{1,60}[)\]])?"
    r"(?(bold)(?:\*\*:|:\*\*)|(?:\s{0,8}[:：]|\s{1,8}[-–—](?!\S)|[-–—](?=\s)|\t))",
    re.IGNORECASE,
)
_LABELLED = re.compile(rf"{_LEAD}(?P<label>[^\W\d][\w .'’-]{{0,40}}):(?!\S)", re.IGNORECASE)
_HEADING = re.compile(
    r"[\s\ufeff=_*#-]*$|[^:]{0,80}\b(?:transcript|session|chat|export(?:ed)?)\b"
    r"|\W{0,8}(?:date|time|started|ended|duration|subject|topic|participants)\s?:",
    re.IGNORECASE,
)


def turns_of(session: SessionEnded) -> list[Turn]:
    if not session.messages:
        return parse_transcript(session.transcript or "", session.names or ())
    said = []
    for index, message in enumerate(session.messages):
        if (role := role_word(message.role)) is None:
            raise InputError(f"messages.{index}.role: should be student, tutor or the like")
        text = text_of(message)
        said.append(
            (ROLES[role], _LINE_BREAK.split(text) if "\n" in text or "\r" in text else [text])
        )
    return _turns(said)


def parse_transcript(transcript: str, names: Iterable[str] = ()) -> list[Turn]:
    """Lines that name no speaker go on the message before them."""
    said: list[tuple[Role | None, list[str]]] = []
    strangers: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(_LINE_BREAK.split(transcript), start=1):
        # Letters such as the long s match a speaker without being one, hence the second test.
        if (spoken := _SPOKEN.match(line)) and spoken["speaker"].lower() in SPEAKERS:
            said.append((SPEAKERS[spoken["speaker"].lower()], [line[spoken.end() :]]))
        elif said:
            said[-1][1].append(line)
            if labelled := _LABELLED.match(line):
                strangers.append((number, labelled))
        elif not _HEADING.match(line):
            raise InputError(f"transcript, line {number}: should start with `Student:` or `Tutor:`")
    _refuse_unknown_speakers(strangers, {role for role, _ in said}, names)
    return _turns(said)


def _refuse_unknown_speakers(
    strangers: list[tuple[int, re.Match[str]]], roles: set[Role | None], names: Iterable[str]
) -> None:
    """`Step 2:` goes on the message before it, but `Dana:` would credit words to the wrong side."""
    people = {part for name in names for part in (name.casefold(), *name.casefold().split())}
    seen = Counter(found["label"] for _, found in strangers)
    one_sided = not {"student", "tutor"} <= roles
    for number, found in strangers:
        label = found["label"]
        if found["when"] or label.casefold() in people or (one_sided and seen[label] > 1):
            raise InputError(
                f"transcript, line {number}: cannot tell whether this speaker is the student or "
                "the tutor; label the line `Student:` or `Tutor:`"
            )


def _turns(said: Iterable[tuple[Role | None, list[str]]]) -> list[Turn]:
    joined = (
        (role, "\n".join(map(str.strip, lines)).removeprefix("\ufeff").strip())
        for role, lines in said
    )
    return _TURNS.validate_python(
        [{"role": role, "text": text} for role, text in joined if role and text]
    )
