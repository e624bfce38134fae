"""Running an optimiser that blocks, while the models that it calls stay on the event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class _Abandoned(BaseException):
    """Not an `Exception`: GEPA logs those and goes on, and an outage would read as no better."""


class Bridge:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._closed = False
        self._awaited: Future[Any] | None = None

    async def run(self, blocking: Callable[[], T]) -> T:
        """In a thread, which ends at its next `wait` if this is cancelled."""
        try:
            return await asyncio.to_thread(blocking)
        except _Abandoned as abandoned:
            error = abandoned.args[0]
        finally:
            with self._lock:
                self._closed = True
                if self._awaited:
                    self._awaited.cancel()
        raise error

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """For that thread to call. An error in `work` is raised by `run`."""
        with self._lock:
            if self._closed:
                work.close()
                raise _Abandoned(asyncio.CancelledError())
            self._awaited = awaited = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return awaited.result()
        except Exception as error:  # noqa: BLE001 (raised again by `run`)
            raise _Abandoned(error) from None
