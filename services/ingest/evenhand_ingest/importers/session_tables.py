"""Tables of sessions: a row for each session, or a row for each message."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any

from evenhand.errors import InputError
from evenhand.events.inbound import reads_as_problem
from evenhand.spreadsheets.table import Table
from evenhand_ingest import clocks
from evenhand_ingest.importers import columns
from evenhand_ingest.importers.columns import Mapped
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.importers.speaker_roles import cast
from evenhand_ingest.speaker_roles import CLASSMATE, role_word, side_of, students_among

Cells = Mapping[str, Sequence[str | None]]

_SPAN = ("started_at", "ended_at")
_LONGEST_RECORDING = 20_000  # seconds; a larger number is a spreadsheet's date


def row_per_session(table: Table) -> list[Found]:
    table = Mapped.of(table)
    ids = table.identifiers(table.need("session_id", "id"))
    about, people, problems = _about(table, _SPAN), columns.people(table), _Problems(table)
    return [
        Found(
            table.where(row),
            _session(ids[row], about, people, [row]) | _said(transcript) | problems.of([row]),
        )
        for row, transcript in enumerate(columns.texts(table, "transcript", na=False))
    ]


def row_per_message(table: Table, name: str) -> list[Found]:
    """With no column of session ids, the whole table is the session `name`."""
    table = Mapped.of(table)
    has_ids = table.take("session_id")
    rows_of: dict[str | None, list[int]] = defaultdict(list)
    for row, session_id in enumerate(
        table.identifiers(has_ids) if has_ids else [name] * len(table)
    ):
        rows_of[session_id].append(row)
    found = [Found(table.where(row), InputError("no session_id")) for row in rows_of.pop(None, ())]
    messages = _Messages(table, list(rows_of.values()))
    about = _about(table, () if messages.has_own_spans else _SPAN)
    people = columns.people(table)
    for session_id, rows in rows_of.items():
        ids = about.get("student_id") or [None] * len(table)
        students = messages.students(rows, ids)
        for number, student in enumerate(students, start=1):
            own_id = f"{session_id}/{number}" if student else session_id
            classmates = {row for row in rows if student and ids[row] not in (None, student)}
            try:
                own = [row for row in rows if row not in classmates]
                session = _session(own_id, about, people, own)
                session["names"] = _names(people, rows)
                said = messages.said(rows, session, classmates)
                item: Any = messages.times(rows, name) | session | said
            except InputError as error:
                item = error
            found.append(Found(f"{table.where(rows[0])} (session {own_id})", item))
    return found


class _Problems:
    """A problem begins at the first row that holds it. A cell may also hold a list, as JSON."""

    def __init__(self, table: Mapped) -> None:
        self._texts = columns.texts(table, "problem")
        has_keys = any(map(reads_as_problem, self._texts))
        self._answers = columns.texts(table, "problem_answer") if has_keys else self._texts

    def of(self, rows: Sequence[int]) -> dict[str, Any]:
        found: list[Any] = []
        cells = ((turn, row) for turn, row in enumerate(rows, start=1) if self._texts[row])
        for text, run in groupby(cells, key=lambda cell: self._texts[cell[1]]):
            turns, own = zip(*run, strict=True)
            if (listed := _json_list(text)) is not None:
                found += listed
            elif reads_as_problem(text):
                answer = next(filter(None, (self._answers[row] for row in own)), None)
                found.append({"text": text, "answer": answer, "turn": turns[0]})
        return {"problems": found} if found else {}


class _Messages:
    def __init__(self, table: Mapped, sessions: Sequence[list[int]]) -> None:
        self._table = table
        self._texts = columns.texts(table, "text", na=False)
        self._roles, self._problems = _speakers(table), _Problems(table)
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
        self._serials = _serial_numbers(table)
        self._progress = self._clock or self._order
        if sent_at and all(map(math.isnan, self._progress)):
            self._progress = clocks.moments([cell or "" for cell in table.text(sent_at)])
        self._usual_direction = sum(map(self._direction, sessions))

    def _direction(self, rows: list[int]) -> int:
        return clocks.direction([self._progress[row] for row in rows])

    def _oldest_first(self, rows: list[int]) -> list[int]:
        """Messages of one minute go by their own numbers, or else the way that the file runs."""
        is_backward = (self._direction(rows) or self._usual_direction) < 0
        rows = rows[::-1] if is_backward else rows
        numbered = sorted(rows, key=self._serials.__getitem__) if self._serials else []
        times = [self._progress[row] for row in numbered]
        if len(set(times)) > 1 and times == sorted(times):
            rows = numbered
        if any(math.isnan(self._order[row]) for row in rows):
            return rows
        return sorted(rows, key=self._order.__getitem__)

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
        return {"started_at": clocks.iso(min(seconds)), "ended_at": clocks.iso(max(seconds))}

    def students(self, rows: list[int], ids: Sequence[str | None]) -> list[str | None]:
        """Each student of a group lesson, if its rows name them. Else `[None]`."""
        own = dict.fromkeys(
            ids[row] for row in rows if side_of(self._roles[row] or "") == "student"
        )
        return list(own) if len(own) > 1 and None not in own else [None]

    def said(
        self, rows: list[int], session: Mapping[str, Any], classmates: Collection[int]
    ) -> dict[str, Any]:
        rows = [row for row in self._oldest_first(rows) if self._roles[row] or self._texts[row]]
        labels = [self._roles[row] or "" for row in rows]
        if "" in labels:
            raise InputError(f"the role in row {self._table.rows[rows[labels.index('')]]} is empty")
        named = {name for row in rows if (name := self._student_names[row])}
        try:
            who = cast(labels, self._table.hints, session["student_id"], named)
        except InputError as error:
            odd = next(row for row, label in zip(rows, labels, strict=True) if not role_word(label))
            raise InputError(f"the role in row {self._table.rows[odd]}: {error}") from None
        roles = {row: who.roles[label] for row, label in zip(rows, labels, strict=True)}
        for row in (row for row in rows if classmates and side_of(roles[row]) == "student"):
            roles[row] = CLASSMATE if row in classmates else "student"
        return self._problems.of(rows) | {
            "messages": [{"role": roles[row], "text": self._texts[row]} for row in rows],
            "names": sorted({*(session["names"] or ()), *who.names}) or None,
        }


def _serial_numbers(table: Mapped) -> list[int] | None:
    cells = table.text(column) if (column := table.find("message_id", "id")) else []
    numbers = [int(cell) for cell in cells if cell and re.fullmatch(r"[0-9]{1,20}", cell)]
    return numbers if len(set(numbers)) == len(table) else None


def _speakers(table: Mapped) -> Sequence[str | None]:
    """The column of roles, or one that gives the same sides and tells the students apart."""
    roles = table.identifiers(table.need("role"))
    if "role" in table.hints.columns or len(set(students_among(filter(None, roles)).values())) > 1:
        return roles
    for column in (column for column in table.columns if column not in table.read_as):
        cells = table.text(column)
        pairs = {(cell or role or "", role or "") for cell, role in zip(cells, roles, strict=True)}
        if all(side_of(cell) == side_of(role) for cell, role in pairs) and (
            len(set(students_among(cell for cell, _ in pairs).values())) > 1
        ):
            table.read_as[column] = "role"
            return [cell or role for cell, role in zip(cells, roles, strict=True)]
    return roles


def _about(table: Mapped, times: Sequence[str]) -> Cells:
    fields = ("discipline", "subject", "concept", "revision")
    student = table.take("student_id")
    return {
        **({"student_id": table.identifiers(student)} if student else {}),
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
    return {**session, "names": _names(people, rows)}


def _names(people: Sequence[list[str]], rows: list[int]) -> list[str] | None:
    return sorted({name for row in rows for name in people[row]}) or None


def _said(cell: str | None) -> dict[str, Any]:
    """A transcript, or a list of messages kept as JSON in one cell."""
    messages = _json_list(cell)
    return {"transcript": cell} if messages is None else {"messages": messages}


def _json_list(cell: str | None) -> list[Any] | None:
    try:
        listed = json.loads(cell or "")
    except (ValueError, RecursionError):
        return None
    return listed if isinstance(listed, list) else None
