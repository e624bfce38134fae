"""The share of a queue's workers that retries may hold.

JetStream offers every redelivery before any new message, so enough failing messages would keep
all workers for themselves.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SPACING = 0.1  # seconds between the returns of messages that were turned away
_LONGEST_LINE_IN_AN_OUTAGE = 30.0


class RetryShare:
    """A quarter of the workers, and one more for each retry that has succeeded since one failed."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._least = self._share = max(1, workers // 4)
        self._held = 0
        self._failing = False
        self._rest_until = self._line_ends = 0.0

    def admits(self, *, has_failed: bool, fresh_waiting: bool) -> bool:
        """A message that only met an outage gives way too, in case it is what looks like one."""
        now = time.monotonic()
        short_line = self._line_ends < now + _LONGEST_LINE_IN_AN_OUTAGE
        if not (has_failed or (self._failing and fresh_waiting and short_line)):
            return True
        return self._held < self._share and not (fresh_waiting and now < self._rest_until)

    def wait_in_line(self, least: float) -> float:
        """Seconds until a message that was turned away should come back."""
        now = time.monotonic()
        self._line_ends = max(self._line_ends + _SPACING, now + least)
        return self._line_ends - now

    @contextmanager
    def held(self) -> Iterator[None]:
        started = time.monotonic()
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1
            if self._failing and self._workers == 1:  # one worker can only be shared in time
                self._rest_until = 2 * time.monotonic() - started

    def succeeded(self) -> None:
        self._failing, self._share = False, min(self._share + 1, self._workers)

    def failed(self) -> None:
        self._failing, self._share = True, self._least
