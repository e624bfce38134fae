"""Checking the arithmetic that someone writes out, without evaluating any of it as code.

Calling right work wrong is the worse mistake. A statement is right if any usual reading of it is,
in any usual notation. It is wrong only if it stands clear of all that could give it another
meaning, and can be no estimate, remainder or time. Whatever is neither is left alone.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, product

from evenhand.transcript.expressions import NUMBER, Token, UnreadableError, value_of
from evenhand.transcript.memoising import memoised

_EQUALS = r"=|≈|\b(?:is equal to|equals|is|es)\b"
_COULD_EQUATE = re.compile(_EQUALS, re.IGNORECASE)
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})"
    rf"|(?P<equals>{_EQUALS})"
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
# Any other word may change what a calculation beside it means: "negative", "hours", "left over".
_LINKS = (
    "first|next|then|so|and|because|bc|cuz|since|is|its|it['’]s|get|got|have|think|know|yes|ok|"
    "primero|luego|entonces|porque|es"
)
_CLEAR_BEFORE = re.compile(rf"(?i)(?:\A|\n|\D[,;:] |[.!?] |\d[,;] |\b(?:{_LINKS}) )[ (\"“]*\Z")
_CLEAR_AFTER = re.compile(
    r"(?i)[ )\"”]{0,20}(?:[.?;]*+\s*+\Z|[.?]\s|\n|[,;]\s*+\S{1,60} ?[-+*/x×÷] ?\d"
    r"|[,.;]?\s++(?:and )?(?:then|so|next|because|luego|entonces|porque)\b)"
)
_TWO_MEANINGS = re.compile(
    r"(?i)≈|\dx[23]\b|/ ?[\d.]+ ?\(|[-+] ?[\d.]+%|[a-z] [\d.,]+ [a-z]+ \S+ .*[a-z=]"
)
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u2009\u202f'’](?=\d{3}(?![\d/]))")
_NEGATIVE = re.compile(r"(?i)\bnegativ[eo] (?=\d)")
_ESTIMATES_WITHIN = Fraction(2, 5)
_CLOCKS = (12, 24)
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


@memoised
def _statements(text: str) -> tuple[Statement, ...]:
    if not _COULD_EQUATE.search(text):
        return ()
    found = list(_checked(text))
    for notation in _other_notations(text):
        found = _with_those_right(found, _checked(notation), text)
    return tuple(found)


def _with_those_right(
    found: list[Statement], others: Iterator[Statement], text: str
) -> list[Statement]:
    """A right reading takes the place of those that it overlaps, unless one of them is right."""
    added: list[Statement] = []
    beaten: set[Statement] = set()
    for right in (statement for statement in others if statement.correct):
        first = bisect_right(found, right.start, key=lambda statement: statement.end)
        rivals = found[first : bisect_left(found, right.end, key=lambda statement: statement.start)]
        if not any(s.correct for s in rivals) and not (added and added[-1].end > right.start):
            beaten.update(rivals)
            added.append(replace(right, text=text[right.start : right.end]))
    kept = (statement for statement in found if statement not in beaten)
    return sorted((*kept, *added), key=lambda statement: statement.start)


def _other_notations(text: str) -> list[str]:
    """As it would be written in the usual notation, were it in another. Every place stays put."""
    signed = _NEGATIVE.sub(lambda word: "-".rjust(len(word[0])), text)
    swapped = _SEPARATOR.sub(lambda mark: "." if mark[0] == "," else ",", signed)
    notations = signed, swapped, _SPACED.sub(",", signed), _SPACED.sub(",", swapped)
    return [notation for notation in dict.fromkeys(notations) if notation != text]


def _checked(text: str) -> Iterator[Statement]:
    for sides, links in _chains(text):
        stands_clear = any(sides) and _stands_clear(text, sides)
        for index, (left, right) in enumerate(pairwise(sides)):
            if left and right and (verdict := _verdict(left, right)) is not None:
                # "1/5 is 20" may mean a fifth of the class; "3 + 4 is 8" means one thing.
                # And "12 = 2/3" may mean that 12 is two thirds of it.
                is_share = links[index].isalpha() or (len(left) == 1 and _is_one_quantity(right))
                if not verdict and is_share and _is_one_quantity(left):
                    continue
                start, end = left[0].start, right[-1].end
                if verdict or (stands_clear and not _may_be_rough(left, right)):
                    yield Statement(text[start:end], start, end, verdict)


def _stands_clear(text: str, sides: list[list[Token]]) -> bool:
    """Of the whole chain, of which the statement may be one link."""
    tokens = [token for side in sides for token in side]
    start, end = tokens[0].start, tokens[-1].end
    unknown = re.search(r"\b[a-z] ?= ?\Z", text[max(0, start - 8) : start])
    return bool(
        (unknown or _CLEAR_BEFORE.search(text, max(0, start - 20), start))
        and _CLEAR_AFTER.match(text, end)
        and not _TWO_MEANINGS.search(text[start:end])
    )


def _may_be_rough(left: list[Token], right: list[Token]) -> bool:
    """Whether the result could be a whole part, an estimate, or an hour on a clock."""
    if _computes(left) == _computes(right):
        return False
    worked, result = map(_unbracketed, (left, right) if _computes(left) else (right, left))
    written = [token.text for token in worked if token.is_number]
    can_round = any(len(re.sub(r"\D", "", number).strip("0")) > 1 for number in written)
    adds = not {token.text for token in worked} & set("*/^")
    for exact, given in product(_readings(worked), _readings(result)):
        near = abs(exact - given) <= _ESTIMATES_WITHIN * abs(exact)
        on_clock = adds and any(0 < given <= c and (exact - given) % c == 0 for c in _CLOCKS)
        inexact = exact.denominator > 1 and (near or abs(exact - given) < 1)
        if given.denominator == 1 and (
            inexact or on_clock or (near and can_round and not given % 10)
        ):
            return True
    return False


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


def _verdict(left: list[Token], right: list[Token]) -> bool | None:
    left, right = _unbracketed(left), _unbracketed(right)
    if max(len(left), len(right)) > _LONGEST_SIDE or not any(map(_computes, (left, right))):
        return None
    try:
        ones, others = _readings(left), _readings(right)
    except UnreadableError:
        return None
    if _computes(left) and not _is_one_quantity(right):  # "3 x 4 = 12 + 5" is a running total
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
