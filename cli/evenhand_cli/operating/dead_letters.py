"""Looking at dead letters, and putting each back or giving it up."""

import json
import re
import zlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

import sqlalchemy as sa

from evenhand.bus import confirming, dead_letters, topology
from evenhand.bus.connection import Bus
from evenhand.bus.dead_letters import DeadLetter
from evenhand.errors import InputError
from evenhand.results.origin import Origin
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand.store.tables.deliveries import SENDERS
from evenhand.store.tables.ingest import receipts
from evenhand.terminal import notes, out, plain


async def listing(bus: Bus, queue: str | None, *, as_json: bool) -> None:
    count = 0
    async for letter in _chosen(bus, (), queue):
        about, count = _summary(letter), count + 1
        named = " ".join(filter(None, (about["type"], about["id"])))
        line = f"{letter.number:>5}  {about['died_at']}  {letter.queue}  {named}  {letter.reason}"
        out.print(json.dumps(about) if as_json else plain(line), soft_wrap=True)
    if not count:
        notes.print("There are no dead letters.")


async def show(bus: Bus, number: int, *, as_json: bool) -> None:
    letter = await _numbered(bus, number)
    try:
        message = json.loads(dead_letters.original(letter.stored).content or "null")
    except (ValueError, zlib.error):
        message = letter.stored.body.decode(errors="backslashreplace")
    whole = {**_summary(letter), "message": message}
    out.print(json.dumps(whole, indent=None if as_json else 2), soft_wrap=True)


async def requeue(store: Store, bus: Bus, numbers: Sequence[int], queue: str | None) -> None:
    done, empty = 0, []
    async for letter in _chosen(bus, numbers, queue):
        message = dead_letters.original(letter.stored)
        if not message.body:
            empty.append(letter.number)
            continue
        origin = Origin.of_message(message)
        with store.transaction(writes=True) as connection:
            gone = not dead_letters.is_erasure(letter.stored) and erased(
                connection, [message.student_key or ""]
            )
            if origin:
                origin.set_aside(connection, None)
        if not gone:
            await bus.send(message.anew())
            done += 1
        await bus.jetstream.delete_msg(topology.DEAD.name, letter.number)
    out.print(f"Requeued {done}.")
    if empty:
        raise InputError(
            f"{len(empty)} cannot be requeued, such as {empty[0]}: the text was not kept, or has "
            "expired. Send the event again, corrected, and `discard` its dead letter."
        )


async def discard(store: Store, bus: Bus, numbers: Sequence[int], queue: str | None) -> None:
    done = 0
    async for letter in _chosen(bus, numbers, queue):
        if dead_letters.is_erasure(letter.stored):
            notes.print(f"Kept {letter.number}: it is an erasure, and can only be requeued.")
            continue
        message = dead_letters.original(letter.stored)
        with store.transaction(writes=True) as connection:
            for sender in SENDERS:  # or it would be taken for lost, and sent again
                confirming.forget(connection, sender, [message.ticket or ""])
            if origin := Origin.of_message(message):
                give_up(connection, origin)
        await bus.jetstream.delete_msg(topology.DEAD.name, letter.number)
        done += 1
    out.print(f"Discarded {done}.")


def give_up(connection: sa.Connection, origin: Origin) -> None:
    """Record the event's outcome as given up, so that it does not count as lost."""
    connection.execute(receipts.update().where(origin.receipt).values(fate="discarded"))
    origin.set_aside(connection, "an operator gave it up")


async def _chosen(bus: Bus, numbers: Sequence[int], queue: str | None) -> AsyncIterator[DeadLetter]:
    names = [known.name for known in topology.QUEUES]
    if queue and queue not in names and not re.fullmatch(r"grader-outside-[\w-]+", queue):
        raise InputError(f"There is no queue {queue!r}. Choose from {', '.join(sorted(names))}.")
    if numbers:  # all are found before any is touched
        for letter in [await _numbered(bus, number) for number in dict.fromkeys(numbers)]:
            yield letter
    else:
        async for letter in dead_letters.walk(bus, queue or "*"):
            yield letter


async def _numbered(bus: Bus, number: int) -> DeadLetter:
    found = await dead_letters.find(bus, number) if 0 < number < 2**63 else None
    if found is None or found.number != number:
        raise InputError(f"There is no dead letter {number}. See `evenhand dead-letters list`.")
    return found


def _summary(letter: DeadLetter) -> dict[str, Any]:
    origin = Origin.of_message(dead_letters.original(letter.stored))
    return {
        "number": letter.number,
        "died_at": letter.died_at and letter.died_at.isoformat(timespec="seconds"),
        "queue": letter.queue,
        "type": origin and origin.type,
        "id": origin and origin.name,
        "reason": letter.reason,
    }
