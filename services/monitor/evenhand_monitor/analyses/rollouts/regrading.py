"""Regrades by route, and those that nobody need ask for: of bad scores that were never sent."""

from functools import partial
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, status
from pydantic import Field

from evenhand.events.internal import now
from evenhand.results import corrections
from evenhand.results.corrections import Correction, RegradeProgress
from evenhand.results.regrades import Ended, Regrade, RegradeSummary, default_name, send_due
from evenhand.service import Context
from evenhand.service.access import require
from evenhand.store import pause, versions
from evenhand.store.scopes import Scope, ScopeRequest, digest
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import standing_results
from evenhand.store.tables.rollouts import regraded_sessions, regrades

_MOST_AT_ONCE = 5000


class RegradeRequest(ScopeRequest):
    name: str | None = Field(default=None, description="With it, a repeated request is harmless.")
    only: tuple[Ended, ...] = ()
    dry_run: bool = False
    who: str | None = Field(default=None, max_length=200)


class RegradeListing(RegradeProgress):
    corrections: list[Correction]


def routes(context: Context) -> APIRouter:
    router, store = APIRouter(prefix="/v1/regrades", tags=["repair"]), context.store

    @router.post("", dependencies=[require("admin")])
    async def regrade(asked: RegradeRequest) -> RegradeSummary:
        """Grade the sessions in a scope again, with the version in force; or count and price it."""
        scope = (await store.read(asked.resolved)).required()
        run = await store.read(Regrade(asked.name or default_name(), scope, asked.only).planned)
        if not asked.dry_run:
            await store.write(partial(run.begin, who=asked.who))
        return await store.read(run.summary)

    @router.get("", dependencies=[require("read")])
    async def list_regrades() -> dict[str, list[RegradeProgress]]:
        """The latest runs, newest first."""
        return {"regrades": await store.read(corrections.latest_runs)}

    @router.get("/{name:path}", dependencies=[require("read")])
    async def get_regrade(
        name: str,
        limit: Annotated[int, Query(ge=0, le=10_000)] = 1000,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> RegradeListing:
        """How far a run has got, and each of its scores before and after."""
        if (run := await store.read(lambda db: corrections.progress(db, name))) is None:
            raise HTTPException(status.HTTP_404_NOT_FOUND, "There is no run of that name.")
        rows = await store.read(lambda db: corrections.corrections(db, name, limit, offset))
        return RegradeListing(**dict(run), corrections=rows)

    return router


async def carry_on(context: Context) -> None:
    """Begin the runs that are owed, and send whatever any run has left unsent."""
    for run in await context.store.read(_owed):
        await context.store.write(run.begin)
    await send_due(context.store, context.bus)


def _owed(connection: sa.Connection) -> list[Regrade]:
    if not (withdrawn := versions.withdrawn(connection)):
        return []
    after_pauses = pause.to_regrade(connection, withdrawn)
    begun = set(
        connection.scalars(sa.select(regrades.c.name).where(regrades.c.name.in_(after_pauses)))
    )
    if runs := [Regrade(name, after_pauses[name]) for name in after_pauses.keys() - begun]:
        return [run.planned(connection) for run in runs]
    held, item = standing_results.c, regraded_sessions.c
    in_hand = sa.exists().where(
        item.student_key == held.student_key,
        item.session_id == held.session_id,
        item.revision == held.revision,
        item.version_before == assessments.c.version,
    )
    unsent = sa.select(assessments.c.version, held.session_id).where(
        assessments.c.work_id == held.work_id,
        assessments.c.version.in_(withdrawn),
        held.announced == sa.false(),
        held.review == 0,
        ~in_hand,
    )
    found = connection.execute(unsent.limit(_MOST_AT_ONCE)).all()
    for version in {row.version for row in found}:
        run = Regrade(f"unsent-{now():%Y%m%d}-{digest(version)}", Scope(version=version))
        runs.append(run.planned(connection, among=[row.session_id for row in found]))
    return [run for run in runs if run.rows]
