"""Reading a case from the store, and recording a decision, which may outlast a new revision.

The person's decision is carried over, as a model must not overrule it unseen. If the transcript
has changed, the appeal is also opened again, so that a person reads the new one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from evenhand.answers.records import stored_result, under_review
from evenhand.assessment import OUR_GRADER, Assessment
from evenhand.errors import EvenhandError
from evenhand.events.internal import SessionAssessed, now
from evenhand.results.appeals import ANSWERS, WON, outcome_of
from evenhand.results.stored import shown_boards
from evenhand.store.database import erased
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand.transcript import Turn
from evenhand_reports import standing
from evenhand_reports.review import case as answers
from evenhand_reports.review.case import Case, Logged, Waiting, case_of
from evenhand_reports.review.decision import Decision, Subject
from evenhand_reports.review.queues import LISTED, LOG_COLUMNS, OPEN_APPEAL, log_of

__all__ = ["LOG_COLUMNS", "log_of"]
INHERITED = ("queue", "appealed_at", "appealed_score", "appeal_note")
"""Why the case came before a person, which stays true of an amendment."""


class NoSuchCaseError(EvenhandError):
    def __init__(self) -> None:
        super().__init__("There is no such case. A newer result may have replaced it.")


class AlreadyDecidedError(EvenhandError):
    def __init__(self) -> None:
        super().__init__(
            "Someone else decided this case after it was opened, so nothing was changed. "
            "Read their decision before making another."
        )


class UnreadAppealError(EvenhandError):
    def __init__(self) -> None:
        super().__init__(
            "The student appealed, or added to their appeal, after you opened this case, so "
            "nothing was changed. Read what they say, then save again."
        )


@dataclass(frozen=True)
class OpenedCase:
    row: dict[str, Any]
    subject: Subject
    log: list[dict[str, Any]]
    """The decisions on this revision, oldest first."""

    @property
    def appeal(self) -> str:
        if (asked_at := self.row["asked_at"]) is None:
            return ""
        return hashlib.sha256(f"{asked_at} {self.row['note']}".encode()).hexdigest()[:16]

    @property
    def occasion(self) -> dict[str, Any]:
        if self.appeal:
            appealed = self.row["asked_at"], self.subject.result.final.score, self.row["note"]
            return dict(zip(INHERITED, ("appeal", *appealed), strict=True))
        if queued := [past for past in self.log if past["queue"]]:
            return {name: queued[-1][name] for name in INHERITED}
        return {**dict.fromkeys(INHERITED), "queue": self.row["queue"]}


def an_id(text: str) -> str:
    if not text.isalnum():
        raise NoSuchCaseError
    return text


def read(connection: sa.Connection, case_id: str) -> Case:
    found = _put_before_a_person(connection, case_id)
    subject = found.subject
    log = [Logged(**past, score=subject.in_its_units(past["reviewer_score"])) for past in found.log]
    case = case_of(Waiting(**found.row), subject, found.occasion["appeal_note"], log)
    if subject.points and (judged := stored_result(connection, case_id)):
        case = answers.in_words(case, judged)
    boards = tuple(shown_boards(connection, subject.result.work))
    return case.model_copy(update={"appeal": found.appeal, "boards": boards})


def decide(connection: sa.Connection, case_id: str, decision: Decision) -> None:
    found = _put_before_a_person(connection, case_id)
    if decision.review != found.row["review"]:
        raise AlreadyDecidedError
    if decision.appeal not in (None, found.appeal):
        raise UnreadAppealError
    if not record(connection, found, decision, **found.occasion):
        raise AlreadyDecidedError
    if found.appeal:
        as_read = {name: found.row[name] for name in ("session_id", "asked_at", "note")}
        theirs = appeals.update().filter_by(student_key=found.subject.result.student_key, **as_read)
        if not connection.execute(theirs.values(answered=True)).rowcount:
            raise UnreadAppealError


def record(
    connection: sa.Connection, found: OpenedCase, decision: Decision, **occasion: Any
) -> bool:
    """False, with nothing written, if another decision has come first."""
    subject = found.subject
    decided = subject.decided(decision)
    stands = standing.row_of(decided)
    # The condition is checked again under the row's lock, so of two at once only one matches.
    claim = standing_results.update().filter_by(work_id=decided.work.id, review=decision.review)
    if not connection.execute(claim.values(stands)).rowcount:
        return False
    shared = ("grader", "session_id", "revision", "review", "student_key", "event")
    proposed = subject.model_proposal.score if subject.model_proposal else None
    connection.execute(
        decisions.insert().values(
            **{name: stands[name] for name in (*shared, "words_arrived_at")},
            **decision.model_dump(include={"decision", "reviewer", "reason"}),
            **occasion,
            model_result=subject.model_result,
            model_score=found.log[0]["model_score"] if found.log else proposed,
            reviewer_score=decided.final.score,
            decided_at=decided.assessed_at,
            published=False,
        )
    )
    return True


def opened(connection: sa.Connection, case_id: str) -> OpenedCase | None:
    results = standing_results.c
    found = (
        sa.select(
            *LISTED,
            results.event,
            appeals.c.note,
            appeals.c.asked_at,
            sa.case((appeals.c.asked_at.is_(None), results.queue), else_="appeal").label("queue"),
            sa.func.coalesce(appeals.c.asked_at, results.assessed_at).label("since"),
        )
        .outerjoin_from(standing_results, appeals, OPEN_APPEAL)
        .where(results.work_id == case_id)
    )
    if (row := connection.execute(found).mappings().first()) is None:
        return None
    result = SessionAssessed.model_validate(row["event"])
    if erased(connection, [result.student_key]):
        return None
    this = result.work.model_dump(include={"grader", "session_id", "revision"})
    earlier = decisions.select().filter_by(**this).order_by(decisions.c.review)
    log = [dict(past) for past in connection.execute(earlier).mappings()]
    kept = log[0]["model_result"] if log else None
    before = Assessment.model_validate(kept) if kept else None
    return OpenedCase(dict(row), _subject(connection, result, before), log)


def turns_of(connection: sa.Connection, session_id: str, revision: int) -> list[Turn]:
    stored = sa.select(sessions.c.turns).filter_by(session_id=session_id, revision=revision)
    return [Turn.model_validate(turn) for turn in connection.scalar(stored) or ()]


def _put_before_a_person(connection: sa.Connection, case_id: str) -> OpenedCase:
    """A reviewer may open only such work, not any student's transcript."""
    found = opened(connection, case_id)
    if found is None or not (found.row["queue"] or found.row["review"]):
        raise NoSuchCaseError
    return found


def _subject(
    connection: sa.Connection, result: SessionAssessed, before: Assessment | None
) -> Subject:
    work = result.work
    if work.grader == OUR_GRADER:
        return Subject(result, turns_of(connection, work.session_id, work.revision), None, before)
    if answer := under_review(connection, work.id):
        return Subject(result, answer.turns, answer.max_score, before)
    return Subject(result, (), None, before)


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
    found, last = opened(connection, work.id), answers[-1]
    if found is None or found.row["review"]:
        return
    again = Decision(
        decision="discard" if last.reviewer_score is None else "correct",
        score=last.reviewer_score,
        reviewer=last.reviewer,
        reason=last.reason or "The reason has expired.",
    )
    occasion = {name: getattr(last, name) for name in INHERITED}
    if last.appealed_at is None:  # decided under version 0.2.0
        occasion |= {"appealed_at": last.decided_at, "appealed_score": last.model_score}
    carried = record(connection, found, again, **occasion, carried=True)
    if carried and found.subject.turns != turns_of(connection, work.session_id, last.revision):
        closed = appeals.update().filter_by(**theirs, answered=True)
        connection.execute(closed.values(answered=False, asked_at=now()))
