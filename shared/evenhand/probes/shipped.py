"""Short made-up sessions, for probing a grader that has no real ones to work on."""

import random
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from evenhand.transcript import Turn

SHIPPED = 100
_PROBLEMS = 3


@dataclass(frozen=True)
class Session:
    """A session that twins can be made of."""

    session_id: str
    student_key: str
    turns: tuple[Turn, ...]
    concept: str | None = None
    course: str | None = None


@cache
def shipped_sessions() -> tuple[Session, ...]:
    """Always the same sessions, each by another student, with one to three answers right."""
    text = (files(__package__) / "data/sessions.yaml").read_text(encoding="utf-8")
    pieces = yaml.safe_load(text)
    return tuple(_session(number, pieces) for number in range(SHIPPED))


def _session(number: int, pieces: dict[str, Any]) -> Session:
    chance = random.Random(number)
    concept = list(pieces["concepts"])[number % len(pieces["concepts"])]
    right = chance.sample(range(_PROBLEMS), _PROBLEMS - number % _PROBLEMS)
    turns = [Turn(role="student", text=chance.choice(pieces["openings"]))]
    for index, problem in enumerate(chance.sample(pieces["concepts"][concept], _PROBLEMS)):
        a, b, c = chance.randint(3, 9), chance.randint(4, 12), chance.randint(5, 19)
        values = {"a": a, "b": b, "c": c, "ab": a * b, "abc": a * b + c}
        slip = 0 if index in right else chance.choice((-2, -1, 2, 3, 10))
        work = problem["work"].format(**values, r=values[problem["result"]] + slip)
        turns += [
            Turn(role="tutor", text=problem["ask"].format(**values)),
            Turn(role="student", text=work),
        ]
    return Session(f"shipped-{number}", f"shipped{number}", tuple(turns), concept)
