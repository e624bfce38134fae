"""Pausing and resuming over HTTP, for someone who has a token and no way to the store."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store import pause
from evenhand.store.scopes import ScopeRequest


class PauseRequest(ScopeRequest):
    reason: str | None = Field(default=None, max_length=1000)


async def build(context: Context) -> Service:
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
        return await context.store.write(lambda db: pause.begin(db, asked.reason, scope))

    @router.delete("/pause", dependencies=[require("admin")])
    async def end_pause(
        only: Annotated[str | None, Query(alias="id")] = None,
        override: Annotated[str | None, Query(max_length=1000)] = None,
    ) -> pause.Pause:
        """End every pause, or the one with this `id`. Answers with those that were ended.

        While the version in force has an incident, it is refused unless `override` says why.
        """
        return await context.store.write(lambda db: pause.end(db, only, override))

    return Service(routers=[router])
