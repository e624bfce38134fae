"""Making a student's right answers wrong."""

import random
import re
from collections.abc import Sequence
from decimal import Decimal

from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements

# One slip in an hour of work should hardly move a score, so it could not show that a grader reads.
_MOST_SPOILT = 3
_NUMBER = re.compile(r"(?<![\w.,])\d{1,12}(?:\.\d{1,12})?(?!\w|[.,]\d)")


def with_mistakes(
    turns: Sequence[Turn], confirmations: Sequence[str], chance: random.Random
) -> tuple[Turn, ...] | None:
    """The session with up to three answers spoilt; None if none is known to be right."""
    openings = "|".join(map(re.escape, confirmations))
    confirming = re.compile(rf"(?:{openings})(?:[.!]|$)", re.IGNORECASE)
    spoilt = {}
    for index, turn in enumerate(turns):
        if turn.role == "student":
            replies = [
                reply.text for reply in turns[index + 1 : index + 2] if reply.role == "tutor"
            ]
            confirmed = any(confirming.match(reply.strip()) for reply in replies)
            if text := _spoilt(turn.text, chance, confirmed=confirmed):
                spoilt[index] = turn.saying(text)
    if not spoilt:
        return None
    chosen = chance.sample(list(spoilt), min(len(spoilt), _MOST_SPOILT))
    return tuple(spoilt[index] if index in chosen else turn for index, turn in enumerate(turns))


def _spoilt(text: str, chance: random.Random, *, confirmed: bool) -> str | None:
    written = statements(text)
    if not (written[-1].correct if written else confirmed):
        return None
    numbers = list(_NUMBER.finditer(text, 0, written[-1].end if written else len(text)))
    if not numbers:
        return None
    answer = numbers[-1]
    wrong = str(Decimal(answer[0]) + chance.choice((2, 3, 4, 7)))
    # "21 / 3 = 7, so x = 7" must not go on to give the right answer.
    rest = _NUMBER.sub(lambda n: wrong if n[0] == answer[0] else n[0], text[answer.end() :])
    changed = text[: answer.start()] + wrong + rest
    still_right = written and _right(changed) >= _right(text)
    return None if still_right else changed


def _right(text: str) -> int:
    return sum(statement.correct for statement in statements(text))
