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
        return sum(_size(turn) for _, turn in self.numbered)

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
            smaller = _split(part.numbered, max(part.size * 2 // 3, _SMALLEST // 2))
            if part.size <= _SMALLEST or max(each.size for each in smaller) >= part.size:
                raise
            waiting += smaller[::-1]
    return found


def _size(turn: Turn) -> int:
    return len(turn.text) + _LABEL + sum(len(line) for p in turn.problems for line in p.lines)


def _split(numbered: Sequence[tuple[int, Turn]], limit: int) -> list[Part]:
    """An answer means little without its problem and its question, so those are read twice."""
    parts: list[list[tuple[int, Turn]]] = [[]]
    used, posed = 0, Turn(role="tutor", text="")
    for number, whole in numbered:
        for turn in _pieces(whole, limit - _LABEL):
            if used + _size(turn) <= limit or not parts[-1]:
                parts[-1].append((number, turn))
                used += _size(turn)
            else:
                asked = [last for last in parts[-1][-1:] if last[1].role == "tutor"]
                fits = Part(asked).size + _size(turn) <= limit
                opening = [*asked, (number, turn)] if fits else [(number, turn)]
                (at, first), rest = opening[0], opening[1:]
                if not first.problems and 2 * _size(posed) <= limit:
                    first = first.after(posed.problems)
                parts.append([(at, first), *rest])
                used = Part(parts[-1]).size
            posed = turn.saying("") if turn.problems else posed
    return [Part(part) for part in parts]


def _pieces(turn: Turn, limit: int) -> Iterator[Turn]:
    text, start = turn.text, 0
    while len(text) - start > limit:
        breaks = (text.rfind(mark, start + limit // 2, start + limit) for mark in (". ", " "))
        end = next((place + 1 for place in breaks if place >= 0), start + limit)
        yield turn.saying(text[start:end])
        turn, start = Turn(role=turn.role, text=""), end
    yield turn.saying(text[start:])
