"""Checking the arithmetic that someone writes out, without evaluating any of it as code.

Calling right work wrong is the worse mistake, so whatever may be algebra, a remainder or part of
something longer is left alone, and a statement is right if any usual reading of it is.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from evenhand.expressions import NUMBER, Token, UnreadableError, value_of
from evenhand.recall import recalled

_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})"
    r"|(?P<equals>=|≈|\b(?:is equal to|equals|is|es)\b)"
    r"|(?P<sign>[-+*/×÷·−–^²³()]|(?<=[\d)%])x(?=[\d$])|(?<=[\d)%] )x(?= -?[\d$(.])"
    r"|\b(?:plus|minus|times|multiplied by|divided by|m[aá]s|menos|por|entre)\b"
    r"|(?:(?<=% )|(?<=/\d ))of\b)"
    r"|(?P<other>[^\W\d]+|\n|\S)",
    re.IGNORECASE,
)
_SIGNS = {
    **dict.fromkeys(("plus", "mas", "más"), "+"),
    **dict.fromkeys(("−", "–", "minus", "menos"), "-"),
    **dict.fromkeys(("×", "·", "x", "times", "multiplied by", "of", "por"), "*"),
    **dict.fromkeys(("÷", "divided by", "entre"), "/"),
}
# Next to these, the numbers are part of something that is not plain arithmetic.
_JOINS_BEFORE = re.compile(r"(?i)[b-hj-z√|!<>≤≥≠_\\]|sqrt|root|sin|cos|tan|log|ln|of|de|and|by|to")
_JOINS_AFTER = re.compile(
    r"(?i)[b-hj-z√π|<>≤≥≠_\\]|pi|sqrt|rem|remainder|with|over|out|squared|cubed|percent|cents?"
    r"|hundred|thousand|million|dozen|halves|thirds?|fourths?|fifths?|tenths?|more|less"
)
_LONGEST_SIDE = 60
_PERCENTS = (Fraction(1, 100), Fraction(1))


@dataclass(frozen=True)
class Statement:
    """An equation between numbers: where it stands in the text, and whether it is true."""

    text: str
    start: int
    end: int
    correct: bool


def statements(text: str) -> list[Statement]:
    return list(_statements(text))


@recalled
def _statements(text: str) -> tuple[Statement, ...]:
    found = []
    for sides, links in _chains(text):
        for index, (left, right) in enumerate(pairwise(sides)):
            goes_on = index + 2 < len(sides)
            if left and right and (verdict := _verdict(left, right, goes_on=goes_on)) is not None:
                # "1/5 is 20" may mean a fifth of the class; "3 + 4 is 8" means one thing.
                if not verdict and links[index].isalpha() and _is_one_quantity(left):
                    continue
                start, end = left[0].start, right[-1].end
                found.append(Statement(text[start:end], start, end, verdict))
    return tuple(found)


def _chains(text: str) -> Iterator[tuple[list[list[Token]], list[str]]]:
    """Each run of `a = b = c` as its sides and the words between. An unsafe side is empty."""
    sides: list[list[Token]] = [[]]
    links: list[str] = []
    before = None
    for match in _TOKEN.finditer(f"{text}\n"):
        kind, side = match.lastgroup, sides[-1]
        starts_anew = kind == "number" and side and side[-1].is_number
        if kind == "other" or starts_anew:
            if links:
                if sides[0] and _joined_before(before, sides[0][0]):
                    sides[0] = []
                if side and _joined_after(side[-1], match):
                    sides[-1] = []
                yield sides, links
            sides, links, before = [[]], [], match if kind == "other" or not links else None
        if kind == "equals":
            links.append(match[0].replace(" ", ""))
            sides.append([])
        elif kind != "other":
            written = match[0].lower()
            sides[-1].append(Token(_SIGNS.get(written, written), match.start(), match.end()))


def _joined_before(before: re.Match[str] | None, first: Token) -> bool:
    if before is None or before[0] == "\n":
        return False
    touches = before.end() == first.start and before[0] not in ",;\"'“"
    return touches or before.lastgroup == "number" or bool(_JOINS_BEFORE.fullmatch(before[0]))


def _joined_after(last: Token, after: re.Match[str]) -> bool:
    if after.start() == last.end and after[0].isalnum():
        return True
    carries_on = re.match(r"[.,:]\d| ?and (a|\d+/)", after.string[last.end : last.end + 12])
    return bool(carries_on or _JOINS_AFTER.fullmatch(after[0]))


def _verdict(left: list[Token], right: list[Token], *, goes_on: bool) -> bool | None:
    left, right = _unbracketed(left), _unbracketed(right)
    if max(len(left), len(right)) > _LONGEST_SIDE or not any(map(_computes, (left, right))):
        return None
    try:
        ones, others = _readings(left), _readings(right)
    except UnreadableError:
        return None
    if goes_on:  # "3 x 4 = 12 + 5 = 17" is a running total, as people write them
        with suppress(UnreadableError):
            others |= _readings(right[:1])
    if not ones.isdisjoint(others):
        return True
    slack = _rounding(right)
    return any(abs(one - other) < slack for one in ones for other in others)


def _unbracketed(side: list[Token]) -> list[Token]:
    """Without a bracket that opens or closes a remark, as in "(3 + 4 = 7)"."""
    opened = sum((token.text == "(") - (token.text == ")") for token in side)
    if opened > 0:
        return side[1:] if side[0].text == "(" else side[:-1] if side[-1].text == "(" else side
    return side[:-1] if opened < 0 and side[-1].text == ")" else side


def _computes(side: list[Token]) -> bool:
    return any(not token.is_number for token in side[1:])


def _is_one_quantity(side: list[Token]) -> bool:
    return all(token.is_number or token.text == "/" for token in side) and all(
        one.end == other.start for one, other in pairwise(side)
    )


def _readings(side: list[Token]) -> set[Fraction]:
    """The side's values under each usual convention; none if it divides by zero."""
    values = set()
    written = "".join(token.text for token in side)
    for tight_fractions in (True, False) if "/" in written else (False,):
        for percent in _PERCENTS if "%" in written else _PERCENTS[:1]:
            with suppress(ZeroDivisionError):
                values.add(value_of(side, tight_fractions=tight_fractions, percent=percent))
    return values


def _rounding(side: list[Token]) -> Fraction:
    """A result given to some decimal places may have been rounded or cut there."""
    if _computes(side) or not side:
        return Fraction(0)
    written = side[-1].text
    places = len(written.rstrip("%").partition(".")[2])
    if written.endswith("%"):
        places += 2
    return Fraction(1, 10**places) if places else Fraction(0)
