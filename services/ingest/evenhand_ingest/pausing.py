"""Pausing and resuming over HTTP, for someone who has a token and no way to the store."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store import pause


class PauseRequest(BaseModel):
    reason: str | None = Field(default=None, max_length=1000)


async def build(context: Context) -> Service:
    router = APIRouter(prefix="/v1", tags=["ingest"])

    @router.get("/pause", dependencies=[require("read")])
    async def get_pause() -> pause.Pause:
        """Whether scores are being held back from students."""
        return await context.store.read(pause.current)

    @router.put("/pause", dependencies=[require("admin")])
    async def begin_pause(wanted: PauseRequest | None = None) -> pause.Pause:
        """Hold new scores back from students. Events keep queueing."""
        reason = wanted.reason if wanted else None
        return await context.store.write(lambda db: pause.begin(db, reason))

    @router.delete("/pause", dependencies=[require("admin")])
    async def end_pause() -> pause.Pause:
        """Release scores. Answers with the pause that was in force."""
        return await context.store.write(pause.end)

    return Service(routers=[router])
