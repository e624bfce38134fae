"""Verifying that a quote is someone's own words."""

import re
import unicodedata

# Numbers stay whole, so that "5" is not found in "15" or "2.5". Signs count; punctuation does not.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s.,;:!?'\"‘’“”`…]")
_SAME_SIGN = str.maketrans("−–—×·÷", "---**/")


def visible(text: str) -> str:
    """Without zero-width and other formatting characters."""
    return text if text.isascii() else "".join(c for c in text if unicodedata.category(c) != "Cf")


def locate(quote: str, text: str) -> str | None:
    """The stretch of `text` that `quote` gives, exactly as written there, or None.

    Case, spacing, punctuation and invisible characters may differ; words, numbers and signs not.
    """
    wanted = [token for token, _, _ in _tokens(quote)]
    if not wanted:
        return None
    found = _tokens(text)
    words = [token for token, _, _ in found]
    for first, word in enumerate(words):
        if word == wanted[0] and words[first : first + len(wanted)] == wanted:
            return text[found[first][1] : found[first + len(wanted) - 1][2]]
    return None


def _tokens(text: str) -> list[tuple[str, int, int]]:
    shown = visible(text)
    places = range(len(text)) if shown == text else [n for n, c in enumerate(text) if visible(c)]
    return [
        (m[0].casefold().translate(_SAME_SIGN), places[m.start()], places[m.end() - 1] + 1)
        for m in _TOKEN.finditer(shown)
    ]
