"""At-least-once consumption: handle, then ack; retry late; dead-letter what keeps failing."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from faststream import AckPolicy
from faststream.nats import JStream, PullSub
from nats.aio.msg import Msg
from pydantic import ValidationError

from evenhand.bus.connection import BROKER_ERRORS, ENCODING, Bus, Letter
from evenhand.bus.topology import Queue
from evenhand.errors import EvenhandError, SetupError, StudentErasedError, UnavailableError
from evenhand.events.internal import Event
from evenhand.logs import correlated

E = TypeVar("E", bound=Event)
Handler = Callable[[Sequence[Letter]], Awaitable[None]]
log = logging.getLogger(__name__)

_LONGEST_DELAY = 60.0
_BATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Subscription:
    """A handler must be idempotent, and must have stored and published before it returns."""

    queue: Queue
    handle: Handler
    workers: int = 1
    batch: int = 1


def each(kind: type[E], handle: Callable[[E], Awaitable[None]]) -> Handler:
    """A handler for a queue that holds one kind of event."""

    async def handle_letters(letters: Sequence[Letter]) -> None:
        for letter in letters:
            await handle(kind.model_validate_json(letter.content))

    return handle_letters


def lanes(queues: Mapping[str, Queue], handle: Handler, places: int) -> list[Subscription]:
    """Enough live workers to keep `places` model calls in flight, and fewer for other work."""
    return [
        Subscription(queues["live"], handle, workers=places + places // 4),
        Subscription(queues["background"], handle, workers=max(1, places // 4)),
    ]


def dead_letter(queue: Queue, letter: Letter, reason: str) -> Letter:
    """The message as it was, except from the inbox, whose text is not yet de-identified."""
    headers = {"Evenhand-Subject": letter.subject, "Evenhand-Reason": " ".join(reason.split())}
    if ENCODING in letter.headers:
        headers[ENCODING] = letter.headers[ENCODING]
    subject = f"evenhand.dead.{queue.name}.{letter.student_key or 'unknown'}"
    return Letter(subject, letter.body if letter.student_key else b"", headers)


class Consumer:
    """Runs one subscription. `stop` is told of an error that no retry can mend."""

    def __init__(
        self, bus: Bus, subscription: Subscription, stop: Callable[[SetupError], None]
    ) -> None:
        self._bus = bus
        self._subscription = subscription
        self._stop = stop
        self._failures: Counter[int] = Counter()

    def attach(self) -> None:
        """One subscriber a worker, so that nothing is fetched until a worker is free for it."""
        queue, size = self._subscription.queue, self._subscription.batch
        for _ in range(self._subscription.workers):
            subscriber = self._bus.broker.subscriber(
                queue.subject,
                stream=JStream(queue.stream.name, declare=False),
                durable=queue.name,
                pull_sub=PullSub(size, timeout=_BATCH_SECONDS if size > 1 else 2, batch=True),
                ack_policy=AckPolicy.MANUAL,
                no_reply=True,
                decoder=_undecoded,
            )

            async def receive(messages: Any) -> None:
                await self._receive(messages)

            subscriber(receive)

    async def _receive(self, messages: list[Msg]) -> None:
        # If an ack or a nak is lost, the server sends the message again after the ack wait.
        with suppress(*BROKER_ERRORS, UnavailableError):
            async with self._kept_alive(messages):
                await self._settle(messages)

    async def _settle(self, messages: list[Msg]) -> None:
        try:
            with correlated((messages[0].headers or {}).get("Nats-Msg-Id")):
                await self._subscription.handle([_letter(message) for message in messages])
        except UnavailableError as error:
            # Holding the worker is what pauses the queue. No attempt is used up.
            log.warning("%s is waiting: %s", self._subscription.queue.name, error)
            await asyncio.sleep(min(error.retry_after or self._delay(1), _LONGEST_DELAY))
            for message in messages:
                await message.nak(self._delay(1))
        except SetupError as error:
            self._stop(error)
            for message in messages:
                await message.nak(self._delay(1))
        except Exception as error:  # noqa: BLE001 (whatever it is, the message must be settled)
            if len(messages) > 1:  # find the one at fault, so that it blocks no other
                for message in messages:
                    await self._settle([message])
            elif isinstance(error, StudentErasedError):
                await self._ack(messages)
            else:
                await self._failed(messages[0], error)
        else:
            await self._ack(messages)

    async def _ack(self, messages: list[Msg]) -> None:
        for message in messages:
            if self._failures:
                self._failures.pop(message.metadata.sequence.stream, None)
            await message.ack()

    async def _failed(self, message: Msg, error: Exception) -> None:
        queue, sequence = self._subscription.queue, message.metadata.sequence.stream
        self._failures[sequence] += 1
        failures = self._failures[sequence]
        # Only our own messages are known to hold no student's text.
        reason = str(error) if isinstance(error, EvenhandError) else type(error).__name__
        log.error("%s failed on message %d: %s", queue.name, sequence, reason, exc_info=error)
        if failures < self._bus.settings.max_attempts and not isinstance(error, ValidationError):
            await message.nak(self._delay(failures))
        else:
            await self._bus.send(dead_letter(queue, _letter(message), reason))
            await self._ack([message])

    def _delay(self, failures: int) -> float:
        return min(self._bus.settings.retry_delay * 2.0 ** (failures - 1), _LONGEST_DELAY)

    @asynccontextmanager
    async def _kept_alive(self, messages: list[Msg]) -> AsyncIterator[None]:
        async def beat() -> None:
            while True:
                await asyncio.sleep(self._bus.settings.ack_wait / 3)
                for message in messages:
                    if not message.is_acked:
                        with suppress(*BROKER_ERRORS):
                            await message.in_progress()

        heart = asyncio.create_task(beat())
        try:
            yield
        finally:
            heart.cancel()


async def _undecoded(message: Any) -> Any:
    return message.raw_message


def _letter(message: Msg) -> Letter:
    return Letter(message.subject, message.data, message.headers or {})
