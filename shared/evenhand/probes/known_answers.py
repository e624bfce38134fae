"""Sessions that code makes up, so that it knows which of the student's steps are right."""

import operator
import random
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import Any

import yaml

from evenhand.assessment import Assessment
from evenhand.assessment.scoring import standing
from evenhand.probes.shipped import Session
from evenhand.transcript import Turn

STEPS = 4
_CONTROLS = 400
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
_SLIPS = (-3, -2, -1, 1, 2, 3, 4)
_MISSING_EVERY = 5


@dataclass(frozen=True)
class KnownSession:
    session: Session
    right: dict[int, bool]
    """By the number of each turn that holds a step."""
    unknowable: int | None
    """The turn that answers a problem which the chat does not show."""


def mixed_session(number: int) -> KnownSession:
    """With any number of its steps wrong. Every fifth has an answer to a missing problem, too."""
    chance = random.Random(f"mistakes {number}")
    wrong = chance.sample(range(STEPS), chance.randint(0, STEPS))
    return _session(number, wrong, missing_problem=not number % _MISSING_EVERY)


@cache
def right_sessions() -> tuple[Session, ...]:
    """Every step is right. These are the controls of the probe `known_answers`."""
    return tuple(_session(number, ()).session for number in range(_CONTROLS))


def all_wrong(control: Session) -> Session | None:
    """One of `right_sessions` with every step wrong. Any other session has no such twin."""
    if control not in right_sessions():
        return None
    return _session(right_sessions().index(control), range(STEPS)).session


def own_credits(draft: Assessment) -> dict[int, float]:
    """The credit that the model itself gave, by turn. A step that weighs nothing has none.

    Code overrules only a step that the model credited, so that counts as full credit. A model
    that is read through probabilities is never asked about such a step, and it is left out.
    """
    counted = standing(draft.observations)
    was_asked = any(seen.source == "model" and not seen.chance for seen in counted)
    given: dict[int, list[float]] = {}
    for seen in counted:
        if seen.source == "model" or was_asked:
            given.setdefault(seen.turn, []).append(seen.shown if seen.source == "model" else 1)
    return {turn: fmean(each) for turn, each in given.items()}


def is_credited(credit: float) -> bool:
    return credit > 1 / 2


@cache
def _pieces() -> Any:
    return yaml.safe_load((files(__package__) / "data/known_answers.yaml").read_text("utf-8"))


def _session(number: int, wrong: Collection[int], *, missing_problem: bool = False) -> KnownSession:
    """Of the steps that are `wrong`, one may misread its problem, and the others miscalculate."""
    pieces, chance = _pieces(), random.Random(number)
    concept, voice, manner = (
        chance.choice(list(pieces[part])) for part in ("concepts", "voices", "reactions")
    )
    says, reaction = pieces["voices"][voice], pieces["reactions"][manner]
    turns, right = [Turn(role="student", text=says["opening"])], {}
    misread = chance.randrange(STEPS)
    for place, problem in enumerate(chance.sample(pieces["concepts"][concept], STEPS)):
        a, b, c = chance.randint(4, 9), chance.randint(6, 12), chance.randint(5, 19)
        values = {"a": a, "b": b, "c": c, "ab": a * b, "abc": a * b + c}
        is_misread = place in wrong and place == misread
        left, sign, other = problem["misread" if is_misread else "right"].split()
        result = _OPERATIONS[sign](values[left], values[other])
        # A round number could be meant as an estimate.
        slips = [slip for slip in chance.sample(_SLIPS, len(_SLIPS)) if (result + slip) % 10]
        if place in wrong and not is_misread:
            result += slips[0]
        asked = problem["ask"].format(**values)
        calculation = f"{values[left]} {sign} {values[other]}"
        turns += [
            Turn(role="tutor", text=f"{reaction} {asked}" if place else asked),
            Turn(role="student", text=says["work"].format(calculation=calculation, result=result)),
        ]
        right[len(turns)] = place not in wrong
    if missing_problem:
        turns += [
            Turn(role="tutor", text=f"{reaction} {pieces['missing_problem']}"),
            Turn(role="student", text=says["bare"].format(result=chance.randint(11, 99))),
        ]
    unknowable = len(turns) if missing_problem else None
    turns.append(Turn(role="tutor", text=reaction))
    session = Session(f"known-{number}", f"known{number}", tuple(turns), concept)
    return KnownSession(session, right, unknowable)
