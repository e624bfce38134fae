"""Ingest over HTTP."""

import asyncio
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response, status

from evenhand.errors import InputError, TooLargeError
from evenhand.results.outside import outside_scores
from evenhand.results.stored import session_result
from evenhand.service.access import require
from evenhand.service.refusals import Refusal, refusals
from evenhand_ingest.body import BodyReader
from evenhand_ingest.cloud_events import typed_by
from evenhand_ingest.envelope import items_of
from evenhand_ingest.intake import Intake, Rejection, Tally


def routes(intake: Intake) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["ingest"])
    limits = intake.admission.limits
    door = BodyReader(limits)

    @router.post(
        "/events",
        status_code=status.HTTP_202_ACCEPTED,
        dependencies=[require("send")],
        responses=refusals(413, 415, 429)
        | {422: {"model": Tally | Refusal, "description": "No event was valid."}},
    )
    async def post_events(
        request: Request, response: Response, *, backfill: bool = False, update: bool = False
    ) -> Tally:
        """One event, an array, or JSON Lines. Answers 202 once JetStream has stored them.

        `backfill` work gives way to live work and notifies nobody. With `update`, an event that
        differs from the one with its key corrects it, and needs no `revision`.
        """
        try:
            async with door.body(request) as body:
                items = await asyncio.to_thread(items_of, body, limits.max_batch_events)
                door.count(len(items))
                tally = await intake.take(
                    typed_by(request.headers, items), backfill=backfill, update=update
                )
        except TooLargeError as error:
            raise HTTPException(status.HTTP_413_CONTENT_TOO_LARGE, str(error)) from None
        except InputError as error:
            tally = Tally(rejected=[Rejection(index=0, reason=str(error))])
        if not tally.accepted and not tally.duplicates:
            response.status_code = status.HTTP_422_UNPROCESSABLE_CONTENT
        return tally

    @router.get("/sessions/{session_id:path}", dependencies=[require("read")])
    async def get_session(session_id: str) -> dict[str, Any]:
        """The session's result. `score` is null unless `status` is `graded`.

        `outside` holds the results of the outside graders that have been called for it.
        """
        storable = session_id.replace("\0", "\ufffd")
        found = await intake.store.read(lambda db: session_result(db, storable))
        if not found:
            raise HTTPException(status.HTTP_404_NOT_FOUND, "No such session has arrived.")
        revision = found["revision"]
        outside = await intake.store.read(lambda db: outside_scores(db, storable, revision))
        return {**found, "outside": outside} if outside else found

    return router
