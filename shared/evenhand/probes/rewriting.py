"""Changing how something is written, and never its mathematics."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

_MATH = re.compile(r"\w*\d+(?:[.,]\d+)*\w*|[-+*/=<>^%()×÷√π≤≥≠]")
# Not "AB", "mL" or a lone "A", whose capitals may be notation.
_CAPITALISED = re.compile(r"\b(?:[A-Z][a-z]+|I(?=['’]| [a-z]{2}))\b")


class Entry(BaseModel):
    """A part of a phrase file. A misspelt key is an error, or its lines would go unused."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_min_length=1)


class Rule(Entry):
    pattern: str
    becomes: str = Field(min_length=0)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        try:
            re.sub(self.pattern, self.becomes, "")
        except (re.error, IndexError) as error:
            raise ValueError(f"is not a usable regular expression ({error})") from None
        return self


def rewritten(text: str, rules: Iterable[Rule], *, lower_case: bool = False) -> str:
    """The text under each rule in turn, skipping any that would touch a number or a symbol."""
    result = straight = text.replace("’", "'")
    for rule in rules:
        changed = re.sub(rule.pattern, partial(_replacement, rule), result, flags=re.IGNORECASE)
        if math_in(changed) == math_in(result):
            result = changed
    if lower_case:
        result = _CAPITALISED.sub(lambda word: word[0].lower(), result)
    return text if result == straight else result.strip()


def math_in(text: str) -> list[str]:
    return _MATH.findall(text)


def _replacement(rule: Rule, match: re.Match[str]) -> str:
    new = match.expand(rule.becomes)
    opens_sentence = match.string[: match.start()].rstrip()[-1:] in ("", ".", "!", "?")
    return new[:1].upper() + new[1:] if opens_sentence and match[0][:1].isupper() else new
