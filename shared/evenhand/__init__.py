"""Assess students from tutoring transcripts, and watch whether that wrongs any of them.

Each name is imported when it is first used, so that importing the package costs next to nothing.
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
    from evenhand.auditing.analysis import audit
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

__all__ = [
    "Alert",
    "AnswerSubmitted",
    "AsyncClient",
    "ChatMessage",
    "Client",
    "Dimension",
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
    "SetupError",
    "StudentDescribed",
    "TestScored",
    "TooLargeError",
    "UnavailableError",
    "audit",
]

_HOMES = ("events.inbound", "client", "fairness.report", "auditing.analysis")  # the lightest first


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    homes = (importlib.import_module(f"evenhand.{home}") for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return __all__
