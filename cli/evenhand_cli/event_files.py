"""Reading events from a user's file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand_ingest.envelope import items_of


@dataclass(frozen=True)
class Found:
    """An event as `POST /v1/events` takes it, or the `InputError` that stands in its place."""

    where: str
    item: Any


def read_events(path: Path) -> list[Found]:
    try:
        items = items_of(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return [Found(f"{path}, event {number}", item) for number, item in enumerate(items, start=1)]
