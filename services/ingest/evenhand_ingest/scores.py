"""Every session's current score, for a platform that keeps its own copy in step."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from evenhand.results import current
from evenhand.service import Context, Service
from evenhand.service.access import require


class ScoreQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cursor: str | None = Field(default=None, description="From the last answer; none gives all.")
    limit: int = Field(default=current.PAGE, ge=1, le=current.PAGE)


async def build(context: Context) -> Service:
    router = APIRouter(prefix="/v1", tags=["results"])

    @router.get("/scores", dependencies=[require("read")])
    async def list_scores(query: Annotated[ScoreQuery, Query()]) -> current.ScorePage:
        """Ask again with each `cursor` while there is `more`, and keep the last for next time."""
        return await context.store.read(lambda db: current.page(db, query.cursor, query.limit))

    return Service(routers=[router])
