"""Keeping the tombstones the same in three places: the store, the broker and files.

Whichever of them is lost or put back to an earlier day, the others make it whole.
"""

import asyncio
import json
import logging
from collections.abc import Collection

import sqlalchemy as sa
from nats.js.errors import APIError

from evenhand.bus.connection import BROKER_ERRORS, Bus, BusMessage
from evenhand.bus.purging import purge_everywhere
from evenhand.bus.topology import TOMBSTONES
from evenhand.errors import UnavailableError
from evenhand.store import Store, erasures
from evenhand.store.database import empty_journal
from evenhand.store.tombstone_files import TombstoneFiles

log = logging.getLogger(__name__)

_SENT_AT_ONCE = 500
_LISTING_SECONDS = 10


async def copy(store: Store, bus: Bus, student_key: str) -> None:
    """Put a new tombstone in the other two places. The files do not wait for the broker."""
    files = await store.read(TombstoneFiles.of)
    await asyncio.to_thread(files.add, [student_key])
    if not bus.client.is_connected:
        raise UnavailableError("The broker is not reachable.")
    await _publish(bus, files.family, [student_key])


async def align(store: Store, bus: Bus, *, every_table: bool = True) -> None:
    """Erase again whoever the store has brought back, and fill the gaps in the copies.

    Ingest has no right to `every_table`, and leaves each service to remove its own rows.
    """
    files = await store.read(TombstoneFiles.of)
    try:
        published = await published_in(bus, files.family)
    except BROKER_ERRORS as error:
        raise UnavailableError(f"The broker did not list the tombstones ({error}).") from error
    outside = published | await asyncio.to_thread(files.read)
    stored = await store.read(erasures.everyone_erased)

    def catch_up(connection: sa.Connection) -> None:
        if every_table:
            erasures.erase_again(connection, back)
        else:
            erasures.begin(connection, *sorted(back))

    if back := outside - stored:
        await store.write(catch_up)
        await empty_journal(store)
        log.warning("The store has gone back in time. Students erased again: %d.", len(back))
    if files.own not in files.listed:  # only now, or a crash could lose what it inherits
        await store.write(files.enlist)
    await asyncio.to_thread(files.add, stored | outside)
    forgotten = (stored | outside) - published
    await purge_everywhere(bus, forgotten)  # a broker that went back has their messages again
    await _publish(bus, files.family, forgotten)


def _subject(family: str, student_key: str) -> str:
    return TOMBSTONES.subjects[0].replace(">", f"{family}.{student_key}")


async def _publish(bus: Bus, family: str, student_keys: Collection[str]) -> None:
    messages = [BusMessage(_subject(family, key), b"") for key in student_keys]
    for start in range(0, len(messages), _SENT_AT_ONCE):
        errors = await bus.send_all(messages[start : start + _SENT_AT_ONCE])
        if error := next(filter(None, errors), None):
            raise error


async def published_in(bus: Bus, family: str) -> set[str]:
    """The client's own `stream_info` stops at the first page of subjects."""
    subjects: set[str] = set()
    while True:
        asked = json.dumps({"subjects_filter": _subject(family, "*"), "offset": len(subjects)})
        reply = await bus.client.request(
            f"$JS.API.STREAM.INFO.{TOMBSTONES.name}", asked.encode(), _LISTING_SECONDS
        )
        if "error" in (info := json.loads(reply.data)):
            APIError.from_error(info["error"])
        page = set(info["state"].get("subjects") or ()) - subjects
        subjects |= page
        if not page or len(subjects) >= info.get("total", 0):
            return {subject.rpartition(".")[2] for subject in subjects}
