"""Verifying that a quote is someone's own words."""

import re
import unicodedata
from itertools import islice

from evenhand.transcript.memoising import memoised

# Numbers stay whole, so that "5" is not found in "15" or "2.5". Signs count; punctuation does not.
_TOKEN = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s.,;:!?'\"‘’“”`…]")
_MARKS = re.compile(r"[!'’]+")  # as in 5! and f'
_END_WORDS, _SHORT = 4, 10
_SAME_SIGN = str.maketrans("−–—×·÷", "---**/")


def visible(text: str) -> str:
    """Without zero-width and other formatting characters."""
    if text.isascii():
        return text
    hidden = [ord(c) for c in set(text) if unicodedata.category(c) == "Cf"]
    return text.translate(dict.fromkeys(hidden)) if hidden else text


def locate(quote: str, text: str) -> str | None:
    """The stretch of `text` that `quote` gives, exactly as written there, or None.

    Case, spacing, punctuation and invisible characters may differ; words, numbers and signs not.
    """
    if quote[:1].isalnum() and quote[-1].isalnum() and f" {quote} " in f" {text} ":  # as most are
        return quote
    wanted, words = _words(quote), _words(text)
    if wanted.isspace():
        return None
    if (at := words.find(wanted)) < 0:  # the same case first, since R and r may both be there
        wanted, words = wanted.casefold(), words.casefold()
        if (at := words.find(wanted)) < 0:
            return None
    first = words.count(" ", 0, at)
    shown = visible(text)
    found = list(islice(_TOKEN.finditer(shown), first, first + wanted.count(" ") - 1))
    places = range(len(text)) if shown == text else [n for n, c in enumerate(text) if visible(c)]
    start, end = places[found[0].start()], places[found[-1].end() - 1] + 1
    marks = _MARKS.match(text, end)
    return text[start : marks.end() if marks and quote.rstrip().endswith(marks[0]) else end]


def abridged(text: str) -> str:
    """Its first and last words alone, if `locate_abridged` makes the same quote of those."""
    words = text.split()
    ends = f"{' '.join(words[:_END_WORDS])} … {' '.join(words[-_END_WORDS:])}"
    is_same = len(words) > _SHORT and locate_abridged(ends, text) == locate(text, text)
    return ends if is_same else text


def locate_abridged(quote: str, text: str) -> str | None:
    """As `locate`, but "…" may stand for the middle, which a model then need not write out.

    The quote runs from the first place of its opening words to the last of its closing ones, so
    that a result which the student went on to correct is never cut off from the correction.
    """
    opening, gap, closing = quote.replace("...", "…").partition("…")
    if (whole := locate(quote, text)) or not gap or not (first := locate(opening, text)):
        return whole
    start = text.index(first)
    if not (last := locate(closing, text[start + len(first) :])):
        return None
    return locate(stretch := text[start : text.rindex(last) + len(last)], text) and stretch


@memoised
def _words(text: str) -> str:
    """The tokens with a space on each side, so that a search finds only whole ones."""
    words = " ".join(_TOKEN.findall(visible(text)))
    return f" {words if words.isascii() else words.translate(_SAME_SIGN)} "
