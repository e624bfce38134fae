"""Fetching that waits, for FastStream's pull loop.

That loop asks again at once whenever a fetch fails, so it spins while a stream has no leader.
While the server is away its requests pile up in the client, and on reconnecting they fetch
messages that no worker is free for. It also creates any consumer that it finds missing, with
defaults that suit none of ours.
"""

import asyncio
import time
from contextlib import suppress
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext

BROKER_ERRORS = (nats.errors.Error, TimeoutError, ConnectionError)

_POLL_SECONDS = 5
_FILL_SECONDS = 0.1
_PAUSE_SECONDS = 0.5


class PatientJetStream(JetStreamContext):
    """What FastStream is given in place of its own context."""

    async def pull_subscribe(self, *_: Any, **options: Any) -> Any:
        bound = await self.pull_subscribe_bind(options["durable"], options["stream"])
        return _Pull(self._nc, bound)


class _Pull:
    def __init__(self, client: Client, bound: JetStreamContext.PullSubscription) -> None:
        self._client = client
        self._bound = bound

    async def fetch(self, batch: int, timeout: float) -> list[Msg]:  # noqa: ASYNC109
        """At least one message, however long that takes, and then what else is there."""
        while not (messages := await self._first()):
            pass
        if batch > 1:
            with suppress(*BROKER_ERRORS):
                messages += await self._bound.fetch(batch - 1, _FILL_SECONDS)
        if len(messages) < batch:  # else FastStream would wait for more before handling these
            await asyncio.sleep(timeout)
        return messages

    async def _first(self) -> list[Msg]:
        asked = time.monotonic()
        if self._client.is_connected:
            with suppress(*BROKER_ERRORS):
                return await self._bound.fetch(1, _POLL_SECONDS)
        await asyncio.sleep(max(0, asked + _PAUSE_SECONDS - time.monotonic()))
        return []

    async def unsubscribe(self) -> None:
        with suppress(*BROKER_ERRORS):
            await self._bound.unsubscribe()
