"""The simulator behind a front that can be told to fail."""

import asyncio
import hashlib
from collections import Counter

from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from evenhand.model import Request as ModelRequest
from evenhand.model.stalls import control_for
from evenhand.simulator.server import simulator
from tests.support.scripted_model import completion, failure

FAILS, HANGS = "zebra", "otter"
"""A request with the first of these words always fails. One with the second hangs before that."""
_FAILURES = {
    "429": failure(429, headers={"Retry-After": "1"}),
    "429 for a day": failure(429, headers={"Retry-After": "86400"}),
    "500": failure(500),
    "empty": completion(""),
    "image refused": failure(400),
}
_TEST_IMAGE = control_for(ModelRequest([], 1, image="any")).image.encode()


class Front:
    def __init__(self, slow_seconds: float) -> None:
        self.mode = "well"
        self.calls: Counter[str] = Counter()
        self.marked: Counter[str] = Counter()
        self.refusals_of_each_image = 0
        self._shown: Counter[bytes] = Counter()
        self.released = asyncio.Event()
        self._slow_seconds = slow_seconds
        self._simulator = simulator(latency=0.05)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        if word := next((word for word in (FAILS, HANGS) if word.encode() in body), None):
            self.marked[word] += 1
            mode = "500"
            if word == HANGS:
                await self.released.wait()
        else:
            mode = "image refused" if self.mode == "well" and self._refuses(body) else self.mode
            self.calls[mode] += 1
        if mode in _FAILURES:
            await _FAILURES[mode](scope, receive, send)
        elif mode == "hang":  # until the caller gives up
            while (await receive())["type"] != "http.disconnect":
                pass
            self.calls["given up"] += 1
        else:
            await asyncio.sleep(self._slow_seconds if mode == "slow" else 0)
            await self._simulator(scope, again, send)

    def _refuses(self, body: bytes) -> bool:
        """A student's image fails at first, while Evenhand's test image is read."""
        if b"image_url" not in body or _TEST_IMAGE in body:
            return False
        self._shown[digest := hashlib.sha256(body).digest()] += 1
        return self._shown[digest] <= self.refusals_of_each_image
