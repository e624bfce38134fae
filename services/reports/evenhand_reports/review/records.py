"""Reading a case from the store, and recording the decision on it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from evenhand.answers.records import under_review
from evenhand.assessment import OUR_GRADER
from evenhand.errors import EvenhandError
from evenhand.events.internal import SessionAssessed
from evenhand.store.database import erased
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand.transcript import Turn
from evenhand_reports import standing
from evenhand_reports.review.case import Case, Logged, Waiting, case_of
from evenhand_reports.review.decision import Decision, Subject
from evenhand_reports.review.queues import LISTED, OPEN_APPEAL

LOG_COLUMNS = (
    *("session_id", "student_key", "grader", "revision", "review", "queue", "decision"),
    *("model_score", "reviewer_score", "reviewer", "reason", "decided_at"),
)


class NoSuchCaseError(EvenhandError):
    def __init__(self) -> None:
        super().__init__("There is no such case. A newer result may have replaced it.")


class AlreadyDecidedError(EvenhandError):
    def __init__(self) -> None:
        super().__init__(
            "Someone else decided this case after it was opened, so nothing was changed. "
            "Read their decision before making another."
        )


def read(connection: sa.Connection, case_id: str) -> Case:
    row, subject = _opened(connection, case_id)
    work = subject.result.work
    earlier = decisions.select().filter_by(
        grader=work.grader, session_id=work.session_id, revision=work.revision
    )
    log = [
        Logged(**past, score=subject.in_its_units(past["reviewer_score"]))
        for past in connection.execute(earlier.order_by(decisions.c.review)).mappings()
    ]
    return case_of(Waiting(**row), subject, row["note"], log)


def decide(connection: sa.Connection, case_id: str, decision: Decision) -> None:
    row, subject = _opened(connection, case_id)
    if decision.review != row["review"]:
        raise AlreadyDecidedError
    decided = subject.decided(decision)
    stands = standing.row_of(decided)
    # The condition is checked again under the row's lock, so of two at once only one matches.
    claim = standing_results.update().filter_by(work_id=case_id, review=decision.review)
    if not connection.execute(claim.values(stands)).rowcount:
        raise AlreadyDecidedError
    shared = ("grader", "session_id", "revision", "review", "student_key", "event")
    connection.execute(
        decisions.insert().values(
            **{name: stands[name] for name in (*shared, "words_arrived_at")},
            **decision.model_dump(include={"decision", "reviewer", "reason"}),
            queue=row["queue"],
            model_score=_model_score(connection, subject),
            reviewer_score=decided.final.score,
            decided_at=decided.assessed_at,
            published=False,
        )
    )
    if row["queue"] == "appeal":
        theirs = {"student_key": decided.student_key, "session_id": row["session_id"]}
        connection.execute(appeals.update().filter_by(**theirs).values(answered=True))


def _opened(connection: sa.Connection, case_id: str) -> tuple[dict[str, Any], Subject]:
    results = standing_results.c
    found = (
        sa.select(
            *LISTED,
            results.event,
            appeals.c.note,
            sa.case((appeals.c.asked_at.is_(None), results.queue), else_="appeal").label("queue"),
            sa.func.coalesce(appeals.c.asked_at, results.assessed_at).label("since"),
        )
        .outerjoin_from(standing_results, appeals, OPEN_APPEAL)
        .where(results.work_id == case_id)
    )
    row = connection.execute(found).mappings().first()
    # A reviewer may open only what was put before them, not any student's transcript.
    if row is None or not (row["queue"] or row["review"]):
        raise NoSuchCaseError
    result = SessionAssessed.model_validate(row["event"])
    if erased(connection, [result.student_key]):
        raise NoSuchCaseError
    return dict(row), _subject(connection, result)


def _subject(connection: sa.Connection, result: SessionAssessed) -> Subject:
    work = result.work
    if work.grader != OUR_GRADER:
        answer = under_review(connection, work.id)
        return Subject(result, answer.turns, answer.max_score) if answer else Subject(result, ())
    turns = connection.scalar(
        sa.select(sessions.c.turns).filter_by(session_id=work.session_id, revision=work.revision)
    )
    return Subject(result, [Turn.model_validate(turn) for turn in turns or ()])


def _model_score(connection: sa.Connection, subject: Subject) -> float | None:
    """What the model said, also when an earlier reviewer has since changed the score."""
    if not subject.result.review:
        return subject.proposal.score if subject.proposal else None
    first = subject.result.work.model_dump(include={"grader", "session_id", "revision"})
    score: float | None = connection.scalar(
        sa.select(decisions.c.model_score).filter_by(**first, review=1)
    )
    return score


def log_of(connection: sa.Connection) -> Sequence[Sequence[object]]:
    """Every decision, oldest first, with scores on the 0 to 1400 scale."""
    found = sa.select(*(decisions.c[name] for name in LOG_COLUMNS))
    return connection.execute(found.order_by(decisions.c.decided_at)).all()
