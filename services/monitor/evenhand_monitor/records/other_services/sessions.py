"""What students sent, as ingest stored it."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.store.packed import length_of
from evenhand.store.tables.ingest import boards, sessions
from evenhand.store.tables.marks import blind_draws
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.records.other_services.receipts import not_erased

_session, _score, _draw = sessions.c, observed_scores.c, blind_draws.c
_SAME_SESSION = sa.and_(
    _session.session_id == _score.session_id,
    _session.revision == _score.revision,
    _session.student_key == _score.student_key,
)
_TUTORS = sa.select(
    _session.session_id, _session.revision, _session.student_key, _session.tutor_key
).where(_session.session_id.in_(sa.bindparam("sessions", expanding=True)))
_UNDRAWN = (
    sa.select(_session.session_id, _session.student_key, _session.revision, _session.accepted_at)
    .where(_session.turns.is_not(None), _session.ineligible.is_(None))
    .where(not_erased(_session.student_key))
    .where(
        ~sa.exists().where(
            _draw.session_id == _session.session_id, _draw.revision >= _session.revision
        )
    )
    .order_by(_session.accepted_at)
)
STUDENTS_IMAGES = (
    sa.select(boards.c.student_key, boards.c.accepted_at, boards.c.status)
    .where(boards.c.role == "student", boards.c.status != "waiting")
    .subquery()
)
"""Those that have been read or found unreadable."""


def ended_between(start: datetime, end: datetime) -> sa.Select[Any]:
    """A query for the ids of the sessions that ended in this period, both ends included."""
    return sa.select(_session.session_id).where(_session.ended_at.between(start, end))


def tutors(connection: sa.Connection, session_ids: Collection[str]) -> dict[tuple[Any, ...], str]:
    """Each known tutor's key, by session, revision and student."""
    rows = connection.execute(_TUTORS, {"sessions": list(session_ids)}) if session_ids else ()
    return {tuple(key): tutor for *key, tutor in rows if tutor}


def subjects(connection: sa.Connection, grader: str, students: Collection[str]) -> dict[str, str]:
    """The subject of each of their sessions that the grader scored, as the sender spelt it."""
    subject = sa.func.coalesce(_score.subject, _session.course)
    named = sa.select(_score.grader, _score.session_id, subject)
    found = named.outerjoin_from(observed_scores, sessions, _SAME_SESSION)
    # Asked for the grader too, SQLite would walk all of that grader's rows.
    rows = connection.execute(found.where(_score.student_key.in_(students), subject != ""))
    return {session: name for whose, session, name in rows if whose == grader}


def turn_counts(
    connection: sa.Connection, grader: str, session_ids: Collection[str]
) -> dict[str, int]:
    """The number of turns in those of these stored transcripts that the grader scored."""
    query = _of_scored(grader, length_of(_session.turns))
    return dict(connection.execute(query.where(_score.session_id.in_(session_ids))).all())


def transcripts(
    connection: sa.Connection, grader: str, session_ids: Collection[str]
) -> dict[str, list[dict[str, Any]]]:
    """The turns of those of these sessions that the grader scored."""
    query = _of_scored(grader, _session.turns).where(_score.session_id.in_(session_ids))
    return dict(connection.execute(query).all())


def undrawn(connection: sa.Connection, since: datetime, most: int) -> list[dict[str, Any]]:
    """The sessions that have not yet had their chance of a blind mark, in order of arrival."""
    query = _UNDRAWN.where(_session.accepted_at >= since).limit(most)
    return [dict(row) for row in connection.execute(query).mappings()]


def last_drawn(connection: sa.Connection) -> datetime | None:
    """When the session that was drawn last arrived. Earlier ones have had their chance."""
    last = sa.select(_draw.session_id).order_by(_draw.drawn_at.desc()).limit(1).scalar_subquery()
    arrival = sa.select(sa.func.min(_session.accepted_at)).where(_session.session_id == last)
    at: datetime | None = connection.scalar(arrival)
    return at


def _of_scored(grader: str, what: sa.ColumnElement[Any]) -> sa.Select[str, Any]:
    joined = sa.select(_score.session_id, what).join_from(observed_scores, sessions, _SAME_SESSION)
    return joined.where(_score.grader == grader, _session.turns.is_not(None))
