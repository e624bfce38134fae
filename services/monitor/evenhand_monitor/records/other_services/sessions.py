"""What students sent, as ingest stored it."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.store.packed import length_of
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.monitor import observed_scores

_session, _score = sessions.c, observed_scores.c
_SAME_SESSION = sa.and_(
    _session.session_id == _score.session_id,
    _session.revision == _score.revision,
    _session.student_key == _score.student_key,
)
_TUTORS = sa.select(
    _session.session_id, _session.revision, _session.student_key, _session.tutor_key
).where(_session.session_id.in_(sa.bindparam("sessions", expanding=True)))


def ended_between(start: datetime, end: datetime) -> sa.Select[Any]:
    """A query for the ids of the sessions that ended in this period, both ends included."""
    return sa.select(_session.session_id).where(_session.ended_at.between(start, end))


def tutors(connection: sa.Connection, session_ids: Collection[str]) -> dict[tuple[Any, ...], str]:
    """Each known tutor's key, by session, revision and student."""
    rows = connection.execute(_TUTORS, {"sessions": list(session_ids)}) if session_ids else ()
    return {tuple(key): tutor for *key, tutor in rows if tutor}


def subjects(connection: sa.Connection, grader: str) -> dict[str, str]:
    """The subject of each session that the grader scored, as the sender spelt it."""
    named = sa.select(_score.session_id, sa.func.coalesce(_score.subject, _session.course))
    found = named.outerjoin_from(observed_scores, sessions, _SAME_SESSION)
    rows = connection.execute(found.where(_score.grader == grader))
    return {session: subject for session, subject in rows if subject}


def turn_counts(connection: sa.Connection, grader: str) -> dict[str, int]:
    """The number of turns in each stored transcript that the grader scored."""
    return dict(connection.execute(_of_scored(grader, length_of(_session.turns))).all())


def transcripts(
    connection: sa.Connection, grader: str, session_ids: Collection[str]
) -> dict[str, list[dict[str, Any]]]:
    """The turns of those of these sessions that the grader scored."""
    query = _of_scored(grader, _session.turns).where(_score.session_id.in_(session_ids))
    return dict(connection.execute(query).all())


def _of_scored(grader: str, what: sa.ColumnElement[Any]) -> sa.Select[str, Any]:
    joined = sa.select(_score.session_id, what).join_from(observed_scores, sessions, _SAME_SESSION)
    return joined.where(_score.grader == grader, _session.turns.is_not(None))
