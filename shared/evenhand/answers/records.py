"""Reading items, answers and results from the store."""

from dataclasses import dataclass

import sqlalchemy as sa

from evenhand.answers.items import Item
from evenhand.answers.results import AnswerAssessment
from evenhand.store.tables.answers import answer_results, answers, items
from evenhand.transcript import Turn


def stored_item(connection: sa.Connection, question_id: str) -> Item | None:
    item = connection.scalar(sa.select(items.c.item).where(items.c.question_id == question_id))
    return None if item is None else Item.model_validate(item)


def stored_result(connection: sa.Connection, work_id: str) -> AnswerAssessment | None:
    found = sa.select(answer_results.c.result).where(answer_results.c.work_id == work_id)
    result = connection.scalar(found)
    return None if result is None else AnswerAssessment.model_validate(result)


@dataclass(frozen=True)
class AnswerUnderReview:
    turns: tuple[Turn, ...]
    """The question and its guide as a tutor's turn, then the answer as the student's."""
    max_score: int


def under_review(connection: sa.Connection, work_id: str) -> AnswerUnderReview | None:
    """What a reviewer needs of a finished answer. `work_id` is its `Work.id`."""
    found = sa.select(answers.c.question_id, answers.c.answer).where(answers.c.work_id == work_id)
    row, final = connection.execute(found).first(), stored_result(connection, work_id)
    if not row or not final or not (item := stored_item(connection, row.question_id)):
        return None
    asked = "\n".join([item.question, *item.guidance])
    turns = (Turn(role="tutor", text=asked), Turn(role="student", text=row.answer or ""))
    return AnswerUnderReview(turns, final.max_score or item.top_score or 1)
