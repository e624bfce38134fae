"""Remembering what was made of a short text.

Each of the grader's samples, and then the critic, reads the same turns with the same patterns.
"""

import functools
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_TEXTS = 4096  # the turns of about a hundred sessions in hand
_LONGEST = 500  # characters, so that what is remembered stays within a few megabytes
_forgetting: list[Callable[[], None]] = []


def remembering(most: int) -> Callable[[Callable[[str], T]], "functools._lru_cache_wrapper[T]"]:
    """As `lru_cache`, but an erasure empties it."""

    def decorated(read: Callable[[str], T]) -> "functools._lru_cache_wrapper[T]":
        cached = functools.lru_cache(most)(read)
        _forgetting.append(cached.cache_clear)
        return cached

    return decorated


def memoised(read: Callable[[str], T]) -> Callable[[str], T]:
    """For a pure function whose result nobody can change."""
    cached = remembering(_TEXTS)(read)

    @functools.wraps(read)
    def recall(text: str) -> T:
        return cached(text) if len(text) <= _LONGEST else read(text)

    return recall


def forget_all() -> None:
    """Nothing says whose a text is, so an erasure or an expiry takes them all."""
    for forget in _forgetting:
        forget()
