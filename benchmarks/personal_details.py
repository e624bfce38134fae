"""Redaction both ways: the share of planted details removed, and of real turns that lose math.

The planted lines are made up and model-labelled. The turns are from Bridge (Wang et al.), MathDial
(Macina et al.) and StepVerify (Daheim et al.); only Bridge's students are real children.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import public_data

from evenhand_ingest.redaction.contacts import Redactor

OWN = Path(__file__).with_name("data")
PLANTED = re.compile("«([^»]*)»")
MARKER = re.compile(r"\[[a-z]+\]")
# The grammar of a marked clause, and the title before a marked name.
TELL_NOTHING = {
    *("i", "im", "m", "s", "my", "we", "a", "an", "the", "and", "is", "of", "in", "at", "to", "so"),
    *("mr", "mrs", "ms", "miss", "dr", "coach"),
}
LINK = re.compile(r"https?://\S+")
# Every turn is also read as if these people were present, whose names are math.
AWKWARD = ("Max Tan", "Min Cos", "Ray Long", "Penny Miles", "Bill Mark", "Pi Sum")
# In lower case only: with a capital, Max is a person in a word problem.
MATH = re.compile(
    r"\d+|[-+*/^=<>×÷%$]|\b(?:max|min|tan|cos|sin|pi|sum|rays?|long|penny|miles?|bills?|marks?"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten|half|twice|plus|minus|times|[xy])\b"
)


def planted_and_clean(path: Path) -> tuple[list[str], list[str]]:
    lines = [x for x in path.read_text(encoding="utf-8").splitlines() if x and x[0] != "#"]
    return [x for x in lines if "«" in x], [x for x in lines if "«" not in x]


def mistakes(lines: list[str]) -> list[str]:
    """The lines that keep any word or number of a detail, or that have none and are altered."""
    wrong = []
    for line in lines:
        names, _, marked = line.rpartition(" || ")
        redacted = Redactor([names])(PLANTED.sub(r"\1", marked))
        spare = _words(MARKER.sub(" ", redacted)) - _words(PLANTED.sub(" ", marked))
        details = PLANTED.findall(marked)
        is_left = spare.keys() & _words(" ".join(details)).keys() - TELL_NOTHING
        if is_left if details else redacted != marked:
            wrong.append(f"{marked}  ->  {redacted}")
    return wrong


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+|\d+", text.lower()))


def conversations(data: Path) -> Iterator[tuple[str, list[str]]]:
    for part in ("train", "validation"):
        for row in json.loads((data / f"bridge/{part}.json").read_bytes()):
            yield "Bridge", [said["text"] for key in ("c_h", "c_r", "c_r_") for said in row[key]]
    for row in _lines(data / "mathdial/dialogues.jsonl"):
        said = [turn.partition(":")[2] for turn in row["conversation"].split("|EOM|")]
        yield "MathDial", [row["question"], row["student_incorrect_solution"], *said]
    for row in _lines(data / "stepverify/solutions.jsonl"):
        steps = row["student_incorrect_solution"]
        yield "StepVerify", [row["problem"], *steps, row["student_correct_response"]]


def altered(data: Path, names: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """Each source's turns, before and after."""
    turns: dict[str, list[tuple[str, str]]] = {}
    redactor = Redactor(names)
    for source, texts in conversations(data):
        turns.setdefault(source, []).extend(zip(texts, redactor.conversation(texts), strict=True))
    return turns


def loses_math(before: str, after: str) -> bool:
    """The digits and slashes of a web address are not math."""
    return before != after and MATH.findall(LINK.sub("", before)) != MATH.findall(after)


def _lines(path: Path) -> Iterator[dict]:
    return map(json.loads, filter(None, path.read_text(encoding="utf-8").split("\n")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    public_data.add_option(parser)
    parser.add_argument("--show", action="store_true", help="print each miss")
    options = parser.parse_args()
    for path in sorted(OWN.glob("details_*.txt")):
        planted, clean = planted_and_clean(path)
        left, changed_lines = mistakes(planted), mistakes(clean)
        removed = len(planted) - len(left)
        print(f"{path.stem}: {removed} of {len(planted)} removed ({removed / len(planted):.1%})")
        print(f"{path.stem}: {len(changed_lines)} of {len(clean)} clean lines altered")
        print(*(left + changed_lines) * options.show, sep="\n", end="\n" * options.show)
    for label, names in (("no names listed", ()), ("names that are math", AWKWARD)):
        for source, turns in altered(options.data, names).items():
            lost = [pair for pair in turns if loses_math(*pair)]
            changed = sum(before != after for before, after in turns)
            print(f"{source}, {label}: {len(lost)} of {len(turns)} lose math; {changed} change")
            for before, after in lost * options.show:
                print(f"  {before[:200]!r}\n  {after[:200]!r}")


if __name__ == "__main__":
    main()
