"""How the monitor takes its messages. Most of what a batch costs does not depend on its size."""

from evenhand.bus.consumer import Handler, Subscription
from evenhand.bus.topology import Queue

_MOST = 200
_LINGER_SECONDS = 0.25


def in_batches(queue: Queue, handle: Handler) -> Subscription:
    return Subscription(queue, handle, batch=_MOST, linger=_LINGER_SECONDS)
