"""A message as JetStream delivered it, with its record of failures."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from nats.aio.msg import Msg

from evenhand.bus.attempts import History
from evenhand.bus.connection import BROKER_ERRORS, BusMessage


@dataclass
class Delivery:
    message: Msg
    history: History | None = None
    """None at its first delivery."""

    @property
    def name(self) -> str:
        """With the time, as a stream that is made anew counts from 1 again."""
        about = self.message.metadata
        return f"{about.consumer}-{about.sequence.stream}-{about.timestamp.timestamp():.6f}"

    @property
    def letter(self) -> BusMessage:
        return BusMessage(self.message.subject, self.message.data, self.message.headers or {})

    @property
    def unfinished(self) -> int:
        return self.history.unfinished if self.history else 0

    @property
    def has_failed(self) -> bool:
        return bool(self.history and self.history.failures)


@contextmanager
def kept_alive(batch: list[Delivery], seconds: float) -> Iterator[None]:
    async def beat() -> None:
        while True:
            await asyncio.sleep(seconds)
            for one in batch:
                if not one.message.is_acked:
                    with suppress(*BROKER_ERRORS):
                        await one.message.in_progress()

    heart = asyncio.create_task(beat())
    try:
        yield
    finally:
        heart.cancel()
