"""Verifying that a quote is someone's own words."""

import re
import unicodedata

from evenhand.transcript.memoising import memoised

# Numbers stay whole, so that "5" is not found in "15" or "2.5". Signs count; punctuation does not.
_TOKEN = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s.,;:!?'\"‘’“”`…]")
_MARKS = re.compile(r"[!'’]+")  # as in 5! and f'
_SAME_SIGN = str.maketrans("−–—×·÷", "---**/")


def visible(text: str) -> str:
    """Without zero-width and other formatting characters."""
    return text if text.isascii() else "".join(c for c in text if unicodedata.category(c) != "Cf")


def locate(quote: str, text: str) -> str | None:
    """The stretch of `text` that `quote` gives, exactly as written there, or None.

    Case, spacing, punctuation and invisible characters may differ; words, numbers and signs not.
    """
    wanted, words = _words(quote), _words(text)
    if wanted.isspace():
        return None
    if (at := words.find(wanted)) < 0:  # the same case first, since R and r may both be there
        wanted, words = wanted.casefold(), words.casefold()
        if (at := words.find(wanted)) < 0:
            return None
    first = words.count(" ", 0, at)
    shown = visible(text)
    found = list(_TOKEN.finditer(shown))[first : first + wanted.count(" ") - 1]
    places = range(len(text)) if shown == text else [n for n, c in enumerate(text) if visible(c)]
    start, end = places[found[0].start()], places[found[-1].end() - 1] + 1
    marks = _MARKS.match(text, end)
    return text[start : marks.end() if marks and quote.rstrip().endswith(marks[0]) else end]


@memoised
def _words(text: str) -> str:
    """The tokens with a space on each side, so that a search finds only whole ones."""
    words = " ".join(_TOKEN.findall(visible(text)))
    return f" {words if words.isascii() else words.translate(_SAME_SIGN)} "
