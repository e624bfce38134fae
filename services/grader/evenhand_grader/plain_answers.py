"""What code can tell of an answer. It is quicker than a small model, and surer."""

import math
import re
from collections.abc import Container, Sequence
from fractions import Fraction

from evenhand.assessment import steps
from evenhand.assessment.steps import has_notation
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers

ANSWER = "Answer: "
_WORDED_NUMBER = 4  # words
_ROUNDING = 0.05
_PLAIN_RESULT = re.compile(
    r"(?:[^\W\d_]{2,20},? ){0,8}"
    r"(?P<result>(?P<sign>-?)[$€£]?(?P<number>\d[\d,]{0,15}(?:\.\d{1,9})?)[%°]?)"
    r"(?P<unit>(?: [^\W\d_]{3,20}(?: [^\W\d_]{2,20}){0,7})?)[.!?]?"
)


def answer_of(key: str) -> str:
    return key.rpartition(ANSWER)[2].strip() or key


def result_of(text: str) -> str | None:
    """The one plain number that the text ends on, as in "so 6 x 7 = 42 eggs"."""
    found = _ending_on_a_number(text)
    return found and f"{found['sign']}{numbers(found['number'])}"


def result_worked_out(text: str, given: Container[Fraction]) -> str | None:
    """The number that a message ends on, if its own working has led to that.

    One that was `given` may be only a check: "it is 5, since 5 * 4 = 20".
    """
    *working, ending = "", *steps.sentences(text)
    if worked := statements(ending):
        is_last = "=" in worked[-1].text and not has_notation(ending[worked[-1].end :])
        found = _ending_on_a_number(worked[-1].text) if is_last else None
    else:  # as in "So she read 12 books."
        found = _PLAIN_RESULT.fullmatch(ending)
        found = found if {*numbers(ending)} <= {*numbers(" ".join(working))} else None
    if not found or steps.is_question(ending) or any(n in given for n in numbers(found["result"])):
        return None
    return found["result"]


def is_same_answer(quote: str, key: str | None) -> bool:
    if not key:
        return False
    return quote == answer_of(key) or (result_of(quote) or "none") == result_of(answer_of(key))


def is_another_answer(quote: str, key: str) -> bool:
    """A plain number that is not in the key's working, nor in it rounded or in another unit."""
    names_an_unknown = "=" in quote and not statements(quote)  # perhaps not the one that is asked
    found = None if names_an_unknown else _ending_on_a_number(quote)
    if not (found and result_of(answer_of(key))) or len(given := numbers(found["number"])) != 1:
        return False
    is_in_its_units = all(word in key for word in found["unit"].split()[:1])
    [answer], [*_, right] = given, numbers(answer_of(key)) or given
    return is_in_its_units and answer not in numbers(key) and not _may_be_restated(answer, right)


def can_be_checked(quote: str, keys: Sequence[str]) -> bool:
    """A key that is only a number cannot judge a sentence, or a sum that is not yet worked out."""
    is_unworked = "=" not in quote and len(quote.split()) <= _WORDED_NUMBER and numbers(quote)[1:]
    return not ((is_unworked or is_sentence(quote)) and all(result_of(answer_of(k)) for k in keys))


def is_sentence(quote: str) -> bool:
    return not has_notation(quote) and len(quote.split()) > _WORDED_NUMBER


def _ending_on_a_number(text: str) -> re.Match[str] | None:
    return _PLAIN_RESULT.fullmatch(text.rpartition("=")[2].strip())


def _may_be_restated(answer: Fraction, right: Fraction) -> bool:
    """As 50 (percent, or cents) is 0.5, and 3.3 is 3.33."""
    if not (answer and right):
        return False
    moved = answer / Fraction(10) ** round(math.log10(answer / right))
    is_whole = answer.denominator == right.denominator == 1
    return moved == right or (not is_whole and abs(moved - right) < max(_ROUNDING * right, 1 / 2))
