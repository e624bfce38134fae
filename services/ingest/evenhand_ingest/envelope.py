"""From the bytes that arrived to validated events."""

import json
from typing import Any

from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.events.inbound import EVENT_TYPES, Inbound

_MOST_PROBLEMS = 3


def items_of(body: bytes) -> list[Any]:
    """One event, an array, or JSON Lines. A line that is not JSON stands as an `InputError`."""
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError as error:
        raise InputError(f"The text is not UTF-8 (at byte {error.start}).") from None
    if not text.strip():
        raise InputError("There are no events.")
    whole = _parsed(text, first_line=1)
    if not isinstance(whole, InputError):
        return whole if isinstance(whole, list) else [whole]
    numbered = enumerate(text.split("\n"), start=1)
    lines = [_parsed(line, number) for number, line in numbered if line.strip()]
    return lines if any(isinstance(line, dict) and "type" in line for line in lines) else [whole]


def event_of(item: Any) -> Inbound:
    """The event in `item`, which may be wrapped as a CloudEvent. Errors never quote its text."""
    if isinstance(item, InputError):
        raise item
    if not isinstance(item, dict):
        raise InputError("an event should be a JSON object")
    if "specversion" in item and isinstance(item.get("data"), dict):
        item = {"type": item.get("type"), **item["data"]}
    kind = item.get("type")
    if not isinstance(kind, str) or kind not in EVENT_TYPES:
        raise InputError(f"type: should be one of {', '.join(EVENT_TYPES)}")
    try:
        return EVENT_TYPES[kind].model_validate(item)
    except ValidationError as error:
        problems = (
            ": ".join(filter(None, (".".join(map(str, found["loc"])), found["msg"])))
            for found in error.errors()[:_MOST_PROBLEMS]
        )
        raise InputError("; ".join(problems).replace("Value error, ", "")) from None


def _parsed(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        return InputError(f"line {first_line + error.lineno - 1} is not JSON: {error.msg}")
    except (RecursionError, ValueError):
        return InputError(f"line {first_line} is nested too deeply, or holds too long a number")
