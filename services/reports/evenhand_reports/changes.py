"""What has happened to each of a student's scores: corrections, and how appeals ended."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import Field

from evenhand.assessment import OUR_GRADER, Record
from evenhand.results.appeals import ANSWERS, STILL_HELD, Outcome, outcome_of
from evenhand.results.precedence import FOR_STUDENTS, Precedence
from evenhand.results.regrades import SCORE
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import appeals, decisions
from evenhand_reports.history import Visit

AppealOutcome = Outcome | Literal["since_regraded"]


class Correction(Record):
    """The latest change to a session's score. Null stands for no score."""

    before: float | None = Field(serialization_alias="from")
    after: float | None = Field(serialization_alias="to")
    by: Literal["regrade", "person"]
    at: datetime


@dataclass(frozen=True)
class Changes:
    """Of one session."""

    correction: Correction | None = None
    outcome: AppealOutcome | None = None
    waiting: bool = False
    """For a person to answer an appeal."""
    closed: bool = False
    """To appeals, since a person has answered one on this revision."""


class _Result(NamedTuple):
    precedence: Precedence
    score: float | None
    held: bool = False


def of(connection: sa.Connection, student_key: str, visits: Sequence[Visit]) -> dict[str, Changes]:
    """By session, for those to which anything has happened."""
    results = _results(connection, student_key)
    answers = {
        answer.session_id: answer
        for answer in connection.execute(ANSWERS.filter_by(student_key=student_key))
    }
    unanswered = sa.select(appeals.c.session_id).filter_by(student_key=student_key, answered=False)
    waiting, found = set(connection.scalars(unanswered)), {}
    for visit in visits:
        corrections = list(_corrections(results[visit.session_id]))
        changes = Changes(corrections[-1] if corrections else None)
        if visit.session_id in waiting:
            changes = replace(changes, waiting=True)
        elif answer := answers.get(visit.session_id):
            closed = answer.revision == visit.revision and not answer.carried
            changes = replace(changes, outcome=_outcome(answer, corrections), closed=closed)
        if changes != Changes():
            found[visit.session_id] = changes
    return found


def _outcome(answer: sa.Row[Any], corrections: Iterable[Correction]) -> AppealOutcome:
    """What the answer did is told only if nothing else has moved the score since the appeal."""
    asked_at = answer.appealed_at or answer.decided_at
    if any(c.at > (asked_at if c.by == "regrade" else answer.decided_at) for c in corrections):
        return "since_regraded"
    return outcome_of(answer)


def _results(connection: sa.Connection, student_key: str) -> dict[str, list[_Result]]:
    """Every grading and every decision, by session."""
    found: dict[str, list[_Result]] = defaultdict(list)
    made, decided = assessments.c, decisions.c
    by_people = sa.select(
        *(decided.session_id, decided.revision, decided.review, decided.decided_at),
        *(decided.reviewer_score, decided.carried, STILL_HELD),
    ).filter_by(student_key=student_key, grader=OUR_GRADER)
    never_shown = set()
    for session, revision, review, at, score, carried, held in connection.execute(by_people):
        found[session].append(_Result(Precedence(revision, review, at), score, held))
        if carried:
            never_shown.add((session, revision))
    graded = sa.select(made.session_id, made.revision, made.assessed_at, SCORE, made.status).where(
        made.student_key == student_key, made.purpose.in_(FOR_STUDENTS)
    )
    for session, revision, at, score, status in connection.execute(graded):
        if (session, revision) not in never_shown:
            found[session].append(_Result(Precedence(revision, 0, at), score, status == "held"))
    return found


def _corrections(results: Iterable[_Result]) -> Iterator[Correction]:
    """A result that waits for a person says nothing yet, so what follows is set beside the last."""
    stands, said = None, None
    for result in sorted(results, key=lambda result: result.precedence.assessed_at):
        if stands and result.precedence < stands:
            continue
        stands = result.precedence
        if result.held:
            continue
        if said and said.score != result.score:
            yield Correction(
                before=said.score,
                after=result.score,
                by="person" if stands.review else "regrade",
                at=stands.assessed_at,
            )
        said = result
