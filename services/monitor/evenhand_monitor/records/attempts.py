"""How many attempts each session has, and how many of them could not be checked.

A stored result is compressed, so SQL cannot count its attempts. Each is unpacked once, here.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.monitor import attempt_counts
from evenhand_monitor.records.measures import StudentRows
from evenhand_monitor.records.other_services import results

_BATCH = 200
_SLOW_COMMIT = timedelta(minutes=10)
"""How long after a later one a result may reach the store."""
_count = attempt_counts.c

ATTEMPTS = StudentRows(
    _count.student_key,
    _count.assessed_at,
    _count.attempts > 0,
    {
        "unchecked_attempts": sa.cast(sa.func.sum(_count.unchecked), sa.Double)
        / sa.func.sum(_count.attempts)
    },
)


class AttemptCount(NamedTuple):
    """A row of `attempt_counts`."""

    session_id: str
    student_key: str
    revision: int
    assessed_at: datetime
    attempts: int
    unchecked: int


def uncounted(connection: sa.Connection, earliest: datetime) -> list[AttemptCount]:
    """The next batch of results, from about where the counting had got to."""
    latest = sa.select(sa.func.max(_count.assessed_at)).where(_count.assessed_at <= now())
    reached = connection.scalar(latest)
    new = results.uncounted(connection, reached - _SLOW_COMMIT if reached else earliest, _BATCH)
    return [
        AttemptCount(session, student, revision, at, *_attempts(event))
        for session, student, revision, at, event in new
    ]


def _attempts(event: Mapping[str, Any]) -> tuple[int, int]:
    """An observation with no basis does not say whether it was checked, so it is no evidence."""
    known = [seen for seen in event["final"].get("observations", ()) if seen.get("basis")]
    return len(known), sum(seen["basis"] == "unknown" and not seen.get("copied") for seen in known)


def keep(connection: sa.Connection, counts: Sequence[AttemptCount]) -> None:
    """A correction or a regrade replaces the session's earlier count."""
    gone = erased(connection, {own.student_key for own in counts})
    # The latest of each, as PostgreSQL refuses to change one row twice in a statement.
    latest = {
        own.session_id: own._asdict()
        for own in sorted(counts, key=lambda own: (own.revision, own.assessed_at))
        if own.student_key not in gone
    }
    upsert(connection, attempt_counts, list(latest.values()), newer=["revision", "assessed_at"])
