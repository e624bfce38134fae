"""Tables of sessions: a row for each session, or a row for each message."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.table import Table
from evenhand_cli.event_tables import clocks, columns
from evenhand_cli.event_tables.casting import cast
from evenhand_cli.event_tables.columns import Mapped
from evenhand_cli.event_tables.found import Found
from evenhand_ingest.speakers import role_word

Cells = Mapping[str, Sequence[str | None]]

_SPAN = ("started_at", "ended_at")
_LONGEST_RECORDING = 20_000  # seconds; a larger number is a spreadsheet's date


def row_per_session(table: Table) -> list[Found]:
    table = Mapped.of(table)
    ids = columns.ids(table, table.need("session_id", "id"))
    about, people = _about(table, _SPAN), columns.people(table)
    return [
        Found(table.where(row), _session(ids[row], about, people, [row]) | _said(transcript))
        for row, transcript in enumerate(columns.texts(table, "transcript", na=False))
    ]


def row_per_message(table: Table, name: str) -> list[Found]:
    """With no column of session ids, the whole table is the session `name`."""
    table = Mapped.of(table)
    has_ids = table.take("session_id")
    rows_of: dict[str | None, list[int]] = defaultdict(list)
    for row, session_id in enumerate(
        columns.ids(table, has_ids) if has_ids else [name] * len(table)
    ):
        rows_of[session_id].append(row)
    found = [Found(table.where(row), InputError("no session_id")) for row in rows_of.pop(None, ())]
    messages = _Messages(table, list(rows_of.values()))
    about = _about(table, () if messages.has_own_spans else _SPAN)
    people = columns.people(table)
    for session_id, rows in rows_of.items():
        try:
            session = _session(session_id, about, people, rows)
            item: Any = messages.times(rows, name) | session | messages.said(rows, session)
        except InputError as error:
            item = error
        found.append(Found(f"{table.where(rows[0])} (session {session_id})", item))
    return found


class _Messages:
    def __init__(self, table: Mapped, sessions: Sequence[list[int]]) -> None:
        self._table = table
        self._roles = columns.ids(table, table.need("role"))
        self._texts = columns.texts(table, "text", na=False)
        named = table.find("student_name")
        self._student_names = table.text(named) if named else [None] * len(table)
        start, end = (columns.find(table, field) for field in _SPAN)
        starts = table.text(start) if start else []
        self.has_own_spans = bool(starts) and all(
            len({starts[row] for row in rows} - {None}) > 1 for rows in sessions if len(rows) > 1
        )
        """Whether `start` and `end` are each turn's, as in a recording's transcript."""
        sent_at, turn = table.take("sent_at"), table.take("turn")
        if self.has_own_spans and start:
            table.read_as.update(dict.fromkeys(filter(None, (start, end)), "sent_at"))
            sent_at = sent_at or start
        unknown = [math.nan] * len(table)
        self._clock = self._clock_times(sent_at) if sent_at else None
        self._seconds = table.moments(sent_at) if sent_at and not self._clock else unknown
        self._order = table.numbers(turn, strict=False).tolist() if turn else self._seconds

    def _clock_times(self, column: str) -> list[float] | None:
        """Seconds, if the column holds times with no date."""
        cells = self._table.text(column)
        read = [clocks.seconds_on(cell or "") for cell in cells]
        if any(seconds is not None for seconds in read):
            return [math.nan if seconds is None else seconds for seconds in read]
        if self.has_own_spans and all(
            (cell or "").replace(".", "", 1).isdecimal() for cell in cells
        ):
            counted = [float(cell or 0) for cell in cells]
            return counted if max(counted) < _LONGEST_RECORDING else None
        return None

    def times(self, rows: list[int], name: str) -> dict[str, Any]:
        """The session runs from its first message to its last, unless it has times of its own."""
        seconds = [(self._clock or self._seconds)[row] for row in rows]
        if any(map(math.isnan, seconds)):
            return {}
        if self._clock:
            return clocks.span(min(seconds), max(seconds), name)
        return {"started_at": columns.iso(min(seconds)), "ended_at": columns.iso(max(seconds))}

    def said(self, rows: list[int], session: Mapping[str, Any]) -> dict[str, Any]:
        if not any(math.isnan(self._order[row]) for row in rows):
            rows = sorted(rows, key=self._order.__getitem__)
        rows = [row for row in rows if self._roles[row] or self._texts[row]]
        labels = [self._roles[row] or "" for row in rows]
        if "" in labels:
            raise InputError(f"the role in row {self._table.rows[rows[labels.index('')]]} is empty")
        named = {name for row in rows if (name := self._student_names[row])}
        try:
            who = cast(labels, self._table.hints, session["student_id"], named)
        except InputError as error:
            odd = next(row for row, label in zip(rows, labels, strict=True) if not role_word(label))
            raise InputError(f"the role in row {self._table.rows[odd]}: {error}") from None
        said = zip(labels, rows, strict=True)
        return {
            "messages": [{"role": who.roles[label], "text": self._texts[n]} for label, n in said],
            "names": sorted({*(session["names"] or ()), *who.names}) or None,
        }


def _about(table: Mapped, times: Sequence[str]) -> Cells:
    fields = ("discipline", "subject", "concept", "revision")
    student = table.take("student_id")
    return {
        **({"student_id": columns.ids(table, student)} if student else {}),
        "tutor_id": columns.optional_ids(table, "tutor_id"),
        **{field: columns.texts(table, field) for field in fields},
        **{field: columns.times(table, field) for field in times},
    }


def _session(
    session_id: str | None, about: Cells, people: Sequence[list[str]], rows: list[int]
) -> dict[str, Any]:
    """In a table with no column of students, each session counts as a student of its own."""
    session = {"type": "session.ended", "session_id": session_id}
    session["student_id"] = None if "student_id" in about else session_id
    for field, cells in about.items():
        values = {cells[row] for row in rows} - {None}
        if len(values) > 1:
            raise InputError(f"its rows do not agree on {field}; --column {field}= leaves it out")
        session.update((field, value) for value in values)
    return {**session, "names": sorted({name for row in rows for name in people[row]}) or None}


def _said(cell: str | None) -> dict[str, Any]:
    """A transcript, or a list of messages kept as JSON in one cell."""
    try:
        messages = json.loads(cell or "")
    except (ValueError, RecursionError):
        messages = None
    return {"messages": messages} if isinstance(messages, list) else {"transcript": cell}
