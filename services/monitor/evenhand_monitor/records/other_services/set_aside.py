"""Sessions and short answers whose messages are dead letters, or were given up."""

import sqlalchemy as sa

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER, Assessment
from evenhand.events.internal import SessionAssessed, Work
from evenhand.store.tables.answers import answers
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.monitor import NEVER_JUDGED, observed_scores
from evenhand_monitor.records.other_services.receipts import not_erased

_SOURCES = {
    OUR_GRADER: (sessions.c, sessions.c.session_id, sessions.c.ended_at),
    ANSWER_GRADER: (answers.c, answers.c.answer_id, answers.c.submitted_at),
}


def stand_ins(connection: sa.Connection, most: int) -> list[SessionAssessed]:
    """An unscored result for each that the monitor has not yet seen."""
    found, score = [], observed_scores.c
    for grader, (sent, name, ended_at) in _SOURCES.items():
        seen = sa.exists().where(
            score.grader == grader, score.session_id == name, score.revision >= sent.revision
        )
        query = sa.select(name, ended_at, sent.revision, sent.student_key, sent.set_aside).where(
            sent.set_aside.is_not(None), not_erased(sent.student_key), ~seen
        )
        found += [
            SessionAssessed(
                student_key=key,
                work=Work(session_id=own, revision=revision, ended_at=at, grader=grader),
                final=Assessment(status="unscored", reason=reason),
                assessed_at=NEVER_JUDGED,
            )
            for own, at, revision, key, reason in connection.execute(query.limit(most))
        ]
    return found
