"""Which of a session's results stands."""

from datetime import datetime
from typing import NamedTuple, Self

import sqlalchemy as sa

from evenhand.events.internal import SessionAssessed, Work
from evenhand.store import versions
from evenhand.store.tables.grading import assessments

FOR_STUDENTS = ("live", "regrade")
"""The purposes whose results can stand. A probe's, a repeat's or a candidate's never does."""
FAILED_REGRADE = "failed_regrade"
"""The purpose under which a regrade is stored if it must not stand. It is never published."""


class Precedence(NamedTuple):
    """The greatest stands.

    So a corrected session beats a reviewer's decision on its earlier text, and a reviewer's
    decision beats any grading of the same text, however late.
    """

    revision: int
    review: int
    """The number of the reviewer's decision, or 0 for a grading."""
    assessed_at: datetime

    @classmethod
    def of(cls, result: SessionAssessed) -> Self:
        return cls(result.work.revision, result.review, result.assessed_at)


def regrade_for(work: Work, review: int) -> Work:
    """The grading that a reviewer's decision asks for. The decision stands over its result."""
    return Work(
        **work.model_dump(include={"session_id", "revision", "ended_at", "accepted_at", "course"}),
        purpose="regrade",
        variant=f"review-{review}",
    )


def is_for_a_reviewer(work: Work) -> bool:
    return work.purpose == "regrade" and work.variant is not None


def is_regrade_without_score(result: SessionAssessed) -> bool:
    """Not a reviewer's, which they must get back however it ended."""
    is_operators = result.work.purpose == "regrade" and not is_for_a_reviewer(result.work)
    return is_operators and result.final.status != "graded"


def stored_purpose(connection: sa.Connection, result: SessionAssessed) -> str:
    """A regrade that gave no score replaces none, unless that score's version is withdrawn."""
    work, made = result.work, assessments.c
    if not is_regrade_without_score(result):
        return work.purpose
    earlier = sa.select(made.status, made.version).where(
        made.session_id == work.session_id,
        made.revision == work.revision,
        made.purpose.in_(FOR_STUDENTS),
    )
    last = connection.execute(earlier.order_by(made.assessed_at.desc()).limit(1)).first()
    if last and last.status == "graded" and last.version not in versions.withdrawn(connection):
        return FAILED_REGRADE
    return work.purpose
