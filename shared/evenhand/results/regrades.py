"""Grading stored sessions again. A run is stored whole and then sent, so a kill loses nothing."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import partial
from typing import Any, Literal, Self

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import OUR_GRADER, Usage
from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.outbox import Due, publish_due
from evenhand.errors import InputError
from evenhand.events.internal import BoardsReceived, GradingRequested, Purpose, Work, now
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.results.stored import IS_HIGHEST_REVISION, SESSIONS
from evenhand.store import Store, incidents, insert_new, pause, upsert, versions
from evenhand.store.database import erased
from evenhand.store.scopes import Scope, ScopeRequest, Scored
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import boards, sessions
from evenhand.store.tables.reports import decisions
from evenhand.store.tables.rollouts import regraded_sessions, regrades

USAGE = assessments.c.event["final", "usage"].label("usage")
_LATEST = 200
Ended = Literal["graded", "held", "unscored"]
SCORE = assessments.c.event["final", "score"].as_float().label("score")
_PAGE = 200
_LONGEST_NAME = 200
_GRADABLE = SESSIONS.add_columns(sessions.c.turns.is_(None).label("expired")).where(
    sessions.c.ineligible.is_(None),
    IS_HIGHEST_REVISION,
    ~sa.exists().where(
        boards.c.session_id == sessions.c.session_id,
        boards.c.revision == sessions.c.revision,
        boards.c.status == "waiting",
    ),
)


class GradingCost(BaseModel):
    """The grader's and the critic's together."""

    calls: float
    tokens: float
    usd: float | None = Field(description="Null where a model's price is not known.")

    @classmethod
    def mean_of(cls, usages: Sequence[Usage]) -> Self | None:
        if not usages:
            return None
        total = sum(usages, Usage())
        tokens = total.prompt_tokens + total.completion_tokens
        usd = None if total.unpriced_calls else total.cost_usd
        return cls(calls=total.calls, tokens=tokens, usd=usd).times(1 / len(usages))

    @classmethod
    def of_version(cls, connection: sa.Connection, version: str | None) -> Self | None:
        """For one session, going by the latest that this version graded, in shadow or not."""
        its = sa.select(USAGE).where(assessments.c.version == version)
        found = connection.scalars(its.order_by(assessments.c.assessed_at.desc()).limit(_LATEST))
        return cls.mean_of([Usage.model_validate(usage) for usage in found])

    def times(self, count: float) -> Self:
        return type(self)(**{name: value and value * count for name, value in self})

    def __str__(self) -> str:
        price = "price unknown" if self.usd is None else f"${self.usd:,.2f}"
        return f"{self.calls:,.0f} calls, {self.tokens:,.0f} tokens, {price}"


class RegradeRequest(ScopeRequest):
    name: str | None = Field(default=None, description="With it, a repeated request is harmless.")
    only: tuple[Ended, ...] = ()
    dry_run: bool = False
    who: str | None = Field(default=None, max_length=200)


class RegradeSummary(BaseModel):
    name: str
    scope: Scope
    version: str | None = Field(description="The one in force, which will do the grading.")
    sessions: int
    students: int
    left_out: dict[str, int]
    cost: GradingCost | None = Field(description="Null until that version has graded something.")
    warnings: list[str]


def default_name() -> str:
    return f"regrade-{now():%Y%m%d-%H%M%S}"


def request_of(row: sa.Row[Any], purpose: Purpose, parent: str | None = None) -> GradingRequested:
    """The request for a row of `sessions`."""
    work = Work(**row._asdict(), purpose=purpose, parent=parent)
    return GradingRequested(
        student_key=row.student_key, work=work, turns=row.turns, concept=row.concept
    )


def gradable(scope: Scope) -> sa.Select[Any]:
    """The highest revision of each eligible session of the scope's days, less its turns."""
    query = _GRADABLE
    if scope.first_day:
        query = query.where(sessions.c.ended_at >= datetime.combine(scope.first_day, time.min, UTC))
    if scope.last_day:
        query = query.where(sessions.c.ended_at <= datetime.combine(scope.last_day, time.max, UTC))
    if scope.students:
        query = query.where(sessions.c.student_key.in_(scope.student_keys))
    return query


def latest_results(
    connection: sa.Connection, session_ids: Collection[str]
) -> dict[tuple[str, int], sa.Row[Any]]:
    """The model's last word on each revision, as `status`, `score` and `version`."""
    made = assessments.c
    found = sa.select(made.session_id, made.revision, made.status, made.version, SCORE).where(
        made.session_id.in_(session_ids), made.purpose.in_(FOR_STUDENTS)
    )
    rows = connection.execute(found.order_by(made.assessed_at))
    return {(row.session_id, row.revision): row for row in rows}


@dataclass
class Regrade:
    """Use as `Regrade(...).planned(connection)`, and then `begin` it or not."""

    name: str
    scope: Scope
    only: Sequence[str] = ()
    """Statuses; with none, every eligible session."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        if not (self.name.isprintable() and 0 < len(self.name) <= _LONGEST_NAME):
            raise InputError(f"A run's name is 1 to {_LONGEST_NAME} printable characters.")

    def planned(self, connection: sa.Connection, among: Collection[str] | None = None) -> Self:
        query = gradable(self.scope)
        if among is not None:
            query = query.where(sessions.c.session_id.in_(among))
        holds = pause.in_force(connection)
        for page in _pages(connection, query):
            rows = [r for r in page if self.scope.reaches(r.student_key, r.course, r.ended_at)]
            self._consider(connection, rows, holds)
        return self

    def _consider(
        self, connection: sa.Connection, rows: list[sa.Row[Any]], holds: list[pause.Hold]
    ) -> None:
        ids = [row.session_id for row in rows]
        results = latest_results(connection, ids)
        gone = erased(connection, {row.student_key for row in rows})
        judged = sa.select(decisions.c.session_id, decisions.c.revision).where(
            decisions.c.grader == OUR_GRADER, decisions.c.session_id.in_(ids)
        )
        decided = set(map(tuple, connection.execute(judged)))
        works = [Work(**row._asdict(), purpose="regrade", parent=self.name).id for row in rows]
        made = sa.select(assessments.c.work_id).where(assessments.c.work_id.in_(works))
        done = set(connection.scalars(made))
        for row, work_id in zip(rows, works, strict=True):
            before = results.get(key := (row.session_id, row.revision))
            status = before.status if before else "unscored" if row.set_aside else "pending"
            score = Scored(row.student_key, row.course, row.ended_at, before and before.version)
            wanted = self.scope.covers(score) and status in (self.only or (status,))
            if row.student_key in gone or not (wanted or work_id in done):
                continue
            waits = status == "pending" and any(hold.scope.reaches(*score[:3]) for hold in holds)
            reasons = {
                "already done in this run": work_id in done,
                "the transcript has expired": row.expired,
                "a reviewer has decided it": key in decided,
                "paused with no score yet, so `resume` will see to it": waits,
            }
            if why := next(filter(reasons.get, reasons), None):
                self.left_out[why] += 1
                continue
            self.rows.append(
                {
                    "regrade": self.name,
                    **{n: getattr(row, n) for n in ("session_id", "revision", "student_key")},
                    "work_id": work_id,
                    "status_before": status,
                    "score_before": before and before.score,
                    "version_before": score.version,
                    "sent": False,
                }
            )

    def summary(self, connection: sa.Connection) -> RegradeSummary:
        version = versions.in_force(connection).version
        each = GradingCost.of_version(connection, version)
        return RegradeSummary(
            name=self.name,
            scope=self.scope,
            version=version,
            sessions=len(self.rows),
            students=len({row["student_key"] for row in self.rows}),
            left_out=self.left_out,
            cost=each and each.times(len(self.rows)),
            warnings=versions.warnings_about(connection, version),
        )

    def begin(self, connection: sa.Connection, who: str | None = None) -> None:
        """Under a name that has been used, it adds to that run and sends again what is not done."""
        rows = []
        for start in range(0, len(self.rows), _PAGE):
            page = self.rows[start : start + _PAGE]
            gone = erased(connection, {row["student_key"] for row in page})
            rows += [row for row in page if row["student_key"] not in gone]
        run = {"name": self.name, "began_at": now(), "scope": self.scope.model_dump(mode="json")}
        if insert_new(connection, regrades, [run]) and rows:
            said = f"{self.scope}: {len(rows)}, as the run {self.name}"
            about = self.scope.incident
            incidents.record(connection, "monitor", "regraded", said, incident=about, who=who)
        upsert(connection, regraded_sessions, rows)


async def request_regrade(store: Store, asked: RegradeRequest) -> RegradeSummary:
    """Plan a run and, unless it is a dry run, store it for `send_due`."""
    scope = (await store.read(asked.resolved)).required()
    run = await store.read(Regrade(asked.name or default_name(), scope, asked.only).planned)
    if not asked.dry_run:
        await store.write(partial(run.begin, who=asked.who))
    return await store.read(run.summary)


async def send_due(store: Store, bus: Bus) -> None:
    """Work that is sent twice is graded once, so anyone may call this at any time."""
    item = regraded_sessions.c
    same = (sessions.c.session_id == item.session_id) & (sessions.c.revision == item.revision)
    due = sa.select(sessions, item.regrade).join_from(regraded_sessions, sessions, same)
    its = [item[name] == sa.bindparam(f"its_{name}") for name in ("regrade", "session_id")]

    def find(connection: sa.Connection, most: int) -> Due[tuple[str, str]]:
        return {
            (row.regrade, row.session_id): ([BusMessage.of(_first_step(row))] if row.turns else [])
            for row in connection.execute(due.where(item.sent == sa.false()).limit(most))
        }

    def mark(connection: sa.Connection, keys: list[tuple[str, str]]) -> None:
        sent = [{"its_regrade": name, "its_session_id": session} for name, session in sorted(keys)]
        connection.execute(regraded_sessions.update().where(*its).values(sent=True), sent)

    await publish_due(store, bus, find, mark, keeper="monitor")


def _first_step(row: sa.Row[Any]) -> GradingRequested | BoardsReceived:
    """A session with an image that was not read goes by way of ingest, which tries it again."""
    request = request_of(row, "regrade", row.regrade)
    if row.images and row.images["unreadable"]:
        images = sum(row.images.values())
        return BoardsReceived(student_key=row.student_key, request=request, images=images)
    return request


def _pages(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[Sequence[sa.Row[Any]]]:
    query, last = query.order_by(sessions.c.session_id).limit(_PAGE), ""
    while rows := connection.execute(query.where(sessions.c.session_id > last)).all():
        yield rows
        last = rows[-1].session_id
