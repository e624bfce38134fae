"""An event read from a file, and where it stood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Understanding:
    """What each column of a table was read as; None for one that is not sent."""

    table: str
    fields: Mapping[str, str | None]


@dataclass(frozen=True)
class Found:
    where: str
    item: Any
    """An event as `POST /v1/events` takes it, or the `InputError` that stands in its place."""
    understanding: Understanding | None = field(default=None, compare=False)
