"""Reading events from a file of any kind, or from a folder of them."""

import re
from collections.abc import Sequence
from pathlib import Path

from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode
from evenhand_cli.event_tables.found import Found
from evenhand_cli.terminal import notes, plain
from evenhand_ingest.envelope import items_in
from evenhand_ingest.turns import parse_transcript

_BINARY_TABLES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|$))")
_READ_IN_FOLDERS = (".txt", ".md", ".log", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_events(path: Path, groups: Sequence[str] = ()) -> list[Found]:
    """In a folder, a file that cannot be read stands as an error and the others are still read."""
    if not path.is_dir():
        return _file(path, path.stem, groups)
    found = []
    for file in sorted(path.rglob("*")):
        inside = file.relative_to(path)
        if not file.is_file() or any(part.startswith((".", "~$", "__")) for part in inside.parts):
            continue
        if file.suffix.lower() not in _READ_IN_FOLDERS:
            notes.print(f"Passed over {plain(file)}: not a text file or a table.")
            continue
        try:
            found += _file(file, inside.with_suffix("").as_posix(), groups)
        except InputError as error:
            found.append(
                Found(str(file), InputError(str(error).removeprefix(str(file)).strip(":, ")))
            )
    if not found:
        raise InputError(f"{path} holds no text files or tables.")
    return found


def _file(path: Path, name: str, groups: Sequence[str]) -> list[Found]:
    data = path.read_bytes()
    if data.startswith(_BINARY_TABLES):
        return _table(data, path, name, groups)
    text = decode(data)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if _JSON.match(text) or path.suffix.lower().startswith((".json", ".ndjson")):
        return [Found(f"{path}, event {n}", item) for n, item in enumerate(items_in(text), 1)]
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _table(data, path, name, groups)
    try:
        parse_transcript(text)
    except InputError as not_a_transcript:
        from evenhand_cli.event_tables.tables import has_header

        if has_header(text):  # as a spreadsheet's "Unicode text" has
            return _table(data, path, name, groups)
        raise InputError(f"{path}: {not_a_transcript}") from None
    # A text file does not say whose it is, unless it is in a folder named for the student.
    ids = {"session_id": name, "student_id": name.rpartition("/")[0] or name}
    return [Found(str(path), {"type": "session.ended", **ids, "transcript": text})]


def _table(data: bytes, path: Path, name: str, groups: Sequence[str]) -> list[Found]:
    from evenhand_cli.event_tables.tables import table_events

    return table_events(data, str(path), name, groups)
