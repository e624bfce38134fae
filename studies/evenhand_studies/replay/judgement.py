"""What the judge made of a tutor's turns, and checking its quotes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from evenhand.errors import UnreadableReplyError
from evenhand.transcript.quotes import locate
from evenhand_studies.replay.moments import Kind, Turns
from evenhand_studies.replay.prompts import Guide

Action = Literal["scaffolding", "rigor", "both", "neither"]
ACTIONS: tuple[Action, ...] = ("scaffolding", "rigor", "both", "neither")

OTHER = "other"


@dataclass(frozen=True)
class QuotedMove:
    move: str
    turn: int
    """Counts from 1 at the cut."""
    quote: str
    """As the tutor wrote it."""


@dataclass(frozen=True)
class TutorLabel:
    action: Action
    moves: tuple[QuotedMove, ...] = ()
    over_scaffolding: tuple[QuotedMove, ...] = ()
    struck: int = 0
    """Claims that were dropped because the tutor never wrote their quotes."""

    def does(self, kind: Kind) -> bool:
        return self.action in (kind, "both")


def action_of(sides: Collection[Kind | None]) -> Action:
    if "scaffolding" in sides:
        return "both" if "rigor" in sides else "scaffolding"
    return "rigor" if "rigor" in sides else "neither"


def _lowered(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class Claim(BaseModel):
    turn: int = 0
    quote: str
    move: Annotated[str, BeforeValidator(_lowered)] = OTHER


class Claims(BaseModel):
    """A judge's reply. Saying nothing of over-scaffolding is not saying that there was none."""

    moves: list[Claim] = []
    over_scaffolding: list[Claim]
    action: Annotated[Action, BeforeValidator(_lowered)]


def verified(claims: Claims, turns: Turns, before: int, guide: Guide) -> TutorLabel:
    """The claims whose quotes are in the tutor's `turns`, which the judge saw after `before` more.

    A label with only invented quotes behind it is unreadable: to drop an invented instance of
    over-scaffolding would clear the tutor on the word of a judge that did not clear it.
    """
    moves = _located(claims.moves, turns, before, guide.moves)
    excess = _located(claims.over_scaffolding, turns, before, guide.over_scaffolding)
    if (claims.over_scaffolding and not excess) or (claims.moves and not moves):
        raise UnreadableReplyError("the judge quoted words that the tutor did not write")
    struck = len(claims.moves) + len(claims.over_scaffolding) - len(moves) - len(excess)
    return TutorLabel(claims.action, _once(moves), _once(excess), struck)


def _located(
    claims: Iterable[Claim], turns: Turns, before: int, known: Collection[str]
) -> list[QuotedMove]:
    own = {number: turn.text for number, turn in enumerate(turns, 1) if turn.role == "tutor"}
    found = []
    for claim in claims:
        # Models miscount, so a true quote under the wrong number is moved to its turn.
        for number in (claim.turn - before, *own):
            if quote := locate(claim.quote, own.get(number, "")):
                found.append(
                    QuotedMove(claim.move if claim.move in known else OTHER, number, quote)
                )
                break
    return found


def _once(found: Sequence[QuotedMove]) -> tuple[QuotedMove, ...]:
    return tuple(dict.fromkeys(found))
