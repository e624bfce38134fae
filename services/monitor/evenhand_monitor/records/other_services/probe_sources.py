"""The stored sessions and short answers that probes are made from."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sa

from evenhand.probes.shipped import Session
from evenhand.results.origin import OUTSIDE
from evenhand.store.tables.answers import answers, items
from evenhand.store.tables.ingest import receipts, sessions
from evenhand.transcript import Turn

_SEARCHED_FOR_EACH = 10


class Source(NamedTuple):
    """A session or an answer that twins can be made of."""

    id: str
    student_key: str


class StoredSession(NamedTuple):
    session: Session
    revision: int
    accepted_at: datetime


def newest_sessions(connection: sa.Connection, most: int) -> list[Source]:
    usable = sessions.c.turns.is_not(None) & sessions.c.ineligible.is_(None)
    return _newest(connection, sessions.c.session_id, usable, most)


def newest_answers(connection: sa.Connection, most: int) -> list[Source]:
    return _newest(connection, answers.c.answer_id, answers.c.answer != "", most)


def _newest(
    connection: sa.Connection, name: sa.Column[str], usable: sa.ColumnElement[bool], most: int
) -> list[Source]:
    """From the table of `name`. The search is bounded, as it holds up every other writer."""
    table = name.table.c
    recent = sa.select(name, table.student_key, usable).order_by(table.accepted_at.desc())
    with connection.execute(recent.limit(most * _SEARCHED_FOR_EACH)) as rows:
        return list(islice((Source(own, key) for own, key, suits in rows if suits), most))


def latest_revision(connection: sa.Connection, source: Source) -> StoredSession | None:
    """The session as last corrected, unless that is ineligible or its words have expired."""
    revisions = sessions.select().filter_by(session_id=source.id, student_key=source.student_key)
    row = connection.execute(revisions.order_by(sessions.c.revision.desc()).limit(1)).first()
    if not row or not row.turns or row.ineligible:
        return None
    turns = tuple(map(Turn.model_validate, row.turns))
    session = Session(row.session_id, row.student_key, turns, row.concept, row.course)
    return StoredSession(session, row.revision, row.accepted_at)


def has_items(connection: sa.Connection) -> bool:
    """Whether any short-answer question has been registered."""
    return connection.scalar(sa.select(items.c.question_id).limit(1)) is not None


def scores_reported(
    connection: sa.Connection, student_keys: Collection[str]
) -> set[tuple[str, str, int]]:
    """The grader, session and revision of each score that was posted for these students."""
    posted = sa.select(receipts.c.grader, receipts.c.name, receipts.c.revision)
    rows = connection.execute(
        posted.where(receipts.c.student_key.in_(student_keys), receipts.c.type == OUTSIDE)
    )
    return {(grader, session_id, revision) for grader, session_id, revision in rows}
