"""The review queue as pages, behind a login."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, cast, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Request, Response, status
from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.service.navigation import DECIDED, REVIEW, Navigation
from evenhand.validation import explained
from evenhand_reports.review import blind_page as blind
from evenhand_reports.review import sign_in
from evenhand_reports.review.decision import Decision
from evenhand_reports.review.identity import HOME, Login
from evenhand_reports.review.queues import Kind
from evenhand_reports.review.records import AlreadyDecidedError, NoSuchCaseError, UnreadAppealError
from evenhand_reports.review.review_queue import Format, ReviewQueue
from evenhand_reports.review.views import Views
from evenhand_reports.web import PRIVATE, CaseForms, SmallBodies, form_of, see

_READING = "reading-"
_OWN = "You have already decided this case. To amend your decision, save again."


def routes(review_queue: ReviewQueue, login: Login) -> APIRouter:
    router, navigation = APIRouter(include_in_schema=False), Navigation.load()

    async def signed_in(request: Request) -> Views:
        if not (visitor := await login.visitor(request)).name:
            wanted = "?".join(filter(None, (request.url.path, request.url.query)))
            query = "" if wanted == HOME else f"?{urlencode({'next': wanted})}"
            elsewhere = PRIVATE | {"Location": f"{HOME}/login{query}"}
            raise HTTPException(status.HTTP_303_SEE_OTHER, "Sign in first.", elsewhere)
        return Views(review_queue, navigation, request, visitor)

    for part in (
        sign_in.routes(review_queue, login, navigation),
        blind.pages(review_queue, signed_in),
        blind.marking(review_queue, login, navigation),
        _pages(review_queue, signed_in),
        _deciding(review_queue, login, navigation),
    ):
        router.include_router(part)
    return router


def _pages(
    review_queue: ReviewQueue, signed_in: Callable[[Request], Awaitable[Views]]
) -> APIRouter:
    router, staff = APIRouter(prefix=HOME, route_class=SmallBodies), Depends(signed_in)

    @router.get("", name=REVIEW)
    async def queue_page(
        views: Annotated[Views, staff], queue: str = "", offset: str = "", saved: str = ""
    ) -> Response:
        return await views.queue(queue, offset, saved)

    @router.get("/decided", name=DECIDED)
    async def decided_page(
        views: Annotated[Views, staff], search: str = "", offset: str = ""
    ) -> Response:
        return await views.decided(search, offset)

    @router.get("/decisions.{kind}")
    async def download(
        views: Annotated[Views, staff], kind: str, work: str = "sessions", history: str = ""
    ) -> Response:
        if kind not in get_args(Format) or work not in get_args(Kind):
            said = "Decisions on sessions or answers come as csv or xlsx."
            return await views.missing("No such download", said)
        return await review_queue.export(
            cast("Format", kind), cast("Kind", work), history=history == "true"
        )

    @router.get("/{case_id}")
    async def case_page(views: Annotated[Views, staff], case_id: str) -> Response:
        return await views.case(case_id)

    return router


def _deciding(review_queue: ReviewQueue, login: Login, navigation: Navigation) -> APIRouter:
    router = APIRouter(prefix=HOME, route_class=CaseForms)

    @router.post("/{case_id}")
    async def decide(request: Request, case_id: str) -> Response:
        said, refused = sign_in.said_in(await form_of(request)), status.HTTP_403_FORBIDDEN
        if not (visitor := await login.visitor(request)).name:
            return await sign_in.form(
                login, request, said | {"next": request.url.path}, refused, sign_in.LAPSED
            )
        views = Views(review_queue, navigation, request, visitor)
        if not visitor.sent(said.get("csrf", "")):
            return await views.case(case_id, refused, sign_in.STALE, said)
        if refusal := await _refusal(review_queue, case_id, said | {"reviewer": visitor.name}):
            is_conflict = refusal[0] == status.HTTP_409_CONFLICT
            return await views.case(case_id, *refusal, said, caught_up=is_conflict)
        is_unsettled = said["decision"] == "regrade"
        return see(f"{HOME}/{case_id}" if is_unsettled else f"{HOME}?saved={case_id}")

    return router


async def _refusal(
    review_queue: ReviewQueue, case_id: str, said: dict[str, Any]
) -> tuple[int, str] | None:
    """Records the decision, or gives the status and the sentence that say why not."""
    readings = {
        n.removeprefix(_READING): text for n, text in said.items() if n.startswith(_READING)
    }
    try:
        given = {"score": said.get("score") or None, "readings": readings}
        decision = Decision.model_validate(said | given)
        await review_queue.decide(case_id, decision)
    except ValidationError as error:
        return status.HTTP_422_UNPROCESSABLE_CONTENT, f"Not saved: {explained(error)}."
    except InputError as error:
        return status.HTTP_422_UNPROCESSABLE_CONTENT, f"Not saved. {error}"
    except (UnreadAppealError, NoSuchCaseError) as error:
        return status.HTTP_409_CONFLICT, str(error)
    except AlreadyDecidedError as error:
        log = (await review_queue.case(case_id)).decisions
        if not log or log[-1].reviewer != decision.reviewer:
            return status.HTTP_409_CONFLICT, str(error)
        kept = await review_queue.as_kept(case_id, decision)
        if not log[-1].records(kept):  # else Save was pressed twice, and it is saved
            return status.HTTP_409_CONFLICT, _OWN
    return None
