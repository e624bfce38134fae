"""Telling what a table holds from its columns."""

import re
from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import ROWS_SEARCHED, matches
from evenhand.spreadsheets.reading import parse_table
from evenhand_cli.event_tables import columns, sessions, students
from evenhand_cli.event_tables.found import Found

_FEWEST_COLUMNS = 2


def has_header(text: str) -> bool:
    rows = (re.split("[\t,;|]", line) for line in text.split("\n", ROWS_SEARCHED)[:-1])
    return any(matches(row, columns.EVERY_NAME) >= _FEWEST_COLUMNS for row in rows)


def table_events(data: bytes, shown: str, name: str, groups: Sequence[str]) -> list[Found]:
    """`shown` names the file in messages; `name` is the id of a session that has no other."""
    table = parse_table(data, shown, expect=(*columns.EVERY_NAME, *groups))
    if not len(table):
        raise InputError(f"{shown} has a header but no rows.")
    if columns.find(table, "transcript"):
        return sessions.row_per_session(table)
    if columns.find(table, "text"):
        return sessions.row_per_message(table, name)
    if columns.find(table, "answer_id"):
        return students.answers(table)
    if columns.find(table, "grader"):
        return students.outside_scores(table)
    if columns.find(table, "session_id"):
        raise InputError(
            f"{shown} has sessions, but no column `transcript`, `text` or, for another grader's "
            f"scores, `grader`. Its columns are: {', '.join(map(repr, table.columns))}."
        )
    return students.groups_and_tests(table, groups)
