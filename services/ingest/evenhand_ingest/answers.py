"""From a submitted answer to what may be stored and published: nothing that names anyone."""

from datetime import datetime
from typing import Any

from evenhand.answers.events import ScoringRequested
from evenhand.answers.results import ANSWER_GRADER
from evenhand.events.inbound import AnswerSubmitted
from evenhand.events.internal import Work
from evenhand_ingest.redaction import Redactor


def admit_answer(
    arrived: AnswerSubmitted,
    student_key: str,
    now: datetime,
    redact: Redactor | None = None,
    *,
    backfill: bool = False,
) -> tuple[ScoringRequested, dict[str, Any]]:
    """The request, and its row in the answers table."""
    work = Work(
        session_id=arrived.answer_id,
        revision=arrived.revision,
        ended_at=arrived.submitted_at or now,
        accepted_at=now,
        grader=ANSWER_GRADER,
        backfill=backfill,
    )
    request = ScoringRequested(
        student_key=student_key,
        work=work,
        question_id=arrived.question_id,
        answer=(redact or Redactor(arrived.names or ()))(arrived.answer),
    )
    row = {
        **arrived.model_dump(include={"answer_id", "revision", "student_id", "question_id"}),
        "student_key": student_key,
        "work_id": work.id,
        "answer": request.answer,
        "submitted_at": work.ended_at,
        "accepted_at": now,
    }
    return request, row
