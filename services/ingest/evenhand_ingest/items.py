"""Routes to register an item, and to read the result of a short answer."""

from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Body, HTTPException, Response, status

from evenhand.answers.items import Item, item_of
from evenhand.answers.records import answer_result, stored_item
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store import upsert
from evenhand.store.tables.answers import items


async def build(context: Context) -> Service:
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
