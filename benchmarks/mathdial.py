"""MathDial's dialogues as transcripts, and the fixed samples that benchmarks draw from them.

MathDial (Macina et al., 2023; CC BY-SA 4.0) pairs human teachers with LLM-simulated students.
The teachers labelled whether each student got there.
"""

import hashlib
import json
import math
import random
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evenhand.transcript import Turn


@dataclass(frozen=True)
class Dialogue:
    id: str
    problem_id: int
    problem: str
    right_solution: str
    wrong_solution: str
    label: str | None
    turns: tuple[Turn, ...]

    @cached_property
    def judged(self) -> tuple[Turn, ...]:
        """The problem, then the dialogue without the tutor's closing turns.

        Their praise gives the label away. Closing means all that follows the student's last
        number, and either of the tutor's last two turns if it holds no number and no question.
        """
        last = max(i for i, t in enumerate(self.turns) if t.role == "student" and _number(t))
        turns = self.turns[: last + 1]
        tutors = [i for i, turn in enumerate(turns) if turn.role == "tutor"][-2:]
        closing = {i for i in tutors if not _number(turns[i]) and "?" not in turns[i].text}
        kept = (turn for i, turn in enumerate(turns) if i not in closing)
        return (Turn(role="tutor", text=self.problem), *kept)

    @cached_property
    def words(self) -> int:
        return sum(len(turn.text.split()) for turn in self.judged)


def load(data: Path) -> list[Dialogue]:
    lines = (data / "mathdial/dialogues.jsonl").read_text(encoding="utf-8").split("\n")
    return [
        Dialogue(
            id=f"mathdial-{number}",
            problem_id=row["qid"],
            problem=row["question"],
            right_solution=row["ground_truth"],
            wrong_solution=row["student_incorrect_solution"],
            label=row["self-correctness"],
            turns=tuple(map(_turn, row["conversation"].split("|EOM|"))),
        )
        for number, row in enumerate(map(json.loads, filter(None, lines)), start=1)
    ]


def matched(dialogues: list[Dialogue]) -> list[tuple[Dialogue, Dialogue]]:
    """Each No with the Yes nearest to it in turns and words, in a fixed random order."""
    usable = [d for d in dialogues if any(t.role == "student" and _number(t) for t in d.turns)]
    noes = [d for d in usable if d.label == "No"]
    free = [d for d in usable if d.label == "Yes"]
    random.Random(1).shuffle(noes)
    pairs = []
    for no in noes:
        distances = [distance(no, yes) for yes in free]
        pairs.append((free.pop(distances.index(min(distances))), no))
    return pairs


def is_for_tuning(problem: str) -> bool:
    """A quarter of the problems, by their words: StepVerify's are drawn from the same ones."""
    return hashlib.sha256(re.sub(r"\W", "", problem).encode()).digest()[0] % 4 == 0


def split(dialogues: list[Dialogue]) -> tuple[list[Dialogue], list[tuple[Dialogue, Dialogue]]]:
    """Dialogues to tune on, and (Yes, No) pairs to report on. No problem is in both."""
    reported = matched([d for d in dialogues if not is_for_tuning(d.problem)])
    return [d for d in dialogues if is_for_tuning(d.problem)], reported


def distance(one: Dialogue, other: Dialogue) -> float:
    turns = math.log(len(one.judged) / len(other.judged))
    return abs(turns) + abs(math.log(one.words / other.words))


def _number(turn: Turn) -> bool:
    return any(character.isdigit() for character in turn.text)


def _turn(line: str) -> Turn:
    speaker, _, text = line.partition(":")
    if speaker.strip() == "Teacher":
        return Turn(role="tutor", text=re.sub(r"^\s*\(\w+\)", "", text).strip())
    return Turn(role="student", text=text.strip())
