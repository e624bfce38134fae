"""Each score of a regrade, before and after."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.results.precedence import FAILED_REGRADE
from evenhand.results.regrades import SCORE
from evenhand.store.scopes import Scope
from evenhand.store.tables.grading import assessments, withheld_work
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.rollouts import regraded_sessions, regrades

NO_SUCH_RUN = "There is no run of that name. `evenhand corrections` lists them."
_item, _made = regraded_sessions.c, assessments.c
_RESULTS = regraded_sessions.outerjoin(assessments, _made.work_id == _item.work_id)
_KEPT = sa.case((_made.purpose == FAILED_REGRADE, 1), else_=0)


class Correction(BaseModel):
    session_id: str
    student_id: str
    subject: str | None
    ended_at: datetime
    status_before: str | None
    score_before: float | None
    version_before: str | None
    status_after: str
    score_after: float | None
    version_after: str | None
    kept: bool = Field(default=False, description="The regrade gave no score, so the old stands.")


class RegradeProgress(BaseModel):
    name: str
    began_at: datetime
    scope: Scope
    sessions: int
    waiting: int
    paused: int = Field(description="Of those waiting, how many a pause keeps from a result.")
    kept: int = Field(default=0, description="How many gave no score, so that the old one stands.")
    results: dict[str, dict[str, int]] = Field(description="By version, and then by status.")


class RegradeListing(RegradeProgress):
    corrections: list[Correction]


def progress(connection: sa.Connection, name: str) -> RegradeProgress | None:
    query = sa.select(regrades).filter_by(name=name)
    if not name.isprintable() or (run := connection.execute(query).first()) is None:
        return None
    ends = _made.version, _made.status
    sums = sa.func.count(), sa.func.count(withheld_work.c.work_id), sa.func.sum(_KEPT)
    counts = sa.select(*ends, *sums).select_from(
        _RESULTS.outerjoin(withheld_work, withheld_work.c.work_id == _item.work_id)
    )
    results: dict[str, dict[str, int]] = {}
    tally: Counter[str] = Counter()
    found = connection.execute(counts.where(_item.regrade == name).group_by(*ends))
    for version, status, count, withheld, kept in found:
        tally.update(sessions=count, kept=kept)
        if status is None:
            tally.update(waiting=count, paused=withheld)
        else:
            results.setdefault(version or "", {})[status] = count
    totals = {total: tally[total] for total in ("sessions", "waiting", "paused", "kept")}
    return RegradeProgress.model_validate(run._asdict() | totals | {"results": results})


def latest_runs(connection: sa.Connection, most: int = 50) -> list[RegradeProgress]:
    names = sa.select(regrades.c.name).order_by(regrades.c.began_at.desc()).limit(most)
    return [run for name in connection.scalars(names).all() if (run := progress(connection, name))]


def listing(connection: sa.Connection, name: str, limit: int, offset: int) -> RegradeListing | None:
    """How far a run has got, and one page of its scores."""
    if (run := progress(connection, name)) is None:
        return None
    same = (sessions.c.session_id == _item.session_id) & (sessions.c.revision == _item.revision)
    query = sa.select(
        *(sessions.c[column] for column in ("session_id", "student_id", "ended_at")),
        sessions.c.course.label("subject"),
        *(_item[f"{column}_before"] for column in ("status", "score", "version")),
        sa.func.coalesce(_made.status, "pending").label("status_after"),
        SCORE.label("score_after"),
        _made.version.label("version_after"),
        _KEPT.label("kept"),
    ).select_from(_RESULTS.join(sessions, same))
    query = query.where(_item.regrade == name).order_by(_item.session_id, _item.revision)
    rows = connection.execute(query.limit(limit).offset(offset))
    return RegradeListing(**dict(run), corrections=[Correction(**row._asdict()) for row in rows])
