"""The simulator behind a front that can be told to fail."""

import asyncio
from collections import Counter

from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from evenhand.simulator.server import simulator

FAILS, HANGS = "zebra", "otter"
"""A request with the first of these words always fails. One with the second hangs before that."""


class Front:
    def __init__(self, slow_seconds: float) -> None:
        self.mode = "well"
        self.calls: Counter[str] = Counter()
        self.marked: Counter[str] = Counter()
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
            self.calls[mode := self.mode] += 1
        if mode in ("429", "500"):
            headers = {"Retry-After": "1"} if mode == "429" else None
            failure = JSONResponse({"error": {"message": "planted"}}, int(mode), headers)
            await failure(scope, receive, send)
        elif mode == "hang":  # until the caller gives up
            while (await receive())["type"] != "http.disconnect":
                pass
            self.calls["given up"] += 1
        else:
            await asyncio.sleep(self._slow_seconds if mode == "slow" else 0)
            await self._simulator(scope, again, send)
