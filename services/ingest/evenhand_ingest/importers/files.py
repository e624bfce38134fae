"""Reading events from a file of any kind, or from a folder of them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode
from evenhand.terminal import notes, plain
from evenhand_ingest.importers import chats
from evenhand_ingest.importers.hints import NO_HINTS, Found, Hints
from evenhand_ingest.importers.json_files import json_events
from evenhand_ingest.importers.speaker_roles import for_each_student
from evenhand_ingest.turns import messages_in

_BINARY_TABLES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|$))")
_READ_IN_FOLDERS = (
    ".txt",
    ".md",
    ".log",
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".xlsx",
    ".vtt",
    ".srt",
    ".sbv",
)
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_events(path: Path, groups: Sequence[str] = (), hints: Hints = NO_HINTS) -> list[Found]:
    """In a folder, a file that cannot be read stands as an error and the others are still read."""
    found = _folder(path, groups, hints) if path.is_dir() else _file(path, path.stem, groups, hints)
    return [own for each in found for own in for_each_student(each)]


def _folder(path: Path, groups: Sequence[str], hints: Hints) -> list[Found]:
    found = []
    for file in sorted(path.rglob("*")):
        inside = file.relative_to(path)
        if not file.is_file() or any(part.startswith((".", "~$", "__")) for part in inside.parts):
            continue
        if file.suffix.lower() not in _READ_IN_FOLDERS:
            notes.print(f"Passed over {plain(file)}: not a text file or a table.")
            continue
        try:
            found += _file(file, inside.with_suffix("").as_posix(), groups, hints)
        except InputError as error:
            found.append(
                Found(str(file), InputError(str(error).removeprefix(str(file)).strip(":, ")))
            )
    if not found:
        raise InputError(f"{path} holds no text files or tables.")
    return found


def _file(path: Path, name: str, groups: Sequence[str], hints: Hints) -> list[Found]:
    data = path.read_bytes()
    if data.startswith(_BINARY_TABLES):
        return _table(data, path, name, groups, hints)
    text = decode(data)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if _JSON.match(text) or path.suffix.lower().startswith((".json", ".ndjson")):
        return json_events(text, path, name, groups, hints)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _table(data, path, name, groups, hints)
    try:
        said = _spoken(text, path, hints)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if said is None:
        return _table(data, path, name, groups, hints)
    # A text file does not say whose it is, unless it is in a folder named for the student.
    ids = {"session_id": name, "student_id": name.rpartition("/")[0] or name}
    return [Found(str(path), {"type": "session.ended", **ids, **said})]


def _spoken(text: str, path: Path, hints: Hints) -> dict[str, Any] | None:
    """A session's fields; None if the text is a table, as a spreadsheet's "Unicode text" is."""
    if chats.is_call(text):
        return chats.chat(text, path, hints)
    if path.suffix.lower() == ".vtt":
        raise InputError("it is not valid WebVTT: it should start with WEBVTT")
    if (hints.students or hints.tutors) and (said := chats.chat(text, path, hints)):
        return said
    try:
        messages_in(text)
    except InputError:
        from evenhand_ingest.importers.tables import has_header

        if has_header(text, hints):
            return None
        if said := chats.chat(text, path, hints):
            return said
        raise
    return {"transcript": text}


def _table(data: bytes, path: Path, name: str, groups: Sequence[str], hints: Hints) -> list[Found]:
    from evenhand_ingest.importers.tables import table_events

    return table_events(data, str(path), name, groups, hints)
