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
    message: BusMessage
    items: list[Any]
    size: int


def inbox(intake: Intake) -> Subscription:
    """There is no caller to answer, so a rejection is left as a dead letter."""
    limits = intake.admission.limits

    async def take(messages: Sequence[BusMessage]) -> None:
        refusals: list[BusMessage] = []
        while messages:
            opened = await asyncio.to_thread(_as_many_as_fit, messages, limits)
            refusals += await _taken(intake, opened)
            messages = messages[len(opened) :]
        for refusal in refusals:  # last, so that a batch that is tried again has left none
            await intake.bus.send(refusal)

    return Subscription(INGEST_INBOX, take, batch=100)


def _as_many_as_fit(messages: Sequence[BusMessage], limits: Limits) -> list[_Opened]:
    """Small messages share a transaction, but about one full request is held at a time."""
    opened, size, events = [], 0, 0
    for message in messages:
        opened.append(last := _opened(message, limits))
        size, events = size + last.size, events + len(last.items)
        if size >= limits.max_body_bytes or events >= limits.max_batch_events:
            break
    return opened


def _opened(message: BusMessage, limits: Limits) -> _Opened:
    if message.body.startswith(_GZIP):  # not every publisher can set a header
        message = replace(message, headers={ENCODING: "gzip", **message.headers})
    try:
        content = message.content_within(limits.max_body_bytes)
        items = typed_by(message.headers, items_of(content, limits.max_batch_events))
    except InputError as error:
        return _Opened(message, [InputError(str(error))], 0)  # its traceback would hold the text
    return _Opened(message, items, len(content))


async def _taken(intake: Intake, opened: Sequence[_Opened]) -> list[BusMessage]:
    """Gives the dead letters for what was rejected."""
    tally = await intake.take([item for one in opened for item in one.items])
    refusals, first = [], 0
    for one in opened:
        own = range(first, first := first + len(one.items))
        reasons = {r.index - own.start: r.reason for r in tally.rejected if r.index in own}
        refusals += await _refusals(intake, one, reasons) if reasons else []
    return refusals


async def _refusals(intake: Intake, opened: _Opened, reasons: dict[int, str]) -> list[BusMessage]:
    """A dead letter names its session only if filed under a student, where erasure finds it."""
    ids = {index: ids_in(opened.items[index]) for index in list(reasons)[:MOST_DEAD_LETTERS]}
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
        elif len(opened.items) > 1:
            reason = f"event {index} of its message: {reason}"
        refusals.append(_refusal(opened, reason, key))
    if rest := len(reasons) - len(ids):
        refusals.append(_refusal(opened, f"{rest} more events of one message were rejected"))
    return refusals


def _refusal(opened: _Opened, reason: str, student_key: str | None = None) -> BusMessage:
    refusal = dead_letters.dead_letter(INGEST_INBOX, opened.message, reason)
    if student_key is None:
        return refusal
    return replace(refusal, subject=f"{refusal.subject.rpartition('.')[0]}.{student_key}")
