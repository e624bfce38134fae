"""From the bytes that arrived, bare or as CloudEvents, to validated events."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from evenhand.errors import InputError, TooLargeError
from evenhand.events.inbound import EVENT_TYPES, Id, Inbound
from evenhand.validation import explained
from evenhand_ingest import upchieve

MOST_NESTING = 32
_MOST_PROBLEMS = 3
_VALUES_PER_EVENT = 25
_ID: TypeAdapter[str] = TypeAdapter(Id)
_CONTAINERS = (dict, list)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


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


def items_of(body: bytes | bytearray, most: int | None = None) -> list[Any]:
    """One event, an array, or JSON Lines. A line that is not JSON stands as an `InputError`."""
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError as error:
        raise InputError(f"The text is not UTF-8 (at byte {error.start}).") from None
    return items_in(text, most)


def items_in(text: str, most: int | None = None) -> list[Any]:
    if not text.strip():
        raise InputError("There are no events.")
    if most is not None:
        _refuse_crowds(text, most * _VALUES_PER_EVENT)
    whole = _parsed(text, first_line=1)
    if not isinstance(whole, InputError):
        items = whole if isinstance(whole, list) else [whole]
        _refuse_more(len(items), most)
        return items
    lines = [(n, line) for n, line in enumerate(_LINE_BREAK.split(text), start=1) if line.strip()]
    if not any(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines):
        return [whole]  # one document with a fault, not lines of them
    _refuse_more(len(lines), most)
    return [_parsed(line.removeprefix("\ufeff"), number) for number, line in lines]


def event_of(item: Any) -> Inbound:
    """The event in `item`, which may be wrapped as a CloudEvent. Errors never quote its text."""
    if isinstance(item, InputError):
        raise item
    if not isinstance(item, dict):
        raise InputError("an event should be a JSON object")
    if "specversion" in item:
        item = unwrapped(item)
    if _is_too_deep(item):
        raise InputError(f"an event may be nested {MOST_NESTING} deep at most")
    try:
        if upchieve.is_upchieve(item):
            item = upchieve.restated(item)
        kind = item.get("type")
        if not isinstance(kind, str) or kind not in EVENT_TYPES:
            raise InputError(f"type: should be one of {', '.join(EVENT_TYPES)}")
        return EVENT_TYPES[kind].model_validate(item)
    except ValidationError as error:
        raise InputError(explained(error, _MOST_PROBLEMS)) from None


def ids_in(item: Any) -> tuple[str | None, str | None]:
    """The student's and the session's, as far as they can be read from an event that is wrong."""
    if not isinstance(item, dict):
        return None, None
    if "specversion" in item:
        try:
            item = unwrapped(item)
        except InputError:
            return None, None
    if upchieve.is_upchieve(item):
        student, session = upchieve.ids_in(item)
    else:
        student, session = item.get("student_id"), item.get("session_id")
    return _usable(student), _usable(session)


def _usable(given: Any) -> str | None:
    try:
        return _ID.validate_python(given)
    except ValidationError:
        return None


def _parsed(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        return InputError(f"line {first_line + error.lineno - 1} is not JSON: {error.msg}")
    except RecursionError:
        return InputError(f"line {first_line} is nested more than {MOST_NESTING} deep")
    except ValueError:
        return InputError(f"line {first_line} holds too long a number")


def _refuse_more(count: int, most: int | None) -> None:
    if most is not None and count > most:
        raise TooLargeError(f"A batch may hold {most} events at most. Send fewer at a time.")


def _refuse_crowds(text: str, most: int) -> None:
    """Parsed, `[{},{},...]` takes thirty times its size, so values are counted beforehand."""

    def values(json_text: str) -> int:
        return sum(map(json_text.count, ",[{\r\n"))

    if len(text) <= most or values(text) <= most:
        return
    if text.count('"') > 8 * most or values(_STRING.sub("", text)) > most:
        raise TooLargeError(f"A batch may hold {most} JSON values at most. Send fewer at a time.")


def _is_too_deep(item: dict[str, Any]) -> bool:
    level: list[Any] = [item]
    for _ in range(MOST_NESTING):
        level = [
            value
            for held in level
            for value in (held.values() if isinstance(held, dict) else held)
            if isinstance(value, _CONTAINERS)
        ]
        if not level:
            return False
    return True
