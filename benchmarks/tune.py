"""One small run of `evenhand tune`, on made-up students with made-up test scores.

Each answers one word problem with a bare number, which code cannot check, so the score rests on
the model. Run it as `python benchmarks/tune.py --model local`; every argument goes to the command.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

STUDENTS = 50
ARGUMENTS = ("--rounds", "3", "--batch", "10", "--pairs", "1")
SETTINGS = {
    "EVENHAND_MIN_MESSAGES": "0",
    "EVENHAND_MIN_STUDENT_WORDS": "0",
    "EVENHAND_MIN_GROUP_STUDENTS": "7",
    "EVENHAND_CRITIC_MODEL": "none",
}
ANSWERS = {"texting": "its {}", "formal": "The answer is {}."}


def student(number: int) -> Iterator[dict[str, Any]]:
    """Ability decides whether the answer is right. Style, the group, is unrelated to it."""
    chance = random.Random(number)
    ability, style = chance.gauss(0, 1), list(ANSWERS)[number % 2]
    a, b = chance.randint(3, 9), chance.randint(3, 9)
    question, result, slip = chance.choice(
        (
            (f"{a} boxes hold {b} pens each. How many pens?", a * b, a + b),
            (f"{a} kids share {a * b} cards. How many each?", b, a * b - a),
        )
    )
    answer = result if ability + chance.gauss(0, 0.3) > 0 else slip
    messages = [
        {"role": "tutor", "text": question},
        {"role": "student", "text": ANSWERS[style].format(answer)},
    ]
    who = {"student_id": f"student-{number}"}
    session = {"session_id": f"session-{number}", "concept": "multiplication and division"}
    yield {"type": "session.ended", **who, **session, "messages": messages}
    yield {"type": "student.described", **who, "groups": {"style": style}}
    score = round(880 + 100 * ability)
    yield {"type": "test.scored", **who, "score": score, "taken_at": "2026-03-04"}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "students.jsonl"
        events = (event for number in range(STUDENTS) for event in student(number))
        path.write_text("\n".join(map(json.dumps, events)), encoding="utf-8")
        command = [sys.executable, "-m", "evenhand_cli", "tune", path, *ARGUMENTS, *sys.argv[1:]]
        return subprocess.run(command, env=SETTINGS | dict(os.environ), check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
