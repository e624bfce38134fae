"""Telling what a table holds from its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import ROWS_SEARCHED, matches
from evenhand.spreadsheets.reading import parse_table
from evenhand_ingest.importers import columns, session_tables, student_tables
from evenhand_ingest.importers.columns import Mapped
from evenhand_ingest.importers.hints import NO_HINTS, Found, Hints, Understanding

_FEWEST_COLUMNS = 2


def has_header(text: str, hints: Hints = NO_HINTS) -> bool:
    rows = (re.split("[\t,;|]", line) for line in text.split("\n", ROWS_SEARCHED)[:-1])
    return any(matches(row, _expected(hints)) >= _FEWEST_COLUMNS for row in rows)


def table_events(
    data: bytes, shown: str, name: str, groups: Sequence[str], hints: Hints = NO_HINTS
) -> list[Found]:
    """`shown` names the file in messages; `name` is the id of a session that has no other."""
    table = Mapped.of(parse_table(data, shown, expect=(*_expected(hints), *groups)), hints)
    if not len(table):
        raise InputError(f"{shown} has a header but no rows.")
    found = _events(table, name, [*groups, *hints.groups])
    understanding = Understanding(shown, {c: table.read_as.get(c) for c in table.columns})
    return [replace(each, understanding=understanding) for each in found]


def _expected(hints: Hints) -> tuple[str, ...]:
    named = (header for headers in hints.columns.values() for header in headers if header)
    return (*columns.EVERY_NAME, *named, *hints.groups)


def _events(table: Mapped, name: str, groups: Sequence[str]) -> list[Found]:
    if columns.find(table, "transcript") and "text" not in table.hints.columns:
        return session_tables.row_per_session(table)
    if columns.find(table, "text"):
        return session_tables.row_per_message(table, name)
    if columns.find(table, "answer_id"):
        return student_tables.answers(table)
    if columns.find(table, "grader"):
        return student_tables.outside_scores(table)
    if columns.find(table, "session_id") or not table.every("student_id", "id"):
        raise InputError(
            f"{table.name} has no column `transcript`, `text` or, for another grader's scores, "
            "`grader`; nor is it a table of students, with `student_id` and no `session_id`. "
            "Name a column with --column FIELD=HEADER, as in --column text=HEADER or --column "
            f"student_id=HEADER. Its columns are: {', '.join(map(repr, table.columns))}."
        )
    return student_tables.groups_and_tests(table, groups)
