"""Fetching from a durable consumer, only when a worker is free and never in a tight loop."""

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
