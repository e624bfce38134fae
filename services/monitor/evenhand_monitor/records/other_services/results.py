"""What the grader and critic made of each session, and the marks, appeals and pauses after."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.results.appeals import ANSWERS, outcome_of
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.store import pause
from evenhand.store.tables.grading import assessments, withheld_work
from evenhand.store.tables.marks import blind_draws, blind_marks
from evenhand.store.tables.monitor import attempt_counts
from evenhand.store.tables.pause import past_pauses
from evenhand.store.tables.reports import appeals, decisions
from evenhand_monitor.records.other_services.receipts import not_erased
from evenhand_monitor.records.other_services.sessions import ended_between

_made = assessments.c


def final_assessments(
    connection: sa.Connection, session_ids: Collection[str]
) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Live and regraded ones, newest first, each with its session, version, student and grader."""
    query = (
        sa.select(_made.session_id, _made.version, _made.student_key, _made.event)
        .where(_made.purpose.in_(FOR_STUDENTS), _made.session_id.in_(session_ids))
        .order_by(_made.assessed_at.desc())
    )
    for *key, event in connection.execute(query):
        yield (*key, event["work"]["grader"]), event["final"]


def uncounted(connection: sa.Connection, since: datetime, most: int) -> Sequence[Any]:
    """Live and regraded results that are later than their session's attempt count, oldest first."""
    count = attempt_counts.c
    counted = sa.exists().where(
        count.session_id == _made.session_id,
        sa.tuple_(count.revision, count.assessed_at)
        >= sa.tuple_(_made.revision, _made.assessed_at),
    )
    query = (
        sa.select(_made.session_id, _made.student_key, _made.revision, _made.assessed_at)
        .add_columns(_made.event)
        .where(_made.assessed_at >= since, _made.purpose.in_(FOR_STUDENTS))
        .where(~counted, not_erased(_made.student_key))
        .order_by(_made.assessed_at)
    )
    return connection.execute(query.limit(most)).all()


def marks_given(connection: sa.Connection) -> Sequence[Any]:
    """The blind marks of each session's drawn revision, in the order given."""
    mark, draw = blind_marks.c, blind_draws.c
    query = (
        sa.select(mark.session_id, mark.mark, draw.drawn_at)
        .where(mark.session_id == draw.session_id, mark.revision == draw.revision)
        .where(not_erased(draw.student_key))
        .order_by(mark.marked_at, mark.session_id)
    )
    return connection.execute(query).all()


def mark_count(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(blind_marks)).scalar_one()


def withheld_drafts(connection: sa.Connection) -> int:
    """How many drafts the critic has set aside until they may be published."""
    return connection.scalar(sa.select(sa.func.count()).select_from(withheld_work)) or 0


def regrades_by_version(
    connection: sa.Connection, start: datetime, end: datetime
) -> list[dict[str, Any]]:
    """How many of a period's sessions each version regraded, and when it began to."""
    found = (
        sa.select(
            _made.version,
            sa.func.count(_made.session_id.distinct()).label("sessions"),
            sa.func.min(_made.assessed_at).label("began"),
        )
        .where(_made.purpose == "regrade", _made.session_id.in_(ended_between(start, end)))
        .group_by(_made.version)
    )
    return [dict(row) for row in connection.execute(found.order_by("began")).mappings()]


def appeal_outcomes(connection: sa.Connection, start: datetime, end: datetime) -> Counter[str]:
    """How the appeals on a period's sessions ended. One whose decision was amended counts once."""
    within = ended_between(start, end)
    answered = ANSWERS.where(decisions.c.session_id.in_(within), decisions.c.carried.is_not(True))
    standing = {(a.session_id, a.appealed_at): outcome_of(a) for a in connection.execute(answered)}
    waiting = appeals.select().filter_by(answered=False).where(appeals.c.session_id.in_(within))
    return Counter([*standing.values(), *("waiting" for _ in connection.execute(waiting))])


def pauses(connection: sa.Connection, start: datetime, end: datetime) -> list[dict[str, Any]]:
    """The pauses that overlapped a period, and then the one in force, if there is one."""
    ended = past_pauses.select().where(past_pauses.c.since <= end, past_pauses.c.until >= start)
    found = [dict(row) for row in connection.execute(ended.order_by("since")).mappings()]
    if (current := pause.current(connection)).paused:
        found.append({"since": current.since, "until": None, "reason": current.reason})
    return found
