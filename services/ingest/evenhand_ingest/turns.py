"""From a platform's messages or transcript to turns."""

import re

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand.transcript import Role, Turn

_ROLES: dict[str, Role] = {
    "student": "student",
    **dict.fromkeys(("tutor", "teacher", "volunteer", "coach"), "tutor"),
}
_SPEAKER = re.compile(rf"\s*({'|'.join(_ROLES)})\s*:", re.IGNORECASE)


def turns_of(session: SessionEnded) -> list[Turn]:
    if not session.messages:
        return parse_transcript(session.transcript or "")
    turns = []
    for index, message in enumerate(session.messages):
        if (role := _ROLES.get(message.role.strip().casefold())) is None:
            raise InputError(f"messages.{index}.role: should be one of {', '.join(_ROLES)}")
        turns.append(Turn(role=role, text=message.text.strip()))
    return turns


def parse_transcript(transcript: str) -> list[Turn]:
    """Lines that name no speaker go on the message before them."""
    messages: list[tuple[Role, list[str]]] = []
    for number, line in enumerate(transcript.removeprefix("\ufeff").splitlines(), start=1):
        if speaker := _SPEAKER.match(line):
            messages.append((_ROLES[speaker[1].casefold()], [line[speaker.end() :]]))
        elif messages:
            messages[-1][1].append(line)
        elif line.strip():
            raise InputError(f"transcript, line {number}: should start with `Student:` or `Tutor:`")
    return [Turn(role=role, text="\n".join(lines).strip()) for role, lines in messages]
