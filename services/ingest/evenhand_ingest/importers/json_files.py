"""A JSON file: events, conversations with no `type`, or the rows of a table."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.events.inbound import EVENT_TYPES, ChatMessage, Inbound, SessionEnded
from evenhand.terminal import notes, plain
from evenhand_ingest import clocks
from evenhand_ingest.envelope import items_in
from evenhand_ingest.importers.hints import Found, Hints
from evenhand_ingest.importers.speaker_roles import cast
from evenhand_ingest.speaker_roles import role_word
from evenhand_ingest.turns import OTHER_PARTS, left_out_of, other_parts, text_of
from evenhand_ingest.upchieve import is_upchieve

MOST_ROWS = 2_000_000
_MOST_FIELDS = 12
_SENT_AT = ("sent_at", "timestamp", "time", "created_at", "createdAt", "ts")


def json_events(
    text: str, path: Path, name: str, groups: Sequence[str], hints: Hints
) -> list[Found]:
    items = items_in(text)
    rows = [item for item in items if isinstance(item, dict)]
    if rows and not any(_is_event(_renamed(row, hints)) for row in rows) and _is_table(rows, hints):
        return _table(items, path, name, groups, hints)
    found = []
    for number, item in enumerate(items, 1):
        own_name = name if len(items) == 1 else f"{name}-{number}"
        try:
            event = (
                _session(_renamed(item, hints), own_name, hints) if isinstance(item, dict) else item
            )
        except InputError as error:
            event = error
        found.append(Found(f"{path}, event {number}", event))
    return found


def note_left_out(taken: Iterable[tuple[Any, Inbound]], boards: int = 0) -> None:
    """Say what the sessions held that is not used. Each comes with the item it was read from."""
    counts: Counter[str] = Counter()
    unknown: dict[str, None] = {}
    for item, event in taken:
        if isinstance(event, SessionEnded):
            counts += left_out_of(event)
            if item.get("type") == event.type and "specversion" not in item:
                known = {*SessionEnded.model_fields, *(["problem"] if event.problems else [])}
                unknown |= dict.fromkeys(name for name in item if name not in known)
    counts[OTHER_PARTS] -= boards
    for kind, count in (+counts).items():
        notes.print(f"Left out {count:,} {kind}.")
    if unknown:
        names = ", ".join(name[:40] for name in list(unknown)[:_MOST_FIELDS])
        notes.print(plain(f"Left out the fields that a session does not have: {names}."))


def _is_event(item: dict[str, Any]) -> bool:
    known = str(item.get("type")) in EVENT_TYPES
    return known or "specversion" in item or isinstance(item.get("messages"), list)


def _is_table(rows: list[dict[str, Any]], hints: Hints) -> bool:
    """A row may have a `type` of its own, but one with a dot is an event's, misspelt."""
    misspelt = any("." in str(row.get("type", "")) for row in rows)
    return hints.json_may_be_table and (bool(hints.columns) or not misspelt)


def _renamed(item: dict[str, Any], hints: Hints) -> dict[str, Any]:
    return item | {
        field: item[said[0]] for field, said in hints.columns.items() if said and said[0] in item
    }


def _session(item: dict[str, Any], name: str, hints: Hints) -> dict[str, Any]:
    """A conversation gets the ids that it lacks, and its named speakers their roles."""
    if not isinstance(item.get("messages"), list) or is_upchieve(item):
        return item
    if "type" not in item:
        own = item.get("session_id") or item.get("conversation_id") or item.get("id") or name
        item = {"type": "session.ended", "session_id": own, "student_id": own} | item
    messages = [_renamed(m, hints) if isinstance(m, dict) else {} for m in item["messages"]]
    labels = [message.get("role") for message in messages]
    if not all(isinstance(label, str) for label in labels):
        return item  # for ingest to say what is wrong
    stamps = [str(next(filter(None, map(message.get, _SENT_AT)), "")) for message in messages]
    if all(stamps) and clocks.direction(clocks.moments(stamps, day_first=hints.day_first)) < 0:
        messages.reverse()
    if not hints.students and all(role_word(str(label)) for label in labels):
        return item | {"messages": messages}
    who, listed = (
        cast(map(str, labels), hints, str(item.get("student_id"))),
        item.get("names") or [],
    )
    return item | {
        "messages": [message | {"role": who.roles[message["role"]]} for message in messages],
        "names": [*(listed if isinstance(listed, list) else [listed]), *who.names] or None,
    }


def _table(
    items: list[Any], path: Path, name: str, groups: Sequence[str], hints: Hints
) -> list[Found]:
    from evenhand_ingest.importers.tables import table_events

    if len(items) > MOST_ROWS:
        raise InputError(f"{path} has over {MOST_ROWS:,} rows. Split it, and send the folder.")
    left_out = 0
    for number, row in enumerate(items, 1):
        # A row that is lost would change its session unseen, so nothing is read without it.
        if not isinstance(row, dict):
            why = row if isinstance(row, InputError) else f"row {number} is not a JSON object"
            raise InputError(f"{path}: {why}")
        if isinstance(row.get("content"), list):
            try:
                message = ChatMessage(role="", content=row["content"])
            except ValidationError:
                raise InputError(
                    f"{path}, row {number}: `content` should be text or parts."
                ) from None
            row["content"], left_out = text_of(message), left_out + len(other_parts(message))
    if left_out:
        notes.print(plain(f"{path}: {left_out} parts of messages are not text, and were left out."))
    return table_events(json.dumps(items).encode(), str(path), name, groups, hints)
