"""Reading key moments from files: a data set's records, or a platform's own marked sessions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand.terminal import plain
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.turns import turns_of
from evenhand_studies.replay import releases
from evenhand_studies.replay.moments import KINDS, Collection, Mark, Moment, Session, marked_moments
from evenhand_studies.replay.prompts import DATA
from evenhand_studies.replay.releases import kind_of

_COLUMNS = {
    "session_id": ("session_id", "session"),
    "turn": ("turn", "turn_number"),
    "teacher": ("teacher", "teacher_id", "annotator", "rater"),
    "label": ("label", "dimension"),
}
_WHOLE = re.compile(r"0*([1-9]\d{0,6})(?:[.,]0*)?")
_RELEASED = "moments.jsonl"
_MOST_PROBLEMS = 10


class MarkedSessions:
    """Marks come in a session's own `marks`, in a table, or both."""

    def __init__(self, table: Path | None) -> None:
        self._table = table
        self._sessions: dict[str, tuple[SessionEnded, list[Mark]]] = {}

    def add(self, record: dict[str, Any]) -> None:
        """Each session counts once, at its highest revision. Other events are passed over."""
        if not isinstance(event := event_of(record), SessionEnded):
            return
        turns_of(event)  # refused here, the error can name the record
        written = (record["data"] if "specversion" in record else record).get("marks") or []
        if not isinstance(written, list) or not all(isinstance(each, dict) for each in written):
            raise InputError(
                "marks: should be a list of objects with `turn`, `teacher` and `label`"
            )
        marks = [_mark(each, f"marks.{place}.") for place, each in enumerate(written)]
        first, known = self._sessions.setdefault(event.session_id, (event, []))
        if event.revision > first.revision:
            self._sessions[event.session_id] = event, marks
        elif event == first:  # each teacher may have marked a copy
            known.extend(marks)
        elif event.revision == first.revision:
            raise InputError("an earlier session has this id and other content")

    def moments(self) -> Iterator[Collection]:
        tabled = _tabled(self._table) if self._table else {}
        if unknown := sorted(tabled.keys() - self._sessions.keys()):
            raise InputError(
                f"{self._table} marks the session {unknown[0]!r}, which was not given."
            )
        for name, (event, inline) in self._sessions.items():
            try:
                if marks := [*inline, *tabled.get(name, ())]:
                    yield _moments(event, marks)
            except InputError as error:
                raise InputError(f"The session {name!r}: {error}.") from None


def _moments(event: SessionEnded, marks: list[Mark]) -> Collection:
    """Personal details are removed before any model reads the session."""
    redact = Redactor(event.names or ())
    turns = redact.turns(turns_of(event))
    lesson = redact(", ".join(filter(None, (event.subject, event.concept))))
    session = Session(event.session_id, event.student_id, turns, lesson)
    return marked_moments(session, [replace(m, turn=_turn(event, m.turn)) for m in marks])


def _turn(event: SessionEnded, number: int) -> int:
    """Teachers count messages, of which notices and empty ones are no turn."""
    if number > (count := len(event.messages or turns_of(event))):
        raise InputError(f"a mark is on turn {number}, and there are {count}")
    if not event.messages:
        return number
    so_far = event.model_copy(update={"messages": event.messages[:number], "problems": None})
    if not (turn := len(turns_of(so_far))):
        raise InputError(f"a mark is on turn {number}, before anyone has spoken")
    return turn


def _mark(written: Mapping[str, Any], where: str) -> Mark:
    if not (turn := _WHOLE.fullmatch(str(written.get("turn")).strip())):
        raise InputError(f"{where}turn: should be a whole number from 1")
    if not (label := str(written.get("label") or "").strip()):
        raise InputError(f"{where}label: should be scaffolding, rigor or neither")
    return Mark(int(turn[1]), kind_of(label, f"{where}label"), str(written.get("teacher") or ""))


def _tabled(path: Path) -> dict[str, list[Mark]]:
    from evenhand.spreadsheets.reading import read_table

    table = read_table(path, expect=[name for names in _COLUMNS.values() for name in names])
    columns = {key: table.text(table.require(*names)) for key, names in _COLUMNS.items()}
    marks = defaultdict(list)
    for index in range(len(table)):
        row = {key: cells[index] for key, cells in columns.items()}
        marks[row["session_id"] or ""].append(_mark(row, f"{table.where(index)}, "))
    return marks


def read_moments(paths: Sequence[Path], marks: Path | None = None) -> Collection:
    """With no path, the made-up moments. Any bad record stops the study before it spends."""
    paths = paths or [Path(str(DATA / f"{kind}.jsonl")) for kind in KINDS]
    sessions, moments, left_out = MarkedSessions(marks), dict[str, Moment](), Counter[str]()
    problems = []
    for where, record in _records(paths):
        try:
            if isinstance(record, InputError):
                raise record
            if _is_event(record):
                sessions.add(record)
            elif reason := _keep(record, moments):
                left_out[reason] += 1
        except InputError as error:
            problems.append(plain(f"{where}: {error}"))
    if problems:
        more = [f"and {len(problems) - _MOST_PROBLEMS} more"] * (len(problems) > _MOST_PROBLEMS)
        raise InputError("\n  ".join([*problems[:_MOST_PROBLEMS], *more]))
    for marked in sessions.moments():
        moments |= {moment.id: moment for moment in marked.moments}
        left_out.update(marked.left_out)
    if not any(moment.kind for moment in moments.values()):
        why = "; ".join(f"{count} left out because {reason}" for reason, count in left_out.items())
        raise InputError(
            f"No moment in {', '.join(map(str, paths))} calls for scaffolding or rigor: "
            f"{why or 'a moment needs `dimension`, and a session needs `marks` or --marks'}."
        )
    return Collection(list(moments.values()), left_out)


def _records(paths: Sequence[Path]) -> Iterator[tuple[str, Any]]:
    for path in paths:
        # A release has its transcripts, annotations and schemas in the same folder.
        file = path / _RELEASED if (path / _RELEASED).is_file() else path
        for found in read_events(file, hints=Hints(json_may_be_table=False)):
            yield found.where.replace(", event ", ", record "), found.item


def _is_event(record: Any) -> bool:
    if not isinstance(record, dict) or "context" in record:
        return False
    return bool(record.keys() & {"type", "session_id", "messages", "transcript"})


def _keep(record: Any, moments: dict[str, Moment]) -> str | None:
    """Add the record's moment, or say why not."""
    bridge = releases.is_bridge(record)
    moment = releases.bridge_moment(record) if bridge else releases.tutor_moment(record)
    if moment is None:
        return "Bridge's expert found no mistake"
    if (first := moments.setdefault(moment.id, moment)) is moment:
        return None
    if first != moment and not bridge:  # Bridge repeats an excerpt for each expert who read it
        raise InputError("an earlier moment has this id and other content")
    return "they repeat an earlier one"
