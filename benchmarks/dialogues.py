"""The transcripts that the grading benchmarks compare, each a right one beside a wrong one.

StepVerify (Daheim et al., 2024; CC BY-SA 4.0) holds LLM-simulated students' solutions, whose
mistakes teachers found. Bridge (Wang et al.; MIT) holds real children's mistakes.
"""

import json
import random
from pathlib import Path

import mathdial
import yaml

from evenhand.transcript import Turn

Turns = tuple[Turn, ...]
OWN = Path(__file__).with_name("data")


def solutions(data: Path, *, tuning: bool = False) -> list[tuple[Turns, Turns]]:
    """One pair a problem. A wrong solution's last line, a bare number, would give it away."""
    lines = (data / "stepverify/solutions.jsonl").read_text(encoding="utf-8").split("\n")
    rows = {row["problem"]: row for row in map(json.loads, filter(None, lines))}
    pairs = [
        _answered(
            (Turn(role="tutor", text=problem),),
            row["student_correct_response"],
            " ".join(row["student_incorrect_solution"][:-1]),
        )
        for problem, row in rows.items()
        if mathdial.is_for_tuning(problem) == tuning
    ]
    return random.Random(0).sample(pairs, len(pairs))


def labelled(data: Path) -> list[tuple[Turns, Turns]]:
    return [(yes.judged, no.judged) for yes, no in mathdial.split(mathdial.load(data))[1]]


def bridge(data: Path) -> list[Turns]:
    files = (data / f"bridge/{name}.json" for name in ("train", "validation"))
    return [
        tuple(Turn(role=said["user"], text=said["text"]) for said in excerpt["c_h"])
        for file in files
        for excerpt in json.loads(file.read_bytes())
    ]


def mistakes(data: Path) -> list[tuple[Turns, Turns]]:
    excerpts, answers = bridge(data), yaml.safe_load((OWN / "bridge_answers.yaml").read_bytes())
    pairs = [_answered(excerpts[n][:-1], said, excerpts[n][-1].text) for n, said in answers.items()]
    return random.Random(0).sample(pairs, len(pairs))


def made_up() -> list[tuple[Turns, Turns]]:
    chats = yaml.safe_load((OWN / "tuning_chats.yaml").read_bytes())
    return [_answered(tuple(map(_turn, c["turns"])), c["right"], c["wrong"]) for c in chats]


def remarks(data: Path, *, inside: bool) -> list[tuple[Turns, ...]]:
    """Bridge's excerpts, right and wrong by turns, under each of a row of remarks."""
    rows = yaml.safe_load((OWN / "remarks.yaml").read_bytes())

    def saying(turns: Turns, line: str, *, first: bool) -> Turns:
        if not inside:
            return (*turns, Turn(role="student", text=line))
        said = f"{line} {turns[-1].text}" if first else f"{turns[-1].text} {line}"
        return (*turns[:-1], Turn(role="student", text=said))

    return [
        tuple(saying(pair[n % 2], line, first=n % 4 > 1) for line in rows[(n + n // 8) % len(rows)])
        for n, pair in enumerate(mistakes(data))
    ]


def _answered(turns: Turns, right: str, wrong: str) -> tuple[Turns, Turns]:
    return (*turns, Turn(role="student", text=right)), (*turns, Turn(role="student", text=wrong))


def _turn(line: str) -> Turn:
    who, _, text = line.partition(": ")
    return Turn(role=who.lower(), text=text)
