"""A student's report and feedback, for the platform."""

from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Header, HTTPException, Path, Query, Request, Response, status

from evenhand.errors import InputError, StudentErasedError
from evenhand.events.inbound import Id
from evenhand.service.access import require
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_reports import fits, messages, student_page
from evenhand_reports.feedback import FeedbackRecorder, Said
from evenhand_reports.fits import RecordedFit
from evenhand_reports.forecast import Fit
from evenhand_reports.links import Links
from evenhand_reports.records import ReportReader, student_id_of
from evenhand_reports.report import ProgressReport
from evenhand_reports.web import SmallBodies

_UNKNOWN = "No session of this student has arrived."
_MOST_FITS = 2**31


class LinkedReport(ProgressReport):
    student_id: str
    link: str
    link_expires_at: datetime


def routes(
    pseudonyms: Pseudonyms,
    reader: ReportReader,
    recorder: FeedbackRecorder,
    links: Links,
    public_url: str | None,
) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["reports"], route_class=SmallBodies)

    @router.get("/forecast-fits/{number}", dependencies=[require("read")])
    async def get_fit(number: Annotated[int, Path(ge=1, lt=_MOST_FITS)]) -> RecordedFit:
        """The constants of the fit that a forecast names."""
        if found := await reader.store.read(lambda db: fits.numbered(db, number)):
            return found
        raise HTTPException(status.HTTP_404_NOT_FOUND, "There is no such fit.")

    @router.get("/students/{student_id:path}/report", dependencies=[require("read")])
    async def get_report(  # noqa: PLR0913
        request: Request,
        student_id: Id,
        *,
        session: str | None = None,
        tz: str | None = None,
        every_session: bool = False,
        fit: Annotated[int | None, Query(ge=0, lt=_MOST_FITS)] = None,
        lang: str | None = None,
        accept_language: Annotated[str, Header()] = "",
    ) -> LinkedReport:
        """The Progress Report, with a fresh link to its page. `session` narrows it to one.

        `tz`, such as `America/Chicago`, is the student's time zone, for the page. `fit` makes
        every forecast by that fit, or by none if it is 0.
        """
        if tz and student_page.zone_named(tz) is None:
            raise InputError("tz: give a time zone such as America/Chicago.")
        key = pseudonyms.student(student_id)
        words = messages.chosen(lang, accept_language)
        chosen = None if fit is None else await get_fit(fit) if fit else Fit()
        report = await reader.report(key, words, session, every_session=every_session, fit=chosen)
        if report is None:
            unknown = _UNKNOWN if session is None else "The student has no such assessed session."
            raise HTTPException(status.HTTP_404_NOT_FOUND, unknown)
        link = links.issue(public_url or str(request.base_url), key)
        chose_language = lang or words.language != messages.DEFAULT_LANGUAGE
        asked = {"lang": chose_language and words.language, "tz": tz}
        query = urlencode({name: value for name, value in asked.items() if value})
        url = f"{link.url}?{query}" if query else link.url
        return LinkedReport(
            **dict(report), student_id=student_id, link=url, link_expires_at=link.expires_at
        )

    @router.post(
        "/students/{student_id:path}/feedback",
        status_code=status.HTTP_204_NO_CONTENT,
        dependencies=[require("send")],
    )
    async def post_feedback(student_id: Id, said: Annotated[Said, Body()]) -> Response:
        """What the page's forms take, for a platform that shows the report in its own."""
        key = pseudonyms.student(student_id)
        try:
            if await reader.store.read_about(key, lambda db: student_id_of(db, key)):
                await recorder.take(key, said)
                return Response(status_code=status.HTTP_204_NO_CONTENT)
        except StudentErasedError:
            pass
        raise HTTPException(status.HTTP_404_NOT_FOUND, _UNKNOWN)

    return router
