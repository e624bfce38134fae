"""Asking ingest, which holds the rules, to remove personal details from a note or a reason.

The request goes straight to ingest, and no stream stores it.
"""

import re

from pydantic import BaseModel

from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import UnavailableError
from evenhand.store.incidents import storable

SUBJECT = "evenhand.notes"
_STUDENT_SECONDS, _STAFF_SECONDS = 10, 3
_WORD = re.compile(r"[\w@](?:[\w.@+-]*\w)?")
_LIKE_A_DETAIL = re.compile(r"@|\d{3}")


class Note(BaseModel):
    text: str
    student_key: str | None = None
    """The student whom it is by or about, if that is known."""
    by_student: bool = False


async def from_a_student(bus: Bus, text: str, student_key: str) -> str:
    note = Note(text=text, student_key=student_key, by_student=True)
    return text and await _ask(bus, note, _STUDENT_SECONDS)


async def from_staff(bus: Bus, text: str | None, student_key: str | None = None) -> str | None:
    """A rollback or a decision cannot wait for ingest. Without it, far more is removed."""
    if not (text := storable(text)):
        return text
    try:
        return await _ask(bus, Note(text=text, student_key=student_key), _STAFF_SECONDS)
    except UnavailableError:
        return _WORD.sub(lambda word: "[…]" if _could_be_a_detail(word[0]) else word[0], text)


def _could_be_a_detail(word: str) -> bool:
    is_like_a_name = word[0].isalpha() and not word[0].islower() and len(word) > 1
    return is_like_a_name or bool(_LIKE_A_DETAIL.search(word))


async def _ask(bus: Bus, note: Note, seconds: float) -> str:
    if not bus.client.is_connected:
        raise UnavailableError("The broker is not reachable.")
    try:
        reply = await bus.client.request(SUBJECT, note.model_dump_json().encode(), seconds)
    except BROKER_ERRORS:
        raise UnavailableError("The ingest service did not answer.") from None
    return reply.data.decode()
