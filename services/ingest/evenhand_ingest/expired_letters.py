"""A dead letter holds a transcript, so it expires as one. Its subject and its reason stay."""

import json
import re
from contextlib import suppress
from datetime import datetime

from nats.js.errors import APIError

from evenhand.bus import dead
from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.topology import DEAD, INGEST_INBOX
from evenhand.events.internal import Work

# Up to 0.2.0, a rejection from the inbox named its session where no erasure could find it.
_UNFILED = f"evenhand.dead.{INGEST_INBOX.name}.unknown"
_SESSION = re.compile(r"""^session ('(?:[^'\\]|\\.)*'|".*?"|['"].{199}|.*?): """)


async def expire_dead_letters(bus: Bus, cutoff: datetime) -> None:
    async for letter in dead.walk(bus):
        reason = letter.reason
        if letter.stored.subject == _UNFILED:
            reason = _SESSION.sub("", reason)
        expired = letter.stored.body and (arrived := _arrival(letter)) and arrived < cutoff
        if expired or reason != letter.reason:
            headers = {
                dead.SUBJECT: dead.original(letter.stored).subject,
                dead.REASON: reason,
                "Nats-Msg-Id": f"expired-{letter.number}",  # another replica may be here too
            }
            await bus.send(BusMessage(letter.stored.subject, b"", headers))
            with suppress(APIError):  # already gone; else the next sweep finds it again
                await bus.jetstream.delete_msg(DEAD.name, letter.number)


def _arrival(letter: dead.DeadLetter) -> datetime | None:
    try:
        event = json.loads(letter.stored.content)
        return Work.model_validate(event.get("request", event)["work"]).accepted_at
    except Exception:  # noqa: BLE001 (it may be dead because nothing can read it)
        return letter.died_at
