"""The connection to NATS, and publishing that returns only once JetStream has stored the event."""

import asyncio
import hashlib
import logging
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import nats.errors
from faststream.nats import NatsBroker
from nats.aio.client import Client
from nats.js import JetStreamContext

from evenhand.bus import topology
from evenhand.errors import SetupError, UnavailableError
from evenhand.events.internal import Event
from evenhand.settings import Settings

log = logging.getLogger(__name__)

BROKER_ERRORS = (nats.errors.Error, TimeoutError, ConnectionError)
ENCODING = "Content-Encoding"
_COMPRESS_ABOVE = 64 * 1024
_CONNECT_SECONDS = 30
_PUBLISH_SECONDS = 5


@dataclass(frozen=True)
class Letter:
    """A message ready to publish."""

    subject: str
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, event: Event, message_id: str | None = None) -> "Letter":
        """JetStream drops a repeat of `message_id`, by default the content, for two minutes."""
        body = event.model_dump_json().encode()
        headers = {"Nats-Msg-Id": message_id or hashlib.sha256(body).hexdigest()[:32]}
        if len(body) > _COMPRESS_ABOVE:  # a long session would pass the server's 1 MB limit
            body, headers[ENCODING] = zlib.compress(body), "deflate"
        return cls(event.subject, body, headers)

    @cached_property
    def content(self) -> bytes:
        return zlib.decompress(self.body) if self.headers.get(ENCODING) == "deflate" else self.body

    @property
    def student_key(self) -> str | None:
        return None if self.subject == topology.INBOX_SUBJECT else self.subject.rpartition(".")[2]


class Bus:
    """Use as `async with Bus(settings, name) as bus`."""

    client: Client
    jetstream: JetStreamContext

    def __init__(self, settings: Settings, name: str) -> None:
        if settings.nats_url is None:
            raise SetupError("Set EVENHAND_NATS_URL, such as nats://127.0.0.1:4222.")
        self.settings = settings
        self._last_error = "no answer"
        self.broker = NatsBroker(
            [url.strip() for url in settings.nats_url.get_secret_value().split(",")],
            name=f"evenhand-{name}",
            inbox_prefix=f"_INBOX.{name}",  # so that one user cannot listen to another's replies
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            error_cb=self._note_error,
            graceful_timeout=settings.drain_seconds,
            apply_types=False,
            logger=None,
        )

    async def __aenter__(self) -> Self:
        try:
            self.client = await asyncio.wait_for(self.broker.connect(), _CONNECT_SECONDS)
        except BROKER_ERRORS:
            raise SetupError(
                f"Cannot connect to NATS at EVENHAND_NATS_URL: {self._last_error}."
            ) from None
        self.jetstream = self.client.jetstream(timeout=_PUBLISH_SECONDS)
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.broker.stop()
        except BROKER_ERRORS:  # draining needs a server, and it is away
            await self.client.close()

    async def declare(self) -> None:
        """Declare the streams, waiting a little for a cluster that is still choosing a leader."""
        for attempts_left in reversed(range(10)):
            try:
                return await topology.declare(self.jetstream, self.settings)
            except BROKER_ERRORS as error:
                if not attempts_left:
                    raise SetupError(
                        f"Cannot declare the streams ({error}). Is JetStream enabled?"
                    ) from None
                await asyncio.sleep(1)
        return None

    async def publish(self, event: Event, message_id: str | None = None) -> None:
        await self.send(Letter.of(event, message_id))

    async def send(self, letter: Letter) -> None:
        if not self.client.is_connected:
            raise UnavailableError("The broker is not reachable.")
        try:
            await self.jetstream.publish(
                letter.subject,
                letter.body,
                stream=topology.stream_of(letter.subject).name,
                headers=dict(letter.headers),
            )
        except nats.errors.MaxPayloadError:
            raise  # waiting will not make it smaller
        except BROKER_ERRORS as error:
            raise UnavailableError(f"The broker did not store the event ({error}).") from error

    async def send_all(self, letters: Iterable[Letter]) -> list[BaseException | None]:
        """Send many at once; gives None for each that was stored, else its error."""
        return await asyncio.gather(*map(self.send, letters), return_exceptions=True)

    async def _note_error(self, error: Exception) -> None:
        if (said := str(error) or type(error).__name__) != self._last_error:
            log.warning("NATS: %s", said)
        self._last_error = said
