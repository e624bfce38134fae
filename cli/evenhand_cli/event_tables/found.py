"""An event read from a file, and where it stood."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Found:
    where: str
    item: Any
    """An event as `POST /v1/events` takes it, or the `InputError` that stands in its place."""
