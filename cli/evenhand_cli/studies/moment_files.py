"""Reading key moments from files, whichever of the three forms each record has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand_cli.event_files import read_events
from evenhand_cli.event_tables.hints import Hints
from evenhand_cli.studies.marked_sessions import MarkedSessions
from evenhand_cli.terminal import plain
from evenhand_studies.replay import releases
from evenhand_studies.replay.moments import KINDS, Collection, Moment
from evenhand_studies.replay.prompts import DATA

_RELEASED = "moments.jsonl"
_MOST_PROBLEMS = 10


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
