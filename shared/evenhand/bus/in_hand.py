"""What passes between a consumer and the code that calls a model for one of its messages."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from evenhand.errors import ModelUnavailableError


@dataclass(frozen=True)
class InHand:
    """The message that this task is handling."""

    has_failed: bool
    require_unerased: Callable[[], Awaitable[None]]
    """Raises `StudentErasedError` once its student is erased. Await it before each sending."""
    in_trouble: Callable[[], None]
    """Says that its end is not in sight, so that a service that is stopping does not wait."""


class StuckError(ModelUnavailableError):
    """The model fails on this work and answers other requests, so only this work should wait."""

    outage_at: float = 0
    """When it last failed even a made-up request."""


class SetBackError(StuckError):
    """The work gives way to other work before it has had a full try, so this is never its end."""


_current: ContextVar[InHand | None] = ContextVar("in_hand", default=None)


def current() -> InHand | None:
    """None in a command, which has no queue to give work back to."""
    return _current.get()


@contextmanager
def holding(message: InHand | None) -> Iterator[None]:
    token = _current.set(message)
    try:
        yield
    finally:
        _current.reset(token)


async def require_unerased() -> None:
    if message := current():
        await message.require_unerased()
