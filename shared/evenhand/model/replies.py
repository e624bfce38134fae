r"""Reading what models really write. What is not one clear answer is an error, never a guess.

Libraries that repair JSON do not serve: `\frac` and `\times` are valid JSON, for a form feed and a
tab, so they see nothing to repair. They also guess at what is missing, which a grader must not.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evenhand.errors import UnreadableReplyError
from evenhand.model.request import Reply, Request
from evenhand.transcript.quotes import visible

# A line break often comes before a word, so only these are read as commands.
_WITH_N = (
    "ne|neq|neg|nu|nabla|not|notin|ni|nleq|ngeq|nless|ngtr|nmid|nparallel|ncong|nsim|nexists"
    "|nsubseteq|newline|nonumber|nearrow"
)
_BACKSLASH = re.compile(
    rf"""(?P<latex>\\(?=[bfrt][a-z]|(?:{_WITH_N})(?![a-zA-Z])|u(?![0-9a-fA-F]{{4}})|[^"\\/bfnrtu]))
    |\\{{4}}
    |(?P<row_end>\\\\(?=[\s\d]))
    |\\.""",
    re.VERBOSE,
)
_STRING_OR_KEY = re.compile(r'(?<=[{\[,:])\s*+"(?:[^"\\]++|\\.)*+"', re.DOTALL)
Shape = TypeVar("Shape", bound=BaseModel)
_REASONING_END = re.compile(r"</(?:think|thinking|thought|reasoning|scratchpad)>", re.IGNORECASE)
_REASONING_START = re.compile(r"<(?:think|thinking|thought|reasoning|scratchpad)>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_LEAST_MASS = 0.2
# Yes or No stands apart from its reason, as it does not in "No idea" or "Yes and no".
_VERDICT = r"(yes|no)[*_`]*(?= *(?:$|[\n.,;:!(\u2013\u2014]|- )| (?:because|since)\b)"
_LABEL = r"(?:final )?(?:answer|verdict)[*_]*:[*_\s]*"
_GIVEN_VERDICT = re.compile(
    rf"\A[\W_]*(?:{_LABEL})?{_VERDICT}|\A[\W_]*(yes|no)[\W_]*\Z|\n[*_ ]*{_LABEL}(yes|no)[\W_]*\Z",
    re.IGNORECASE,
)
_ANY_VERDICT = re.compile(rf"(?<![^\W_]){_VERDICT}", re.IGNORECASE)


def escaped(text: str) -> str:
    """The text with each backslash doubled that begins LaTeX and not one of JSON's escapes."""
    return _STRING_OR_KEY.sub(_escaped_string, text) if "\\" in text else text


def _escaped_string(string: re.Match[str]) -> str:
    """Two backslashes end a row only in a string whose others show that it was never escaped."""
    if not any(found["latex"] for found in _BACKSLASH.finditer(string[0])):
        return string[0]
    return _BACKSLASH.sub(lambda found: found[0] * (2 if found.lastgroup else 1), string[0])


def answer_text(reply: Reply) -> str:
    """The reply without invisible characters or the reasoning that came before the answer."""
    text = _REASONING_END.split(visible(reply.text))[-1].strip()
    if not text or _REASONING_START.search(text):
        cause = "was cut off by the token limit" if reply.cut_off else "was empty"
        raise UnreadableReplyError(f"the model's reply {cause}")
    return text


def is_empty(reply: Reply, request: Request) -> bool:
    """Whether it holds nothing, though no filter, limit or stop sequence ended it."""
    explained = reply.refused or reply.cut_off or request.stop
    return not (explained or reply.first_token or visible(reply.text).strip())


def is_still_reasoning(text: str) -> bool:
    return bool(_REASONING_START.search(_REASONING_END.split(text)[-1]))


def finished_text(reply: Reply) -> str:
    """As `answer_text`, but not from a reply that was cut off: it may have gone on to differ."""
    if reply.cut_off:
        raise UnreadableReplyError("the model's reply was cut off by the token limit")
    return answer_text(reply)


def yes_share(reply: Reply) -> float:
    """The probability of Yes against No; 1 or 0 where the server offers no probabilities."""
    if reply.first_token:
        yes, no = reply.chance_of("yes".__eq__), reply.chance_of("no".__eq__)
        if yes + no >= _LEAST_MASS:
            return yes / (yes + no)
    elif given := _GIVEN_VERDICT.search(text := answer_text(reply)):
        verdicts = {word.lower() for word in (*given.groups(), *_ANY_VERDICT.findall(text)) if word}
        if len(verdicts) > 1:
            raise UnreadableReplyError("the model answered both Yes and No")
        return float(verdicts == {"yes"})
    raise UnreadableReplyError("the model answered neither Yes nor No")


def json_reply(reply: Reply, shape: type[Shape]) -> Shape:
    """The one JSON object of this shape in the reply, be it bare, in a code fence or in prose.

    Unreadable: none, two that differ, one that breaks the shape's bounds, a key given two values,
    NaN or Infinity, and any reply that the token limit cut off.
    """
    answers = [found for found in json_objects(reply) if found.keys() & shape.model_fields.keys()]
    if not answers:
        raise UnreadableReplyError("the model's reply holds no answer in the form asked for")
    try:
        first, *others = (shape.model_validate(answer) for answer in answers)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UnreadableReplyError(f"the model's answer is not valid ({problem['type']})") from None
    if any(other != first for other in others):
        raise UnreadableReplyError("the model gave two different answers")
    return first


def json_objects(reply: Reply) -> list[dict[str, Any]]:
    return list(_objects(escaped(finished_text(reply))))


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_one_value_each, parse_constant=_finite, parse_float=_finite, strict=False
    )
    position = 0
    while opening := _OBJECT_START.search(text, position):
        try:
            found, position = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, opening.end())
        except (ValueError, RecursionError):
            raise UnreadableReplyError("the model's answer is absurdly large") from None
        else:
            yield found


def _one_value_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise UnreadableReplyError("the model gave two different answers")
    return {key: _storable(value) for key, value in found.items()}


def _storable(value: Any) -> Any:
    """JSON can spell half an emoji or a NUL, which no store or broker message would take."""
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise UnreadableReplyError("the model gave a number that is not finite")
    return number
