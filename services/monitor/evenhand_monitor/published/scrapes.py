"""Bringing figures up to date for a scrape, which runs in a worker thread."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from evenhand.errors import EvenhandError

_PATIENCE_SECONDS = 5


class Refresher:
    """Made in the event loop. If the store is slow or away, the last figures have to do."""

    def __init__(self, refresh: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._refresh = refresh
        self._loop, self._loop_thread = asyncio.get_running_loop(), threading.current_thread()

    def __call__(self, *, patiently: bool = False) -> None:
        if threading.current_thread() is not self._loop_thread:
            with suppress(TimeoutError, EvenhandError):
                refreshing = asyncio.run_coroutine_threadsafe(self._refresh(), self._loop)
                refreshing.result(None if patiently else _PATIENCE_SECONDS)
