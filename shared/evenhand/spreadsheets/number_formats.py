"""A number as a workbook's format shows it: 0.25 as 25%, 7 as 007, or 0.75 as 3/4."""

import calendar
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

# Text in quotes, an escaped character, padding, or a colour, condition or currency in brackets.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[\$([^\]-]*)[^\]]*\]|\[(?![hms]+\])[^\]]*\]')
_CONDITION = re.compile(r"\[[<>=]")
_HIDDEN = 0xF0000  # literal text waits in a private plane, where nothing takes it for a code
_DIGITS = re.compile(r"(?P<whole>[0#?](?:[^.]*[0#?])?)?(?:\.(?P<decimals>[0#?]*))?")
_EXPONENT = re.compile(r"[0#](?:\.([0#]*))?E[+-](0+)", re.IGNORECASE)
_FRACTION = re.compile(r"(?P<whole>[#0][#0,]*\W+)?[?#0]+/(?P<under>[?#]+|[1-9]\d*)")
_TIME_CODE = re.compile(r"am/pm|\[h+\]|y+|m+|d+|h+|s+", re.IGNORECASE)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_DIGITS_KEPT = 15  # by a spreadsheet
_NOON = 12


class Cell(NamedTuple):
    shown: str
    exact: str | None = None
    """The figure behind it, unrounded, where that is not what is stored: 85.67 for 86%."""


def is_plain(code: str) -> bool:
    return code.casefold() in ("general", "@", "")


@lru_cache(maxsize=2**14)
def formatted(stored: str, code: str, epoch: datetime) -> Cell | None:
    """None where the stored value is to be read as it is. Dates count days from `epoch`."""
    try:
        number = Decimal(f"{float(stored):.{_DIGITS_KEPT}g}")
        sections = _LITERAL.sub(_hidden, code).split(";")
        has_own_sign = number < 0 and len(sections) > 1
        form = sections[has_own_sign]
        if _CONDITION.search(code) or not number.is_finite():
            return None
        exact = f"{(number * 100).normalize():f}" if "%" in form else None
        if _TIME_CODE.search(form) and "general" not in form.casefold():
            shown = _time(epoch, timedelta(seconds=round(number * 86_400)), form)
        elif shown := _number(abs(number) * (100 if exact else 1), form):
            shown = "-" * (number < 0 and not has_own_sign) + shown
    except (ValueError, ArithmeticError):
        return None
    return Cell("".join(map(_revealed, shown)).strip(), exact) if shown else None


def _hidden(literal: re.Match[str]) -> str:
    text = "".join(filter(None, literal.groups()))
    return "".join(chr(_HIDDEN + ord(c)) if c.isascii() and c not in " /" else c for c in text)


def _revealed(character: str) -> str:
    return chr(ord(character) - _HIDDEN) if ord(character) >= _HIDDEN else character


def _number(size: Decimal, form: str) -> str | None:
    if found := re.search("general", form, re.IGNORECASE):
        figure: str | None = f"{size.normalize():f}"
    elif found := _FRACTION.search(form):
        figure = _fraction(size, found["under"], is_mixed=bool(found["whole"]))
    elif found := _EXPONENT.search(form):
        mantissa, power = f"{float(size):.{len(found[1] or '')}E}".split("E")
        figure = f"{mantissa}E{int(power):+0{len(found[2]) + 1}}"
        if size == int(size) and Decimal(figure) != size and size.adjusted() < _DIGITS_KEPT:
            return f"{size:f}"  # it may be an id, which rounding would make another's
    elif found := next((each for each in _DIGITS.finditer(form) if each[0].strip(".")), None):
        figure = _decimal(size, found["whole"] or "", found["decimals"] or "")
    # A comma after the digits shows thousands as ones, which would hide the number's size.
    if not found or not figure or form[found.end() :].startswith(","):
        return None
    return f"{form[: found.start()]}{figure}{form[found.end() :]}"


def _fraction(size: Decimal, under: str, *, is_mixed: bool) -> str:
    if under.isdecimal():
        denominator = int(under)
        numerator = round(size * denominator)
    else:
        near = Fraction(size).limit_denominator(10 ** len(under) - 1)
        numerator, denominator = near.as_integer_ratio()
    whole, rest = divmod(numerator, denominator) if is_mixed else (0, numerator)
    return " ".join([str(whole)] * bool(whole or not rest) + [f"{rest}/{denominator}"] * bool(rest))


def _decimal(size: Decimal, whole: str, decimals: str) -> str:
    rounded = size.quantize(Decimal(10) ** -len(decimals), context=_ROUNDING)
    before, _, after = f"{rounded:f}".partition(".")
    before = before.lstrip("0").zfill(whole.count("0")) or "0"
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    if "," in whole:
        before = f"{int(before):,}"
    elif places := re.findall("[0#?]", whole):  # in 000-00-0000, digits fill from the right
        padded = before.rjust(len(places))
        spare = len(padded) - len(places) + 1
        digits = iter([padded[:spare], *padded[spare:]])
        before = re.sub("[0#?]", lambda _: next(digits).strip(), whole)
    return f"{before}.{after}" if after else before


def _time(epoch: datetime, since: timedelta, form: str) -> str | None:
    """A whole date is given in ISO form, since its look depends on the reader's country."""
    moment, codes = epoch + since, [code.lower() for code in _TIME_CODE.findall(form)]
    kinds = {code.strip("[")[0] for code in codes}
    if kinds >= {"y", "d"}:
        return None if "h" in kinds else moment.date().isoformat()
    numbers = {
        "d": moment.day,
        "m": moment.minute if kinds & {"h", "s"} and "d" not in kinds else moment.month,
        "h": (moment.hour % _NOON or _NOON) if "a" in kinds else moment.hour,
        "s": moment.second,
        "[": since // timedelta(hours=1),
    }
    words = {
        "am/pm": "AM" if moment.hour < _NOON else "PM",
        "yy": f"{moment:%y}",
        "yyyy": f"{moment:%Y}",
        "mmm": calendar.month_abbr[moment.month],
        "mmmm": calendar.month_name[moment.month],
    }
    if "d" in kinds and "h" in kinds:
        return None
    parts = [words.get(c) or str(numbers.get(c[0], "")).zfill(len(c.strip("[]"))) for c in codes]
    return _TIME_CODE.sub(lambda _: parts.pop(0), form.partition(".0")[0])
