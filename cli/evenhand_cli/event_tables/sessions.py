"""Tables of sessions: a row for each session, or a row for each message."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.table import Table
from evenhand_cli.event_tables import columns
from evenhand_cli.event_tables.found import Found
from evenhand_ingest.speakers import ROLES

_BETWEEN_NAMES = re.compile(r'[,;|\n\[\]"]')

Cells = Mapping[str, Sequence[str | None]]


def row_per_session(table: Table) -> list[Found]:
    ids = columns.ids(table, table.require("session_id", *columns.NAMES["session_id"], "id"))
    about, people = _about(table), _people(table)
    return [
        Found(table.where(row), _session(ids[row], about, people, [row]) | _said(transcript))
        for row, transcript in enumerate(columns.texts(table, "transcript", na=False))
    ]


def row_per_message(table: Table, name: str) -> list[Found]:
    """With no column of session ids, the whole table is the session `name`."""
    has_ids = columns.find(table, "session_id")
    rows_of: dict[str | None, list[int]] = defaultdict(list)
    for row, session_id in enumerate(
        columns.ids(table, has_ids) if has_ids else [name] * len(table)
    ):
        rows_of[session_id].append(row)
    found = [Found(table.where(row), InputError("no session_id")) for row in rows_of.pop(None, ())]
    messages, about, people = _Messages(table), _about(table), _people(table)
    for session_id, rows in rows_of.items():
        try:
            session = _session(session_id, about, people, rows)
            item: Any = messages.times(rows) | session | messages.said(rows, session["student_id"])
        except InputError as error:
            item = error
        found.append(Found(f"{table.where(rows[0])} (session {session_id})", item))
    return found


class _Messages:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._roles = table.text(columns.require(table, "role"))
        self._texts = columns.texts(table, "text", na=False)
        sent_at, turn = columns.find(table, "sent_at"), columns.find(table, "turn")
        unknown = [math.nan] * len(table)
        self._seconds = table.seconds(sent_at, strict=False).tolist() if sent_at else unknown
        self._order = table.numbers(turn, strict=False).tolist() if turn else self._seconds

    def times(self, rows: list[int]) -> dict[str, str]:
        """The session runs from its first message to its last, unless it has times of its own."""
        seconds = [self._seconds[row] for row in rows]
        if any(map(math.isnan, seconds)):
            return {}
        span = {"started_at": min(seconds), "ended_at": max(seconds)}
        return {field: datetime.fromtimestamp(s, UTC).isoformat() for field, s in span.items()}

    def said(self, rows: list[int], student_id: str) -> dict[str, Any]:
        if not any(math.isnan(self._order[row]) for row in rows):
            rows = sorted(rows, key=self._order.__getitem__)
        by_id = any(self._roles[row] == student_id for row in rows)  # as UPchieve names speakers
        messages = []
        for row in rows:
            role = self._roles[row] or ""
            if by_id and role and role.casefold() not in ROLES:
                role = "student" if role == student_id else "tutor"
            if role.casefold() not in ROLES:
                number = self._table.rows[row]
                raise InputError(f"the role in row {number} should be one of {', '.join(ROLES)}")
            messages.append({"role": role, "text": self._texts[row]})
        return {"messages": messages}


def _about(table: Table) -> Cells:
    fields = ("discipline", "subject", "concept", "revision")
    student = columns.find(table, "student_id")
    return {
        **({"student_id": columns.ids(table, student)} if student else {}),
        **{field: columns.texts(table, field) for field in fields},
        **{field: columns.times(table, field) for field in ("started_at", "ended_at")},
    }


def _people(table: Table) -> list[list[str | None]]:
    found = (table.find(name) for name in ("names", *columns.NAMES["names"]))
    return [table.text(column) for column in found if column]


def _session(
    session_id: str | None, about: Cells, people: Iterable[Sequence[str | None]], rows: list[int]
) -> dict[str, Any]:
    """In a table with no column of students, each session counts as a student of its own."""
    session = {"type": "session.ended", "session_id": session_id}
    session["student_id"] = None if "student_id" in about else session_id
    for field, cells in about.items():
        values = {cells[row] for row in rows} - {None}
        if len(values) > 1:
            raise InputError(f"its rows do not agree on {field}")
        session.update((field, value) for value in values)
    written = {cells[row] or "" for cells in people for row in rows}
    names = {name.strip() for cell in written for name in _BETWEEN_NAMES.split(cell)} - {""}
    return {**session, "names": sorted(names) or None}


def _said(cell: str | None) -> dict[str, Any]:
    """A transcript, or a list of messages kept as JSON in one cell."""
    try:
        messages = json.loads(cell or "")
    except (ValueError, RecursionError):
        messages = None
    return {"messages": messages} if isinstance(messages, list) else {"transcript": cell}
