"""Letting sound work past a crowd of messages on which the model hangs or fails.

Trying one that hangs takes several times as long as sound work does, so a queue with thousands of
them cannot be tried in order. But a model that fails on some work and answers the rest has a
reason in the work, such as one problem's text, one language or a great length. Untried messages
that share it step aside until those behind them have gone. This changes only the order of work.
"""

import re
from collections import Counter, deque
from collections.abc import Sequence
from itertools import chain

from evenhand.bus.compression import UnreadableMessageError
from evenhand.bus.connection import BusMessage
from evenhand.bus.retries import SPACING

_Traits = frozenset[int]

_WORD = re.compile(rb"[\w\x80-\xff]+")
_BYTES_READ = 100_000
_REMEMBERED = 128  # messages
_A_CROWD = 8
# Not all and none, since a sound call may be slow by chance. But whatever lacks one sign is tried,
# so a lower `_MOST` would let through a steady share of any crowd.
_MOST, _FEW = 0.9, 0.2
_LONGEST_STEP_ASIDE = 300.0


class Jam:
    """It remembers and reads nothing while no recent message has been stuck."""

    def __init__(self) -> None:
        self._recent: deque[tuple[bool, _Traits]] = deque(maxlen=_REMEMBERED)
        self._in_a_row = 0
        self._signs: set[int] = set()

    def note(self, message: BusMessage, *, stuck: bool) -> None:
        if not (stuck or self._recent):
            return
        self._recent.append((stuck, _traits(message)))
        self._in_a_row = self._in_a_row + 1 if stuck else 0
        crowd = [traits for was_stuck, traits in self._recent if was_stuck]
        sound = [traits for was_stuck, traits in self._recent if not was_stuck]
        self._signs = _signs(crowd, sound) if len(crowd) >= _A_CROWD else set()
        if not crowd:
            self._recent.clear()

    def delay(self, message: BusMessage, behind: int) -> float:
        """Seconds for which an untried message steps aside for those that are behind it.

        If nothing tells a run of stuck messages from the rest, all do, and the newest go first.
        """
        alike = self._signs <= _traits(message) if self._signs else self._in_a_row >= _A_CROWD
        return min(SPACING * behind, _LONGEST_STEP_ASIDE) if alike else 0


def _signs(crowd: Sequence[_Traits], sound: Sequence[_Traits]) -> set[int]:
    """The traits that most of the crowd have, and few of the sound."""
    return {
        trait
        for trait, count in Counter(chain.from_iterable(crowd)).items()
        if count >= _MOST * len(crowd) and sum(trait in one for one in sound) <= _FEW * len(sound)
    }


def _traits(message: BusMessage) -> _Traits:
    """Each power of two that its length reaches, and its words, hashed so that no text is kept."""
    try:
        content = message.content
    except UnreadableMessageError:
        return frozenset()
    words = _WORD.findall(content, 0, _BYTES_READ)
    return frozenset((*range(len(content).bit_length()), *map(hash, words)))
