"""Taking one student's messages out of a stream, and no one else's.

When nats-server 2.9 purges subjects that lie within a consumer's filter, that consumer skips all
that it has yet to ack, whoever it is about, and even if nothing was purged.
"""

from contextlib import suppress

from nats.js.errors import APIError, NotFoundError

from evenhand.bus.connection import Bus
from evenhand.bus.topology import NOTICES, Stream

_ALREADY_GONE = (10043, 10057)


async def purge(bus: Bus, stream: Stream, student_key: str, kind: str = "*") -> None:
    subjects = f"*.*.{kind}.{student_key}"  # the first wildcard puts them outside every filter
    if stream is not NOTICES:
        await bus.jetstream.purge_stream(stream.name, subject=subjects)
        return
    number = 0
    with suppress(NotFoundError):  # the platform's own consumer may have no filter at all
        while True:
            found = await bus.jetstream.get_msg(stream.name, number + 1, subjects, next=True)
            number = found.seq or 0
            try:
                await bus.jetstream.delete_msg(stream.name, number)
            except APIError as error:  # another replica may be here too
                if error.err_code not in _ALREADY_GONE:
                    raise
