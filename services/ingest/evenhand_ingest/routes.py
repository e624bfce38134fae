"""Ingest over HTTP: events, results, current scores, items, and pausing."""

import asyncio
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Body, HTTPException, Query, Request, Response, status
from pydantic import BaseModel, ConfigDict, Field

from evenhand.answers.items import Item, item_of
from evenhand.answers.records import answer_result, stored_item
from evenhand.errors import InputError, TooLargeError
from evenhand.events.internal import now
from evenhand.results import current
from evenhand.results.stored import outside_scores, session_result
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.service.application import Refusal, refusals
from evenhand.store import pause, upsert
from evenhand.store.scopes import ScopeRequest
from evenhand.store.tables.answers import items
from evenhand_ingest import notes
from evenhand_ingest.body import BodyReader
from evenhand_ingest.envelope import items_of, typed_by
from evenhand_ingest.intake import Intake, Rejection, Tally


def event_routes(intake: Intake) -> APIRouter:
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


class ScoreQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cursor: str | None = Field(default=None, description="From the last answer; none gives all.")
    limit: int = Field(default=current.PAGE, ge=1, le=current.PAGE)


async def score_routes(context: Context) -> Service:
    router = APIRouter(prefix="/v1", tags=["results"])

    @router.get("/scores", dependencies=[require("read")])
    async def list_scores(query: Annotated[ScoreQuery, Query()]) -> current.ScorePage:
        """Ask again with each `cursor` while there is `more`, and keep the last for next time."""
        return await context.store.read(lambda db: current.page(db, query.cursor, query.limit))

    return Service(routers=[router])


class PauseRequest(ScopeRequest):
    reason: str | None = Field(default=None, max_length=1000)


async def pause_routes(context: Context) -> Service:
    router = APIRouter(prefix="/v1", tags=["ingest"])

    @router.get("/pause", dependencies=[require("read")])
    async def get_pause() -> pause.Pause:
        """Whether scores are being held back from students, and which."""
        return await context.store.read(pause.current)

    @router.put("/pause", dependencies=[require("admin")])
    async def begin_pause(wanted: PauseRequest | None = None) -> pause.Pause:
        """Hold scores back from students: those in a scope, or all. Shadow work goes on."""
        asked = wanted or PauseRequest()
        scope = await context.store.read(asked.resolved)
        return await context.store.write(
            lambda db: pause.begin(db, notes.by_staff(db, asked.reason), scope)
        )

    @router.delete("/pause", dependencies=[require("admin")])
    async def end_pause(
        only: Annotated[str | None, Query(alias="id")] = None,
        override: Annotated[str | None, Query(max_length=1000)] = None,
    ) -> pause.Pause:
        """End every pause, or the one with this `id`. Answers with those that were ended.

        While the version in force has an incident, it is refused unless `override` says why.
        """
        return await context.store.write(
            lambda db: pause.end(db, only, notes.by_staff(db, override))
        )

    return Service(routers=[router])


async def item_routes(context: Context) -> Service:
    router = APIRouter(prefix="/v1", tags=["short answers"])

    @router.put("/items/{question_id:path}", dependencies=[require("admin")])
    async def put_item(
        question_id: str, fields: Annotated[dict[str, Any], Body()], response: Response
    ) -> dict[str, Any]:
        """Register an item, or replace it. Answers that are already scored keep their results."""
        named = [fields.pop(key) for key in ("id", "question_id") if key in fields]
        if any(str(name) != question_id for name in named):
            raise _unusable("`question_id` is not the one in the path")
        try:
            item = item_of({**fields, "question_id": question_id})
        except InputError as error:
            raise _unusable(str(error)) from None
        if await context.store.write(lambda db: _register(db, item)):
            response.status_code = status.HTTP_201_CREATED
        return _shown(item)

    @router.get("/items/{question_id:path}", dependencies=[require("read")])
    async def get_item(question_id: str) -> dict[str, Any]:
        if item := await context.store.read(lambda db: stored_item(db, _storable(question_id))):
            return _shown(item)
        raise HTTPException(status.HTTP_404_NOT_FOUND, "No such item is registered.")

    @router.get("/answers/{answer_id:path}", dependencies=[require("read")])
    async def get_answer(answer_id: str, *, trace: bool = False) -> dict[str, Any]:
        """The answer's result. `score` is null unless `status` is `graded`."""
        wanted = _storable(answer_id)
        if found := await context.store.read(lambda db: answer_result(db, wanted, trace=trace)):
            return found
        raise HTTPException(status.HTTP_404_NOT_FOUND, "No such answer has arrived.")

    return Service(routers=[router])


def _register(connection: sa.Connection, item: Item) -> bool:
    """Whether the item is new."""
    is_new = stored_item(connection, item.question_id) is None
    row = {
        "question_id": item.question_id,
        "digest": item.digest,
        "item": _shown(item),
        "registered_at": now(),
    }
    upsert(connection, items, [row])
    return is_new


def _shown(item: Item) -> dict[str, Any]:
    return item.model_dump(mode="json", exclude_defaults=True)


def _storable(name: str) -> str:
    return name.replace("\0", "\ufffd")


def _unusable(why: str) -> HTTPException:
    return HTTPException(status.HTTP_422_UNPROCESSABLE_CONTENT, f"The item is not usable: {why}.")
