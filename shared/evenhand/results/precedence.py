"""Which of a session's results stands."""

from datetime import datetime
from typing import NamedTuple, Self

from evenhand.events.internal import SessionAssessed

FOR_STUDENTS = ("live", "regrade")
"""The purposes whose results can stand. A probe's, a repeat's or a candidate's never does."""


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
