"""The review queue as pages, behind a login."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response, status
from pydantic import TypeAdapter, ValidationError

from evenhand.assessment.scale import CUTS, LEVELS
from evenhand.errors import InputError
from evenhand_reports.review.api import Offset
from evenhand_reports.review.case import Queue
from evenhand_reports.review.decision import Decision, Name
from evenhand_reports.review.login import HOME, Login, Visitor
from evenhand_reports.review.office import Format, Office
from evenhand_reports.review.records import AlreadyDecidedError, NoSuchCaseError
from evenhand_reports.web import PRIVATE, SmallBodies, form_of, page, see

_PAGE = 50
_NAME: TypeAdapter[str] = TypeAdapter(Name)
_STALE = "This form is out of date, or did not come from this site. Nothing was changed."


def routes(office: Office, login: Login) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.include_router(_door(login))
    router.include_router(_rooms(office, login))
    return router


def _door(login: Login) -> APIRouter:
    router = APIRouter(prefix=HOME, route_class=SmallBodies)

    def form(request: Request, status_code: int, problem: str | None, name: str = "") -> Response:
        visitor = login.visitor(request)
        shown = page("login.html", status_code, visitor=visitor, problem=problem, name=name)
        return login.remember(request, shown, visitor)

    @router.get("/login")
    async def login_form(request: Request) -> Response:
        return see(HOME) if login.visitor(request).name else form(request, status.HTTP_200_OK, None)

    @router.post("/login")
    async def sign_in(request: Request) -> Response:
        said = _last(await form_of(request))
        if not login.visitor(request).sent(said.get("csrf", "")):
            return form(request, status.HTTP_403_FORBIDDEN, _STALE)
        try:
            name = _NAME.validate_python(said.get("name", ""))
        except ValidationError:
            problem = "Give your name, in 100 characters or fewer. It goes in the log."
            return form(request, status.HTTP_422_UNPROCESSABLE_CONTENT, problem)
        if not (visitor := login.sign_in(request, name, said.get("token", "").strip())):
            problem = "That token may not review. Ask for one with the review scope."
            return form(request, status.HTTP_403_FORBIDDEN, problem, name)
        return login.remember(request, see(HOME), visitor)

    @router.post("/logout")
    async def sign_out(request: Request) -> Response:
        if not login.visitor(request).sent(_last(await form_of(request)).get("csrf", "")):
            return see(HOME)
        return login.remember(request, see(f"{HOME}/login"), Visitor())

    return router


def _rooms(office: Office, login: Login) -> APIRouter:
    router = APIRouter(prefix=HOME, route_class=SmallBodies)

    async def signed_in(request: Request) -> Visitor:
        if not (visitor := login.visitor(request)).name:
            elsewhere = PRIVATE | {"Location": f"{HOME}/login"}
            raise HTTPException(status.HTTP_303_SEE_OTHER, "Sign in first.", elsewhere)
        return visitor

    staff = Depends(signed_in)

    @router.get("")
    async def queue_page(
        visitor: Annotated[Visitor, staff],
        queue: Queue | None = None,
        offset: Offset = 0,
        saved: str = "",
    ) -> Response:
        counts, cases = await office.waiting(queue, _PAGE, offset)
        shown = {"counts": counts, "cases": cases, "queue": queue, "offset": offset, "step": _PAGE}
        return page("queue.html", visitor=visitor, saved=saved, **shown)

    @router.get("/decisions.{kind}", dependencies=[staff])
    async def download(kind: Format) -> Response:
        return await office.export(kind)

    @router.get("/{case_id}")
    async def case_page(visitor: Annotated[Visitor, staff], case_id: str) -> Response:
        return await _show(office, visitor, case_id)

    @router.post("/{case_id}")
    async def decide(
        request: Request, visitor: Annotated[Visitor, staff], case_id: str
    ) -> Response:
        fields = await form_of(request)
        said: dict[str, Any] = {**_last(fields), "strike": fields.get("strike", [])}
        if not visitor.sent(said.get("csrf", "")):
            return await _show(office, visitor, case_id, (status.HTTP_403_FORBIDDEN, _STALE))
        if refusal := await _refusal(office, visitor, case_id, said):
            return await _show(office, visitor, case_id, refusal, said)
        return see(f"{HOME}?saved=1")

    return router


async def _refusal(
    office: Office, visitor: Visitor, case_id: str, said: dict[str, Any]
) -> tuple[int, str] | None:
    """Records the decision, or gives the status and the sentence that say why not."""
    given = {**said, "reviewer": visitor.name, "score": said.get("score") or None}
    try:
        await office.decide(case_id, Decision.model_validate(given))
    except ValidationError as error:
        first = error.errors()[0]
        sentence = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        return status.HTTP_422_UNPROCESSABLE_CONTENT, f"Not saved: {sentence}."
    except InputError as error:
        return status.HTTP_422_UNPROCESSABLE_CONTENT, f"Not saved. {error}"
    except (AlreadyDecidedError, NoSuchCaseError) as error:
        return status.HTTP_409_CONFLICT, str(error)
    return None


async def _show(
    office: Office,
    visitor: Visitor,
    case_id: str,
    refusal: tuple[int, str | None] = (status.HTTP_200_OK, None),
    typed: dict[str, Any] | None = None,
) -> Response:
    try:
        case = await office.case(case_id)
    except NoSuchCaseError as error:
        return page("no_case.html", status.HTTP_404_NOT_FOUND, visitor=visitor, problem=str(error))
    status_code, problem = refusal
    shown = {"case": case, "levels": list(zip(LEVELS[1:], CUTS, strict=True)), "typed": typed or {}}
    return page("case.html", status_code, visitor=visitor, problem=problem, **shown)


def _last(fields: dict[str, list[str]]) -> dict[str, str]:
    return {name: values[-1] for name, values in fields.items()}
