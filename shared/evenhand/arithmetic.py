"""Checking the arithmetic that someone writes out, without evaluating any of it as code."""

import operator
import re
from dataclasses import dataclass
from fractions import Fraction

_NUMBER = r"\d{1,12}(?:\.\d{1,12})?"
_STATEMENT = re.compile(
    rf"(?<![\w.)/,])(?<![-+*/x×÷] )(?<![-+*×÷])"
    rf"({_NUMBER}) ?([-+*/x×÷]) ?({_NUMBER}) ?= ?(-?{_NUMBER})(?![\w/]|[.,]\d)"
)
_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    **dict.fromkeys("*x×", operator.mul),
    **dict.fromkeys("/÷", operator.truediv),
}


@dataclass(frozen=True)
class Statement:
    """An equation between numbers: where it stands in the text, and whether it is true."""

    text: str
    start: int
    end: int
    correct: bool


def statements(text: str) -> list[Statement]:
    found = []
    for match in _STATEMENT.finditer(text):
        left, sign, right, result = match.groups()
        try:
            correct = _OPERATIONS[sign](Fraction(left), Fraction(right)) == Fraction(result)
        except ZeroDivisionError:
            correct = False
        found.append(Statement(match[0], match.start(), match.end(), correct))
    return found
