"""What code can tell of an answer. It is quicker than a small model, and surer."""

import math
import re
from collections.abc import Collection, Sequence
from fractions import Fraction

from evenhand.assessment import steps
from evenhand.assessment.steps import has_notation
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers

ANSWER = "Answer: "
_WORDED_NUMBER = 4  # words
_ROUNDING = 0.05
_DENIAL = r"(?i:no|not|never|isnt|cant|than|over|under|que) "
_PLAIN_RESULT = re.compile(
    rf"(?:(?!{_DENIAL})[^\W\d_]{{2,20}},? ){{0,8}}"
    r"(?P<result>(?P<sign>-?)[$€£]?(?P<number>\d[\d,]{0,15}(?:\.\d{1,9})?)[%°]?)"
    r"(?P<unit>(?: [^\W\d_]{3,20}(?: [^\W\d_]{2,20}){0,7})?)[.!?]?"
)
_AMOUNT = r"\(?[$€£]?\d[\d,.]{0,20}%?\)?(?: [^\W\d_]{2,20}){0,3}"
_RESULT = r"(?P<result>-?[$€£]?\d(?:[\d,.]{0,20}\d)?%?)(?!\w| (?:pi|[^\W\d_aI])\b)"
# `statements` finds only what it can be sure to check, which leaves out most sums in a sentence.
_CALCULATION = re.compile(
    r"(?:^|(?<=[^\W\d_]{2} )|(?<=[,.:] ))"  # and so is no part of an equation with an unknown
    rf"{_AMOUNT}(?: ?[-+*/x×÷] ?{_AMOUNT}){{1,8}} ?= ?{_RESULT}"
)
_LAST_NUMBER = re.compile(rf"(?<![^ ])(?!{_DENIAL})(?:[^\W\d_]{{2,20}}|a|[a-z] =) {_RESULT}\D*$")


def answer_of(key: str) -> str:
    return key.rpartition(ANSWER)[2].strip() or key


def result_of(text: str) -> str | None:
    """The one plain number that the text ends on, as in "so 6 x 7 = 42 eggs"."""
    found = _ending_on_a_number(text)
    return found and f"{found['sign']}{numbers(found['number'])}"


def result_worked_out(text: str, given: Collection[Fraction]) -> str | None:
    """The number that a message's mathematics ends on, if its own working has led to that.

    One that was `given` may be only a check of a claim: "it is 5, since 5 * 4 = 20". Where
    nothing else is claimed, the whole calculation is the answer.
    """
    *working, ending = list(filter(has_notation, steps.sentences(text))) or [""]
    if steps.is_question(ending):
        return None
    before, worked = " ".join(working), list(_CALCULATION.finditer(ending))
    if not worked:
        return _concluded(ending, {*numbers(before)}, {*given})
    last = worked[-1]
    if has_notation(ending[last.end() :]):
        return None
    if {*numbers(last["result"])}.isdisjoint(given):
        return last["result"]
    claims = _CALCULATION.sub("", f"{before} {ending[: last.start()]}")
    return last[0] if {*numbers(claims)} <= {*given} - {*numbers(last[0])} else None


def _concluded(ending: str, earlier: set[Fraction], given: set[Fraction]) -> str | None:
    """As in "So she read 12 books", or "Then I took 8 from 20 to get 12", after other working."""
    found = _LAST_NUMBER.search(ending)
    if not found or has_notation(ending[found.end("result") :]):
        return None
    result, others = {*numbers(found["result"])}, {*numbers(ending[: found.start("result")])}
    is_worked_in_words = len(earlier & given) > 1 and len(others) > 1 and others <= earlier | given
    is_led_to = is_worked_in_words or (result <= earlier and not others)
    return found["result"] if is_led_to and result.isdisjoint(given) else None


def lacks_the_answer(quote: str, key: str) -> bool:
    """It has numbers, and the key's one plain result is not among them."""
    said, right = numbers(quote), answer_of(key)
    return bool(said and result_of(right)) and numbers(right)[-1] not in said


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
