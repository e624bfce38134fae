"""Store, then publish: a row says that its messages are due until JetStream has them.

So a crash or an outage between the two loses nothing. A message may be sent twice, which every
consumer allows for.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import sqlalchemy as sa

from evenhand.bus.confirming import keep
from evenhand.bus.connection import Bus, BusMessage
from evenhand.store import Store

Key = TypeVar("Key")
Due = Mapping[Key, Sequence[BusMessage]]
"""The messages of each row, by whatever names it. A row with none is simply marked as sent."""
MarkSent = Callable[[sa.Connection, list[Key]], object]

_BATCH = 200


async def publish_due(  # noqa: PLR0913
    store: Store,
    bus: Bus,
    find: Callable[[sa.Connection, int], Due[Key]],
    mark_sent: MarkSent[Key],
    *,
    find_writes: bool = False,
    keeper: str | None = None,
) -> None:
    """Publish all that is due, in batches. `find` is told the most rows that it may give.

    Raises if the broker refused a message of the last batch. That row is still due. The service
    `keeper` keeps a copy of each message, to send again if the broker loses it.
    """
    transaction = store.write if find_writes else store.read
    while True:
        due = await transaction(lambda db: find(db, _BATCH))
        failures = await _send_and_mark(store, bus, due, mark_sent, keeper)
        if len(due) < _BATCH or len(failures) == len(due):
            return _raise_first(failures)


async def publish(store: Store, bus: Bus, due: Due[Key], mark_sent: MarkSent[Key]) -> None:
    """As `publish_due`, for rows that the caller has just stored."""
    _raise_first(await _send_and_mark(store, bus, due, mark_sent))


async def _send_and_mark(
    store: Store, bus: Bus, due: Due[Key], mark_sent: MarkSent[Key], keeper: str | None = None
) -> dict[Key, BaseException]:
    """Gives the error of each row that did not go out whole. Such a row holds up no other."""
    keyed = [(key, message) for key, messages in due.items() for message in messages]
    errors = await bus.send_all(message for _, message in keyed)
    failures = {key: error for (key, _), error in zip(keyed, errors, strict=True) if error}

    def mark(connection: sa.Connection) -> None:
        if keeper:  # first, as it waits for any erasure
            keep(connection, keeper, [message for key in sent for message in due[key]])
        mark_sent(connection, sent)

    if sent := [key for key in due if key not in failures]:
        await store.write(mark)
    return failures


def _raise_first(failures: Mapping[Key, BaseException]) -> None:
    if failures:
        raise next(iter(failures.values()))
