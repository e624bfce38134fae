"""Work that was sent for one student, until a correction said that it is another's.

Ingest lists it. From then on it is no part of the first student's record, and each service removes
it from its own tables, again and again for a while, as some of it may still be on its way.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import Work, now
from evenhand.store.erasures import empty_caches, in_batches, tables_about_students
from evenhand.store.tables.grading import outside_results
from evenhand.store.tables.ingest import misfiled_work, receipts

Misfiled = Collection[tuple[str, str]]
"""Pairs of a student's key and the id of a piece of work that is not theirs."""

_NAMING = ("student_key", "work_id", "session_id", "revision", "grader")
_SCORES = "observed_scores"  # by name, as only the monitor may import its tables
_listed = misfiled_work.c
_LISTED = sa.select(_listed.student_key, _listed.work)
# Otherwise the correction's own score takes the place of the old one, which costs far less.
_NEVER_REPLACED = ~sa.exists().where(
    receipts.c.key == _listed.key, receipts.c.fate.is_distinct_from("discarded")
)


def live_id(name: str, revision: int, grader: str = OUR_GRADER) -> str:
    """It stands for the session, answer or reported score, and does not give its id away."""
    return Work(session_id=name, revision=revision, grader=grader, ended_at=now()).id


def listed(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Misfiled:
    return {(key, work) for key, work in connection.execute(_LISTED.where(*conditions))}


def of_student(connection: sa.Connection, student_key: str) -> Misfiled:
    return listed(connection, _listed.student_key == student_key)


def holds(misfiled: Misfiled, table: sa.Table, row: Mapping[Any, Any]) -> bool:
    ids = [row.get("work_id")]
    if "session_id" in row and "revision" in row:
        # An outside grader that we called has scored our session, and not reported one of its own.
        grader = OUR_GRADER if table is outside_results else row.get("grader", OUR_GRADER)
        ids.append(live_id(row["session_id"], row["revision"], grader))
    return any((row["student_key"], each) in misfiled for each in ids)


def rows_in(
    connection: sa.Connection, owner: str, since: datetime | None = None
) -> list[tuple[sa.Table, dict[str, Any]]]:
    """What identifies each misfiled row in the owner's tables, for work listed since then."""
    recent = [_listed.listed_at >= since] if since else []
    if not (misfiled := listed(connection, *recent)):
        return []
    found = []
    for table in tables_about_students(owner):
        if "work_id" not in table.c and not ("session_id" in table.c and "revision" in table.c):
            continue
        gone = listed(connection, *recent, _NEVER_REPLACED) if table.name == _SCORES else misfiled
        query = sa.select(*(c for c in table.c if c.primary_key or c.name in _NAMING))
        for students in in_batches({key for key, _ in gone}):
            rows = connection.execute(query.where(table.c.student_key.in_(students))).mappings()
            found += [(table, dict(row)) for row in rows if holds(gone, table, row)]
    return found


def remove(connection: sa.Connection, owner: str, since: datetime | None = None) -> None:
    found = rows_in(connection, owner, since)
    if any(table.name == _SCORES for table, _ in found):
        empty_caches(connection)
    for table, row in found:
        connection.execute(table.delete().filter_by(**row))
