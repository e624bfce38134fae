"""The route that exports all that is stored about one student."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response, status

from evenhand.events.inbound import Id
from evenhand.events.internal import now
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_monitor.records.students import records_of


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
