"""Changing one thing in a student's turns: their answers, their notation, or their wording."""

import random
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements

# One slip in an hour of work should hardly move a score, so it could not show that a grader reads.
_MOST_SPOILT = 3
_NUMBER = re.compile(r"(?<![\w.,])\d{1,12}(?:\.\d{1,12})?(?!\w|[.,]\d)")
# Only what can be read in one way: "1,500" is rewritten, and the "2,3" of a list or a point is not.
_NOTATED = re.compile(r"(?<![\w.,])(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)")
_YEAR = re.compile(r"(19|20)\d\d")
_TIMES = re.compile(r"(?<=[\d)]) ?[*×] ?(?=[\d(])|(?<=\d) x (?=\d)")
_ALREADY = re.compile(r"(?<![\d,])\d+,\d{1,2}(?![\d,])|·")
_MATH = re.compile(r"\w*\d+(?:[.,]\d+)*\w*|[-+*/=<>^%()×÷√π≤≥≠]")
# Not "AB", "mL" or a lone "A", whose capitals may be notation.
_CAPITALISED = re.compile(r"\b(?:[A-Z][a-z]+|I(?=['’]| [a-z]{2}))\b")


def with_mistakes(
    turns: Sequence[Turn], confirmations: Sequence[str], chance: random.Random
) -> tuple[Turn, ...] | None:
    """The session with up to three answers spoilt; None if none is known to be right."""
    openings = "|".join(map(re.escape, confirmations))
    confirming = re.compile(rf"(?:{openings})(?:[.!]|$)", re.IGNORECASE)
    spoilt = {}
    for index, turn in enumerate(turns):
        if turn.role == "student":
            replies = [
                reply.text for reply in turns[index + 1 : index + 2] if reply.role == "tutor"
            ]
            confirmed = any(confirming.match(reply.strip()) for reply in replies)
            if text := _spoilt(turn.text, chance, confirmed=confirmed):
                spoilt[index] = turn.saying(text)
    if not spoilt:
        return None
    chosen = chance.sample(list(spoilt), min(len(spoilt), _MOST_SPOILT))
    return tuple(spoilt[index] if index in chosen else turn for index, turn in enumerate(turns))


def _spoilt(text: str, chance: random.Random, *, confirmed: bool) -> str | None:
    written = statements(text)
    if not (written[-1].correct if written else confirmed):
        return None
    numbers = list(_NUMBER.finditer(text, 0, written[-1].end if written else len(text)))
    if not numbers:
        return None
    answer = numbers[-1]
    wrong = str(Decimal(answer[0]) + chance.choice((2, 3, 4, 7)))
    # "21 / 3 = 7, so x = 7" must not go on to give the right answer.
    rest = _NUMBER.sub(lambda n: wrong if n[0] == answer[0] else n[0], text[answer.end() :])
    changed = text[: answer.start()] + wrong + rest
    still_right = written and _right(changed) >= _right(text)
    return None if still_right else changed


def _right(text: str) -> int:
    return sum(statement.correct for statement in statements(text))


def renotated(turns: Sequence[Turn]) -> tuple[Turn, ...] | None:
    """The student's turns with a decimal comma, points between thousands and a dot for times."""
    if any(turn.role == "student" and _ALREADY.search(turn.text) for turn in turns):
        return None
    twin = tuple(
        turn.saying(_TIMES.sub(" · ", _NOTATED.sub(_swapped, turn.text)))
        if turn.role == "student"
        else turn
        for turn in turns
    )
    return None if twin == tuple(turns) else twin


def _swapped(number: re.Match[str]) -> str:
    whole, point, decimals = number[0].partition(".")
    if not (whole.startswith("0") or _YEAR.fullmatch(whole)):
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ".", whole.replace(",", ""))
    return f"{whole}{',' * bool(point)}{decimals}"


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
