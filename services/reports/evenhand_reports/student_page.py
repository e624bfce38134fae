"""The page behind a student's link. It has no cookie and no script: the link is the only key."""

import functools
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo, available_timezones

from fastapi import APIRouter, Request, Response, status
from pydantic import TypeAdapter, ValidationError

from evenhand.assessment import scale
from evenhand.errors import InputError, StudentErasedError, UnavailableError
from evenhand_reports import history, messages
from evenhand_reports.feedback import (
    LONGEST_NOTE,
    AppealClosedError,
    FeedbackRecorder,
    Said,
    replies_of,
)
from evenhand_reports.links import PREFIX, BadLinkError, Links
from evenhand_reports.records import ReportReader
from evenhand_reports.report import PausedSubject, ProgressReport, SubjectReport
from evenhand_reports.web import SmallBodies, form_of, page, see

_SAID: TypeAdapter[Said] = TypeAdapter(Said)
_GROUP_FIELD = "group:"
_STATUSES = {None: status.HTTP_200_OK, "away": status.HTTP_503_SERVICE_UNAVAILABLE}


@functools.cache
def names() -> list[str]:
    """Each region's cities, and UTC."""
    regions = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return [*sorted(name for name in available_timezones() if name.startswith(regions)), "UTC"]


@functools.cache
def _every_name() -> set[str]:
    return available_timezones()


def zone_named(name: str | None) -> ZoneInfo | None:
    return ZoneInfo(name) if name and name in _every_name() else None


@dataclass(frozen=True)
class _View:
    """What the address asks for."""

    request: Request
    usual_zone: tzinfo

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.asked("tz")) or self.usual_zone

    def local(self, moment: datetime) -> datetime:
        try:
            return moment.astimezone(self.zone)
        except OverflowError:
            return moment

    def when(self, moment: datetime) -> str:
        return self.words.when(self.local(moment))

    def subject(self, report: ProgressReport) -> SubjectReport | PausedSubject | None:
        """The one asked for; else the latest that has a forecast; else the latest."""
        asked = self.asked("subject")
        every: list[SubjectReport | PausedSubject] = [*report.subjects, *report.paused_subjects]
        named = [
            s
            for s in every
            if asked and history.folded(asked) in (s.key, history.folded(s.subject))
        ]
        return next(iter([*named, *(s for s in report.subjects if s.forecast), *every]), None)

    @property
    def words(self) -> messages.Messages:
        accepted = self.request.headers.get("Accept-Language", "")
        return messages.chosen(self.request.query_params.get("lang"), accepted)

    def asked(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def address(self, **changes: str | None) -> str:
        """Relative, so that it holds behind any proxy."""
        kept = {name: self.asked(name) for name in ("subject", "session", "tz", "all")}
        query = {"lang": self.words.language, **kept, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    def page(self, template: str, status_code: int, **values: Any) -> Response:
        shared = {"words": self.words, "languages": messages.languages(), "address": self.address}
        times = {"local": self.local, "when": self.when, "zone": str(self.zone)}
        return page(template, status_code, **shared, **times, **values)

    def trouble(self, what: str, status_code: int) -> Response:
        return self.page("trouble.html", status_code, what=what)


def _failure(error: Exception, said: dict[str, Any]) -> str:
    """The name of the sentence that says why not."""
    if isinstance(error, UnavailableError):
        return "away"
    return "closed" if isinstance(error, AppealClosedError) else str(said.get("kind"))


def routes(
    reader: ReportReader, recorder: FeedbackRecorder, links: Links, zone: tzinfo = UTC
) -> APIRouter:
    router = APIRouter(prefix=PREFIX, include_in_schema=False, route_class=SmallBodies)

    @router.api_route("{rest:path}", methods=["GET", "HEAD", "POST"])
    async def report_page(request: Request, rest: str) -> Response:
        view = _View(request, zone)
        try:
            student_key = links.student_key(rest.strip("/"))
            return await (take if request.method == "POST" else show)(view, student_key)
        except BadLinkError as error:
            if error.expired:
                return view.trouble("expired", status.HTTP_410_GONE)
            return view.trouble("unknown", status.HTTP_404_NOT_FOUND)
        except StudentErasedError:
            return view.trouble("unknown", status.HTTP_404_NOT_FOUND)
        except UnavailableError:
            return view.trouble("away", status.HTTP_503_SERVICE_UNAVAILABLE)

    async def take(view: _View, student_key: str) -> Response:
        fields = await form_of(view.request)
        said: dict[str, Any] = {name: values[-1] for name, values in fields.items()}
        said["groups"] = {
            name.removeprefix(_GROUP_FIELD): values
            for name, values in fields.items()
            if name.startswith(_GROUP_FIELD)
        }
        try:
            await recorder.take(student_key, _SAID.validate_python(said))
        except (ValidationError, InputError, UnavailableError) as error:
            return await show(view, student_key, _failure(error, said), said)
        about = said["session_id"] if said["kind"] in ("result", "appeal") else None
        return see(f"{view.address(saved=said['kind'], about=about)}#saved")

    async def show(
        view: _View,
        student_key: str,
        failed: str | None = None,
        typed: dict[str, Any] | None = None,
    ) -> Response:
        session, everything = view.asked("session"), bool(view.asked("all"))
        report = await reader.report(student_key, view.words, session, every_session=everything)
        if report is None:
            return view.trouble("unknown", status.HTTP_404_NOT_FOUND)
        return view.page(
            "report.html",
            _STATUSES.get(failed, status.HTTP_422_UNPROCESSABLE_CONTENT),
            report=report,
            subject=view.subject(report),
            one_session=session is not None,
            replies=await reader.store.read(lambda db: replies_of(db, student_key)),
            questions=recorder.questions,
            longest_note=LONGEST_NOTE,
            zones=names(),
            top_score=scale.current().high,
            saved=view.asked("saved"),
            about=view.asked("about"),
            failed=failed,
            typed=typed or {},
        )

    return router
