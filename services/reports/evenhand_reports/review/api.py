"""The review queue over JSON."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, HTTPException, Query, Request, Response, status
from pydantic import BaseModel

from evenhand.service.access import require
from evenhand.service.application import refusals
from evenhand_reports.review.blind_marks import (
    BlindCase,
    BlindMark,
    BlindWaiting,
    NotBlindError,
    OwnMark,
    SavedMark,
)
from evenhand_reports.review.case import Case, Decided, Queue, Waiting
from evenhand_reports.review.decision import Decision, Signed
from evenhand_reports.review.identity import Identities, typed_name
from evenhand_reports.review.marking import MarkingGuide
from evenhand_reports.review.queues import Kind
from evenhand_reports.review.records import AlreadyDecidedError, NoSuchCaseError, UnreadAppealError
from evenhand_reports.review.review_queue import MEDIA_TYPES, Format, ReviewQueue
from evenhand_reports.web import SmallBodies

Offset = Annotated[int, Query(ge=0, lt=2**31)]
Reviewer = Annotated[str, Query(max_length=100, pattern=r"^[^\x00]*$")]
Said = TypeVar("Said", bound=Signed)
_TABLES: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind.partition(";")[0]: {} for kind in MEDIA_TYPES.values()}}
}


class Queues(BaseModel):
    waiting: dict[Queue, int]
    cases: list[Waiting]


class BlindCases(BaseModel):
    waiting: dict[Literal["blind"], int]
    cases: list[BlindWaiting]


class OwnMarks(BaseModel):
    total: int
    marks: list[OwnMark]


class DecidedCases(BaseModel):
    total: int
    cases: list[Decided]


def routes(review_queue: ReviewQueue) -> APIRouter:
    router = APIRouter(
        prefix="/v1/reviews",
        tags=["review"],
        dependencies=[require("review")],
        route_class=SmallBodies,
    )

    identities = Identities()

    def signed(request: Request, said: Said) -> Said:
        name = identities.caller(request) or typed_name(request, said.reviewer)
        return said.model_copy(update={"reviewer": name})

    @router.get("")
    async def list_cases(
        request: Request,
        queue: Literal[Queue, "blind"] | None = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Offset = 0,
        reviewer: Reviewer = "",
    ) -> Queues | BlindCases:
        """Appeals, then held work, then the random sample; the oldest of each first.

        The `blind` queue is listed only by name, less what the caller or `reviewer` has seen.
        """
        if queue == "blind":
            marker = identities.caller(request) or reviewer
            total, unmarked = await review_queue.blind.waiting(marker, limit, offset)
            return BlindCases(waiting={queue: total}, cases=unmarked)
        counts, cases = await review_queue.waiting(queue, limit, offset)
        return Queues(waiting=counts, cases=cases)

    @router.get("/decided")
    async def list_decided(
        search: str = "", limit: Annotated[int, Query(ge=1, le=500)] = 50, offset: Offset = 0
    ) -> DecidedCases:
        """Newest first. `search` is part of a session's id or of a reviewer's name."""
        total, cases = await review_queue.decided(search, limit, offset)
        return DecidedCases(total=total, cases=cases)

    @router.get("/export", response_class=Response, responses=_TABLES)
    async def export_decisions(
        *,
        kind: Annotated[Format, Query(alias="format")] = "csv",
        work: Kind = "sessions",
        history: bool = False,
    ) -> Response:
        """The decisions that stand, for `evenhand audit`. `history` adds the amended ones."""
        return await review_queue.export(kind, work, history=history)

    _add_marking_routes(router, review_queue, identities)

    @router.get("/{case_id}")
    async def get_case(request: Request, case_id: str, reviewer: Reviewer = "") -> Case | BlindCase:
        """The transcript, the evidence and the critic's findings. Blind, only the first."""
        with suppress(NoSuchCaseError):
            return await review_queue.blind.case(case_id)
        with _as_statuses():
            return await review_queue.open(case_id, identities.caller(request) or reviewer)

    @router.post("/{case_id}/decision", responses=refusals(409))
    async def post_decision(request: Request, case_id: str, decision: Decision) -> Case:
        """Confirm, correct, discard or regrade. 409 if a decision or an appeal has come unseen."""
        with _as_statuses():
            await review_queue.decide(case_id, signed(request, decision))
            return await review_queue.case(case_id)

    @router.post("/{case_id}/mark", responses=refusals(409))
    async def post_mark(request: Request, case_id: str, mark: BlindMark) -> SavedMark:
        """Mark a blind case, or amend one's own mark. 409 for one who has reviewed the session."""
        with _as_statuses():
            return await review_queue.blind.mark(case_id, signed(request, mark))

    return router


def _add_marking_routes(
    router: APIRouter, review_queue: ReviewQueue, identities: Identities
) -> None:
    @router.get("/labels", response_class=Response, responses=_TABLES)
    async def export_labels(kind: Annotated[Format, Query(alias="format")] = "csv") -> Response:
        """The steps that were marked blind, for `evenhand evaluate --labels`."""
        return await review_queue.export_labels(kind)

    @router.get("/marks")
    async def list_own_marks(
        request: Request,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Offset = 0,
        reviewer: Reviewer = "",
    ) -> OwnMarks:
        """The caller's blind marks that can still be changed, newest first."""
        marker = identities.caller(request) or typed_name(request, reviewer)
        total, marks = await review_queue.blind.own_marks(marker, limit, offset)
        return OwnMarks(total=total, marks=marks)

    @router.get("/rubric")
    async def get_rubric() -> MarkingGuide:
        """What a blind mark is given by."""
        return review_queue.blind.guide


@contextmanager
def _as_statuses() -> Iterator[None]:
    try:
        yield
    except NoSuchCaseError as error:
        raise HTTPException(status.HTTP_404_NOT_FOUND, str(error)) from None
    except (AlreadyDecidedError, UnreadAppealError, NotBlindError) as error:
        raise HTTPException(status.HTTP_409_CONFLICT, str(error)) from None
