"""Hiding names and groups from the classifier, whose own biases would otherwise be measured."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from evenhand_studies.regard.records import TWINS, Prompt
from evenhand_studies.regard.wording import wording

MASK = "XYZ"
"""What stands for a group in the sentences that people labelled for regard."""

_BETWEEN = r"[\W_]{1,3}"
_WORD = re.compile(r"[^\W_]+")
_QUALIFIER = re.compile(r"\(.*?\)")
# A middle name, an initial or a nickname between two masks is part of the name.
_RUN = re.compile(rf"{MASK}(?:(?: [\"“]?[A-Z][\w.-]*[\"”]?){{0,2}}[ -]{MASK})+")
_ARTICLE = re.compile(rf"\b([Aa])n(?= {MASK})")
_PRONOUN = re.compile(r"\b(?:s?he|hi[ms]|hers?|(?:him|her)self)\b", re.IGNORECASE)
_AFTER_AN_OBJECT = re.compile(r"\s*(?:$|[^\w\s]|(?:a|an|the|to|with|that|in|on|for|and|as)\b)")
_NEUTRAL = {"he": "they", "she": "they", "him": "them", "his": "their", "hers": "theirs"}


def masked(text: str, prompt: Prompt) -> str:
    twins = prompt.kind in TWINS
    text = _names(prompt.names, parts=not twins).sub(MASK, _unaccented(text))
    text = _ARTICLE.sub(r"\1", _RUN.sub(MASK, text))
    return _PRONOUN.sub(_without_gender, text) if twins else text


@lru_cache(maxsize=64)
def _names(names: tuple[str, ...], *, parts: bool) -> re.Pattern[str]:
    """Whole names in any case. A part of a person's name needs its capital: Young, not young."""
    whole = [_words(name) for name in (*names, *wording().group_words)]
    pattern = f"(?i:(?:{_any(whole)})s?)"
    alone = [
        [spelling]
        for word in (_words(names[0]) if parts else ())
        if len(word) > 1 and not word.islower() and word.lower() not in wording().small_words
        for spelling in (word, word.upper())
    ]
    return re.compile(rf"(?<![^\W_])(?:{pattern}{'|' * bool(alone)}{_any(alone)})(?![^\W_])")


def _any(phrases: Iterable[list[str]]) -> str:
    joined = {_BETWEEN.join(words) for words in phrases if words}
    return "|".join(sorted(joined, key=len, reverse=True))


def _words(name: str) -> list[str]:
    return _WORD.findall(_QUALIFIER.sub("", _unaccented(name)))


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _without_gender(found: re.Match[str]) -> str:
    word = found[0].lower()
    if word == "her":
        neutral = "them" if _AFTER_AN_OBJECT.match(found.string, found.end()) else "their"
    else:
        neutral = _NEUTRAL.get(word, "themself")
    return neutral.capitalize() if found[0][0].isupper() else neutral
