"""A copy of all that is stored about a student. Only the monitor may read it all."""

import base64
from typing import Any

import sqlalchemy as sa

from evenhand.service.erasure import tables_about_students
from evenhand.store import misfiled
from evenhand.store.database import erased


def records_of(connection: sa.Connection, student_key: str) -> dict[str, list[dict[str, Any]]]:
    """The student's rows by table: all that an erasure would delete, but for others' work."""
    if erased(connection, [student_key]):
        return {}
    records, others = {}, misfiled.of_student(connection, student_key)
    for table in sorted(tables_about_students(), key=lambda table: table.name):
        if others and table.info.get("cache"):  # a copy of their scores, as they were before
            continue
        found = table.select().filter_by(student_key=student_key).order_by(*table.primary_key)
        stored = connection.execute(found).mappings()
        if rows := [_as_json(row) for row in stored if not misfiled.holds(others, table, row)]:
            records[str(table.name)] = rows
    return records


def _as_json(row: sa.RowMapping) -> dict[str, Any]:
    return {
        name: base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in row.items()
    }
