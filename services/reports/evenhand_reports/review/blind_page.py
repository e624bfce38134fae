"""Blind marking as pages: mark each step, give the grade, press Enter, and the next one opens."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response, status
from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.service.navigation import BLIND, Navigation
from evenhand.validation import explained
from evenhand_reports.review import sign_in
from evenhand_reports.review.blind_marks import BlindMark, NotBlindError
from evenhand_reports.review.identity import HOME, Login
from evenhand_reports.review.records import NoSuchCaseError
from evenhand_reports.review.review_queue import ReviewQueue
from evenhand_reports.review.views import Views
from evenhand_reports.web import SmallBodies, form_of, see

_HERE = f"{HOME}/blind"
_STEP = "step-"


def pages(review_queue: ReviewQueue, signed_in: Callable[[Request], Awaitable[Views]]) -> APIRouter:
    router, staff = APIRouter(prefix=_HERE, route_class=SmallBodies), Depends(signed_in)

    @router.get("", name=BLIND)
    async def next_case(views: Annotated[Views, staff], saved: str = "") -> Response:
        if case_id := await review_queue.blind.next(views.visitor.name):
            return see(f"{_HERE}/{case_id}" + (f"?{urlencode({'saved': saved})}" if saved else ""))
        return await views.blind(None, saved=saved)

    @router.get("/marks")
    async def own_marks(views: Annotated[Views, staff], offset: str = "") -> Response:
        return await views.own_marks(offset)

    @router.get("/labels.csv", dependencies=[staff])
    async def labels() -> Response:
        return await review_queue.export_labels("csv")

    @router.get("/{case_id}")
    async def case_page(views: Annotated[Views, staff], case_id: str, saved: str = "") -> Response:
        return await views.blind(case_id, saved=saved)

    return router


def marking(review_queue: ReviewQueue, login: Login, navigation: Navigation) -> APIRouter:
    router = APIRouter(prefix=_HERE, route_class=SmallBodies)

    @router.post("/{case_id}")
    async def mark(request: Request, case_id: str) -> Response:
        said, refused = sign_in.said_in(await form_of(request)), status.HTTP_403_FORBIDDEN
        if not (visitor := await login.visitor(request)).name:
            here = {"next": request.url.path}
            return await sign_in.form(login, request, said | here, refused, sign_in.LAPSED)
        views = Views(review_queue, navigation, request, visitor)
        if not visitor.sent(said.get("csrf", "")):
            return await views.blind(case_id, refused, sign_in.STALE, said)
        try:
            await review_queue.blind.mark(case_id, _mark_in(said, visitor.name))
        except InputError as error:
            problem = f"Not saved. {error}"
            return await views.blind(case_id, status.HTTP_422_UNPROCESSABLE_CONTENT, problem, said)
        except (NotBlindError, NoSuchCaseError) as error:
            return await views.blind(case_id, status.HTTP_409_CONFLICT, str(error), said)
        return see(f"{_HERE}?saved={case_id}")

    return router


def _mark_in(said: Mapping[str, Any], marker: str) -> BlindMark:
    if "pass" in said:
        return BlindMark(mark=None, reviewer=marker)
    steps = {
        name.removeprefix(_STEP): to for name, to in said.items() if name.startswith(_STEP) and to
    }
    if not steps:
        raise InputError("Mark at least one step, or choose “Too little to judge”.")
    typed = said.get("grade", "").strip()
    if not (grade := "0" if typed.upper() == "K" else typed).isdecimal():
        raise InputError("Give the grade of the material as K or a whole number.")
    try:
        return BlindMark.model_validate({"steps": steps, "grade": grade, "reviewer": marker})
    except ValidationError as error:
        raise InputError(f"{explained(error)}.") from None
