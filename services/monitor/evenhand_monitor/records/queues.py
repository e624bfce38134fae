"""What waits in the broker, by its own counts."""

import json
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from nats.js.api import ConsumerInfo
from nats.js.errors import NotFoundError

from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.bus.topology import DEAD, INBOX, QUEUES, Queue, outside_queue
from evenhand.errors import UnavailableError
from evenhand.store import Store, pause


@dataclass(frozen=True)
class Backlog:
    messages: int
    """Not yet acknowledged, whether waiting or in hand."""
    oldest: datetime | None


@dataclass(frozen=True)
class QueueSnapshot:
    """Every queue's backlog and dead letters at one moment, and whether all scores were paused."""

    taken: float
    backlogs: dict[str, Backlog]
    dead: Counter[str]
    paused_since: datetime | None


async def snapshot(bus: Bus, store: Store, outside_graders: Iterable[str]) -> QueueSnapshot:
    outside = [outside_queue(name, live=live) for name in outside_graders for live in (True, False)]
    try:
        backlogs = {queue.name: await backlog(bus, queue) for queue in QUEUES}
        for queue in outside:
            with suppress(NotFoundError):  # the grader service declares it, when it starts
                backlogs[queue.name] = await backlog(bus, queue)
        dead = Counter({queue: own.total() for queue, own in (await dead_letters(bus)).items()})
    except BROKER_ERRORS as error:
        raise UnavailableError(f"The queues cannot be read ({error}).") from error
    paused_since = await store.read(pause.paused_since)
    return QueueSnapshot(time.time(), backlogs, dead, paused_since)


async def waiting(bus: Bus, queue: Queue) -> int:
    return _unacknowledged(await bus.jetstream.consumer_info(queue.stream.name, queue.name))


async def backlog(bus: Bus, queue: Queue) -> Backlog:
    state = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
    if not (messages := _unacknowledged(state)):
        return Backlog(0, None)
    if queue.stream is INBOX:
        return Backlog(messages, await _oldest_in_inbox(bus))
    settled = state.ack_floor.stream_seq if state.ack_floor else 0
    try:
        oldest = await bus.jetstream.get_msg(
            queue.stream.name, settled + 1, queue.subject, next=True
        )
    except NotFoundError:  # it was acknowledged just now
        return Backlog(messages, None)
    return Backlog(messages, oldest.time)


async def dead_letters(bus: Bus) -> dict[str, Counter[str]]:
    """By the name of the queue, how many each student has."""
    found = await bus.jetstream.stream_info(DEAD.name, subjects_filter=DEAD.subjects[0])
    counts: dict[str, Counter[str]] = {}
    for subject, count in (found.state.subjects or {}).items():
        tokens = subject.split(".")
        counts.setdefault(tokens[2], Counter())[tokens[-1]] += count
    return counts


def _unacknowledged(state: ConsumerInfo) -> int:
    return (state.num_pending or 0) + (state.num_ack_pending or 0)


async def _oldest_in_inbox(bus: Bus) -> datetime | None:
    """The inbox's text is not yet de-identified, so the monitor may not fetch a message from it."""
    # nats-py leaves `first_ts` out of the stream's state, so the reply is read as it came.
    reply = await bus.client.request(f"$JS.API.STREAM.INFO.{INBOX.name}", timeout=5)
    state = json.loads(reply.data).get("state", {})
    return datetime.fromisoformat(state["first_ts"]) if state.get("messages") else None
