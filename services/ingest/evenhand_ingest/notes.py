"""Removing personal details from text whose names nobody has listed: notes, reasons and boards."""

import logging
import re
from collections.abc import Callable, Collection
from functools import partial

import sqlalchemy as sa
from nats.aio.msg import Msg

from evenhand.bus.notes import SUBJECT, Note
from evenhand.service import Context, Service
from evenhand.store.pseudonyms import Pseudonyms, without_student_ids
from evenhand_ingest.redaction import roster
from evenhand_ingest.redaction.contacts import Redactor, without_emails, without_labelled_details
from evenhand_ingest.redaction.names import Names
from evenhand_ingest.redaction.vocabulary import (
    ALSO_WORDS,
    COMMON_WORDS,
    GIVEN_NAMES,
    SURNAMES,
    folded,
    is_a_word,
)

log = logging.getLogger(__name__)

_WORD_AND_NEXT = re.compile(r"(?<![\w\\])([^\W\d_]{3,40})\b(?=(?: ([^\W\d_]{2,40})\b)?)")
_NO_PERSON = frozenset(("claude", "gemma", "kimi", "lim"))


def guessed_names(text: str, harmless: Collection[str] = ()) -> list[str]:
    """`Marisol`, `marisol` and `Rose Park`, but not `Rose`, `Mark it` or `Black`."""
    found: list[str] = []
    for word, following in _WORD_AND_NEXT.findall(text):
        plain, after = folded(word), folded(following) if following.istitle() else ""
        if plain in _NO_PERSON or plain in harmless:
            continue
        if plain in GIVEN_NAMES and word.istitle() and after in SURNAMES:
            found += (word, following)
        elif _is_only_a_name(word):
            found += (word, following) if after and not is_a_word(after) else (word,)
    return found


def _is_only_a_name(word: str) -> bool:
    plain = folded(word)
    if not word.istitle():  # `ans` and `TAN` are nobody
        return len(word) > len("ans") and plain in GIVEN_NAMES and not is_a_word(plain)
    if plain in GIVEN_NAMES:
        return plain not in COMMON_WORDS and plain not in ALSO_WORDS
    return plain in SURNAMES and not is_a_word(plain)


def by_staff(
    connection: sa.Connection, text: str | None, on_roster: Callable[[str], bool] | None = None
) -> str | None:
    """Unlike a student's note, it keeps its links and what it says of groups."""
    if not (text := without_student_ids(connection, text)):
        return text
    text = without_labelled_details(without_emails(text))
    return Names(guessed_names(text), on_roster).remove(text)


async def build(context: Context) -> Service:
    pseudonyms = await context.store.read(Pseudonyms.stored)

    def cleaned(note: Note, connection: sa.Connection) -> str:
        key = note.student_key or ""
        on_roster = roster.on_roster(roster.stored(connection, [key]), pseudonyms, key)
        if not note.by_student:
            return by_staff(connection, note.text, on_roster) or ""
        text = without_student_ids(connection, note.text) or ""
        return Redactor(guessed_names(text), on_roster)(text)

    async def answer(request: Msg) -> None:
        try:
            text = await context.store.read(
                partial(cleaned, Note.model_validate_json(request.data))
            )
        except Exception:  # the client would log the error's message, which may quote the note
            log.exception("A note was not answered")
        else:
            await request.respond(text.encode())

    return Service(responders={SUBJECT: answer})
