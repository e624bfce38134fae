"""Reading items, answers and results from the store."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from evenhand.answers.items import Item
from evenhand.answers.results import ANSWER_GRADER, AnswerAssessment, result
from evenhand.assessment import SCALE_TOP, Assessment
from evenhand.results.stored import latest_assessment
from evenhand.store.tables.answers import answer_results, answers, items, scored_items
from evenhand.transcript import Turn

_REPLACED = "The question was replaced after this answer was scored. Its wording then was not kept."


def stored_item(connection: sa.Connection, question_id: str) -> Item | None:
    item = connection.scalar(sa.select(items.c.item).where(items.c.question_id == question_id))
    return None if item is None else Item.model_validate(item)


def latest_answer(connection: sa.Connection, answer_id: str) -> sa.Row[Any] | None:
    found = sa.select(answers).filter_by(answer_id=answer_id).order_by(answers.c.revision.desc())
    return connection.execute(found.limit(1)).first()


def stored_result(connection: sa.Connection, work_id: str) -> AnswerAssessment | None:
    found = sa.select(answer_results.c.result).where(answer_results.c.work_id == work_id)
    stored = connection.scalar(found)
    return None if stored is None else AnswerAssessment.model_validate(stored)


def answer_result(
    connection: sa.Connection, answer_id: str, *, trace: bool = False
) -> dict[str, Any] | None:
    """The result for an answer's highest revision, or None if no such answer has arrived."""
    if (row := latest_answer(connection, answer_id)) is None:
        return None
    about = {"student_id": row.student_id, "revision": row.revision, "reviewed": False}
    if (final := stored_result(connection, row.work_id)) is None:
        if row.set_aside:
            said = f"Not scored: {row.set_aside}."
            final = AnswerAssessment(status="unscored", reason=row.set_aside, explanation=said)
        elif stored_item(connection, row.question_id) is None:
            about["reason"] = "its item has not been registered"
    elif (
        decided := latest_assessment(connection, answer_id, row.revision, ANSWER_GRADER)
    ) and decided.review:
        final, about["reviewed"] = _as_decided(final, decided.final), True
    return {**result(answer_id, row.question_id, final, trace=trace), **about}


def _as_decided(final: AnswerAssessment, decision: Assessment) -> AnswerAssessment:
    """Where a person changes the score, the criteria no longer explain it, and are dropped."""
    if decision.score is None:
        return final.without_score("unscored", decision.reason or "a reviewer discarded it")
    score = round(decision.score / SCALE_TOP * (final.max_score or 1))
    if score == final.score:
        return final
    said = f"{score} of {final.max_score}, given by a person."
    changed = {"status": "graded", "score": score, "reason": None, "hint": None, "criteria": ()}
    return final.model_copy(update={**changed, "explanation": said})


@dataclass(frozen=True)
class AnswerUnderReview:
    turns: tuple[Turn, ...]
    """The question and its guide as a tutor's turn, then the answer as the student's."""
    max_score: int


def under_review(connection: sa.Connection, work_id: str) -> AnswerUnderReview | None:
    """What a reviewer needs of a finished answer. `work_id` is its `Work.id`."""
    found = sa.select(answers.c.question_id, answers.c.answer).where(answers.c.work_id == work_id)
    row, final = connection.execute(found).first(), stored_result(connection, work_id)
    if not row or not final:
        return None
    item = _as_scored(connection, row.question_id, final)
    asked = "\n".join([item.question, *item.guidance]) if item else _REPLACED
    turns = (Turn(role="tutor", text=asked), Turn(role="student", text=row.answer or ""))
    return AnswerUnderReview(turns, final.max_score or (item and item.top_score) or 1)


def _as_scored(connection: sa.Connection, question_id: str, final: AnswerAssessment) -> Item | None:
    """The item as it was when the answer was scored, though it may have been replaced since."""
    if final.provenance is None:
        return stored_item(connection, question_id)
    kept = sa.select(scored_items.c.item).filter_by(digest=final.provenance.rubric_version)
    item = connection.scalar(kept)
    return None if item is None else Item.model_validate(item)
