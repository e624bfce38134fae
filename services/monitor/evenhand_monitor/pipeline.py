"""How the work is flowing: each queue's backlog and its age, dead letters, and any pause."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from nats.js.errors import NotFoundError
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import Field

from evenhand import pause
from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.bus.topology import DEAD, INBOX, QUEUES, Queue
from evenhand.errors import UnavailableError
from evenhand.service import Chore, Context, Service
from evenhand.settings import Environment


class PipelineSettings(Environment):
    queue_poll_seconds: float = Field(
        default=10, gt=0, description="How often the monitor reads each queue's backlog."
    )


@dataclass(frozen=True)
class Backlog:
    messages: int
    """Not yet acknowledged, whether waiting or in hand."""
    oldest: datetime | None


@dataclass(frozen=True)
class Reading:
    taken: float
    backlogs: dict[str, Backlog]
    dead: Counter[str]
    paused_since: datetime | None


@dataclass(eq=False)
class PipelineMetrics(Collector):
    """The last reading stands while the broker is away, and its time says how old it is."""

    reading: Reading | None = None

    def collect(self) -> Iterator[Metric]:
        reading = self.reading
        yield GaugeMetricFamily(
            "evenhand_pipeline_updated_timestamp_seconds",
            "When the queues were last read; 0 if never.",
            reading.taken if reading else 0,
        )
        if reading is None:
            return

        def age(moment: datetime | None) -> float:
            return max(0, reading.taken - moment.timestamp()) if moment else 0

        sizes, ages, dead = (
            GaugeMetricFamily(name, meaning, labels=["queue"])
            for name, meaning in (
                ("evenhand_backlog_messages", "Messages waiting or in hand."),
                ("evenhand_backlog_age_seconds", "How long the oldest of them has waited."),
                ("evenhand_dead_letters", "Messages set aside after failing."),
            )
        )
        for queue, backlog in reading.backlogs.items():
            sizes.add_metric([queue], backlog.messages)
            ages.add_metric([queue], age(backlog.oldest))
        for queue in {*reading.backlogs, *reading.dead}:
            dead.add_metric([queue], reading.dead[queue])
        yield from (sizes, ages, dead)
        since = reading.paused_since
        yield GaugeMetricFamily("evenhand_paused", "1 while scores are held back.", bool(since))
        yield GaugeMetricFamily("evenhand_paused_seconds", "How long they have been.", age(since))


async def build(context: Context) -> Service:
    metrics = PipelineMetrics()
    context.registry.register(metrics)

    async def read() -> None:
        try:
            backlogs = {queue.name: await _backlog(context.bus, queue) for queue in QUEUES}
            dead = await _dead_letters(context.bus)
        except BROKER_ERRORS as error:
            raise UnavailableError(f"The queues cannot be read ({error}).") from error
        since = await context.store.read(pause.paused_since)
        metrics.reading = Reading(time.time(), backlogs, dead, since)

    return Service(chores=[Chore(read, PipelineSettings.load().queue_poll_seconds)])


async def _backlog(bus: Bus, queue: Queue) -> Backlog:
    state = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
    messages = (state.num_pending or 0) + (state.num_ack_pending or 0)
    if not messages:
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


async def _oldest_in_inbox(bus: Bus) -> datetime | None:
    """The inbox's text is not yet de-identified, so the monitor may not fetch a message from it."""
    # nats-py leaves `first_ts` out of the stream's state, so the reply is read as it came.
    reply = await bus.client.request(f"$JS.API.STREAM.INFO.{INBOX.name}", timeout=5)
    state = json.loads(reply.data).get("state", {})
    return datetime.fromisoformat(state["first_ts"]) if state.get("messages") else None


async def _dead_letters(bus: Bus) -> Counter[str]:
    found = await bus.jetstream.stream_info(DEAD.name, subjects_filter=DEAD.subjects[0])
    counts: Counter[str] = Counter()
    for subject, count in (found.state.subjects or {}).items():
        counts[subject.split(".")[2]] += count
    return counts
