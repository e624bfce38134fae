"""The one table of how providers differ beyond what litellm evens out."""

import functools
import re
from dataclasses import dataclass, replace
from typing import Any

from evenhand.model.request import Endpoint

# Each row whose pattern is found in the route, or in the base model's name, applies.
_TABLE: dict[str, dict[str, Any]] = {
    r"^(openai|azure|azure_ai|openrouter|mistral|xai)/|^(gpt-|o\d)": {"strict": True},
    r"claude": {"caches_if_asked": True, "reasons_if_asked": True},
    r"amazon\.nova": {"caches_if_asked": True, "reasons_if_asked": True},
    # Google warns that from Gemini 3 on, a temperature under the default can make a model loop.
    r"gemini-([3-9]|(pro|flash|flash-lite)-latest)": {"temperature": False},
    r"^ollama": {"needs_context_size": True},
}
# A server that refuses an option names it. The first row that changes anything is tried.
_LESSONS: dict[str, dict[str, Any]] = {
    r"\bstrict\b": {"strict": False},
    r"response_format|json_schema": {"schema": False},  # the prompts describe the form as well
    r"use \W*max_completion_tokens": {"limit_name": "max_completion_tokens"},
    r"(unsupported|not support|deprecated).{0,40}temperature"
    r"|temperature.{0,40}(unsupported|not support|deprecated)": {"temperature": False},
    r"logprobs": {"probabilities": False},  # the reply's words are read in their place
}


@dataclass(frozen=True)
class Behaviour:
    """What to send. The defaults suit any OpenAI-compatible server."""

    schema: bool = True
    strict: bool = False
    """It enforces a schema only when told to."""
    temperature: bool = True
    probabilities: bool = True
    limit_name: str = "max_tokens"
    caches_if_asked: bool = False
    """Others cache a shared prefix unasked."""
    reasons_if_asked: bool = False
    """Others that can reason do so unasked."""
    needs_context_size: bool = False
    """Else it silently drops the start of a long prompt."""


_learnt: dict[Endpoint, Behaviour] = {}


def of(endpoint: Endpoint) -> Behaviour:
    return _learnt.get(endpoint) or _documented(endpoint.route, endpoint.base_model or "")


def corrected(sent: Behaviour, refusal: str) -> Behaviour | None:
    """What to send instead, if the refusal names an option that we can do without."""
    changed = (replace(sent, **to) for sign, to in _LESSONS.items() if re.search(sign, refusal))
    return next((behaviour for behaviour in changed if behaviour != sent), None)


def remember(endpoint: Endpoint, behaviour: Behaviour) -> None:
    _learnt[endpoint] = behaviour


@functools.cache
def _documented(*names: str) -> Behaviour:
    rows = (row for sign, row in _TABLE.items() if any(re.search(sign, name) for name in names))
    return Behaviour(**{field: value for row in rows for field, value in row.items()})
