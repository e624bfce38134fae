"""A made-up request, to tell a provider that fails on one student's work from one that fails all.

Providers word a spending cap or a closed region as they please, and answer 400 for either.
"""

import asyncio
import base64
import io
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evenhand.model.request import Message, Request

Control = Callable[[], Awaitable[bool]]
"""Sends a made-up request, and says whether it was answered."""

_QUESTION = "What is 2 + 2?"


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
    return replace(request, messages=messages, image=request.image and _blank_image())


def _blank_image() -> str:
    from PIL import Image

    Image.new("RGB", (256, 256), "white").save(written := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(written.getvalue()).decode()}"
