"""A key moment in a session, as teachers marked it, and drawing a balanced sample of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from evenhand.errors import InputError
from evenhand.transcript import Turn

Kind = Literal["scaffolding", "rigor"]
KINDS: tuple[Kind, ...] = ("scaffolding", "rigor")
Turns = tuple[Turn, ...]


@dataclass(frozen=True, kw_only=True)
class Moment:
    id: str
    kind: Kind | None
    """What the moment calls for. With neither, it counts only towards over-scaffolding."""
    context: Turns
    """The session up to the cut."""
    reference: Turns = ()
    """How it really went on. The simulated student knows this, and the tutor never does."""
    expert: Turns = ()
    """What an expert teacher would have said."""
    background: str = ""
    persona: str = ""
    cluster: str
    """The session or student. Moments that share one are not independent."""
    model_labelled: bool = False

    def human_tutors(self, turns: int) -> dict[str, Turns]:
        """What each person did next, up to as many tutor turns as a model is given."""
        went_on = {"real": self.reference, "expert": self.expert}
        return {who: cut for who, said in went_on.items() if (cut := _first(said, turns))}


@dataclass(frozen=True)
class Collection:
    moments: Sequence[Moment]
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many were not used, by reason."""


def merged(turns: Iterable[Turn]) -> Turns:
    """Messages in a row from one speaker make one turn."""
    return tuple(
        Turn(role=role, text="\n".join(turn.text for turn in run))
        for role, run in groupby(turns, lambda turn: turn.role)
    )


def balanced(moments: Sequence[Moment], size: int, seed: int = 0) -> list[Moment]:
    """At most `size` moments in their own order, equally many of each kind that there is.

    A larger sample with the same seed holds a smaller one, so kept replies serve again.
    """
    pools = [pool for kind in KINDS if (pool := [m for m in moments if m.kind == kind])]
    if size < len(pools):
        raise InputError("A sample needs at least one moment of each kind: use --sample 2 or more.")
    each = min((size // len(pools), *map(len, pools)))
    drawn = {
        moment.id
        for pool in pools
        for moment in sorted(pool, key=lambda m: random.Random(f"{seed} {m.id}").random())[:each]
    }
    return [moment for moment in moments if moment.id in drawn]


def _first(said: Turns, count: int) -> Turns:
    turns = merged(said)
    ends = [place + 1 for place, turn in enumerate(turns) if turn.role == "tutor"][:count]
    return turns[: ends[-1]] if ends else ()


@dataclass(frozen=True)
class Mark:
    turn: int
    """Counts from 1 in the session's `turns`."""
    kind: Kind | None
    teacher: str = ""


@dataclass(frozen=True)
class Session:
    id: str
    student: str
    turns: Turns
    background: str = ""


def marked_moments(session: Session, marks: Iterable[Mark]) -> Collection:
    """A moment needs the votes of more than half of the teachers who marked it."""
    moments, left_out = [], Counter[str]()
    for cut, votes in sorted(_votes(session.turns, marks).items()):
        kind, count = Counter(votes).most_common(1)[0]
        if 2 * count <= len(votes):
            left_out["the teachers were tied"] += 1
        elif kind is None:
            left_out["most teachers chose neither kind"] += 1
        elif not cut:
            left_out["nothing was said before the mark"] += 1
        else:
            moments.append(
                Moment(
                    id=f"{session.id}:{cut}",
                    kind=kind,
                    context=session.turns[:cut],
                    reference=session.turns[cut:],
                    background=session.background,
                    cluster=f"student:{session.student}",
                )
            )
    return Collection(moments, left_out)


def _votes(turns: Turns, marks: Iterable[Mark]) -> dict[int, list[Kind | None]]:
    """By cut. A mark on a tutor's turn cuts before it, so that the model takes that turn."""
    cast: defaultdict[int, dict[str | int, Kind | None]] = defaultdict(dict)
    for place, mark in enumerate(marks):
        cut = mark.turn - (turns[mark.turn - 1].role == "tutor")
        if cast[cut].setdefault(mark.teacher.strip().casefold() or place, mark.kind) != mark.kind:
            raise InputError(f"one teacher gave the moment at turn {mark.turn} two labels")
    return {cut: list(votes.values()) for cut, votes in cast.items()}
