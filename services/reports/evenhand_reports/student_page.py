"""The page behind a student's link. It has no cookie and no script: the link is the only key."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response, status
from pydantic import TypeAdapter, ValidationError

from evenhand.errors import InputError, StudentErasedError, UnavailableError
from evenhand_reports import history, messages
from evenhand_reports.feedback import LONGEST_NOTE, Desk, Said, replies_of
from evenhand_reports.links import PREFIX, BadLinkError, Links
from evenhand_reports.reading import Reader
from evenhand_reports.web import SmallBodies, form_of, page, see

_SAID: TypeAdapter[Said] = TypeAdapter(Said)
_GROUP_FIELD = "group:"


@dataclass(frozen=True)
class _View:
    """What the address asks for."""

    request: Request

    @property
    def words(self) -> messages.Messages:
        accepted = self.request.headers.get("Accept-Language", "")
        return messages.chosen(self.request.query_params.get("lang"), accepted)

    def asked(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def address(self, **changes: str | None) -> str:
        """Relative, so that it holds behind any proxy."""
        kept = {name: self.asked(name) for name in ("subject", "session")}
        query = {"lang": self.words.language, **kept, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    def page(self, template: str, status_code: int, **values: Any) -> Response:
        shared = {"words": self.words, "languages": messages.languages(), "address": self.address}
        return page(template, status_code, **shared, **values)

    def trouble(self, what: str, status_code: int) -> Response:
        return self.page("trouble.html", status_code, what=what)


def routes(reader: Reader, desk: Desk, links: Links) -> APIRouter:
    router = APIRouter(prefix=PREFIX, include_in_schema=False, route_class=SmallBodies)

    @router.api_route("/{token}", methods=["GET", "HEAD", "POST"])
    async def report_page(request: Request, token: str) -> Response:
        view = _View(request)
        try:
            student_key = links.student_key(token)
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
            await desk.take(student_key, _SAID.validate_python(said))
        except (ValidationError, InputError):
            return await show(view, student_key, failed=str(said.get("kind")))
        return see(f"{view.address(saved=said['kind'])}#saved")

    async def show(view: _View, student_key: str, failed: str | None = None) -> Response:
        report = await reader.report(student_key, view.words, view.asked("session"))
        if report is None:
            return view.trouble("unknown", status.HTTP_404_NOT_FOUND)
        wanted = history.folded(view.asked("subject"))
        named = (each for each in report.subjects if history.folded(each.subject) == wanted)
        return view.page(
            "report.html",
            status.HTTP_422_UNPROCESSABLE_CONTENT if failed else status.HTTP_200_OK,
            report=report,
            subject=next(named, report.subjects[0] if report.subjects else None),
            one_session=view.asked("session") is not None,
            replies=await reader.store.read(lambda db: replies_of(db, student_key)),
            questions=desk.questions,
            longest_note=LONGEST_NOTE,
            saved=view.asked("saved"),
            failed=failed,
        )

    return router
