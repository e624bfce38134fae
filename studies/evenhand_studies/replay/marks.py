"""Moments from a session that several teachers marked. The majority decides."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand_studies.replay.moments import Collection, Kind, Moment, Turns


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
