"""The sign-in form. It keeps the page that was asked for, and a decision that was being typed."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response, status
from pydantic import TypeAdapter, ValidationError

from evenhand.errors import InputError
from evenhand.service.navigation import Navigation
from evenhand_reports.review.decision import Name, in_lines
from evenhand_reports.review.identity import HOME, Login, Visitor, typed_name
from evenhand_reports.review.review_queue import ReviewQueue
from evenhand_reports.review.views import Views
from evenhand_reports.web import CaseForms, form_of, page, see

STALE = "This form is out of date, or did not come from this site. Nothing was changed."
LAPSED = "Your sign-in has lapsed. Sign in again, and what you typed will be there."

_NAME: TypeAdapter[str] = TypeAdapter(Name)
_OURS = re.compile(rf"{HOME}(/blind)?(/(?!login|logout)\w[\w.]*)?(\?[\w%&=+.~-]*)?", re.ASCII)
# `review` and `appeal` say what the reviewer had seen, so that nothing newer is overwritten.
_TYPED = re.compile(r"decision|score|reason|review|appeal|grade|(step|reading)-\d+")
_NOT_SAVED = "You are signed in again. What you typed is not saved yet: check it, then save."


def said_in(fields: Mapping[str, list[str]]) -> dict[str, Any]:
    """Less each reading that is as the page showed it, which must not undo a colleague's."""
    last = {name: values[-1] for name, values in fields.items()}
    changed = {
        name: text
        for name, text in last.items()
        if f"shown-{name}" not in last or in_lines(text) != in_lines(last[f"shown-{name}"])
    }
    return {**changed, "strike": fields.get("strike", [])}


async def form(
    login: Login,
    request: Request,
    said: Mapping[str, Any],
    status_code: int = status.HTTP_200_OK,
    problem: str | None = None,
) -> Response:
    visitor = await login.visitor(request)
    kept = [(name, value) for name, value in said.items() if _TYPED.fullmatch(name)]
    kept += [("next", _wanted(said)), *(("strike", index) for index in said.get("strike", ()))]
    values = {"problem": problem, "name": said.get("name", ""), "kept": kept}
    shown = page("login.html", status_code, visitor=visitor, **values)
    return login.remember(request, shown, visitor)


def routes(review_queue: ReviewQueue, login: Login, navigation: Navigation) -> APIRouter:
    router = APIRouter(prefix=HOME, route_class=CaseForms)

    @router.get("/login")
    async def login_form(request: Request) -> Response:
        asked = {"next": request.query_params.get("next", "")}
        if (await login.visitor(request)).name:
            return see(_wanted(asked))
        return await form(login, request, asked)

    @router.post("/login")
    async def sign_in(request: Request) -> Response:
        said = said_in(await form_of(request))
        if not (await login.visitor(request)).sent(said.get("csrf", "")):
            return await form(login, request, said, status.HTTP_403_FORBIDDEN, STALE)
        token = said.get("token", "").strip()
        try:
            name = request.app.state.tokens.owner(token) or _typed(request, said, token)
        except InputError as error:
            problem = str(error)
            return await form(login, request, said, status.HTTP_422_UNPROCESSABLE_CONTENT, problem)
        if not (visitor := login.sign_in(request, name, token)):
            problem = "That token may not review. Ask for one with the review scope."
            return await form(login, request, said, status.HTTP_403_FORBIDDEN, problem)
        if not any(map(_TYPED.fullmatch, said)):
            return login.remember(request, see(_wanted(said)), visitor)
        views = Views(review_queue, navigation, request, visitor)
        place, _, case_id = _wanted(said).rpartition("/")
        draw = views.case if place == HOME else views.blind
        shown = await draw(case_id, problem=_NOT_SAVED, typed=said)
        return login.remember(request, shown, visitor)

    @router.post("/logout")
    async def sign_out(request: Request) -> Response:
        visitor = await login.visitor(request)
        if not visitor.sent(said_in(await form_of(request)).get("csrf", "")):
            return see(HOME)
        await login.sign_out(visitor)
        return login.remember(request, see(f"{HOME}/login"), Visitor())

    return router


def _typed(request: Request, said: Mapping[str, Any], token: str) -> str:
    """A wrong token is told as such, so the form tells a stranger no reviewer's name."""
    if "review" not in request.app.state.tokens.scopes(token):
        return ""
    try:
        return typed_name(request, _NAME.validate_python(said.get("name", "")))
    except ValidationError:
        raise InputError(
            "Give your name, in 100 characters or fewer. It goes in the log."
        ) from None


def _wanted(said: Mapping[str, Any]) -> str:
    """Only a review page, so that a link to this form cannot lead off the site."""
    return str(said["next"]) if _OURS.fullmatch(said.get("next", "")) else HOME
