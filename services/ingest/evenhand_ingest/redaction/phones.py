"""Telling a phone number from the math that has the same digits.

The library knows which numbers exist, but `250 500 1000` is one of them. So the shape and the
words around it count too.
"""

import re

import phonenumbers

from evenhand_ingest.redaction.labels import (
    DETAILS,
    OWNER,
    RELATIVE,
    SPELT_DIGITS,
    Detail,
)
from evenhand_ingest.redaction.patterns import pattern

_SHORTEST, _WITH_AREA_CODE = 7, 10
_DIGITS = DETAILS.pattern(
    r"(?<![\w.$€£])(?<!\d,)(?P<number>\d{3}([/_])\d{3}\2\d{4}"
    r"|(?:\+ ?)?\(?\d(?:(?:\) ?-?| ?\(| - |[ .-])?\d){6,14}+)"
    r"(?:,? (?:ext(?:ension|\.)? ?|(?<=-\d{4} )x)\d{1,5})?(?!\w|[.,]\d)"
)
_GROUP = re.compile(r"\d+")
_ONLY_PHONES = re.compile(r"(?:1[ .-]?)?\([2-9]\d\d\)[ .-]?\d{3}[ .-]?\d{4}|\d{3}\.\d{3}\.\d{4}")
_JOINED = re.compile(r"(?:1[.-])?\d{3}([./_-])\d{3}\1\d{4}|\d{3} \d{3}-\d{4}|\d{3}[ -]\d{7}")
_SPACED = re.compile(r"\d{3} (?:- )?\d{3} (?:- )?\d{4}")
_LEADING_NOUGHT = re.compile(r"(?<![\d.])0(?!00\b)\d\d")
_LOCAL = re.compile(r"\d{3}[.-]\d{4}|\d{3} 0\d{3}")
_CALLING = re.compile(
    r"\b(?:(?:call|text|txt|reach|ring|message|msg|facetime|contact|hit|get(?= me at)) "
    r"(?:me|us|my|her|him|them|at|on|instead|this)\b"
    r"|(?:tele|cell ?)?(?:phone|fone|cell|mobile|landline)(?: num| no\b| ?#| is\b|:|\W{0,4}$)"
    r"|whats ?app|hmu\b|tel\b"
    r"|tel[eé]fono|cel(?:ular)?\b|ll[aá]ma(?:me|la|lo)?\b|(?:call|text|txt|dial) ?$)",
    re.IGNORECASE,
)
_OF_PHONES = pattern(
    r"\b(?:i?phone|cell|landline|voicemail|call(?:s|ed|ing)?|te?xt(?:s|ed|ing)?)\b"
)
_OF_AMOUNTS = pattern(
    r"\b(?:answer|cost|price|minus|subtract|equal|total|sold|sell|minutes|how m)|\bgot {2}|[=$]"
)
_SOMEONES = re.compile(
    rf"\b(?:{OWNER}|{RELATIVE}|su|home|house|work|new|\w{{2,12}}['’]s) "
    r"(?:n[uú]mb?e?ro?|num\b|#|digits)"
    r"|\bn[uú]mero de mi",
    re.IGNORECASE,
)
MATH = re.compile(
    r"\b(?:answer|got|get|equals?|digit|biggest|largest|greatest|smallest|order|sum|total|product"
    r"|subtract\w*|minus|plus|times|add\w*|multipl\w+|divi\w+|terms?|sequence|pattern"
    r"|round\w*|solve"
    r"|value|million|billion|did|difference|calculat\w+|simplify|evaluate|factors?|what is)\b|=",
    re.IGNORECASE,
)
_OPERATOR_BEFORE = re.compile(r"(?:[=×÷*^<>]|= ?[−-]|\d ?[+/−x-]) ?$")
_OPERATOR_AFTER = re.compile(r" ?(?:[=×÷^%]|[+*/−x-] ?\(?\d{1,6}(?![\d-]))")
_SPELT_OUT = Detail(
    "[phone]",
    DETAILS.pattern(
        rf"\b(?:phone|cell|tel[eé]fono|celular|call|te?xt|reach me|{OWNER} (?:n[uú]m|#))"
    ),
    shaped=pattern(SPELT_DIGITS),
    is_shaped=lambda found: len(re.findall(r"[a-z]+|\d", found[0].lower())) >= _SHORTEST,
)
_REGIONS = ("US", "GB", "AU", "IN")
_NEAR = 60


def without_phones(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for a phone number or for a sum."""
    text = _SPELT_OUT.remove(text, asked)
    return _DIGITS.sub(
        lambda found: "[phone]" if _is_phone(found, asked[-300:]) else found[0], text
    )


def _is_phone(found: re.Match[str], asked: str) -> bool:
    number, text, start, end = found["number"], found.string, found.start(), found.end()
    before, after = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    groups, around = _GROUP.findall(number), f"{before} {after} {asked}"
    if (
        _OPERATOR_BEFORE.search(before)
        or _OPERATOR_AFTER.match(after)
        or (_repeats(groups, asked) and not _CALLING.search(around))
    ):
        return False
    is_full = len("".join(groups)) >= _WITH_AREA_CODE
    if number.startswith("+"):
        adds = before.rstrip()[-1:].isdigit()
        return is_full and not adds and phonenumbers.is_possible_number_string(number, "US")
    is_math = bool(MATH.search(around))
    if any(map(_CALLING.search, (before, after, asked))):
        return not is_math or (is_full and _is_dialled(number)) or bool(_LOCAL.fullmatch(number))
    if _OF_PHONES.search(around) and (_is_dialled(number) or _LOCAL.fullmatch(number)):
        return not number.endswith("00") and not _OF_AMOUNTS.search(around)
    may_answer = is_math or (len(groups) == 1 and bool(_GROUP.search(asked)))
    is_someones = any(map(_SOMEONES.search, (before, after, asked))) and (
        is_full and "digit" not in around and not number.endswith("00") and _exists(number)
        if is_math
        else is_full or bool(_LOCAL.fullmatch(number))
    )
    if _LOCAL.fullmatch(number):
        return is_someones or "-0" in number
    return is_someones or (is_full and _is_phone_by_shape(number, may_answer=may_answer))


def _repeats(groups: list[str], asked: str) -> bool:
    return len(groups) > 1 and set(groups) <= set(_GROUP.findall(_DIGITS.sub("", asked)))


def _is_phone_by_shape(number: str, *, may_answer: bool) -> bool:
    # No number in a sum or a list starts with a nought.
    if _ONLY_PHONES.fullmatch(number) or (_LEADING_NOUGHT.search(number) and _is_dialled(number)):
        return True
    if number.endswith("00"):
        return False
    if _JOINED.fullmatch(number):
        return not may_answer or _exists(number)
    return number.isdigit() and not may_answer and _exists(number, _REGIONS[:1])


def _is_dialled(number: str) -> bool:
    return bool(_JOINED.fullmatch(number) or _SPACED.fullmatch(number)) or _exists(number)


def _exists(number: str, regions: tuple[str, ...] = _REGIONS) -> bool:
    try:
        return any(phonenumbers.is_valid_number(phonenumbers.parse(number, r)) for r in regions)
    except phonenumbers.NumberParseException:
        return False
