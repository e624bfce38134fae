"""The result that each session has now, page by page, and only what has changed since a cursor.

Rows are stamped a little before they are committed, so a time alone would miss some. A cursor also
holds a digest of what was stamped in the minutes before it. If that has since changed, those
minutes are given again: a change may come twice, and is never left out.
"""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from evenhand.errors import InputError
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.results.stored import IS_HIGHEST_REVISION, SESSIONS, final_of, standing_results
from evenhand.store.database import erased
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.pause import past_pauses
from evenhand.store.tables.reports import decisions

PAGE = 1000
_SETTLING = timedelta(minutes=10)
_FIRST, _LAST = (datetime(year, 1, 1, tzinfo=UTC) for year in (2000, 3000))
_FIGURES = ("status", "score", "level", "calibrated")
_PENDING: dict[str, Any] = {"status": "pending"}
_made = assessments.c
_PUBLISHED = _made.purpose.in_(FOR_STUDENTS)


class CurrentScore(BaseModel):
    """As `GET /v1/sessions/{id}` has it. `score` is null unless `status` is `graded`."""

    session_id: str
    student_id: str
    subject: str | None
    ended_at: datetime
    revision: int
    status: str
    score: float | None = None
    level: str | None = None
    calibrated: bool = False
    simulated: bool = False
    version: str | None = None
    reviewed: bool = Field(default=False, description="A person decided it.")


class ScorePage(BaseModel):
    scores: list[CurrentScore]
    more: bool
    cursor: str = Field(description="Gives the next page; after the last, what changes from now.")


class _Cursor(BaseModel):
    at: AwareDatetime
    digest: str
    after: str | None = None
    """The last session given, while there are more pages."""
    since: AwareDatetime | None = None

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            found = cls.model_validate_json(base64.urlsafe_b64decode(text + "=="))
            times = (at for at in (found.at, found.since) if at)
            if all(_FIRST < at < _LAST for at in times) and "\0" not in (found.after or ""):
                return found
        except ValueError:
            pass
        raise InputError("That is not a cursor that an earlier export gave.")

    def __str__(self) -> str:
        text = self.model_dump_json(exclude_none=True)
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def page(connection: sa.Connection, cursor: str | None = None, limit: int = PAGE) -> ScorePage:
    place = None if cursor is None else _Cursor.read(cursor)
    if place is None or place.after is None:
        since = None
        if place:
            since = place.at - _SETTLING * (_digest(connection, place.at) != place.digest)
        now = datetime.now(UTC)
        place = _Cursor(at=now, digest=_digest(connection, now), since=since)
    query = SESSIONS.where(IS_HIGHEST_REVISION, sessions.c.session_id > (place.after or ""))
    if place.since:
        query = query.where(sessions.c.session_id.in_(_changed(connection, place.since)))
    rows = connection.execute(query.order_by(sessions.c.session_id).limit(limit + 1)).all()
    more, rows = len(rows) > limit, rows[:limit]
    onward = {"after": rows[-1].session_id} if more else {"after": None, "since": None}
    scores = list(_scores(connection, rows))
    return ScorePage(scores=scores, more=more, cursor=str(place.model_copy(update=onward)))


def _digest(connection: sa.Connection, until: datetime) -> str:
    stamps = sessions.c.accepted_at, _made.assessed_at, decisions.c.decided_at, past_pauses.c.until
    found = hashlib.sha256()
    for stamp in stamps:
        recent = sa.select(stamp).where(stamp > until - _SETTLING, stamp <= until).order_by(stamp)
        recent = recent.where(_PUBLISHED) if stamp is _made.assessed_at else recent
        found.update(repr([at.timestamp() for at in connection.scalars(recent)]).encode())
    return found.hexdigest()[:12]


def _changed(connection: sa.Connection, since: datetime) -> sa.CompoundSelect[Any]:
    """A regrade or a decision that a pause hid changes the result when that pause ends."""
    ended = sa.select(sa.func.min(past_pauses.c.since)).where(past_pauses.c.until > since)
    hidden = min(connection.scalar(ended) or since, since)
    regraded = (_made.purpose == "regrade") & (_made.assessed_at > hidden)
    return sa.union(
        sa.select(sessions.c.session_id).where(sessions.c.accepted_at > since).correlate(None),
        sa.select(_made.session_id).where(_PUBLISHED, (_made.assessed_at > since) | regraded),
        sa.select(decisions.c.session_id).where(decisions.c.decided_at > hidden),
    )


def _scores(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> Iterator[CurrentScore]:
    gone = erased(connection, {row.student_key for row in rows})
    standing = standing_results(connection, [row.session_id for row in rows])
    for row in (row for row in rows if row.student_key not in gone):
        assessed = standing.get((row.session_id, row.revision))
        final = final_of(row, assessed)
        made = final.provenance if final else None
        figures = {name: getattr(final, name) for name in _FIGURES} if final else _PENDING
        yield CurrentScore(
            **row._asdict(),
            **figures,
            subject=row.course,
            simulated=bool(made and made.simulated),
            version=made.version if made else None,
            reviewed=bool(assessed and assessed.review),
        )
