"""A copy of all that is stored about a student. It is here as only the monitor may read it all."""

import base64
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Response, status

from evenhand.events.inbound import Id
from evenhand.events.internal import now
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.service.erasure import tables_about_students
from evenhand.store.database import erased
from evenhand.store.pseudonyms import Pseudonyms


def records_of(connection: sa.Connection, student_key: str) -> dict[str, list[dict[str, Any]]]:
    """The student's rows by table: the very rows that an erasure would delete."""
    if erased(connection, [student_key]):
        return {}
    records = {}
    for table in sorted(tables_about_students(), key=lambda table: table.name):
        found = table.select().filter_by(student_key=student_key).order_by(*table.primary_key)
        if rows := [_as_json(row) for row in connection.execute(found).mappings()]:
            records[str(table.name)] = rows
    return records


def _as_json(row: sa.RowMapping) -> dict[str, Any]:
    return {
        name: base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in row.items()
    }


async def build(context: Context) -> Service:
    pseudonyms = await context.store.read(Pseudonyms.stored)
    router = APIRouter(prefix="/v1", tags=["students"])

    @router.get("/students/{student_id:path}/export", dependencies=[require("admin")])
    async def export_student(student_id: Id, response: Response) -> dict[str, Any]:
        """Everything stored about the student, demographics and test scores included."""
        key = pseudonyms.student(student_id)
        if not (records := await context.store.read(lambda db: records_of(db, key))):
            raise HTTPException(status.HTTP_404_NOT_FOUND, "Nothing is stored about this student.")
        response.headers["Cache-Control"] = "no-store"
        return {"student_id": student_id, "exported_at": now(), "records": records}

    return Service(routers=[router])
