"""Tables about students: their groups and test scores, another grader's scores, or answers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.table import Table
from evenhand_cli.event_tables import columns
from evenhand_cli.event_tables.found import Found
from evenhand_cli.terminal import notes, plain

_TYPICAL_SCORE = 1000


def groups_and_tests(table: Table, named: Sequence[str]) -> list[Found]:
    """Only known or `named` columns become groups, so that a column of names never does."""
    student = table.require("student_id", *columns.NAMES["student_id"], "id")
    by = {column: name for name in columns.DEMOGRAPHICS if (column := table.find(name))}
    by |= {table.require(name): name for name in named}
    score = columns.find(table, "score")
    if not by and not score:
        raise InputError(
            f"{table.name} has no column of messages, test scores or groups. Name a column of "
            f"groups with --group. Its columns are: {', '.join(map(repr, table.columns))}."
        )
    ids = columns.ids(table, student)
    found: list[Found] = []
    used = {student, *by, score, columns.find(table, "revision")}
    if by:
        cells = {name: table.text(column, na=True) for column, name in by.items()}
        groups = [{name: said[row] for name, said in cells.items()} for row in range(len(table))]
        firsts = {(ids[row], repr(groups[row])): row for row in reversed(range(len(table)))}
        told = [row for row in sorted(firsts.values()) if any(groups[row].values())]
        found += _events(table, "student.described", {"student_id": ids, "groups": groups}, told)
    if score:
        used.add(columns.require(table, "taken_at"))
        scores, taken_at = _scores(table), columns.times(table, "taken_at")
        tested = [row for row, value in enumerate(scores) if value is not None]
        found += _events(
            table, "test.scored", {"student_id": ids, "score": scores, "taken_at": taken_at}, tested
        )
    if unused := [column for column in table.columns if column not in used]:
        notes.print(plain(f"Columns not sent (--group sends one): {', '.join(unused)}"))
    return found


def outside_scores(table: Table) -> list[Found]:
    fields = _required(table, "session_id", "student_id", "grader")
    fields |= {"score": _scores(table), "ended_at": columns.times(table, "ended_at")}
    return _events(table, "score.reported", fields, range(len(table)))


def answers(table: Table) -> list[Found]:
    fields = _required(table, "answer_id", "student_id", "question_id")
    fields["answer"] = [answer or "" for answer in table.text(columns.require(table, "answer"))]
    return _events(table, "answer.submitted", fields, range(len(table)))


def _required(table: Table, *fields: str) -> dict[str, Sequence[Any]]:
    return {field: columns.ids(table, columns.require(table, field)) for field in fields}


def _scores(table: Table) -> list[float | str | None]:
    """A cell that is no number stays as it is, for ingest to refuse that row alone."""
    column = columns.require(table, "score")
    numbers = table.numbers(column, strict=False, near=_TYPICAL_SCORE).tolist()
    cells = table.text(column, na=True)
    return [cell if math.isnan(n) else n for n, cell in zip(numbers, cells, strict=True)]


def _events(
    table: Table, kind: str, fields: Mapping[str, Sequence[Any]], rows: Sequence[int]
) -> list[Found]:
    revisions = columns.texts(table, "revision")
    return [
        Found(
            table.where(row),
            {"type": kind, "revision": revisions[row] or 0}
            | {field: cells[row] for field, cells in fields.items()},
        )
        for row in rows
    ]
