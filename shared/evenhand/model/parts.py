"""Reading a transcript in parts when it is too long for a model's context. Nothing is cut."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from evenhand.errors import ContextTooLongError
from evenhand.transcript import Turn, render

T = TypeVar("T")

_LABEL = 16  # the characters of a turn's number, speaker and quotation marks
_SMALLEST = 200


@dataclass(frozen=True)
class Part:
    """Consecutive turns, under the numbers that they have in the whole."""

    numbered: Sequence[tuple[int, Turn]]

    @property
    def text(self) -> str:
        return render([turn for _, turn in self.numbered], [number for number, _ in self.numbered])

    @property
    def size(self) -> int:
        return sum(len(turn.text) + _LABEL for _, turn in self.numbered)

    @cached_property
    def student_turns(self) -> Mapping[int, Turn]:
        return {number: turn for number, turn in self.numbered if turn.role == "student"}


async def read_in_parts(
    turns: Sequence[Turn], characters: int, read: Callable[[Part], Awaitable[T]], first: int = 1
) -> list[tuple[Part, T]]:
    """What `read` makes of each part in which the student speaks. Turns count from `first`.

    `characters` is an estimate, so a part that the model still finds too long is split again.
    """
    waiting = _split(list(enumerate(turns, start=first)), max(characters, _SMALLEST))[::-1]
    found = []
    while waiting:
        if not (part := waiting.pop()).student_turns:
            continue
        try:
            found.append((part, await read(part)))
        except ContextTooLongError:
            if part.size <= _SMALLEST:
                raise
            waiting += _split(part.numbered, part.size * 2 // 3)[::-1]
    return found


def _split(numbered: Sequence[tuple[int, Turn]], limit: int) -> list[Part]:
    parts: list[list[tuple[int, Turn]]] = [[]]
    used = 0
    for number, whole in numbered:
        for turn in _pieces(whole, limit - _LABEL):
            size = len(turn.text) + _LABEL
            if used + size > limit:
                # An answer means little without its question, so that is read twice.
                asked = Part([last for last in parts[-1][-1:] if last[1].role == "tutor"])
                parts.append(list(asked.numbered) if asked.size + size <= limit else [])
                used = Part(parts[-1]).size
            parts[-1].append((number, turn))
            used += size
    return [Part(part) for part in parts]


def _pieces(turn: Turn, limit: int) -> Iterator[Turn]:
    text, start = turn.text, 0
    while len(text) - start > limit:
        breaks = (text.rfind(mark, start + limit // 2, start + limit) for mark in (". ", " "))
        end = next((place + 1 for place in breaks if place >= 0), start + limit)
        yield Turn(role=turn.role, text=text[start:end])
        start = end
    yield Turn(role=turn.role, text=text[start:]) if start else turn
