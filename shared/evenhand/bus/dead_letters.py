"""Dead letters: messages that were set aside, each with its queue and the reason."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime

from nats.js.errors import NotFoundError

from evenhand.bus.connection import ENCODING, TICKET, Bus, BusMessage
from evenhand.bus.topology import DEAD, ERASURE_QUEUES, Queue

SUBJECT = "Evenhand-Subject"
REASON = "Evenhand-Reason"
_LONGEST_REASON = 1000


def dead_letter(queue: Queue, message: BusMessage, reason: str, message_id: str = "") -> BusMessage:
    """The message as it was, except from the inbox, whose text is not yet de-identified."""
    line = " ".join(reason.split())[:_LONGEST_REASON]
    # The client reads a stored header back as ASCII.
    headers = {SUBJECT: message.subject, REASON: line.encode("ascii", "backslashreplace").decode()}
    if message.student_key:
        headers |= _carried(message)
    if message_id:
        headers["Nats-Msg-Id"] = message_id
    subject = f"evenhand.dead.{queue.name}.{message.student_key or 'unknown'}"
    return BusMessage(subject, message.body if message.student_key else b"", headers)


def original(dead: BusMessage) -> BusMessage:
    """The message that died. Its body is empty if it was never kept, or has expired."""
    headers = _carried(dead) if dead.body else {}
    return BusMessage(dead.headers.get(SUBJECT, dead.subject), dead.body, headers)


def _carried(message: BusMessage) -> dict[str, str]:
    return {name: message.headers[name] for name in (ENCODING, TICKET) if name in message.headers}


def is_erasure(dead: BusMessage) -> bool:
    """The one kind that is kept though its student is erased: their rows are still to go."""
    return any(dead.subject.split(".")[2] == queue.name for queue in ERASURE_QUEUES.values())


@dataclass(frozen=True)
class DeadLetter:
    number: int
    died_at: datetime | None
    stored: BusMessage

    @property
    def queue(self) -> str:
        return self.stored.subject.split(".")[2]

    @property
    def reason(self) -> str:
        return self.stored.headers.get(REASON, "")


async def find(bus: Bus, number: int, queue: str = "*") -> DeadLetter | None:
    """The first dead letter with that number or a higher one."""
    try:
        found = await bus.jetstream.get_msg(
            DEAD.name, number, subject=f"evenhand.dead.{queue}.*", next=True
        )
    except NotFoundError:
        return None
    message = BusMessage(found.subject or "", found.data or b"", found.headers or {})
    return DeadLetter(found.seq or number, found.time, message)


async def walk(bus: Bus, queue: str = "*") -> AsyncIterator[DeadLetter]:
    """Oldest first, and only those that were there at the start."""
    last, number = (await bus.jetstream.stream_info(DEAD.name)).state.last_seq, 1
    while (dead := await find(bus, number, queue)) and dead.number <= last:
        yield dead
        number = dead.number + 1
