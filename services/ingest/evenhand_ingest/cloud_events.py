"""CloudEvents 1.0, in the structured and the binary mode."""

import base64
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from evenhand.errors import InputError
from evenhand.events.inbound import EVENT_TYPES


def unwrapped(envelope: dict[str, Any]) -> dict[str, Any]:
    """The event inside. A type of its own goes before the envelope's."""
    data = envelope.get("data")
    try:
        if isinstance(encoded := envelope.get("data_base64"), str):
            data = json.loads(base64.b64decode(encoded))
        elif isinstance(data, str):
            data = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            "a CloudEvent's `data`, or `data_base64` decoded, should be JSON"
        ) from None
    if data is None:
        data = envelope
    if not isinstance(data, dict):
        raise InputError("a CloudEvent's `data` should be a JSON object")
    return {**data, "type": _ours(data.get("type", envelope.get("type")))}


def typed_by(headers: Mapping[str, str], items: list[Any]) -> list[Any]:
    """In the binary mode, the body is the data and the type is a header."""
    kind = next((unquote(said) for name, said in headers.items() if name.lower() == "ce-type"), "")
    if not kind:
        return items
    return [
        {"specversion": "1.0", "type": kind, "data": item} if isinstance(item, dict) else item
        for item in items
    ]


def _ours(kind: Any) -> Any:
    """`org.example.session.ended` and `org.example.session.ended.v1` are `session.ended`."""
    return next((name for name in EVENT_TYPES if f".{name}." in f".{kind}."), kind)
