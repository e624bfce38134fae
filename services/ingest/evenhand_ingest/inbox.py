"""Ingest from NATS, for a platform that already has a stream."""

from collections.abc import Sequence

from evenhand.bus.connection import BusMessage
from evenhand.bus.consumer import Subscription, dead_letter
from evenhand.bus.topology import INGEST_INBOX
from evenhand.errors import InputError
from evenhand_ingest.cloud_events import typed_by
from evenhand_ingest.envelope import items_of
from evenhand_ingest.intake import Intake


def inbox(intake: Intake) -> Subscription:
    """There is no caller to answer, so each rejection is left as a dead letter."""

    async def take(letters: Sequence[BusMessage]) -> None:
        items: list[tuple[BusMessage, object]] = []
        for letter in letters:
            try:
                sent = typed_by(letter.headers, items_of(letter.content))
                items += [(letter, item) for item in sent]
            except InputError as error:
                items.append((letter, error))
        tally = await intake.take([item for _, item in items])
        for rejection in tally.rejected:
            letter, item = items[rejection.index]
            reason = f"{_named(item)}{rejection.reason}"
            await intake.bus.send(dead_letter(INGEST_INBOX, letter, reason))

    return Subscription(INGEST_INBOX, take, batch=100)


def _named(item: object) -> str:
    session_id = item.get("session_id") if isinstance(item, dict) else None
    return f"session {session_id!a:.200}: " if session_id else ""
