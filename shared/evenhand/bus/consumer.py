"""At-least-once consumption: handle, then ack; retry late; dead-letter what keeps failing."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

import nats.errors
from nats.js.errors import ServiceUnavailableError
from pydantic import Field, ValidationError

from evenhand.bus.compression import UnreadableMessageError
from evenhand.bus.confirming import confirm
from evenhand.bus.connection import BROKER_ERRORS, Bus, BusMessage
from evenhand.bus.dead_letters import dead_letter
from evenhand.bus.jam import Jam
from evenhand.bus.pulling import fetch
from evenhand.bus.queued_work import QueuedWork, SetBackError, StuckError
from evenhand.bus.retries import Attempts, Delivery, FailureHistory, RetryShare, kept_alive
from evenhand.bus.topology import CONFIRMING, DEAD, ERASURES, Queue
from evenhand.errors import (
    EvenhandError,
    ModelUnavailableError,
    SetupError,
    StudentErasedError,
    UnavailableError,
)
from evenhand.events.internal import Event
from evenhand.observability import tracing
from evenhand.settings import Environment
from evenhand.store import Store
from evenhand.store.grouping import ErasureCheck
from evenhand.validation import explained

__all__ = ["Consumer", "Handler", "Subscription", "dead_letter", "each", "each_queued", "lanes"]

E = TypeVar("E", bound=Event)
log = logging.getLogger(__name__)

_LONGEST_DELAY = 60.0
_LONGEST_PAUSE = 10.0
_UNREADABLE = (ValidationError, UnreadableMessageError)
_SUSPECT_AFTER = 2
_LONGER_IF_UNSURE = 10
_FEWEST_DEATHS = 5  # more than a neighbour can suffer before the culprit is a suspect


class Retries(Environment):
    stuck_seconds: float = Field(
        default=60,
        ge=0,
        description="Seconds that a model must keep failing on one message, while it answers "
        "others, before the message becomes a dead letter.",
    )


@dataclass(frozen=True)
class Received(BusMessage):
    """A message as its handler gets it."""

    queued: QueuedWork | None = None
    """None in a batch of several, since those go back to their queue together."""


Handler = Callable[[Sequence[Received]], Awaitable[None]]


@dataclass(frozen=True)
class Subscription:
    """A handler must be idempotent, and must have stored and published before it returns."""

    queue: Queue
    handle: Handler
    workers: int = 1
    batch: int = 1
    linger: float = 0
    """Seconds for more to gather after a batch that was not full. No message is held meanwhile."""


def each(kind: type[E], handle: Callable[[E], Awaitable[None]]) -> Handler:
    """A handler for a queue that holds one kind of event."""
    return each_queued(kind, lambda event, _: handle(event))


def each_queued(
    kind: type[E], handle: Callable[[E, QueuedWork | None], Awaitable[None]]
) -> Handler:
    """As `each`, for work that calls a model. `handle` must pass the `QueuedWork` to each call."""

    async def handle_messages(messages: Sequence[Received]) -> None:
        for message in messages:
            await handle(kind.model_validate_json(message.content), message.queued)

    return handle_messages


def lanes(queues: Mapping[str, Queue], handle: Handler, places: int) -> list[Subscription]:
    """Enough live workers to keep `places` model calls in flight, and fewer for other work."""
    return [
        Subscription(queues["live"], handle, workers=places + places // 4),
        Subscription(queues["backfill"], handle, workers=places - places // 4),
        Subscription(queues["background"], handle, workers=max(1, places // 4)),
    ]


class Consumer:
    """Runs one subscription. `stop` is told of an error that no retry can mend."""

    def __init__(
        self, bus: Bus, subscription: Subscription, stop: Callable[[SetupError], None], store: Store
    ) -> None:
        self._bus = bus
        self._subscription = subscription
        self._queue = subscription.queue
        self._stop = stop
        self._store = store
        self._attempts = Attempts(store, self._queue.service)
        self._stuck_seconds = Retries.load().stuck_seconds
        self._outages = 0
        self._retries = RetryShare(subscription.workers)
        self._jam = Jam()
        self._erasures = ErasureCheck(store)

    def attach(self) -> None:
        """Start the workers. Each fetches for itself, so that no message waits for a free one."""
        for _ in range(self._subscription.workers):
            self._bus.workers[asyncio.create_task(self._work())] = False

    async def _work(self) -> None:
        bus, queue, subscription = self._bus, self._queue, self._subscription
        worker = cast("asyncio.Task[None]", asyncio.current_task())
        bound = await bus.jetstream.pull_subscribe_bind(queue.name, queue.stream.name)
        try:
            while not bus.leaving.is_set():
                if messages := await fetch(bus.client, bound, subscription.batch):
                    bus.workers[worker] = True
                    with tracing.handling(queue.name, messages[0].headers):
                        await self._receive([Delivery(message) for message in messages])
                    bus.workers[worker] = False
                    if subscription.linger and len(messages) < subscription.batch:
                        await self._rest(subscription.linger)
        finally:  # else closing the connection waits for someone to read what is left
            with suppress(*BROKER_ERRORS):
                await bound.unsubscribe()

    async def _receive(self, batch: list[Delivery]) -> None:
        with kept_alive(batch, self._bus.settings.ack_wait / 3):
            try:
                await self._work_through(batch)
            except SetupError as error:
                self._stop(error)
                await self._hand_back(batch, self._delay(1))
            except (UnavailableError, *BROKER_ERRORS) as error:
                await self._wait_out(error)
                await self._hand_back(batch, self._delay(1))
            except asyncio.CancelledError:  # the time to drain has run out
                await self._hand_back(batch, 0)
                raise
            except Exception:  # the worker must outlive it
                log.exception("%s could not settle a message", self._queue.name)

    async def _work_through(self, batch: list[Delivery]) -> None:
        if again := {one.name: one for one in batch if one.raw.metadata.num_delivered > 1}:
            for name, history in (await self._attempts.read(again)).items():
                again[name].history = history
        if self._subscription.batch > 1:
            return await self._take_turns(batch)
        (one,) = batch
        behind = one.raw.metadata.num_pending
        if not one.failures and (delay := self._jam.delay(one.message, behind)):
            return await one.raw.nak(self._retries.wait_in_line(delay) if again else delay)
        if not again:
            return await self._take_turns(batch)
        if not self._retries.admits(has_failed=one.failures > 0, fresh_waiting=behind > 0):
            return await one.raw.nak(self._retries.wait_in_line(self._delay(1)))
        with self._retries.held():
            try:
                return await self._take_turns(batch)
            except ModelUnavailableError:
                self._retries.failed()
                raise

    async def _take_turns(self, batch: list[Delivery]) -> None:
        suspects = [one for one in batch if one.unfinished >= _SUSPECT_AFTER]
        if others := [one for one in batch if one.unfinished < _SUSPECT_AFTER]:
            await self._attempt(others)
        for suspect in suspects:
            if suspect.unfinished >= max(self._bus.settings.max_attempts, _FEWEST_DEATHS):
                await self._bury(suspect, "the process died each time that it took this message")
                continue
            # One at a time, so that those which only shared a process with the culprit get through.
            async with self._bus.one_suspect:
                await self._attempt([suspect])

    async def _attempt(self, batch: list[Delivery]) -> None:
        await self._attempts.write({one.name: one.history.begun() for one in batch if one.history})
        try:
            await self._handle(batch)
        except UnavailableError as error:
            if len(batch) > 1 or not _singled_out(batch[0], error):
                raise
            await self._failed(batch[0], error)
        except (SetupError, nats.errors.TimeoutError, ServiceUnavailableError):
            raise
        except Exception as error:  # noqa: BLE001 (whatever it is, the message must be settled)
            if len(batch) > 1:  # find the one at fault, so that it blocks no other
                for one in batch:
                    await self._attempt([one])
            elif isinstance(error, StudentErasedError):
                await self._ack(batch)
            else:
                await self._failed(batch[0], error)
        else:
            self._outages = 0
            self._jam.note(batch[0].message, stuck=False)
            if batch[0].history:
                self._retries.succeeded()
            await self._ack(batch)

    async def _handle(self, batch: list[Delivery]) -> None:
        queued = self._queued(batch[0]) if len(batch) == 1 else None
        messages = [one.message for one in batch]
        await self._subscription.handle(
            [Received(m.subject, m.body, m.headers, queued) for m in messages]
        )
        if self._queue in CONFIRMING:
            await self._store.write(lambda db: confirm(db, self._queue.service, messages))

    def _queued(self, one: Delivery) -> QueuedWork:
        worker = cast("asyncio.Task[None]", asyncio.current_task())
        queued = QueuedWork(
            one.failures,
            partial(self._erasures.require_unerased, one.message.student_key or ""),
            partial(self._bus.do_not_wait_for, worker),
            is_last_try=one.failures + 1 >= self._bus.settings.max_attempts,
        )
        if one.failures:
            queued.note_delay()
        return queued

    async def _failed(self, one: Delivery, error: Exception) -> None:
        history = (one.history or FailureHistory()).failed(time.time())
        reason = _reason(error)
        by_the_model = error if isinstance(error, ModelUnavailableError) else None
        log.error("Message %s failed: %s", one.name, reason, exc_info=not by_the_model and error)
        if one.history:
            self._retries.failed()
        if isinstance(error, StuckError) and not one.failures:
            self._jam.note(one.message, stuck=True)
        spent = history.failures >= self._bus.settings.max_attempts
        spent &= self._queue.stream is not ERASURES  # one must finish, however long that takes
        if by_the_model:
            spent &= is_hopeless(history, by_the_model, self._stuck_seconds)
        # A dead letter about a dead letter would come straight back to the same queue.
        if (spent or isinstance(error, _UNREADABLE)) and self._queue.stream is not DEAD:
            await self._bury(one, reason)
        else:
            await self._attempts.write({one.name: history})
            await one.raw.nak(self._delay(history.failures))

    async def _bury(self, one: Delivery, reason: str) -> None:
        await self._bus.send(dead_letter(self._queue, one.message, reason, one.name))
        log.error("Message %s is now a dead letter: %s", one.name, reason)
        await self._ack([one])

    async def _ack(self, batch: list[Delivery]) -> None:
        for one in batch:  # if an ack is lost, the server sends the message again
            await one.raw.ack()
        await self._attempts.forget([one.name for one in batch if one.history])

    async def _wait_out(self, error: Exception) -> None:
        """Holding the worker is what pauses the queue. No attempt is used up."""
        log.warning("%s is waiting: %s", self._queue.name, error)
        self._outages += 1
        rounds = 1 + (self._outages - 1) // self._subscription.workers
        pause = getattr(error, "retry_after", None) or min(self._delay(rounds), _LONGEST_PAUSE)
        await self._rest(min(pause, _LONGEST_DELAY))

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._bus.leaving.wait(), seconds)

    async def _hand_back(self, batch: list[Delivery], delay: float) -> None:
        unsettled = [one for one in batch if not one.raw.is_acked]
        with suppress(*BROKER_ERRORS):
            for one in unsettled:
                await one.raw.nak(delay)
        with suppress(EvenhandError):
            await self._attempts.write(
                {one.name: one.history.ended() for one in unsettled if one.history}
            )

    def _delay(self, failures: int) -> float:
        return min(self._bus.settings.retry_delay * 2.0 ** min(failures - 1, 30), _LONGEST_DELAY)


def _reason(error: Exception) -> str:
    """Only our own messages are known to hold no student's text."""
    if isinstance(error, ValidationError):
        return f"the message is not a valid event ({explained(error)})"
    if isinstance(error, EvenhandError):
        return str(error)
    return f"an unexpected {type(error).__name__}; see the log"


def _singled_out(one: Delivery, error: UnavailableError) -> bool:
    """Whether the model that failed on this message has answered another since it last did."""
    answered_at = error.answered_at if isinstance(error, ModelUnavailableError) else None
    since = one.history.last_failed if one.history else 0
    return isinstance(error, StuckError) or (answered_at is not None and answered_at > since)


def is_hopeless(history: FailureHistory, error: ModelUnavailableError, seconds: float) -> bool:
    """A provider in trouble may answer a short request, or one now and then, and fail the rest."""
    sure = isinstance(error, StuckError) and (
        error.outage_at < history.first_failed < (error.answered_at or 0)
    )
    needed = seconds if sure else _LONGER_IF_UNSURE * seconds
    lasted = history.last_failed - history.first_failed
    return lasted >= needed and not isinstance(error, SetBackError)
