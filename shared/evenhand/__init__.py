"""Assess students from tutoring transcripts, and watch whether that wrongs any of them.

Each name is imported when it is first used, so that importing the package costs next to nothing.
That is also how `grade` and `evaluate` can live above the services, which import this package.
"""

import importlib
from typing import TYPE_CHECKING, Any

from evenhand.errors import (
    EvenhandError,
    InputError,
    JudgementError,
    SetupError,
    TooLargeError,
    UnavailableError,
)

if TYPE_CHECKING:
    from evenhand.auditing.notebook import AuditReport, audit
    from evenhand.client import AsyncClient, Client, Rejection, SendResult, SessionResult
    from evenhand.events.inbound import (
        AnswerSubmitted,
        ChatMessage,
        ScoreReported,
        SessionEnded,
        StudentDescribed,
        TestScored,
    )
    from evenhand.fairness.report import Alert, Dimension, FairnessReport, Figure, Group
    from evenhand_studies.library import EvaluationReport, SessionResults, evaluate, grade

__all__ = [
    "Alert",
    "AnswerSubmitted",
    "AsyncClient",
    "AuditReport",
    "ChatMessage",
    "Client",
    "Dimension",
    "EvaluationReport",
    "EvenhandError",
    "FairnessReport",
    "Figure",
    "Group",
    "InputError",
    "JudgementError",
    "Rejection",
    "ScoreReported",
    "SendResult",
    "SessionEnded",
    "SessionResult",
    "SessionResults",
    "SetupError",
    "StudentDescribed",
    "TestScored",
    "TooLargeError",
    "UnavailableError",
    "audit",
    "evaluate",
    "grade",
]

_HOMES = (  # the lightest first
    "evenhand.events.inbound",
    "evenhand.client",
    "evenhand.fairness.report",
    "evenhand.auditing.notebook",
    "evenhand_studies.library",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    homes = (importlib.import_module(home) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return __all__
