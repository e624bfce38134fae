"""What came of an appeal, from the rows of `decisions`."""

from typing import Any, Literal

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.store.tables.reports import decisions

Outcome = Literal["raised", "lowered", "unchanged", "now_counted", "removed", "still_not_counted"]
WON: tuple[Outcome, ...] = ("raised", "now_counted", "removed")

STILL_HELD = (decisions.c.decision == "regrade") & decisions.c.reviewer_score.is_(None)
"""A decision to grade again settles nothing until that has given a score."""

_NAMES = (
    *("session_id", "student_key", "revision", "review", "carried", "decided_at"),
    *("appealed_at", "appealed_score", "model_score", "reviewer_score"),
)
ANSWERS = (
    sa.select(*(decisions.c[name] for name in _NAMES))
    .filter_by(grader=OUR_GRADER, queue="appeal")
    .where(~STILL_HELD)
    .order_by(decisions.c.revision, decisions.c.review)
)
"""Decisions on appeals. Of those on one appeal, the last stands."""


def outcome_of(answer: sa.Row[Any]) -> Outcome:
    """Against the score that the student appealed; version 0.2.0 kept only the model's."""
    before = answer.appealed_score if answer.appealed_at else answer.model_score
    if (after := answer.reviewer_score) is None:
        return "still_not_counted" if before is None else "removed"
    if before is None:
        return "now_counted"
    return "unchanged" if after == before else "raised" if after > before else "lowered"
