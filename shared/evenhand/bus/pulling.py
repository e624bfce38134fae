"""Fetching from a durable consumer, with nats-py itself.

FastStream's pull subscriber cannot keep the bus's guarantees. It asks again at once whenever a
fetch fails, so it spins while a stream has no leader. While the server is away its requests pile
up, and on reconnecting they fetch messages that no worker is free for. It also creates any
consumer that it finds missing, with defaults that suit none of ours.
"""

import asyncio
import time
from contextlib import suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext

BROKER_ERRORS = (nats.errors.Error, TimeoutError, ConnectionError)

_POLL_SECONDS = 5
_FILL_SECONDS = 0.1
_PAUSE_SECONDS = 0.5


async def fetch(client: Client, bound: JetStreamContext.PullSubscription, batch: int) -> list[Msg]:
    """One message and what else is there, up to `batch`; or none, after a wait."""
    asked = time.monotonic()
    messages: list[Msg] = []
    if client.is_connected:
        with suppress(*BROKER_ERRORS):
            messages += await bound.fetch(1, _POLL_SECONDS)
            if messages and batch > 1:
                messages += await bound.fetch(batch - 1, _FILL_SECONDS)
    if not messages:
        await asyncio.sleep(max(0, asked + _PAUSE_SECONDS - time.monotonic()))
    return messages


async def cancel(task: asyncio.Task[None]) -> None:
    """Python 3.11's `wait_for`, which nats-py uses, loses a cancellation that meets a reply."""
    while task.cancel():
        await asyncio.wait([task], timeout=1)
