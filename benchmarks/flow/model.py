"""The simulator, served from the benchmark's own process so that its calls can be seen."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.local import web
from evenhand.simulator.server import simulator


@dataclass
class Watched:
    app: ASGIApp
    url: str = ""
    calls: int = 0
    in_flight: int = 0
    most_in_flight: int = 0
    bodies: list[bytearray] | None = field(default=None, repr=False)
    """Set to a list to keep each request."""
    replies: list[bytes] | None = field(default=None, repr=False)
    times: list[tuple[float, float]] = field(default_factory=list, repr=False)
    """When each call began and ended."""

    @property
    def settings(self) -> dict[str, Any]:
        return {"model": "openai/simulator", "api_base": self.url, "probe_budget": 0}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()
        if self.bodies is not None:
            self.bodies.append(body)

        async def noted() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def answer(message: Message) -> None:
            if self.replies is not None and message.get("body"):
                self.replies.append(message["body"])
            await send(message)

        began = time.perf_counter()
        self.calls += 1
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await self.app(scope, noted, answer)
        finally:
            self.in_flight -= 1
            self.times.append((began, time.perf_counter()))


@asynccontextmanager
async def model(latency: float = 0) -> AsyncIterator[Watched]:
    watched = Watched(simulator(latency))
    async with web.serving(watched, web.listen("127.0.0.1", 0)) as url:
        watched.url = f"{url}/v1"
        yield watched
