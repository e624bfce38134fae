"""Reading a case from the store, and recording a decision, which may outlast a new revision.

The person's decision is carried over, as a model must not overrule it unseen. If the transcript
has changed, the appeal is also opened again, so that a person reads the new one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.answers.records import stored_result, under_review
from evenhand.assessment import OUR_GRADER, Assessment
from evenhand.errors import EvenhandError, InputError
from evenhand.events.internal import SessionAssessed, now
from evenhand.results.appeals import ANSWERS, WON, outcome_of
from evenhand.results.precedence import is_for_a_reviewer, regrade_for
from evenhand.results.stored import ImageCounts, shown_boards
from evenhand.store.database import erased
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand.transcript import Turn
from evenhand_reports import standing
from evenhand_reports.review.case import Case, Logged, Waiting, case_of, in_words
from evenhand_reports.review.decision import Decision, Subject
from evenhand_reports.review.queues import LISTED, OPEN_APPEAL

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
            asked_at = self.row["asked_at"]
            # A regrade has taken away the score that was appealed, so the log is asked first.
            before = (p["appealed_score"] for p in self.log if p["appealed_at"] == asked_at)
            appealed = asked_at, next(before, self.subject.result.final.score), self.row["note"]
            return dict(zip(INHERITED, ("appeal", *appealed), strict=True))
        if queued := [past for past in self.log if past["queue"]]:
            return {name: queued[-1][name] for name in INHERITED}
        return {**dict.fromkeys(INHERITED), "queue": self.row["queue"]}


def an_id(text: str) -> str:
    if not text.isalnum():
        raise NoSuchCaseError
    return text


def student_of(connection: sa.Connection, case_id: str) -> str | None:
    its = sa.select(standing_results.c.student_key).filter_by(work_id=case_id)
    student_key: str | None = connection.scalar(its)
    return student_key


def read(connection: sa.Connection, case_id: str) -> Case:
    found = _put_before_a_person(connection, case_id)
    subject = found.subject
    log = [Logged(**past, score=subject.in_its_units(past["reviewer_score"])) for past in found.log]
    case = case_of(Waiting(**found.row), subject, found.occasion["appeal_note"], log)
    if subject.points and (judged := stored_result(connection, case_id)):
        case = in_words(case, judged)
    return case.model_copy(update={"appeal": found.appeal, **_pictures(connection, found)})


def _pictures(connection: sa.Connection, found: OpenedCase) -> dict[str, Any]:
    """The fields of a case that tell of its session's images."""
    work = found.subject.result.work
    if work.grader != OUR_GRADER:
        return {}
    its = work.model_dump(include={"session_id", "revision"})
    stored = sa.select(sessions.c.images, sessions.c.turns.is_not(None)).filter_by(**its)
    counts, has_transcript = connection.execute(stored).first() or (None, False)
    boards = tuple(shown_boards(connection, work))
    return {
        "boards": boards,
        "images": counts and ImageCounts(**counts),
        "may_regrade": bool(boards and has_transcript),
    }


def decide(connection: sa.Connection, case_id: str, decision: Decision) -> None:
    found = _put_before_a_person(connection, case_id)
    if decision.review != found.row["review"]:
        raise AlreadyDecidedError
    if decision.appeal not in (None, found.appeal):
        raise UnreadAppealError
    if decision.readings:
        _check_readings(read(connection, case_id), decision)
    if not _record_decision(connection, found, decision, **found.occasion):
        raise AlreadyDecidedError
    if found.appeal and decision.decision != "regrade":
        as_read = found.row["asked_at"], found.row["note"]
        if not _answer_appeal(connection, found.subject.result, *as_read):
            raise UnreadAppealError


def _check_readings(case: Case, decision: Decision) -> None:
    if not case.may_regrade:
        raise InputError("readings: this case has no whiteboard and transcript to grade again.")
    if unknown := decision.readings.keys() - {board.number for board in case.boards}:
        raise InputError(f"readings: no whiteboard has the number {min(unknown)}.")


def _answer_appeal(
    connection: sa.Connection, result: SessionAssessed, asked_at: datetime, note: str | None
) -> bool:
    """False, and it stays open, if the student has added to it since it was read."""
    theirs = {"student_key": result.student_key, "session_id": result.work.session_id}
    as_read = appeals.update().filter_by(**theirs, asked_at=asked_at, note=note)
    return bool(connection.execute(as_read.values(answered=True)).rowcount)


def _record_decision(
    connection: sa.Connection, found: OpenedCase, decision: Decision, **occasion: Any
) -> bool:
    decided = found.subject.decided(decision)
    return _record(
        connection,
        found,
        decided,
        **decision.model_dump(include={"decision", "reviewer", "reason"}),
        **occasion,
        readings=decision.readings or None,
        model_result=decided.final if decision.readings else found.subject.model_result,
    )


def _record(
    connection: sa.Connection, found: OpenedCase, decided: SessionAssessed, **columns: Any
) -> bool:
    """False, with nothing written, if another decision has come first."""
    stands, modelled = standing.row_of(decided), found.subject.model_proposal
    # The condition is checked again under the row's lock, so of two at once only one matches.
    claim = standing_results.update().filter_by(work_id=decided.work.id, review=found.row["review"])
    if not connection.execute(claim.values(stands)).rowcount:
        return False
    shared = ("grader", "session_id", "revision", "review", "student_key", "event")
    proposed = modelled.score if modelled else None
    connection.execute(
        decisions.insert().values(
            **{name: stands[name] for name in (*shared, "words_arrived_at")},
            **columns,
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
    kept = log[-1]["model_result"] if log else None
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
        if is_for_a_reviewer(result.work):
            _finish_regrade(connection, result)
        revised = result.work.grader == OUR_GRADER and result.work.revision and not result.review
        if revised and result.final.status != "ineligible":
            _carry(connection, result)


def _finish_regrade(connection: sa.Connection, regrade: SessionAssessed) -> None:
    """Its result is recorded for the reviewer who asked, unless a decision has been made since."""
    its = regrade.work.model_dump(include={"grader", "session_id", "revision"})
    case_id = connection.scalar(sa.select(standing_results.c.work_id).filter_by(**its))
    if case_id is None or (found := opened(connection, case_id)) is None:
        return
    if regrade_for(regrade.work, found.row["review"]).id != regrade.work.id:
        return
    asked = {name: found.log[-1][name] for name in ("decision", "reviewer", "reason", *INHERITED)}
    decided = found.subject.regraded(regrade)
    recorded = _record(connection, found, decided, **asked, model_result=regrade.final)
    if recorded and decided.final.status == "graded" and asked["appealed_at"]:
        _answer_appeal(connection, decided, asked["appealed_at"], asked["appeal_note"])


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
    carried = _record_decision(connection, found, again, **occasion, carried=True)
    if carried and found.subject.turns != turns_of(connection, work.session_id, last.revision):
        closed = appeals.update().filter_by(**theirs, answered=True)
        connection.execute(closed.values(answered=False, asked_at=now()))
