"""A won appeal outlasts a new revision of its session.

The person's decision is carried over, as a model must not overrule it unseen. If the transcript
has changed, the appeal is also opened again, so that a person reads the new one.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import SessionAssessed, now
from evenhand.results.appeals import ANSWERS, WON, outcome_of
from evenhand.store.tables.reports import appeals, decisions
from evenhand_reports import standing
from evenhand_reports.review import records
from evenhand_reports.review.decision import Decision


def keep(connection: sa.Connection, results: Sequence[SessionAssessed], sample: float) -> None:
    """Store the results, and the decisions that they would otherwise undo."""
    standing.keep(connection, results, sample)
    for result in results:
        revised = result.work.grader == OUR_GRADER and result.work.revision and not result.review
        if revised and result.final.status != "ineligible":
            _carry(connection, result)


def _carry(connection: sa.Connection, result: SessionAssessed) -> None:
    work = result.work
    theirs = {"student_key": result.student_key, "session_id": work.session_id}
    asked = ANSWERS.filter_by(**theirs).add_columns(
        *(decisions.c[name] for name in ("queue", "appeal_note", "reviewer", "reason"))
    )
    answers = connection.execute(asked).all()
    if not any(outcome_of(answer) in WON for answer in answers):
        return
    found, last = records.opened(connection, work.id), answers[-1]
    if found is None or found.row["review"]:
        return
    again = Decision(
        decision="discard" if last.reviewer_score is None else "correct",
        score=last.reviewer_score,
        reviewer=last.reviewer,
        reason=last.reason or "The reason has expired.",
    )
    occasion = {name: getattr(last, name) for name in records.INHERITED}
    if last.appealed_at is None:  # decided under version 0.2.0
        occasion |= {"appealed_at": last.decided_at, "appealed_score": last.model_score}
    carried = records.record(connection, found, again, **occasion, carried=True)
    if carried and found.subject.turns != records.turns_of(
        connection, work.session_id, last.revision
    ):
        closed = appeals.update().filter_by(**theirs, answered=True)
        connection.execute(closed.values(answered=False, asked_at=now()))
