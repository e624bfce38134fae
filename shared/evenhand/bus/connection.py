"""The connection to NATS, and publishing that returns only once JetStream has stored the event."""

import asyncio
import hashlib
import logging
import re
import secrets
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self
from urllib.parse import urlsplit

import nats.errors
from nats.aio.client import Client
from nats.js import JetStreamContext
from nats.js.errors import APIError

from evenhand.bus import topology
from evenhand.bus.compression import LARGEST_CONTENT, inflated
from evenhand.bus.pulling import BROKER_ERRORS, cancel
from evenhand.errors import SetupError, UnavailableError
from evenhand.events.internal import Event
from evenhand.observability import tracing
from evenhand.settings import Settings

__all__ = ["BROKER_ERRORS", "ENCODING", "TICKET", "Bus", "BusMessage", "StreamFullError"]

log = logging.getLogger(__name__)

ENCODING = "Content-Encoding"
TICKET = "Evenhand-Ticket"
_COMPRESS_ABOVE = 64 * 1024
_PUBLISH_SECONDS = 5
_REFUSAL = re.compile("authorization violation|authentication (?:expired|revoked)", re.IGNORECASE)
_PING_SECONDS = 15  # with the client's own 120, a vanished server goes unnoticed for six minutes
# JetStream's codes for "account resources exceeded", "insufficient resources" and "store failed".
_NO_ROOM = (10002, 10023, 10077)


class StreamFullError(UnavailableError):
    """The broker answered that it has no room, so the message is known not to be stored."""


@dataclass(frozen=True)
class BusMessage:
    """A message ready to publish."""

    subject: str
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, event: Event, message_id: str | None = None) -> "BusMessage":
        """JetStream drops a repeat of `message_id`, by default the content, for two minutes."""
        body = event.model_dump_json().encode()
        headers = {"Nats-Msg-Id": message_id or hashlib.sha256(body).hexdigest()[:32]}
        headers[TICKET] = _ticket_for(event)
        if len(body) > _COMPRESS_ABOVE:  # a long session would pass the server's 1 MB limit
            body, headers[ENCODING] = zlib.compress(body), "deflate"
        return cls(event.subject, body, headers)

    def anew(self) -> "BusMessage":
        """The same message under an id of its own, so that it is not dropped as a repeat."""
        return replace(self, headers={**self.headers, "Nats-Msg-Id": secrets.token_hex(16)})

    @cached_property
    def content(self) -> bytes:
        return self.content_within(LARGEST_CONTENT)

    def content_within(self, most: int) -> bytes:
        """Raises `UnreadableMessageError` if it is damaged, or inflates to over `most` bytes."""
        named = (value for name, value in self.headers.items() if name.title() == ENCODING)
        return inflated(self.body, next(named, ""), most)

    @property
    def student_key(self) -> str | None:
        return None if self.subject == topology.INBOX_SUBJECT else self.subject.rpartition(".")[2]

    @property
    def ticket(self) -> str | None:
        """What the service at the end of its route confirms. Releases up to 0.3.0 gave none."""
        return self.headers.get(TICKET)


def _ticket_for(event: Event) -> str:
    """Work keeps one ticket from its request to its result. Each decision on it has another."""
    if (work := getattr(getattr(event, "request", event), "work", None)) is None:
        return secrets.token_hex(16)
    return f"{work.id}-{review}" if (review := getattr(event, "review", 0)) else str(work.id)


class Bus:
    """Use as `async with Bus(settings, name) as bus`. It waits `patience` seconds for a server."""

    client: Client
    jetstream: JetStreamContext

    def __init__(self, settings: Settings, name: str, patience: float = 15) -> None:
        if settings.nats_url is None:
            raise SetupError(
                "Start `evenhand up`, or set EVENHAND_NATS_URL, such as nats://127.0.0.1:4222."
            )
        self.settings = settings
        self.leaving = asyncio.Event()
        self.one_suspect = asyncio.Lock()
        """Held while handling a message that may have killed a process before."""
        self.workers: dict[asyncio.Task[None], bool] = {}
        """Each consumer's tasks, and whether each has work in hand that is worth waiting for."""
        self._patience = patience
        self._last_error = "no answer"
        self._name, self._servers = name, _servers(settings.nats_url.get_secret_value())

    async def __aenter__(self) -> Self:
        connecting = nats.connect(
            self._servers,
            name=f"evenhand-{self._name}",
            inbox_prefix=f"_INBOX.{self._name}",  # so that no user can listen to another's replies
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=_PING_SECONDS,
            error_cb=self._note_error,
        )
        try:
            self.client = await asyncio.wait_for(connecting, self._patience)
        except BROKER_ERRORS:
            raise SetupError(
                f"Cannot connect to NATS at EVENHAND_NATS_URL: {self._last_error}."
            ) from None
        self.jetstream = self.client.jetstream(timeout=_PUBLISH_SECONDS)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.leaving.set()
        await asyncio.gather(*(cancel(task) for task, busy in self.workers.items() if not busy))
        if self.workers:
            await asyncio.wait(self.workers, timeout=self.settings.drain_seconds)
            await asyncio.gather(*map(cancel, self.workers))
        try:
            await self.client.drain()
        except BROKER_ERRORS:  # draining needs a server, and it is away
            with suppress(*BROKER_ERRORS):
                await self.client.close()

    def do_not_wait_for(self, worker: asyncio.Task[None]) -> None:
        """On leaving, what it has in hand is handed back at once."""
        if self.workers[worker] and self.leaving.is_set():
            worker.cancel()
        self.workers[worker] = False

    async def declare(self) -> None:
        """Declare the streams, waiting for a cluster that is still choosing a leader."""
        deadline = time.monotonic() + self._patience
        while True:
            try:
                version = self.client.connected_server_version
                return await topology.declare(self.jetstream, self.settings, version)
            except BROKER_ERRORS as error:
                if time.monotonic() > deadline:
                    raise SetupError(
                        f"Cannot declare the streams ({error}). Is JetStream enabled?"
                    ) from None
                await asyncio.sleep(1)

    async def declare_missing(
        self, streams: Iterable[topology.Stream], queues: Iterable[topology.Queue]
    ) -> None:
        version = self.client.connected_server_version
        await topology.declare_missing(self.jetstream, self.settings, version, streams, queues)

    async def publish(self, event: Event, message_id: str | None = None) -> None:
        await self.send(BusMessage.of(event, message_id))

    async def send(self, message: BusMessage) -> int:
        """Gives the message's number in its stream."""
        # Ctrl-C also restarts `up`'s own broker, and work that ends just then has no second try.
        deadline = time.monotonic() + _PUBLISH_SECONDS
        while self.client.is_reconnecting and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        if not self.client.is_connected:
            raise UnavailableError("The broker is not reachable.")
        stream = topology.stream_of(message.subject).name
        own = {"Nats-Expected-Stream": stream, "content-type": "application/json"}
        headers = {**tracing.carried(), **message.headers, **own}
        headers = topology.padded(message.subject, headers, message.body)
        try:
            receipt = await self.jetstream.publish(message.subject, message.body, headers=headers)
        except nats.errors.MaxPayloadError:
            raise  # waiting will not make it smaller
        except BROKER_ERRORS as error:
            if isinstance(error, APIError) and error.err_code in _NO_ROOM:
                raise StreamFullError(f"The broker has no room ({error.description}).") from error
            raise UnavailableError(f"The broker did not store the event ({error}).") from error
        if not receipt.seq:  # a repeat of a message that has no place in the stream
            raise UnavailableError("The broker has not yet stored the event.")
        return receipt.seq

    async def send_all(self, messages: Iterable[BusMessage]) -> list[BaseException | None]:
        """Send many at once; gives None for each that was stored, else its error."""
        sent = await asyncio.gather(*map(self.send, messages), return_exceptions=True)
        return [one if isinstance(one, BaseException) else None for one in sent]

    async def _note_error(self, error: Exception) -> None:
        if (said := str(error) or type(error).__name__) != self._last_error:
            log.warning("NATS: %s", said)
        self._last_error = said
        if _REFUSAL.search(said) and not hasattr(self, "client"):
            raise error  # which ends the first attempt to connect, as waiting would not help


def _servers(listed: str) -> list[str]:
    urls = [url if "://" in url else f"nats://{url}" for url in listed.replace(",", " ").split()]
    try:
        if urls and all(url.hostname and url.port != 0 for url in map(urlsplit, urls)):
            return urls
    except ValueError:
        pass
    raise SetupError("EVENHAND_NATS_URL is not a list of addresses such as nats://HOST:4222.")
