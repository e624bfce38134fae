"""Reading a request's body within limits, however it is chunked or compressed."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request, status
from starlette.requests import ClientDisconnect

from evenhand.bus.compression import COMPRESSED, Inflater
from evenhand.errors import InputError, TooLargeError, UnavailableError
from evenhand_ingest.settings import Limits

_FULL_BODIES_AT_ONCE = 4


class BodyReader:
    """Bounds what one process holds of request bodies, and how fast it takes events."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held = 0
        self._allowance, self._counted_at = float(limits.max_batch_events), time.monotonic()

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytearray]:
        most, body = self._limits.max_body_bytes, bytearray()
        self._check_rate()
        try:
            async for piece in _pieces(request, most):
                if len(body) + len(piece) > most:
                    raise _too_large(most)
                if self._held + len(piece) > _FULL_BODIES_AT_ONCE * most:
                    raise UnavailableError("Too many large requests are in hand. Try again.")
                body += piece
                self._held += len(piece)
            yield body
        finally:
            self._held -= len(body)

    def count(self, events: int) -> None:
        self._allowance -= events

    def _check_rate(self) -> None:
        """A token bucket that may go into debt, so that no batch is refused for its size alone."""
        rate, moment = self._limits.max_events_per_second, time.monotonic()
        earned = (moment - self._counted_at) * rate
        self._allowance = min(self._allowance + earned, self._limits.max_batch_events)
        self._counted_at = moment
        if self._allowance < 0:
            raise HTTPException(
                status.HTTP_429_TOO_MANY_REQUESTS,
                f"Events are arriving at more than {rate:g} a second.",
                {"Retry-After": str(math.ceil(-self._allowance / rate))},
            )


async def _received(request: Request, most: int) -> AsyncIterator[bytes]:
    if int(request.headers.get("Content-Length", 0)) > most:
        raise _too_large(most)
    size = 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise _too_large(most)
            yield chunk
    except ClientDisconnect:
        raise InputError("The body was cut short.") from None


async def _inflated(chunks: AsyncIterator[bytes], most: int) -> AsyncIterator[bytes]:
    inflater = Inflater("body", most)
    async for chunk in chunks:
        for piece in inflater.feed(chunk):
            yield piece
    inflater.finish()


def _pieces(request: Request, most: int) -> AsyncIterator[bytes]:
    encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
    if encoding == "identity":
        return _received(request, most)
    if encoding in COMPRESSED:
        return _inflated(_received(request, most), most)
    raise HTTPException(
        status.HTTP_415_UNSUPPORTED_MEDIA_TYPE, "Content-Encoding should be gzip or deflate."
    )


def _too_large(most: int) -> TooLargeError:
    return TooLargeError(f"The body is over {most} bytes. Send fewer events at a time.")
