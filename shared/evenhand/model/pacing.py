"""How many calls are in flight, and how long each may take. Live work goes first.

A server with one slot queues our calls. Giving up on them would only put them at the back again.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evenhand.errors import ModelUnavailableError

_LONGEST_SPACING = 0.02  # seconds: about the work that one reply makes, on a slow core
_SHARE_OF_EVEN_SPACING = 0.6  # under 1, so that spacing never limits the rate
LONGEST_CALL = 4 * 3600.0
"""Seconds, queueing included."""
_USUAL_WAIT, _SLOW_WAIT, _LONGEST_WAIT = 120.0, 900.0, 1800.0
_SENT_TOGETHER = 1.0  # seconds within which calls may reach a server in any order
_HEADROOM = 3
_EASING = 0.9
_QUICK = 0.1  # of the usual wait; such a call held up no other for long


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


class NoReplyError(ModelUnavailableError):
    """The call was given the whole wait."""


class Pace:
    def __init__(self, gate: CallLimiter, fixed_wait: float | None, *, slow: bool = False) -> None:
        self._gate = gate
        self.least = fixed_wait or (_SLOW_WAIT if slow else _USUAL_WAIT)
        self._most = fixed_wait or _LONGEST_WAIT
        self.wait = self.least
        self._in_flight: dict[asyncio.Timeout, float] = {}
        self._backed_off_at = self._last_answered_start = float("-inf")

    @asynccontextmanager
    async def call(self, model: str) -> AsyncIterator[None]:
        clock = asyncio.get_running_loop().time
        started, limit = clock(), asyncio.timeout(self.wait)
        try:
            async with limit:
                self._in_flight[limit] = started
                try:
                    yield
                finally:
                    del self._in_flight[limit]
        except TimeoutError:
            if started > self._backed_off_at:  # calls that failed together are one sign
                self._backed_off_at, self.wait = clock(), min(2 * self.wait, self._most)
                if self._last_answered_start < started + _SENT_TOGETHER:  # else it has room
                    self._gate.open_up_to(self._gate.open_places // 2)
            waited = clock() - started
            raise NoReplyError(
                f"The model {model!r} is not answering (no reply in {waited:.0f} s)."
            ) from None
        self._answered(started, clock())

    def _answered(self, started: float, now: float) -> None:
        self._last_answered_start = max(self._last_answered_start, started)
        took, usual = now - started, min(self.least, _USUAL_WAIT)
        self.wait = min(max(self.least, _EASING * self.wait, _HEADROOM * took), self._most)
        # It is better that work waits here, where live work goes first, than in the server.
        self._gate.open_up_to(self._gate.open_places + (-1 if took > usual else 1))
        if took > _QUICK * usual:
            for limit, since in self._in_flight.items():
                if since >= started - _SENT_TOGETHER and not limit.expired():  # it was behind
                    limit.reschedule(now + self.wait)
