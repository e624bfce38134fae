"""Telling whether two names are of one discipline."""

import re
import unicodedata

_MATH = re.compile(
    r"\bmath|\bmatem|algebra|geometr|calculus|\bcalculo|\btrig|statistics|arithmetic|aritmetica"
    r"|\b(?:sat|act|integrated|star|map) ?math|numeracy"
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def discipline_of(name: str) -> str:
    """`Maths`, `matemáticas`, `Math K-12` and `algebraOne` are all `math`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return "math" if _MATH.search(_BETWEEN_WORDS.sub(" ", plain).casefold()) else name.casefold()


def is_watched(name: str, watched: str) -> bool:
    return watched == "*" or discipline_of(name) == discipline_of(watched)
