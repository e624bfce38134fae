"""Which work waits for a person."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.store.tables.reports import appeals, standing_results
from evenhand_reports.review.case import QUEUES, Queue, Waiting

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
