"""Suiting the wait for a call, and the number in flight, to the server. Slow is not down.

A server with one slot queues our calls. Giving up on them would only put them at the back again.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evenhand.errors import ModelUnavailableError
from evenhand.model.limiter import CallLimiter

LONGEST_CALL = 4 * 3600.0
"""Seconds, queueing included."""

_USUAL_WAIT, _SLOW_WAIT, _LONGEST_WAIT = 120.0, 900.0, 1800.0
_SENT_TOGETHER = 1.0  # seconds within which calls may reach a server in any order
_HEADROOM = 3
_EASING = 0.9
_QUICK = 0.1  # of the usual wait; such a call held up no other for long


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
