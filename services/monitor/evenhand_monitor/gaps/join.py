"""Scores joined with the nearest test and with groups: the table that the analysis reads."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from evenhand.store.tables.monitor import observed_scores, reference_scores
from evenhand_monitor.gaps.observations import Observed
from evenhand_monitor.gaps.records import groups_of

_STUDENTS_AT_ONCE = 5000


class Joined(NamedTuple):
    """One version's result for one session. Times are in epoch seconds."""

    grader: str
    session_id: str
    student: str
    version: str
    status: str
    ended_at: float
    judged_at: float
    score: float | None
    draft: float | None
    reference: float | None
    stands: bool
    """False if another version's result has replaced it."""
    groups: dict[str, str]


def nearest(tests: Sequence[tuple[datetime, float]], ended_at: datetime, days: int) -> float | None:
    """The score of the nearest test within that many calendar days; of two, the earlier.

    Days are counted, not hours, because a test usually comes with a date and no time.
    """
    day = ended_at.toordinal()
    near = [
        (apart, abs(at - ended_at), at, score)
        for at, score in tests
        if (apart := abs(at.toordinal() - day)) <= days
    ]
    return min(near)[-1] if near else None


def joined(connection: sa.Connection, student_keys: Collection[str], days: int) -> list[Joined]:
    """Every result of these students."""
    query = sa.select(observed_scores).where(observed_scores.c.student_key.in_(student_keys))
    rows = sorted((Observed(*row) for row in connection.execute(query)), key=lambda row: row.rank)
    if not rows:
        return []
    standing = {row.session: row.version for row in rows}
    students = {row.student_key for row in rows}
    groups, tests = groups_of(connection, students), defaultdict(list)
    query = sa.select(reference_scores).where(reference_scores.c.student_key.in_(students))
    for test in connection.execute(query):
        tests[test.student_key].append((test.taken_at, test.score))
    return [
        Joined(
            row.grader,
            row.session_id,
            row.student_key,
            row.version,
            row.status,
            row.ended_at.timestamp(),
            row.judged_at.timestamp(),
            row.score,
            row.draft,
            nearest(tests[row.student_key], row.ended_at, days),
            standing[row.session] == row.version,
            groups.get(row.student_key, {}),
        )
        for row in rows
    ]


def everyone(connection: sa.Connection, days: int) -> Iterator[list[Joined]]:
    """Every result, a few thousand whole students at a time."""
    key, last = observed_scores.c.student_key, ""
    query = sa.select(key).distinct().order_by(key).limit(_STUDENTS_AT_ONCE)
    while students := connection.scalars(query.where(key > last)).all():
        yield joined(connection, students, days)
        last = students[-1]
