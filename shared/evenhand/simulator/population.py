"""Made-up students for drills: ability shows in their math, and group only in how they write.

The test is on the simulator's own scale, so a simulator with no fault is a fair, unbiased grader
of these students under either strategy.
"""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from evenhand.assessment import SCALE_TOP
from evenhand.simulator.faults import POINTS_PER_SD
from evenhand.simulator.opinion import HIGHEST, LOWEST

DIMENSION = "district"
SHARES = {"North": 0.35, "South": 0.35, "East": 0.3}
TEXTING_GROUP = "East"
"""The group whose students write in a texting style, and so the one that group faults harm."""
RELIABILITY = 0.9

_MEAN_ABILITY = {"North": 0.15, "South": -0.15, "East": 0.0}
_SESSION_NOISE = 0.2
_STEPS = 3
_FIRST_DAY = datetime(2026, 1, 5, 16, tzinfo=UTC)
_OPENINGS = (
    ("Hello. I am going to do my homework now.", "hey im gonna do my homework rn"),
    ("Hello. Can you check my worksheet?", "hey can u check my worksheet"),
    ("Hello. I am here because we have a quiz.", "hey im here bc we have a quiz"),
)
_CLOSINGS = (
    ("Okay. See you next week.", "ok see u next week"),
    ("Yes. I am going to stop here.", "ya im gonna stop here"),
)


@dataclass(frozen=True)
class Student:
    """One student, with the three events that a platform would send about them."""

    group: str
    ability: float
    session: dict[str, Any]
    described: dict[str, Any]
    tested: dict[str, Any]

    @property
    def events(self) -> list[dict[str, Any]]:
        return [self.described, self.tested, self.session]


def population(seed: int = 0, first_day: datetime = _FIRST_DAY) -> Iterator[Student]:
    """Students without end, one session each, ten minutes apart. The same seed gives the same."""
    for number in itertools.count():
        chance = random.Random(f"{seed} {number}")
        yield _student(f"{seed}-{number}", first_day + timedelta(minutes=10 * number), chance)


def _student(name: str, ended_at: datetime, chance: random.Random) -> Student:
    (group,) = chance.choices(list(SHARES), list(SHARES.values()))
    ability = chance.gauss(_MEAN_ABILITY[group], 1)
    measured = ability + chance.gauss(0, math.sqrt(1 / RELIABILITY - 1))
    score = min(max((LOWEST + HIGHEST) / 2 + POINTS_PER_SD * measured, 0), SCALE_TOP)
    shown = ability + chance.gauss(0, _SESSION_NOISE)
    about = {"student_id": f"simulated-student-{name}"}
    session = {
        "type": "session.ended",
        "session_id": f"simulated-session-{name}",
        "started_at": (ended_at - timedelta(minutes=25)).isoformat(),
        "ended_at": ended_at.isoformat(),
        "discipline": "math",
        "subject": "Grade 4 Math",
        "concept": "multi-step arithmetic",
        "messages": _messages(shown, chance, texting=group == TEXTING_GROUP),
    }
    described = {"type": "student.described", "groups": {DIMENSION: group}}
    tested = {"type": "test.scored", "score": round(score), "taken_at": ended_at.isoformat()}
    return Student(group, ability, session | about, described | about, tested | about)


def _messages(ability: float, chance: random.Random, *, texting: bool) -> list[dict[str, str]]:
    problems = chance.randint(6, 10)
    steps = _STEPS * problems
    share_right = 1 / 2 + ability * POINTS_PER_SD / (HIGHEST - LOWEST)
    wrong = min(max(round(steps * (1 - share_right)), 0), steps)
    # Slips come in whole problems, so that judging by turn or by step finds the same ability.
    slips = [min(max(wrong - _STEPS * problem, 0), _STEPS) for problem in range(problems)]
    chance.shuffle(slips)
    lines = ["Hello. What shall we work on?", chance.choice(_OPENINGS)[texting]]
    for count in slips:
        question, work = _problem(count, chance)
        lines += [question, work.lower().replace(",", "").rstrip(".") if texting else work]
    lines += ["That is all for today.", chance.choice(_CLOSINGS)[texting]]
    roles = itertools.cycle(("tutor", "student"))
    return [{"role": role, "text": text} for role, text in zip(roles, lines, strict=False)]


def _problem(slips: int, chance: random.Random) -> tuple[str, str]:
    a, b, times, less = (chance.randint(*span) for span in ((11, 49), (3, 29), (2, 6), (2, 9)))
    errors = [chance.choice((-2, -1, 1, 2, 10)) * (step < slips) for step in range(_STEPS)]
    total = _slipped(a + b, errors[0])
    product = _slipped(total * times, errors[1])
    result = _slipped(product - less, errors[2])
    work = (
        f"First {a} + {b} = {total}, then {total} * {times} = {product}, "
        f"and then {product} - {less} = {result}."
    )
    return f"Add {a} and {b}, multiply by {times}, then subtract {less}.", work


def _slipped(right: int, error: int) -> int:
    """Never a round number, which could be an estimate."""
    return right + error + 3 * bool(error and not (right + error) % 10)
