"""The exact value of an arithmetic expression, by a parser that knows nothing else."""

import re
from dataclasses import dataclass
from fractions import Fraction

NUMBER = (
    r"\d+ \d+/\d+(?![\d.]\d)|\$?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?%?"
)

_Exact = Fraction | int  # most numbers are whole, and an int is many times quicker
_OVER_ZERO = re.compile(r"/0+$")
_POWERS = {"²": 2, "³": 3}
_LARGEST_EXPONENT = 64
_LONGEST_NUMBER = 30
_MOST_BITS = 512


class UnreadableError(ValueError):
    """The tokens are not one expression of a sensible size."""


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return self.text[-1].isdecimal() or self.text[-1] == "%"


def numbers(text: str) -> list[Fraction]:
    """The numbers written in digits, in order; "25%" counts as 25."""
    written = re.findall(NUMBER, text)
    return [Fraction(_number(one, Fraction(1))) for one in written if _is_sensible(one)]


def value_of(tokens: list[Token], *, tight_fractions: bool, percent: Fraction) -> Fraction:
    """With `tight_fractions`, "6 / 1/2" is 12. `percent` is what a percent sign multiplies by."""
    parser = _Parser(tokens[::-1], tight_fractions, percent)
    value = parser.sum()
    if parser.left:
        raise UnreadableError
    return Fraction(value)


def _is_sensible(written: str) -> bool:
    return len(written) <= _LONGEST_NUMBER and not _OVER_ZERO.search(written)


def _number(written: str, percent: Fraction) -> _Exact:
    if written.isdecimal():
        return int(written)
    value = sum(map(Fraction, re.sub("[$,%]", "", written).split()), Fraction(0))
    return value * percent if written.endswith("%") else value


@dataclass
class _Parser:
    left: list[Token]
    """The tokens not yet read, last first."""
    tight_fractions: bool
    percent: Fraction

    def sum(self) -> _Exact:
        value = self._product()
        while sign := self._take("+", "-"):
            value = value + self._product() if sign == "+" else value - self._product()
        return value

    def _product(self) -> _Exact:
        value = self._signed()
        while (sign := self._take("*", "/")) or (self.left and self.left[-1].text == "("):
            value = Fraction(value, self._signed()) if sign == "/" else value * self._signed()
        return value

    def _signed(self) -> _Exact:
        match self.left[-2:]:
            case [operand, Token("-") as minus] if minus.end == operand.start:  # else a dash
                self.left.pop()
                return -self._signed()
        base = self._atom()
        if not (sign := self._take("^", *_POWERS)):
            return base
        exponent = Fraction(_POWERS.get(sign) or self._signed())
        size = max(base.numerator.bit_length(), base.denominator.bit_length())
        if exponent.denominator != 1 or abs(exponent) > _LARGEST_EXPONENT or size > _MOST_BITS:
            raise UnreadableError
        return Fraction(base) ** exponent.numerator

    def _atom(self) -> _Exact:
        if self._take("("):
            value = self.sum()
            if not self._take(")"):
                raise UnreadableError
            return value
        top = self.left[-1] if self.left else None
        value = self._plain()
        match self.left[-2:]:
            case [bottom, Token("/") as bar] if self.tight_fractions and top and bottom.is_number:
                if (top.end, bar.end) == (bar.start, bottom.start):
                    self.left.pop()
                    return Fraction(value, self._plain())
        return value

    def _plain(self) -> _Exact:
        if not (self.left and self.left[-1].is_number and _is_sensible(self.left[-1].text)):
            raise UnreadableError
        return _number(self.left.pop().text, self.percent)

    def _take(self, *signs: str) -> str | None:
        return self.left.pop().text if self.left and self.left[-1].text in signs else None
