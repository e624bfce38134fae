"""Tables about students: their groups and test scores, another grader's scores, or answers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.spreadsheets.gradebooks import about_the_marks
from evenhand.spreadsheets.table import Table
from evenhand_cli.event_tables import columns, references, rosters
from evenhand_cli.event_tables.columns import Mapped
from evenhand_cli.event_tables.found import Found
from evenhand_cli.terminal import notes, plain

_LIKE_A_SCORE = re.compile(r"score|result|mark|\brit|scale|points", re.IGNORECASE)
_TOTALS = re.compile(r"(?:grand )?(?:totals?|average|mean):?", re.IGNORECASE)
_STAFF = ("teacher", "administrator", "aide", "guardian", "parent", "proctor", "relative")


def groups_and_tests(table: Table, named: Sequence[str]) -> list[Found]:
    table = Mapped.of(table)
    ids = columns.ids(table, table.need("student_id", "id"))
    by, score = rosters.groups(table, named), references.score_column(table)
    students = _students(table)
    found: list[Found] = []
    if by or not score:
        about: dict[str, Sequence[Any]] = {
            **rosters.enrolment(table),
            "names": columns.people(table),
        }
        if not by and not any(any(cells) for cells in about.values()):
            raise InputError(
                f"{table.name} has no column of messages, test scores or groups. Name one with "
                "--column text=HEADER, --column score=HEADER or --group HEADER. "
                f"Its columns are: {', '.join(map(repr, table.columns))}."
            )
        groups = [{name: said[row] for name, said in by.items()} for row in range(len(table))]
        # A student's last row says which school and grade they are in now.
        lasts = {(ids[row], repr(groups[row])): row for row in students}
        told = [
            row
            for row in lasts.values()
            if any(groups[row].values()) or any(cells[row] for cells in about.values())
        ]
        fields: dict[str, Sequence[Any]] = {"student_id": ids, "groups": groups, **about}
        found += _events(table, "student.described", fields, told)
    if score:
        tested, rows = references.tests(table, score)
        rows = sorted(set(rows).intersection(students))
        found += _events(table, "test.scored", {"student_id": ids, **tested}, rows)
    if unused := [column for column in table.columns if column not in table.read_as]:
        notes.print(plain(f"Columns not sent (--group sends one): {', '.join(unused)}"))
        if not score and any(map(_LIKE_A_SCORE.search, unused)):
            notes.print("No test score was sent. To send one, give --column score=HEADER.")
    return found


def outside_scores(table: Table) -> list[Found]:
    table = Mapped.of(table)
    fields = _required(table, "session_id", "student_id", "grader")
    fields |= {
        "score": references.scores(table, table.need("score")),
        "ended_at": columns.times(table, "ended_at"),
        **{name: columns.optional_ids(table, name) for name in ("tutor_id", "subject", "version")},
    }
    found = _events(table, "score.reported", fields, range(len(table)))
    # A blank score is a session that the grader failed on.
    return [replace(each, item={"score": None, **each.item}) for each in found]


def answers(table: Table) -> list[Found]:
    table = Mapped.of(table)
    fields = _required(table, "answer_id", "student_id", "question_id")
    fields["answer"] = [answer or "" for answer in table.text(table.need("answer"))]
    fields["names"] = columns.people(table)
    return _events(table, "answer.submitted", fields, range(len(table)))


def _students(table: Mapped) -> list[int]:
    """A roster also lists staff and records to delete, and a gradebook its highest marks."""
    aside = about_the_marks(table).tolist()
    for name, words in (("role", _STAFF), ("status", ("tobedeleted",))):
        if column := table.find(name):
            said = zip(aside, table.text(column), strict=True)
            aside = [before or (cell or "").casefold() in words for before, cell in said]
    last = next(table.without(np.arange(len(table)) < len(table) - 1).records())[1]
    aside[-1] |= bool(_TOTALS.fullmatch(next(filter(None, last.values()), "")))
    if any(aside):
        notes.print(
            plain(f"{table.name}: {sum(aside)} rows were left out, as they are not students.")
        )
    return [row for row, out in enumerate(aside) if not out]


def _required(table: Mapped, *fields: str) -> dict[str, Sequence[Any]]:
    return {field: columns.ids(table, table.need(field)) for field in fields}


def _events(
    table: Mapped, kind: str, fields: Mapping[str, Sequence[Any]], rows: Sequence[int]
) -> list[Found]:
    fields = {**fields, "revision": columns.texts(table, "revision")}
    return [
        Found(
            table.where(row),
            {"type": kind}
            | {
                field: cells[row] for field, cells in fields.items() if cells[row] not in (None, [])
            },
        )
        for row in rows
    ]
