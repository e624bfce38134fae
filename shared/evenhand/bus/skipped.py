"""Sending again the messages that the broker holds, but has passed over without delivering.

After a change of leader, a cluster of nats-server 2.9 can move a queue's place past messages that
nobody has had. A work queue keeps only what has not been acked, so any message behind that place
is one of them. One that was acked a moment ago may be taken for one, and a repeat does no harm.
"""

import logging
from contextlib import suppress

from nats.js.api import RetentionPolicy
from nats.js.errors import APIError, NotFoundError

from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.topology import INBOX, QUEUES, Queue

log = logging.getLogger(__name__)

LOOK_SECONDS = 60
# No service may read the inbox by number, since it still holds personal details.
WATCHED = tuple(
    queue
    for queue in QUEUES
    if queue.stream.retention == RetentionPolicy.WORK_QUEUE and queue.stream is not INBOX
)


async def send_again(bus: Bus) -> None:
    for queue in WATCHED:
        if count := await _send_again(bus, queue):
            log.warning("NATS passed over %d messages in %s. They were resent.", count, queue.name)


async def _send_again(bus: Bus, queue: Queue) -> int:
    jetstream, stream, count = bus.jetstream, queue.stream.name, 0
    with suppress(NotFoundError):  # there is no next one
        info = await jetstream.consumer_info(stream, queue.name)
        place = info.ack_floor if info.num_ack_pending else info.delivered
        passed, number = place.stream_seq if place else 0, 0
        while number < passed:
            found = await jetstream.get_msg(stream, number + 1, queue.subject, next=True)
            if (number := found.seq or 0) > passed:
                break
            message = BusMessage(found.subject or "", found.data or b"", found.headers or {})
            await bus.send(message.anew())
            with suppress(APIError):  # another replica has just done so
                await jetstream.delete_msg(stream, number)
            count += 1
    return count
