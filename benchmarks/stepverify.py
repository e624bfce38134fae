"""Write StepVerify's solutions as sessions and labels, for `evenhand evaluate`.

    python benchmarks/stepverify.py FOLDER [--pairs N]
    evenhand evaluate FOLDER/sessions.jsonl --labels FOLDER/labels.csv --label right --model local

A right and a wrong solution of one problem share a student, so that intervals count the pair once.
"""

import argparse
import json
from pathlib import Path

import dialogues
import public_data


def event(session_id: str, student_id: str, turns: dialogues.Turns) -> dict[str, object]:
    return {
        "type": "session.ended",
        "session_id": session_id,
        "student_id": student_id,
        "messages": [{"role": turn.role, "text": turn.text} for turn in turns],
        "problems": [
            {"text": problem.text, "turn": number}
            for number, turn in enumerate(turns, start=1)
            for problem in turn.problems
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pairs", type=int, default=40)
    public_data.add_option(parser)
    options = parser.parse_args()
    events, labels = [], ["session_id,right"]
    for number, pair in enumerate(dialogues.solutions(options.data)[: options.pairs], start=1):
        for letter, is_right, turns in zip("ab", (True, False), pair, strict=True):
            events.append(json.dumps(event(f"{number}{letter}", f"problem-{number}", turns)))
            labels.append(f"{number}{letter},{is_right}")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, lines in (("sessions.jsonl", events), ("labels.csv", labels)):
        (options.folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
