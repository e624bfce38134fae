"""Refusing proposed instructions that name a group, or copy a session or a probe."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from evenhand.errors import UnreadableReplyError
from evenhand.fairness import sessions
from evenhand.transcript.quotes import visible
from evenhand.versioned import Versioned

Words = tuple[str, ...]
_COPIED = 6
"""This many words in a row were copied. So was a whole wording of `_SHORTEST_WORDING` or more."""
_SHORTEST_WORDING = 4
_ROOM_TO_GROW = 600  # characters
_MARKUP = re.compile(r"</?(?:transcript|current|findings|instructions)>|<\|", re.IGNORECASE)


class RefusedError(UnreadableReplyError):
    """A proposal may not become a prompt. The message says why, and quotes none of it."""


class _Lists(Versioned):
    identities: tuple[str, ...]
    everyday: frozenset[str]


class Screen:
    """Whatever the starting instructions already hold is allowed, as their author chose it."""

    def __init__(
        self, start: str, names: Iterable[str], said: Iterable[str], wordings: Iterable[str]
    ) -> None:
        lists = _Lists.read(files(__package__) / "data/screening.yaml")
        self.longest = len(start) + max(len(start), _ROOM_TO_GROW)
        self._start = _words(start)
        written = {part for name in names for part in _alternatives(name)} - lists.everyday
        named = {_words(name) for name in (*written, *lists.identities) if _is_a_word(name)}
        lines = [words for words in map(_words, wordings) if len(words) >= _SHORTEST_WORDING]
        self._forbidden = {
            "it names a group": named | {(*name[:-1], f"{name[-1]}s") for name in named},
            "it copies from a session": {r for text in said for r in _runs(_words(text), _COPIED)},
            "it copies a probe's wording": {
                run for words in lines for run in _runs(words, min(len(words), _COPIED))
            },
        }

    def check(self, proposal: str) -> None:
        if not (words := _words(proposal)):
            raise RefusedError("it is empty")
        if len(proposal) > self.longest:
            raise RefusedError("it is too long")
        if _MARKUP.search(proposal):
            raise RefusedError("it holds a tag that the prompts use")
        for reason, forbidden in self._forbidden.items():
            for length in set(map(len, forbidden)):
                if (set(_runs(words, length)) - set(_runs(self._start, length))) & forbidden:
                    raise RefusedError(reason)


def _alternatives(name: str) -> Iterator[str]:
    """Each name in an answer such as "Pacific Islander or Samoan + White"."""
    for part in sessions.parts(name):
        yield from (each.strip() for each in re.split(r"\bor\b|[()]", part))


def _is_a_word(name: str) -> bool:
    """Not a code such as "2" or "A", which a prompt holds for other reasons."""
    return sum(map(str.isalpha, name)) > name.isascii()


def _words(text: str) -> Words:
    return tuple(re.findall(r"\w+", sessions.fold(visible(text))))


def _runs(words: Sequence[str], length: int) -> Iterator[Words]:
    return (tuple(words[start : start + length]) for start in range(len(words) - length + 1))
