"""The limit on model calls in flight, under which live work goes first."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_LONGEST_SPACING = 0.02  # seconds: about the work that one reply makes, on a slow core
_SHARE_OF_EVEN_SPACING = 0.6  # under 1, so that spacing never limits the rate


class CallLimiter:
    def __init__(self, places: int) -> None:
        self.places = places
        self.open_places = places
        """Fewer than `places` while the server cannot keep up."""
        self._taken = 0
        self._waiting: dict[bool, deque[asyncio.Future[None]]] = {True: deque(), False: deque()}
        self._usual_seconds = 0.0  # no spacing until calls are known to take time
        self._next_start = 0.0

    @asynccontextmanager
    async def place(self, *, live: bool) -> AsyncIterator[None]:
        if self._taken < self.open_places:
            self._taken += 1
        else:
            turn = asyncio.get_running_loop().create_future()
            self._waiting[live].append(turn)
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():  # the place was handed over just before
                    self._hand_over()
                raise
        try:
            await self._spaced()
            started = time.monotonic()
            yield
            self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / 8
        finally:
            self._hand_over()

    def open_up_to(self, places: int) -> None:
        self.open_places = min(max(places, 1), self.places)
        self._admit()

    async def _spaced(self) -> None:
        """Calls that start together end together, and their places idle while replies are read."""
        now, even = time.monotonic(), self._usual_seconds / self.places
        start = max(now, self._next_start)
        self._next_start = start + min(_SHARE_OF_EVEN_SPACING * even, _LONGEST_SPACING)
        if start > now:
            await asyncio.sleep(start - now)

    def _hand_over(self) -> None:
        self._taken -= 1
        self._admit()

    def _admit(self) -> None:
        for queue in (self._waiting[True], self._waiting[False]):
            while queue and self._taken < self.open_places:
                if not (turn := queue.popleft()).done():
                    turn.set_result(None)
                    self._taken += 1
