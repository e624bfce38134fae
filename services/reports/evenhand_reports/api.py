"""A student's report and feedback, for the platform."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Body, Header, HTTPException, Request, Response, status

from evenhand.errors import StudentErasedError
from evenhand.events.inbound import Id
from evenhand.service.access import require
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_reports import messages
from evenhand_reports.feedback import Desk, Said
from evenhand_reports.links import Links
from evenhand_reports.reading import Reader, student_id_of
from evenhand_reports.report import ProgressReport
from evenhand_reports.web import SmallBodies

_UNKNOWN = "No session of this student has arrived."


class LinkedReport(ProgressReport):
    student_id: str
    link: str
    link_expires_at: datetime


def routes(
    pseudonyms: Pseudonyms, reader: Reader, desk: Desk, links: Links, public_url: str | None
) -> APIRouter:
    router = APIRouter(prefix="/v1/students", tags=["reports"], route_class=SmallBodies)

    @router.get("/{student_id:path}/report", dependencies=[require("read")])
    async def get_report(
        request: Request,
        student_id: Id,
        session: str | None = None,
        lang: str | None = None,
        accept_language: Annotated[str, Header()] = "",
    ) -> LinkedReport:
        """The Progress Report, with a fresh link to its page. `session` narrows it to one."""
        key = pseudonyms.student(student_id)
        report = await reader.report(key, messages.chosen(lang, accept_language), session)
        if report is None:
            unknown = _UNKNOWN if session is None else "The student has no such assessed session."
            raise HTTPException(status.HTTP_404_NOT_FOUND, unknown)
        link = links.issue(public_url or str(request.base_url), key)
        return LinkedReport(
            **dict(report), student_id=student_id, link=link.url, link_expires_at=link.expires_at
        )

    @router.post(
        "/{student_id:path}/feedback",
        status_code=status.HTTP_204_NO_CONTENT,
        dependencies=[require("send")],
    )
    async def post_feedback(student_id: Id, said: Annotated[Said, Body()]) -> Response:
        """What the page's forms take, for a platform that shows the report in its own."""
        key = pseudonyms.student(student_id)
        try:
            if await reader.store.read_about(key, lambda db: student_id_of(db, key)):
                await desk.take(key, said)
                return Response(status_code=status.HTTP_204_NO_CONTENT)
        except StudentErasedError:
            pass
        raise HTTPException(status.HTTP_404_NOT_FOUND, _UNKNOWN)

    return router
