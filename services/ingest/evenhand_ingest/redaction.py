"""Removing personal details from text while leaving the math alone.

Every repetition in these patterns is bounded or anchored, so time grows linearly with the text.
"""

import re
import unicodedata
from collections.abc import Iterable

from evenhand_ingest.names import Names

_EMAIL = re.compile(
    r"(?<![\w.+%'-])[\w.+%'-]{1,64}"
    r"(?:@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}"
    r"|@(?:gmail|yahoo|hotmail|outlook|icloud)"
    r"| ?[(\[]?\bat\b[)\]]? ?[a-z][\w-]{1,62} ?[(\[]?\bdot\b[)\]]? ?(?:com|org|net|edu))\b",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"(?:\b(?:https?|ftp)://|\bwww\.)\S*[^\s.,;:!?)\]'\"]"
    r"|(?<![\w.-])(?:[a-z0-9-]{1,63}\.){0,6}(?=[\d-]{0,62}[a-z])[a-z0-9-]{2,63}\."
    r"(?:(?:com|org|net|edu|gov|io|gg|ly|app|dev|co\.uk)\b(?:/\S*[^\s.,;:!?)\]'\"])?"
    r"|[a-z]{2,4}/[\w@]\S*[^\s.,;:!?)\]'\"])",
    re.IGNORECASE,
)
_HANDLE = re.compile(
    r"(?<![\w@])@(?=[\d.]{0,30}(?:_|[^\W\d]{2}))\w(?:[\w.]{0,38}\w)?|(?<![\w.])[^\W\d][\w.]{1,31}#\d{4}\b"
)
_APPS = "insta(?:gram)?|ig|snap(?:chat)?|discord|tiktok|twitter|roblox|username|gamertag|handle"
_NAMED_HANDLE = re.compile(
    rf"\b((?:{_APPS})"
    r"(?: name| handle| username)?(?P<cue> is |: ?| ))(?P<handle>[^\W\d][\w.]{1,38}\w)",
    re.IGNORECASE,
)

# The shapes of a phone number that math does not take, unless an operator stands beside them.
_PHONE = re.compile(
    r"(?<![\w.])(?:"
    r"\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,4}(?:[ .-]?\d{2,4}){2,4}"
    r"|(?:1[ .-]?)?\([2-9]\d\d\)[ .-]?\d{3}[ .-]?\d{4}"
    r"|(?:1[.-])?\d{3}([.-])\d{3}\1\d{4}"
    r"|[2-9]\d\d \d{3}[ -]\d{4}"
    r"|0[1-9]\d{1,3} \d{3,4} ?\d{3,4}"
    r")(?!\w|[.,]\d)"
)
# Digits that could be math, and so are taken for a phone number only near words that say so.
_MAYBE_PHONE = re.compile(
    r"(?<![\w.])(?:\d{3} ?[.-] ?\d{3} ?[.-] ?\d{4}|\d{3}[ .-]?\d{4}|\d{10,12})(?!\w|[.,]\d)"
)
_PHONE_WORDS = re.compile(
    r"\b(?:(?:call|text|txt|reach|ring) (?:me|us|my|her|him|them|at|on)\b|phone|cell\b|mobile"
    r"|whatsapp|tel\b|tel[eé]fono|celular|ll[aá]mame|mi n[uú]mero|(?:my|'s) (?:number|num\b|#))"
    r"|\b(?:call|text) $",
    re.IGNORECASE,
)
_OPERATOR_BEFORE = re.compile(r"(?:[=×÷*^<>]|\d ?[+/−-]) ?$")
_OPERATOR_AFTER = re.compile(r" ?(?:[=×÷^]|[+*/−-] ?\(?\d{1,6}(?![\d-]))")
# Most messages hold nothing, and these say so far faster than the patterns above.
_COULD_HOLD_DETAILS = re.compile(
    rf"@|#|://|www\.|\.[a-z]{{2}}|dot|{'[ :]|'.join(_APPS.split('|'))}[ :]"
)
_COULD_HOLD_A_PHONE = re.compile(r"\d(?:[ .()-]{0,3}+\d){6}")
_FEWEST_PHONE_DIGITS = 7
_NEAR = 40


class Redactor:
    """Removes the given names, e-mail addresses, links, handles and phone numbers."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = Names(names)

    def __call__(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        if _COULD_HOLD_DETAILS.search(text.lower()):
            text = _LINK.sub("[link]", _EMAIL.sub("[email]", text))
            text = _NAMED_HANDLE.sub(_named_handle, _HANDLE.sub("[handle]", text))
        if _COULD_HOLD_A_PHONE.search(text):
            text = _MAYBE_PHONE.sub(_maybe_phone, _PHONE.sub(_phone, text))
        return self._names.remove(text)


def _named_handle(found: re.Match[str]) -> str:
    """In "my snap is kat_09" but not "snap the line" or "the handle is 3 cm"."""
    unlike_a_word = not found["handle"].isalpha()
    before = found.string[max(0, found.start() - 3) : found.start()]
    mine = before.lower() == "my " and found["cue"] != " "
    return f"{found[1]}[handle]" if unlike_a_word or mine else found[0]


def _phone(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - 3) : found.start()]
    is_math = (
        _OPERATOR_BEFORE.search(before)
        or _OPERATOR_AFTER.match(found.string, found.end())
        or (found[0].startswith("+") and before.rstrip()[-1:].isdigit())
        or sum(map(str.isdigit, found[0])) < _FEWEST_PHONE_DIGITS
    )
    return found[0] if is_math else "[phone]"


def _maybe_phone(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - _NEAR) : found.start()]
    after = found.string[found.end() : found.end() + _NEAR // 2]
    return _phone(found) if _PHONE_WORDS.search(before) or _PHONE_WORDS.search(after) else found[0]
