"""What passes between a consumer and the code that calls a model for one of its messages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from evenhand.errors import ModelUnavailableError


@dataclass(frozen=True)
class QueuedWork:
    """Work that came from a queue, and can go back to it. A command's work has none."""

    failures: int
    """How often it has failed before. An outage does not count."""
    require_unerased: Callable[[], Awaitable[None]]
    """Raises `StudentErasedError` once its student is erased. Await it before each sending."""
    note_delay: Callable[[], None]
    """Call it when the work is failing or slow, so that a stopping service does not wait for it."""
    is_last_try: bool = False
    """One more failure may make it a dead letter."""

    @property
    def has_failed(self) -> bool:
        return self.failures > 0


class StuckError(ModelUnavailableError):
    """The model fails on this work and answers other requests, so only this work should wait."""

    outage_at: float = 0
    """When it last failed even a made-up request."""


class SetBackError(StuckError):
    """The work gives way to other work before it has had a full try, so this is never its end."""
