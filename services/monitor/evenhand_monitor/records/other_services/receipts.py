"""Which accepted events have reached their end, by what the store holds."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.results import origin
from evenhand.store.tables.answers import answer_results, answers, early_answers
from evenhand.store.tables.grading import withheld_work
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import receipts
from evenhand.store.tables.monitor import (
    NEVER_JUDGED,
    observed_scores,
    reference_scores,
    student_groups,
)

Key = tuple[str, int]
Span = tuple[datetime, datetime]
Receipts = dict[Key, sa.Row[Any]]

_KEYS_AT_ONCE = 5000
_receipt = receipts.c


def not_erased(student_key: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """A condition on any table, which keeps an erased student's rows for a short while."""
    return ~sa.exists().where(tombstones.c.student_key == student_key)


_NOT_ERASED = not_erased(_receipt.student_key)


def _recorded(table: sa.Table, **same: Any) -> sa.Exists:
    """A correction stands for the revisions before it, as the monitor keeps only the highest."""
    matches = (table.c[column] == value for column, value in same.items())
    return sa.exists().where(table.c.revision >= _receipt.revision, *matches)


_STANDS_IN = sa.and_(
    observed_scores.c.revision == _receipt.revision, observed_scores.c.judged_at == NEVER_JUDGED
)
_FINISHED = sa.case(
    {
        origin.SESSION: _recorded(
            observed_scores, grader=OUR_GRADER, session_id=_receipt.name
        ).where(~_STANDS_IN),
        origin.OUTSIDE: _recorded(
            observed_scores, grader=_receipt.grader, session_id=_receipt.name
        ),
        origin.GROUPS: _recorded(
            student_groups, student_key=_receipt.student_key, source="platform"
        ),
        origin.TEST: _recorded(
            reference_scores, student_key=_receipt.student_key, taken_at=_receipt.taken_at
        ),
        origin.ANSWER: sa.exists().where(
            answers.c.answer_id == _receipt.name,
            answers.c.revision == _receipt.revision,
            answer_results.c.work_id == answers.c.work_id,
        ),
    },
    value=_receipt.type,
    else_=sa.false(),
)
_UNFINISHED = sa.select(receipts).where(
    ~_FINISHED, _NOT_ERASED, _receipt.fate.is_distinct_from("discarded")
)
_UNFINISHED_IN = _UNFINISHED.where(
    _receipt.accepted_at >= sa.bindparam("start"), _receipt.accepted_at < sa.bindparam("end")
)


def unfinished(
    connection: sa.Connection, since: datetime | None, keys: Collection[Key]
) -> Receipts:
    """The receipts with no outcome that have one of these keys, or date from `since` on."""
    rows = [*connection.execute(_UNFINISHED.where(_receipt.accepted_at >= since))] if since else []
    names = iter({key for key, _ in keys})
    while some := list(islice(names, _KEYS_AT_ONCE)):
        rows += connection.execute(_UNFINISHED.where(_receipt.key.in_(some)))
    return {(row.key, row.revision): row for row in rows}


def seconds_of(rows: Iterable[sa.Row[Any]]) -> list[Span]:
    """When these receipts arrived, as runs of whole seconds, which name nobody."""
    spans: list[Span] = []
    for second in sorted({row.accepted_at.replace(microsecond=0) for row in rows}):
        start = spans.pop()[0] if spans and spans[-1][1] == second else second
        spans.append((start, second + timedelta(seconds=1)))
    return spans


def unfinished_in(connection: sa.Connection, spans: Iterable[Span]) -> Receipts:
    each = (
        connection.execute(_UNFINISHED_IN, {"start": start, "end": end}) for start, end in spans
    )
    return {(row.key, row.revision): row for rows in each for row in rows}


def received(connection: sa.Connection, since: datetime, before: datetime | None = None) -> int:
    query = sa.select(sa.func.count()).where(_receipt.accepted_at >= since, _NOT_ERASED)
    return connection.scalar(query.where(_receipt.accepted_at < before) if before else query) or 0


def recount(connection: sa.Connection, before: datetime) -> int:
    """Counts all receipts before a time from the index, and subtracts those of erased students."""
    count = sa.select(sa.func.count()).select_from(receipts)
    gone = count.where(_receipt.student_key.in_(sa.select(tombstones.c.student_key)))
    everyone, erased = (
        connection.scalar(query.where(_receipt.accepted_at < before)) for query in (count, gone)
    )
    return (everyone or 0) - (erased or 0)


def erasures(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(tombstones)) or 0


def erased_but_in(connection: sa.Connection, table: sa.Table) -> set[str]:
    """The erased students whose rows have not yet gone from this table."""
    has_rows = sa.exists().where(table.c.student_key == tombstones.c.student_key)
    return set(connection.scalars(sa.select(tombstones.c.student_key).where(has_rows)))


def waiting_in_store(connection: sa.Connection) -> int:
    """Accepted events that wait outside the broker: for their item, or for a pause to end."""
    early = sa.select(sa.func.count()).select_from(early_answers)
    paused = sa.select(sa.func.count()).where(withheld_work.c.purpose == "live")
    return int(
        connection.scalar(sa.select(early.scalar_subquery() + paused.scalar_subquery())) or 0
    )
