"""Taking one student's messages out of a stream, and no one else's.

They are deleted one by one, as a purge by subject is not safe on nats-server 2.9. A consumer whose
filter covers those subjects skips all that it has yet to ack, and a node of a cluster that restarts
replays it as a purge of everything.
"""

from collections.abc import Collection

from nats.js.errors import APIError, NotFoundError

from evenhand.bus.connection import Bus
from evenhand.bus.topology import (
    ERASURES,
    INBOX,
    RETIRED_LANE,
    RETIRED_QUEUES,
    STREAMS,
    TOMBSTONES,
    Stream,
)


async def purge(bus: Bus, stream: Stream, student_key: str, kind: str = "*") -> None:
    subjects, number = f"evenhand.*.{kind}.{student_key}", 0
    while number := await _next(bus, stream, subjects, number + 1):
        try:
            await bus.jetstream.delete_msg(stream.name, number)
        except APIError:  # it may have been acked just then, or deleted by another replica
            if await _next(bus, stream, subjects, number) == number:
                raise


async def purge_everywhere(bus: Bus, student_keys: Collection[str]) -> None:
    for stream in STREAMS if student_keys else ():
        if stream not in (INBOX, ERASURES, TOMBSTONES) and await _next(bus, stream, ">", 1):
            for student_key in student_keys:
                await purge(bus, stream, student_key)


async def purge_retired_lane(bus: Bus) -> None:
    """No consumer will ever ack these messages, and they hold transcripts."""
    for queue in RETIRED_QUEUES:
        await purge(bus, queue.stream, "*", RETIRED_LANE)


async def _next(bus: Bus, stream: Stream, subjects: str, first: int) -> int:
    """The number of the first such message from `first` on; 0 if there is none."""
    try:
        return (await bus.jetstream.get_msg(stream.name, first, subjects, next=True)).seq or 0
    except NotFoundError:
        return 0
