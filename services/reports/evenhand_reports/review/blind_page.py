"""Blind marking as pages: read, type a number, press Enter, and the next session opens."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response, status
from pydantic import ValidationError

from evenhand.assessment import scale
from evenhand.errors import InputError
from evenhand.service.navigation import BLIND
from evenhand_reports.review import sign_in
from evenhand_reports.review.blind_marks import BlindMark, NotBlindError
from evenhand_reports.review.identity import HOME
from evenhand_reports.review.records import NoSuchCaseError
from evenhand_reports.review.views import Views
from evenhand_reports.web import SmallBodies, form_of, see

_HERE = f"{HOME}/blind"


def routes(signed_in: Callable[[Request], Awaitable[Views]]) -> APIRouter:
    router, staff = APIRouter(prefix=_HERE, route_class=SmallBodies), Depends(signed_in)

    @router.get("", name=BLIND)
    async def next_case(views: Annotated[Views, staff], saved: str = "") -> Response:
        if case_id := await views.review_queue.blind.next(views.visitor.name):
            return see(f"{_HERE}/{case_id}" + (f"?{urlencode({'saved': saved})}" if saved else ""))
        return await _page(views, None, saved)

    @router.get("/{case_id}")
    async def case_page(views: Annotated[Views, staff], case_id: str, saved: str = "") -> Response:
        return await _page(views, case_id, saved)

    @router.post("/{case_id}")
    async def mark(views: Annotated[Views, staff], case_id: str) -> Response:
        said = sign_in.said_in(await form_of(views.request))
        typed, refused = said.get("mark", "").strip(), status.HTTP_422_UNPROCESSABLE_CONTENT
        if not views.visitor.sent(said.get("csrf", "")):
            return await _page(views, case_id, "", (403, sign_in.STALE, typed))
        try:
            given = BlindMark(mark=None if "pass" in said else typed, reviewer=views.visitor.name)
            await views.review_queue.blind.mark(case_id, given)
        except (ValidationError, InputError):
            low, high = scale.current().range
            problem = f"Not saved. A mark is a number from {low:g} to {high:g}."
            return await _page(views, case_id, "", (refused, problem, typed))
        except (NotBlindError, NoSuchCaseError) as error:
            return await _page(views, case_id, "", (status.HTTP_409_CONFLICT, str(error), typed))
        return see(f"{_HERE}?saved={case_id}")

    return router


async def _page(
    views: Views, case_id: str | None, saved: str, refusal: tuple[int, str, str] | None = None
) -> Response:
    queue, marker = views.review_queue.blind, views.visitor.name
    try:
        case = await queue.case(case_id) if case_id else None
    except NoSuchCaseError:
        return await views.missing("No such session", "Its transcript may have been removed.")
    earlier = await queue.own_mark(case_id or "", marker)
    kept = "" if earlier is None or earlier.mark is None else f"{earlier.mark:g}"
    status_code, problem, typed = refusal or (status.HTTP_200_OK, None, kept)
    return await views.page(
        "blind.html",
        status_code,
        BLIND,
        case=case,
        guide=queue.guide,
        scale=scale.current(),
        waiting=(await queue.waiting(marker, 0, 0))[0],
        saved=saved,
        last=await queue.own_mark(saved, marker),
        amending=earlier is not None,
        problem=problem,
        typed=typed,
    )
