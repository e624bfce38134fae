"""Telling a provider that fails or hangs on one piece of work from one that fails all.

Providers word a spending cap or a closed region as they please, and answer 400 for either.

A call is overdue once it has taken three times as long as the slowest of its kind lately. A
quarter of the places may be held by overdue calls, for the whole wait. Any other is given up, but
only if the server has answered a request sent after it: one that is slow for all loses no call.

Where many calls hang, each is given up sooner, and each retry is given longer than the last.
"""

import asyncio
import base64
import io
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from evenhand.bus.queued_work import QueuedWork, SetBackError
from evenhand.errors import EvenhandError, StudentErasedError
from evenhand.model.pacing import CallLimiter
from evenhand.model.request import Message, Request

Control = Callable[[], Awaitable[bool]]
"""Sends a made-up request, and says whether it was answered."""
_QUESTION = "What is 2 + 2?"
_SOONEST, _SOONEST_AMONG_MANY = 10.0, 0.5
_REMEMBERED = 60.0  # seconds for which a call that was given up shortens the wait for others
_LONGER_EACH_TRY = 4
_HEADROOM = 3
_HEADROOM_OVER_A_CONTROL = 20
_EASING = 0.99
_LOOKS = 5  # at a call, before it can be overdue
_LAST_MOMENT = 0.75  # of the wait


class Controls:
    """One at a time, so that calls that fail together share one."""

    def __init__(self) -> None:
        self.failed_at = self._answered_at = 0.0
        self._turn = asyncio.Lock()

    async def answered(self, control: Control) -> bool:
        """Whether the provider answers now, just after it has failed on some work."""
        since = time.time()
        async with self._turn:
            if max(self.failed_at, self._answered_at) < since:
                started = time.time()
                if await control():
                    self._answered_at = started
                else:
                    self.failed_at = time.time()
            return self._answered_at >= since


def control_for(request: Request) -> Request:
    """The same instructions and options, with nothing of the student's."""
    messages = [
        message if message["role"] == "system" else Message(role=message["role"], content=_QUESTION)
        for message in request.messages
    ]
    return replace(request, messages=messages, image=request.image and _made_up_image())


def _made_up_image() -> str:
    """It holds a sum, as a model that is well may have nothing to say of a blank one."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(image).text((24, 100), "2 + 2 = 4", "black", font_size=44)
    image.save(written := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(written.getvalue()).decode()}"


@dataclass(eq=False)
class _Watched:
    kind: str
    started: float
    limit: asyncio.Timeout
    ending: EvenhandError | None = None


class Stalls:
    """`wait` is the least time that a call is usually given."""

    def __init__(self, name: str, gate: CallLimiter, wait: float) -> None:
        self._name, self._gate, self._wait = name, gate, wait
        self._given_up = 0
        self._calls: list[_Watched] = []
        self._slowest: dict[str, float] = {}
        self._control_took = math.inf
        self._asking = False
        self._asked_at = self._last_answered_start = self._given_up_at = -math.inf

    @property
    def _lately_given_up(self) -> int:
        return self._given_up if time.monotonic() < self._given_up_at + _REMEMBERED else 0

    @property
    def _soonest(self) -> float:
        """The least time after which a call can be overdue."""
        usual = min(_SOONEST, self._wait / 2)
        return min(usual, max(usual * 0.5**self._lately_given_up, _SOONEST_AMONG_MANY))

    @asynccontextmanager
    async def watching(
        self, kind: str, control: Control, queued: QueuedWork | None
    ) -> AsyncIterator[None]:
        """Around a call, which also ends if its student is erased. `control` takes no place."""
        if queued is None:
            yield
            return
        call = _Watched(kind, time.monotonic(), asyncio.timeout(None))
        try:
            async with call.limit:
                self._calls.append(call)
                watcher = asyncio.create_task(self._watch(call, queued, control))
                try:
                    yield
                finally:
                    self._calls.remove(call)
                    watcher.cancel()
        except TimeoutError:
            if call.ending is None:
                raise
            raise call.ending from None
        took = time.monotonic() - call.started
        self._slowest[kind] = max(took, _EASING * self._slowest.get(kind, 0))
        self._last_answered_start = max(self._last_answered_start, call.started)

    async def _watch(self, call: _Watched, queued: QueuedWork, control: Control) -> None:
        try:
            while True:
                await asyncio.sleep(self._soonest / _LOOKS)
                try:
                    await queued.require_unerased()
                except StudentErasedError:
                    raise
                except EvenhandError:  # the store is away, which is no reason to end the call
                    pass
                if self._is_overdue(call):
                    queued.note_delay()
                    await self._judge(call, queued.failures, control)
        except (StudentErasedError, SetBackError) as ending:
            call.ending = ending
            call.limit.reschedule(0)

    async def _judge(self, call: _Watched, failures: int, control: Control) -> None:
        older = self._calls[: self._calls.index(call)]
        crowding = sum(map(self._is_overdue, older)) >= max(1, self._gate.open_places // 4)
        if failures:  # many may be in line to be tried again, and a sound one among them
            many = self._lately_given_up > self._gate.places
            longer = _LONGER_EACH_TRY ** min(failures, 10)
            crowding = (crowding or many) and self._is_overdue(call, times=longer)
        nearly_out = time.monotonic() - call.started > _LAST_MOMENT * self._wait
        if not self._is_overtaken(call) and (crowding or nearly_out) and self._gate.places > 1:
            await self._ask(control)
        if crowding and self._is_overtaken(call):
            self._given_up, self._given_up_at = self._lately_given_up + 1, time.monotonic()
            waited = time.monotonic() - call.started
            raise SetBackError(f"{self._name} gave no reply in {waited:.0f} s, but answers others.")

    async def _ask(self, control: Control) -> None:
        if self._asking or (now := time.monotonic()) < self._asked_at + self._soonest / 2:
            return
        self._asking, self._asked_at = True, now
        try:
            with suppress(EvenhandError):
                if await control():
                    self._control_took = time.monotonic() - now
                    self._last_answered_start = max(self._last_answered_start, now)
        finally:
            self._asking = False

    def _is_overdue(self, call: _Watched, times: int = 1) -> bool:
        guess = min(self._wait / 4, _HEADROOM_OVER_A_CONTROL * self._control_took)
        usual = _HEADROOM * self._slowest[call.kind] if call.kind in self._slowest else guess
        return time.monotonic() - call.started > times * max(usual, self._soonest)

    def _is_overtaken(self, call: _Watched) -> bool:
        return self._last_answered_start > call.started + self._soonest / 2
