"""Whether a process can do its work now."""

import math
import re
import shutil
import time
from pathlib import Path

from evenhand.bus.connection import BROKER_ERRORS
from evenhand.bus.retries import Attempts
from evenhand.bus.topology import ERASURE_QUEUES
from evenhand.errors import UnavailableError
from evenhand.service import Context

_NO_ROOM = re.compile(r"\bdisk\b|no space left|insufficient (storage )?resources", re.IGNORECASE)
_REMEMBERED_SECONDS = 10  # a process that is not ready gets no request that could show it well
_FULL_BYTES = 2**20
_SECONDS_BETWEEN_WRITES = 1  # anyone may ask, and each write is flushed


class Readiness:
    """`service` is one of those in the process, whose own queue and table are tried."""

    def __init__(self, context: Context, service: str) -> None:
        self._context = context
        self._queue = ERASURE_QUEUES[service]
        self._attempts = Attempts(context.store, service)
        self._refused_at = self._written_at = -math.inf

    def note(self, refusal: UnavailableError) -> None:
        """A disk may refuse real work, and still take a trial."""
        if _NO_ROOM.search(str(refusal)):
            self._refused_at = time.monotonic()

    async def lack(self) -> str | None:
        """Why it is not ready, if it is not."""
        context = self._context
        if not context.bus.client.is_connected:
            return "The broker is not reachable."
        if time.monotonic() < self._refused_at + _REMEMBERED_SECONDS or self._is_disk_full():
            return "The disk of the store or of the broker is full."
        if time.monotonic() > self._written_at + _SECONDS_BETWEEN_WRITES:
            try:
                await self._attempts.try_writing()
                await context.bus.jetstream.consumer_info(self._queue.stream.name, self._queue.name)
            except BROKER_ERRORS:  # a server turns JetStream off when its disk is full
                return "The broker's JetStream does not answer. Its disk may be full."
            except UnavailableError as error:
                return str(error)
            self._written_at = time.monotonic()
        return next((str(m.blocked) for m in context.models.essential if m.blocked), None)

    def _is_disk_full(self) -> bool:
        """SQLite's journal can have room for a trial write, on a disk with none for real work."""
        store = self._context.store
        file = Path(str(store.engine.url.database))
        return store.is_sqlite and shutil.disk_usage(file.parent).free < _FULL_BYTES
