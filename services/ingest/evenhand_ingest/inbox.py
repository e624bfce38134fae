"""Ingest from NATS, for a platform that already has a stream. Its limits are those of HTTP."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from evenhand.bus import dead_letters
from evenhand.bus.connection import ENCODING, BusMessage
from evenhand.bus.consumer import Subscription
from evenhand.bus.topology import INGEST_INBOX
from evenhand.errors import InputError
from evenhand.store.database import erased
from evenhand_ingest.envelope import ids_in, items_of, typed_by
from evenhand_ingest.intake import Intake
from evenhand_ingest.ledger import Novelty
from evenhand_ingest.settings import Limits

MOST_DEAD_LETTERS = 100
"""For the events of one message. One more counts the rest."""
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class _Opened:
    letter: BusMessage
    items: list[Any]
    size: int


def inbox(intake: Intake) -> Subscription:
    """There is no caller to answer, so a rejection is left as a dead letter."""
    limits = intake.admission.limits

    async def take(letters: Sequence[BusMessage]) -> None:
        refusals: list[BusMessage] = []
        while letters:
            opened = await asyncio.to_thread(_as_many_as_fit, letters, limits)
            refusals += await _taken(intake, opened)
            letters = letters[len(opened) :]
        for refusal in refusals:  # last, so that a batch that is tried again has left none
            await intake.bus.send(refusal)

    return Subscription(INGEST_INBOX, take, batch=100)


def _as_many_as_fit(letters: Sequence[BusMessage], limits: Limits) -> list[_Opened]:
    """Small messages share a transaction, but about one full request is held at a time."""
    opened, size, events = [], 0, 0
    for letter in letters:
        opened.append(last := _opened(letter, limits))
        size, events = size + last.size, events + len(last.items)
        if size >= limits.max_body_bytes or events >= limits.max_batch_events:
            break
    return opened


def _opened(letter: BusMessage, limits: Limits) -> _Opened:
    if letter.body.startswith(_GZIP):  # not every publisher can set a header
        letter = replace(letter, headers={ENCODING: "gzip", **letter.headers})
    try:
        content = letter.content_within(limits.max_body_bytes)
        items = typed_by(letter.headers, items_of(content, limits.max_batch_events))
    except InputError as error:
        return _Opened(letter, [InputError(str(error))], 0)  # its traceback would hold the text
    return _Opened(letter, items, len(content))


async def _taken(intake: Intake, opened: Sequence[_Opened]) -> list[BusMessage]:
    """Gives the dead letters for what was rejected."""
    tally = await intake.take([item for message in opened for item in message.items])
    refusals, first = [], 0
    for message in opened:
        own = range(first, first := first + len(message.items))
        reasons = {r.index - own.start: r.reason for r in tally.rejected if r.index in own}
        refusals += await _refusals(intake, message, reasons) if reasons else []
    return refusals


async def _refusals(intake: Intake, message: _Opened, reasons: dict[int, str]) -> list[BusMessage]:
    """A letter names its session only if it is filed under a student, where erasure finds it."""
    ids = {index: ids_in(message.items[index]) for index in list(reasons)[:MOST_DEAD_LETTERS]}
    student = intake.admission.pseudonyms.student
    keys = {index: student(student_id) for index, (student_id, _) in ids.items() if student_id}
    gone = await intake.store.read(lambda db: erased(db, set(keys.values())))
    refusals = []
    for index, (_, session_id) in ids.items():
        key, reason = keys.get(index), reasons[index]
        if key in gone:
            key, reason = None, Novelty.ERASED.value
        if key and session_id:
            reason = f"session {session_id!a}: {reason}"
        elif len(message.items) > 1:
            reason = f"event {index} of its message: {reason}"
        refusals.append(_refusal(message, reason, key))
    if rest := len(reasons) - len(ids):
        refusals.append(_refusal(message, f"{rest} more events of one message were rejected"))
    return refusals


def _refusal(message: _Opened, reason: str, student_key: str | None = None) -> BusMessage:
    refusal = dead_letters.dead_letter(INGEST_INBOX, message.letter, reason)
    if student_key is None:
        return refusal
    return replace(refusal, subject=f"{refusal.subject.rpartition('.')[0]}.{student_key}")
