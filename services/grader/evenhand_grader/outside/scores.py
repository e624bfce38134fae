"""Finding the score in an outside grader's reply. What is not one number on its scale is none."""

import json
import re
from collections.abc import Sequence
from typing import Any

import jmespath

from evenhand.assessment import scale
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import UnreadableReplyError
from evenhand.model import Reply
from evenhand.model.replies import json_objects

_NUMBER = re.compile(r"\s*-?[0-9]{1,15}(\.[0-9]+)?\s*")


def score_in(reply: Reply, declared: DeclaredGrader) -> float:
    """On the platform's scale."""
    found = [_at(declared.score, document) for document in _documents(reply, declared)]
    if not (scores := {_number(value) for value in found if value is not None}):
        raise UnreadableReplyError(f"the grader's reply has no score at {declared.score}")
    if len(scores) > 1:
        raise UnreadableReplyError("the grader gave two different scores")
    (score,), ours = scores, scale.current().range
    low, high = declared.scale or ours
    if not low <= score <= high:
        raise UnreadableReplyError(f"the grader's score is not from {low:g} to {high:g}")
    first, last = declared.onto or ours
    if (first, last) == (low, high):
        return float(score)
    return first + (score - low) * (last - first) / (high - low)


def _documents(reply: Reply, declared: DeclaredGrader) -> Sequence[Any]:
    """A model may put its JSON in a code fence or in prose. A route may not."""
    if declared.prompt:
        return json_objects(reply)
    try:
        return [json.loads(reply.text)]
    except (ValueError, RecursionError):
        raise UnreadableReplyError("the grader's reply is not JSON") from None


def _at(path: str, document: Any) -> Any:
    try:
        return jmespath.search(path, document)
    except (ValueError, TypeError, ArithmeticError):  # such as `sum` of text, or `ceil` of NaN
        return None


def _number(value: Any) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UnreadableReplyError("the grader's score is not a number")
    return value
