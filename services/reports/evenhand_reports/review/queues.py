"""Which work waits for a person, and the decisions as a table that `evenhand audit` reads."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from evenhand.answers.records import under_review
from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER, SCALE_TOP, scale
from evenhand.events.internal import Work
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand_reports.review.case import QUEUES, Decided, Queue, Waiting

_results = standing_results.c
OPEN_APPEAL = sa.and_(
    _results.grader == OUR_GRADER,
    appeals.c.student_key == _results.student_key,
    appeals.c.session_id == _results.session_id,
    appeals.c.answered == sa.false(),
)
LISTED = (
    _results.work_id.label("id"),
    *(_results[name] for name in ("grader", "session_id", "course", "status", "review")),
)
Kind = Literal["sessions", "answers"]
_STORED = (
    *("session_id", "student_key", "grader", "revision", "review", "queue", "decision"),
    *("model_score", "reviewer_score", "reviewer", "reason", "decided_at"),
)
LOG_COLUMNS = (*_STORED, "case_id", "max_score", "stands")


def _queued(queue: Queue) -> sa.Select[Any]:
    """Work that is appealed waits there, and in no other queue."""
    if queue == "appeal":
        return sa.select(*LISTED, appeals.c.asked_at.label("since")).where(OPEN_APPEAL)
    found = sa.select(*LISTED, _results.assessed_at.label("since"))
    return found.where(_results.queue == queue, ~sa.exists().where(OPEN_APPEAL))


def sizes(connection: sa.Connection) -> dict[Queue, tuple[int, datetime | None]]:
    """How many wait in each queue, and since when the oldest has."""
    found = {}
    for queue in QUEUES:
        rows = _queued(queue).subquery()
        count, since = connection.execute(
            sa.select(sa.func.count(), sa.func.min(rows.c.since))
        ).one()
        found[queue] = (count, since)
    return found


def waiting(
    connection: sa.Connection, only: Queue | None, limit: int, offset: int
) -> tuple[dict[Queue, int], list[Waiting]]:
    """Each queue's length, and one page: appeals, then held work, then the sample, oldest first."""
    counts = {queue: count for queue, (count, _) in sizes(connection).items()}
    listed: list[Waiting] = []
    for queue in (only,) if only else QUEUES:
        page = _queued(queue).order_by("since", "id").offset(offset).limit(limit - len(listed))
        listed += [Waiting(queue=queue, **row) for row in connection.execute(page).mappings()]
        offset = max(0, offset - counts[queue])
    return counts, listed


def decided(
    connection: sa.Connection, search: str, limit: int, offset: int
) -> tuple[int, list[Decided]]:
    """How many match part of a session's id or a reviewer's name, and a page, newest first."""
    same = (_results[n] == decisions.c[n] for n in ("grader", "session_id", "revision", "review"))
    said = (decisions.c[name] for name in ("queue", "decision", "reviewer", "decided_at"))
    found = sa.select(*LISTED, *said).join_from(decisions, standing_results, sa.and_(*same))
    if search:
        searched = (decisions.c.session_id, decisions.c.reviewer)
        found = found.where(sa.or_(*(c.icontains(search, autoescape=True) for c in searched)))
    count = connection.execute(sa.select(sa.func.count()).select_from(found.subquery()))
    page = found.order_by(decisions.c.decided_at.desc(), "id").offset(offset).limit(limit)
    return count.scalar_one(), [Decided(**row) for row in connection.execute(page).mappings()]


def log_of(
    connection: sa.Connection, kind: Kind = "sessions", *, history: bool = False
) -> Sequence[Sequence[object]]:
    """The decision that stands on each, oldest first; with `history`, the amended ones too.

    Short answers are in their own points. A decision that was carried to a new revision is not a
    second opinion, so only the original is listed.
    """
    found = (
        sa.select(*(decisions.c[name] for name in _STORED), decisions.c.event["work"].label("work"))
        .filter_by(grader=OUR_GRADER if kind == "sessions" else ANSWER_GRADER)
        .where(decisions.c.carried.is_not(True))
        .order_by(decisions.c.revision, decisions.c.review)
    )
    rows: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for stored in connection.execute(found).mappings().all():
        row = {**stored, "case_id": Work.model_validate(stored["work"]).id, "stands": "yes"}
        if amended := latest.get(row["session_id"]):
            amended["stands"], row["queue"] = "no", row["queue"] or amended["queue"]
        latest[row["session_id"]] = row
        rows.append(row)
        row["max_score"] = scale.current().high if kind == "sessions" else SCALE_TOP
        if kind == "answers":
            _into_points(connection, row)
    wanted = sorted(rows if history else latest.values(), key=lambda row: row["decided_at"])
    return [[row[name] for name in LOG_COLUMNS] for row in wanted]


def _into_points(connection: sa.Connection, row: dict[str, Any]) -> None:
    if answer := under_review(connection, row["case_id"]):
        row["max_score"] = answer.max_score
        for name in ("model_score", "reviewer_score"):
            row[name] = row[name] and round(row[name] * answer.max_score / SCALE_TOP, 2)
