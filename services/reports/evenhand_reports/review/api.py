"""The review queue over JSON."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response, status
from pydantic import BaseModel

from evenhand.service.access import require
from evenhand_reports.review.case import Case, Decided, Queue, Waiting
from evenhand_reports.review.decision import Decision
from evenhand_reports.review.exporting import Kind
from evenhand_reports.review.office import Format, Office
from evenhand_reports.review.records import AlreadyDecidedError, NoSuchCaseError, UnreadAppealError
from evenhand_reports.web import SmallBodies

Offset = Annotated[int, Query(ge=0, lt=2**31)]


class Queues(BaseModel):
    waiting: dict[Queue, int]
    cases: list[Waiting]


class DecidedCases(BaseModel):
    total: int
    cases: list[Decided]


def routes(office: Office) -> APIRouter:
    router = APIRouter(
        prefix="/v1/reviews",
        tags=["review"],
        dependencies=[require("review")],
        route_class=SmallBodies,
    )

    @router.get("")
    async def list_cases(
        queue: Queue | None = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Offset = 0,
    ) -> Queues:
        """Appeals, then held work, then the random sample; the oldest of each first."""
        counts, cases = await office.waiting(queue, limit, offset)
        return Queues(waiting=counts, cases=cases)

    @router.get("/decided")
    async def list_decided(
        search: str = "", limit: Annotated[int, Query(ge=1, le=500)] = 50, offset: Offset = 0
    ) -> DecidedCases:
        """Newest first. `search` is part of a session's id or of a reviewer's name."""
        total, cases = await office.decided(search, limit, offset)
        return DecidedCases(total=total, cases=cases)

    @router.get("/export")
    async def export_decisions(
        *,
        kind: Annotated[Format, Query(alias="format")] = "csv",
        work: Kind = "sessions",
        history: bool = False,
    ) -> Response:
        """The decisions that stand, for `evenhand audit`. `history` adds the amended ones."""
        return await office.export(kind, work, history=history)

    @router.get("/{case_id}")
    async def get_case(case_id: str) -> Case:
        """The transcript, the evidence and the critic's findings."""
        with _as_statuses():
            return await office.case(case_id)

    @router.post("/{case_id}/decision")
    async def post_decision(case_id: str, decision: Decision) -> Case:
        """Confirm, correct or discard. 409 if a decision or an appeal has come unseen."""
        with _as_statuses():
            await office.decide(case_id, decision)
            return await office.case(case_id)

    return router


@contextmanager
def _as_statuses() -> Iterator[None]:
    try:
        yield
    except NoSuchCaseError as error:
        raise HTTPException(status.HTTP_404_NOT_FOUND, str(error)) from None
    except (AlreadyDecidedError, UnreadAppealError) as error:
        raise HTTPException(status.HTTP_409_CONFLICT, str(error)) from None
