"""Each message's stored history of failures, and the share of workers that retries may use.

JetStream's own count of deliveries will not do: it also rises while work waits out an outage.
A message that succeeds at its first delivery, as nearly all do, never has a record.

JetStream offers every redelivery before any new message, so enough failing messages would keep
all workers for themselves.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace

import sqlalchemy as sa
from nats.aio.msg import Msg

from evenhand.bus.connection import BROKER_ERRORS, BusMessage
from evenhand.store import Store, upsert
from evenhand.store.tables.attempts import attempts

_KEPT_SECONDS = 30 * 86400  # for the record of a message that was purged from its stream
SPACING = 0.1  # seconds between the returns of messages that were turned away
_LONGEST_LINE_IN_AN_OUTAGE = 30.0


@dataclass(frozen=True)
class FailureHistory:
    unfinished: int = 0
    """Attempts in a row that began and never ended, because the process died."""
    failures: int = 0
    first_failed: float = 0
    last_failed: float = 0

    def begun(self) -> "FailureHistory":
        return replace(self, unfinished=self.unfinished + 1)

    def ended(self) -> "FailureHistory":
        return replace(self, unfinished=0)

    def failed(self, now: float) -> "FailureHistory":
        return FailureHistory(0, self.failures + 1, self.first_failed or now, now)


class Attempts:
    def __init__(self, store: Store, service: str) -> None:
        self._store = store
        self._table = attempts[service]

    async def read(self, messages: Collection[str]) -> dict[str, FailureHistory]:
        columns = (self._table.c[field.name] for field in fields(FailureHistory))
        query = sa.select(self._table.c.message, *columns)
        query = query.where(self._table.c.message.in_(messages))
        rows = await self._store.read(lambda db: db.execute(query).all())
        return dict.fromkeys(messages, FailureHistory()) | {
            row[0]: FailureHistory(*row[1:]) for row in rows
        }

    async def failing(self) -> Counter[str]:
        """How many messages of each queue have failed, and not yet succeeded or been set aside."""
        query = sa.select(self._table.c.message).where(self._table.c.failures > 0)
        names = await self._store.read(lambda db: db.scalars(query).all())
        return Counter(map(Delivery.queue_of, names))

    async def write(self, histories: Mapping[str, FailureHistory]) -> None:
        rows = [
            {"message": message, "written": time.time(), **asdict(histories[message])}
            for message in sorted(histories)
        ]
        if rows:
            await self._store.write(lambda db: upsert(db, self._table, rows))

    async def try_writing(self) -> None:
        """Raises unless the store commits a change. It leaves nothing behind."""
        row = {"message": "trial", "written": time.time(), **asdict(FailureHistory())}

        def write_and_delete(connection: sa.Connection) -> None:
            upsert(connection, self._table, [row])
            connection.execute(self._table.delete().filter_by(message=row["message"]))

        await self._store.write(write_and_delete)

    async def forget(self, messages: Collection[str]) -> None:
        if not messages:
            return
        column = self._table.c
        gone = column.message.in_(messages) | (column.written < time.time() - _KEPT_SECONDS)
        await self._store.write(lambda db: db.execute(self._table.delete().where(gone)))


@dataclass
class Delivery:
    raw: Msg
    history: FailureHistory | None = None
    """None at its first delivery."""

    @property
    def name(self) -> str:
        """With the time, as a stream that is made anew counts from 1 again."""
        about = self.raw.metadata
        return f"{about.consumer}-{about.sequence.stream}-{about.timestamp.timestamp():.6f}"

    @staticmethod
    def queue_of(name: str) -> str:
        """The queue in a delivery's `name`."""
        return name.rsplit("-", 2)[0]

    @property
    def message(self) -> BusMessage:
        return BusMessage(self.raw.subject, self.raw.data, self.raw.headers or {})

    @property
    def unfinished(self) -> int:
        return self.history.unfinished if self.history else 0

    @property
    def failures(self) -> int:
        return self.history.failures if self.history else 0


@contextmanager
def kept_alive(batch: list[Delivery], seconds: float) -> Iterator[None]:
    async def beat() -> None:
        while True:
            await asyncio.sleep(seconds)
            for one in batch:
                if not one.raw.is_acked:
                    with suppress(*BROKER_ERRORS):
                        await one.raw.in_progress()

    heart = asyncio.create_task(beat())
    try:
        yield
    finally:
        heart.cancel()


class RetryShare:
    """A quarter of the workers, and one more for each retry that has succeeded since one failed."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._least = self._share = max(1, workers // 4)
        self._held = 0
        self._failing = False
        self._rest_until = self._line_ends = 0.0

    def admits(self, *, has_failed: bool, fresh_waiting: bool) -> bool:
        """A message that only met an outage gives way too, in case it is what looks like one."""
        now = time.monotonic()
        short_line = self._line_ends < now + _LONGEST_LINE_IN_AN_OUTAGE
        if not (has_failed or (self._failing and fresh_waiting and short_line)):
            return True
        return self._held < self._share and not (fresh_waiting and now < self._rest_until)

    def wait_in_line(self, least: float) -> float:
        """Seconds until a message that was turned away should come back."""
        now = time.monotonic()
        self._line_ends = max(self._line_ends + SPACING, now + least)
        return self._line_ends - now

    @contextmanager
    def held(self) -> Iterator[None]:
        started = time.monotonic()
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1
            if self._failing and self._workers == 1:  # one worker can only be shared in time
                self._rest_until = 2 * time.monotonic() - started

    def succeeded(self) -> None:
        self._failing, self._share = False, min(self._share + 1, self._workers)

    def failed(self) -> None:
        self._failing, self._share = True, self._least
