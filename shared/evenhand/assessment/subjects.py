"""A subject as a person would write it, whatever a platform's id for it looks like."""

import re

UNNAMED = "Math"
"""Only mathematics is assessed, so a session that names no subject belongs here."""

_JOINS = re.compile(r"(?<=[a-z])(?=[A-Z\d])|_|(?<=[^\W\d])-(?=\d)")
_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4"}
_INITIALS = frozenset(("ab", "ap", "bc", "ib", "sat", "act", "ii", "iii"))


def subject_name(given: str | None) -> str:
    """`algebraOne` and `algebra_1` are `Algebra 1`. A name that has spaces is left as written."""
    if len(words := (given or "").split()) != 1:
        return " ".join(words) or UNNAMED
    return " ".join(map(_worded, _JOINS.sub(" ", words[0]).split())) or UNNAMED


def subject_key(given: str | None) -> str:
    """The same for every spelling of one subject."""
    return " ".join(_NUMBERS.get(word, word) for word in subject_name(given).casefold().split())


def _worded(word: str) -> str:
    if word.casefold() in _INITIALS:
        return word.upper()
    return _NUMBERS.get(word.casefold(), word[0].upper() + word[1:])
