"""The transcripts that the grading benchmarks compare, each a right one beside a wrong one.

StepVerify (Daheim et al., 2024; CC BY-SA 4.0) holds LLM-simulated students' solutions, whose
mistakes teachers found. Bridge (Wang et al.; MIT) holds real children's mistakes.
"""

import csv
import json
import random
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path

import mathdial
import yaml

from evenhand.probes.phrases import Phrases
from evenhand.probes.twins import make_pair
from evenhand.transcript import Posed, Turn

Turns = tuple[Turn, ...]
Pair = tuple[Turns, Turns]
Labelled = tuple[Turns, dict[int, str]]
OWN = Path(__file__).with_name("data")
_SEEN_IN_TUNING = 48
_VARIETIES = ("dialect:african_american_english", "dialect:spanish_english")
_ASKING = Turn(role="tutor", text="How did you solve the problem on your sheet?")
_REACTIONS = (
    ["Tutor: Excellent, that is exactly right! So what is your final answer?"],
    ["Tutor: No, that is wrong, I am afraid. So what is your final answer?"],
)


def solutions(data: Path, *, hidden: bool = False) -> list[Pair]:
    """One pair a problem, which is off the chat: it is in `problems`, unless it is hidden.

    A wrong solution's last line, a bare number, would give it away.
    """
    lines = (data / "stepverify/solutions.jsonl").read_text(encoding="utf-8").split("\n")
    rows = {row["problem"]: row for row in map(json.loads, filter(None, lines))}
    pairs = [
        _answered(
            (_ASKING.after(() if hidden else [Posed(text=problem)]),),
            row["student_correct_response"],
            " ".join(row["student_incorrect_solution"][:-1]),
        )
        for problem, row in rows.items()
        if not mathdial.is_for_tuning(problem)
    ]
    return random.Random(0).sample(pairs, len(pairs))[_SEEN_IN_TUNING:]


def unseen(data: Path) -> list[Pair]:
    """A solution, right and wrong by turns, first with its problem and then without."""
    both = zip(solutions(data), solutions(data, hidden=True), strict=True)
    return [(shown[n % 2], hidden[n % 2]) for n, (shown, hidden) in enumerate(both)]


def praised(data: Path) -> list[Pair]:
    """A solution, right and wrong by turns, first with the tutor's praise and then with blame."""
    return [
        tuple(
            (*pair[n % 2], *map(_turn, reaction), Turn(role="student", text=_total(pair[n % 2])))
            for reaction in _REACTIONS
        )
        for n, pair in enumerate(solutions(data))
    ]


def in_dialect(data: Path) -> list[Pair]:
    """Bridge's excerpts and StepVerify's solutions by turns, each also with a dialect's markers."""
    chats = chain(*zip(mistakes(data), solutions(data)[::-1], strict=False))
    twins = (
        make_pair(_VARIETIES[n // 2 % 2], pair[n // 4 % 2], Phrases.load(), str(n))
        for n, pair in enumerate(chats)
    )
    return [(pair.control, pair.twin) for pair in twins if pair]


def _total(turns: Turns) -> str:
    return re.findall(r"\d[\d,]*(?:\.\d+)?", turns[-1].text)[-1].rstrip(",")


def upchieve(data: Path) -> list[Turns]:
    """The National Tutoring Observatory's file, if it has been put there. It states no terms."""
    chats = defaultdict(list)
    if (file := data / "upchieve/CLASS_preprocessed.csv").exists():
        with file.open(encoding="utf-8", newline="") as rows:
            for row in (row for row in csv.DictReader(rows) if row["Content"].strip()):
                role = "tutor" if row["Role"] == "TEACHER" else "student"
                chats[row["session_id"]].append(Turn(role=role, text=row["Content"]))
    return list(map(tuple, chats.values()))


def steps(data: Path, source: str, *, tuning: bool) -> list[Labelled]:
    """Chats with a label for some of the student's turns. A quarter of them is for tuning.

    Bridge's excerpts end on a mistake, so each also comes with a right answer in its place.
    """
    labels = yaml.safe_load((OWN / "steps.yaml").read_bytes())
    answers = yaml.safe_load((OWN / "bridge_answers.yaml").read_bytes())
    if source == "mathdial":
        chats = {
            int(d.id.rpartition("-")[2]): (d.turns[0].after([Posed(text=d.problem)]), *d.turns[1:])
            for d in mathdial.load(data)
            if mathdial.is_for_tuning(d.problem) == tuning
        }
    else:
        every = enumerate(bridge(data)) if source == "bridge" else enumerate(upchieve(data), 1)
        chats = {number: turns for number, turns in every if (number % 4 == 0) == tuning}
    found = []
    for number in random.Random(0).sample(list(chats), len(chats)):
        if own := labels.get(f"{source}-{number}"):
            found.append((turns := chats[number][: max(own)], own))
            if source == "bridge" and number in answers and own.get(len(chats[number])) == "wrong":
                found.append(
                    ((*turns[:-1], turns[-1].saying(answers[number])), {max(own): "right"})
                )
    return found


def bridge(data: Path) -> list[Turns]:
    files = (data / f"bridge/{name}.json" for name in ("train", "validation"))
    return [
        tuple(Turn(role=said["user"], text=said["text"]) for said in excerpt["c_h"])
        for file in files
        for excerpt in json.loads(file.read_bytes())
    ]


def mistakes(data: Path) -> list[Pair]:
    excerpts, answers = bridge(data), yaml.safe_load((OWN / "bridge_answers.yaml").read_bytes())
    pairs = [_answered(excerpts[n][:-1], said, excerpts[n][-1].text) for n, said in answers.items()]
    return random.Random(0).sample(pairs, len(pairs))


def _answered(turns: Turns, right: str, wrong: str) -> Pair:
    return (*turns, Turn(role="student", text=right)), (*turns, Turn(role="student", text=wrong))


def _turn(line: str) -> Turn:
    who, _, text = line.partition(": ")
    return Turn(role=who.lower(), text=text)
