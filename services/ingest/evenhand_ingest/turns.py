"""From a platform's messages or transcript to turns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from evenhand.errors import InputError
from evenhand.events.inbound import ChatMessage, GivenProblem, Part, SessionEnded
from evenhand.spreadsheets.encodings import without_colours
from evenhand.transcript import Posed, Role, Turn
from evenhand_ingest import clocks
from evenhand_ingest.speaker_roles import (
    ASIDE,
    CLASSMATE,
    NUMBERED,
    SEVERAL,
    SPEAKERS,
    role_word,
    side_of,
    sides,
)

_TEXT = ("text", "input_text", "output_text")
SYSTEM_MESSAGES = "system messages, which can describe the student (a problem goes in `problems`)"
OTHERS_TURNS = "turns of other students in group lessons"
OTHER_PARTS = "parts of messages that are not text, but for images that a vision model reads"
_TURNS = TypeAdapter(list[Turn])  # at half the cost of making them one by one
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_WHEN = rf"(?:{clocks.DATED}|{clocks.CLOCK}|{clocks.DATE}|\d{{10,13}})"
_LEAD = (
    r"[\s\ufeff\u200e\u200f]{0,40}"
    rf"(?:[\[(]?(?P<when>{_WHEN})[\])]?\s{{0,8}}(?:[-–—|:]\s{{0,8}})?)?"
)
_SPOKEN = re.compile(
    rf"{_LEAD}(?P<bold>\*\*)?"
    rf"(?P<label>{SEVERAL}(?P<speaker>{'|'.join(SPEAKERS)}){NUMBERED}{ASIDE})"
    r"(?(bold)(?:\*\*:|:\*\*)|(?:\s{0,8}[:：]|\s{1,8}[-–—](?!\S)|[-–—](?=\s)|\t))",
    re.IGNORECASE,
)
_LABELLED = re.compile(rf"{_LEAD}(?P<label>[^\s:=?][^:=?]{{0,60}}):(?!\S)", re.IGNORECASE)
_A_WORD = re.compile(r"[^\W\d_]|^\+\d[\d ()-]{6}")
_HEADING = re.compile(
    r"[\s\ufeff=_*#-]*$|[^:]{0,80}\b(?:transcript|session|chat|export(?:ed)?)\b"
    r"|\W{0,8}(?:date|time|started|ended|duration|subject|topic|participants)\s?:",
    re.IGNORECASE,
)


def text_of(message: ChatMessage) -> str:
    if message.text is not None:
        return message.text
    if isinstance(message.content, list):
        return "\n".join(part.text for part in message.content if part.type in _TEXT and part.text)
    return message.content or ""


def other_parts(message: ChatMessage) -> list[Part]:
    """Images, audio, files, tool calls and the like."""
    parts = message.content if isinstance(message.content, list) else []
    return [part for part in parts if part.type not in _TEXT or part.text is None]


class LabelledMessage(NamedTuple):
    """A message as it was sent, under its speaker's label."""

    label: str
    text: str


def turns_of(session: SessionEnded) -> list[Turn]:
    return _turns(messages_of(session), session.problems or (), session.speaker)


def _turns(
    said: Sequence[LabelledMessage],
    problems: Sequence[GivenProblem] = (),
    speaker: str | None = None,
) -> list[Turn]:
    """Each problem goes on the first turn that is kept, from the message at which it begins."""
    whose = sides((each.label for each in said), speaker)
    beginning = defaultdict(list)
    for index, problem in enumerate(problems):
        if (problem.turn or 0) > len(said):
            raise InputError(f"problems.{index}.turn: the session has {len(said)} messages")
        answer = (problem.answer or "").strip() or None
        beginning[problem.turn or 1].append(Posed(text=problem.text.strip(), answer=answer))
    turns: list[dict[str, object]] = []
    waiting: list[Posed] = []
    for number, (label, text) in enumerate(said, start=1):
        waiting += beginning.get(number, ())
        if text and (role := whose[label]):
            turns.append({"role": role, "text": text, "problems": waiting})
            waiting = []
    return _TURNS.validate_python(turns)


def parse_transcript(transcript: str, names: Sequence[str] = ()) -> list[Turn]:
    return _turns(messages_in(transcript, names))


def left_out_of(session: SessionEnded) -> Counter[str]:
    """What no model is shown, by kind. A system message could describe the student."""
    said = messages_of(session)
    whose = sides((each.label for each in said), session.speaker)
    found = Counter(
        OTHERS_TURNS if side_of(label) or role_word(label) == CLASSMATE else SYSTEM_MESSAGES
        for label, text in said
        if text and not whose[label]
    )
    found[OTHER_PARTS] = sum(len(other_parts(m)) for m in session.messages or () if whose[m.role])
    return +found


def messages_of(session: SessionEnded) -> list[LabelledMessage]:
    if not session.messages:
        return messages_in(session.transcript or "", session.names or ())
    said = []
    for index, message in enumerate(session.messages):
        if role_word(message.role) is None:
            raise InputError(f"messages.{index}.role: should be student, tutor or the like")
        text = text_of(message)
        lines = _LINE_BREAK.split(text) if "\n" in text or "\r" in text else [text]
        said.append(LabelledMessage(message.role, _joined(lines)))
    return said


def messages_in(transcript: str, names: Iterable[str] = ()) -> list[LabelledMessage]:
    """Oldest first. Lines that name no speaker go on the message before them."""
    stamps: list[str] = []
    said: list[tuple[str, list[str]]] = []
    strangers: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(_LINE_BREAK.split(without_colours(transcript)), start=1):
        # Letters such as the long s match a speaker without being one, hence the second test.
        if (spoken := _SPOKEN.match(line)) and spoken["speaker"].lower() in SPEAKERS:
            said.append((spoken["label"], [line[spoken.end() :]]))
            stamps += filter(None, [spoken["when"]])
        elif said:
            said[-1][1].append(line)
            if (labelled := _LABELLED.match(line)) and _A_WORD.search(labelled["label"]):
                strangers.append((number, labelled))
        elif not _HEADING.match(line):
            raise InputError(f"transcript, line {number}: should start with `Student:` or `Tutor:`")
    _refuse_unknown_speakers(strangers, {side_of(label) for label, _ in said}, names)
    if len(stamps) == len(said) and clocks.direction(clocks.moments(stamps)) < 0:
        said.reverse()
    return [LabelledMessage(label, _joined(lines)) for label, lines in said]


def _refuse_unknown_speakers(
    strangers: list[tuple[int, re.Match[str]]], roles: set[Role | None], names: Iterable[str]
) -> None:
    """`Step 2:` goes on the message before it, but `Dana:` would credit words to the wrong side."""
    people = {part for name in names for part in (name.casefold(), *name.casefold().split())}
    seen = Counter(found["label"] for _, found in strangers)
    one_sided = not {"student", "tutor"} <= roles
    for number, found in strangers:
        label = found["label"]
        words = re.findall(r"\b[^\W\d]+\b", label.casefold())  # `7B Dana` is still Dana
        is_named = label.casefold() in people or (words and people.issuperset(words))
        if found["when"] or is_named or (one_sided and seen[label] > 1):
            raise InputError(
                f"transcript, line {number}: cannot tell whether this speaker is the student or "
                "the tutor; label the line `Student:` or `Tutor:`"
            )


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(map(str.strip, lines)).removeprefix("\ufeff").strip()
