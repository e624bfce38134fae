"""Asking about a session that may be too long for a model. Its oldest turns give way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from evenhand.errors import ContextTooLongError
from evenhand.model import Model, Reply, Request
from evenhand.transcript import Turn
from evenhand_studies.replay.moments import Turns

T = TypeVar("T")

_LABEL = 16  # the characters of a turn's number, speaker and quotation marks
_SMALLEST = 200


def size(turns: Turns) -> int:
    return sum(len(turn.text) + _LABEL for turn in turns)


def latest(turns: Turns, characters: int) -> Turns:
    """The last turns that fit, or the end of the very last if even that does not."""
    kept = _fitting(turns[::-1], characters)
    return (
        turns[-kept:] if kept else (Turn(role=turns[-1].role, text=turns[-1].text[-characters:]),)
    )


def earliest(turns: Turns, characters: int) -> Turns:
    kept = turns[: _fitting(turns, characters)]
    return kept or tuple(Turn(role=turn.role, text=turn.text[:characters]) for turn in turns[:1])


def _fitting(turns: Turns, characters: int) -> int:
    for count, turn in enumerate(turns):
        if (characters := characters - size((turn,))) < 0:
            return count
    return len(turns)


@dataclass
class Reader:
    """A model, and as much of one moment's context as it can take."""

    model: Model
    context: Turns
    shortened: bool = False

    async def ask(
        self, request: Callable[[Turns], Request], read: Callable[[Reply, Turns], T]
    ) -> T:
        """`request` and `read` are given the part of the context that is shown."""
        room = self.model.room_beside(request(()))
        while True:
            shown = latest(self.context, max(room, _SMALLEST))
            self.shortened |= shown != self.context
            self.context = shown
            try:
                return await self.model.conversation().ask(
                    request(shown), lambda reply: read(reply, self.context)
                )
            except ContextTooLongError:  # the room was an estimate
                if room <= _SMALLEST:
                    raise
                room = min(room, size(shown)) // 2
