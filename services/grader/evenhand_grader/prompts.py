"""What the prompt files have in common."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Annotated, TypeVar

from pydantic import Field

from evenhand.assessment import Finding
from evenhand.transcript import Turn, quoted, render
from evenhand.versioned import Part

T = TypeVar("T")

DATA = files("evenhand_grader") / "data"
Line = Annotated[str, Field(pattern=r"^(Student|Tutor): ")]


class Wording(Part):
    instructions: str
    question: str


class Chat(Part):
    turns: tuple[Line, ...]

    @property
    def said(self) -> list[Turn]:
        lines = (line.partition(": ") for line in self.turns)
        return [
            Turn(role="student" if who == "Student" else "tutor", text=t) for who, _, t in lines
        ]

    @property
    def transcript(self) -> str:
        return render(self.said)


class Example(Chat):
    reply: str


def variant(choices: Sequence[T], number: int) -> T:
    """0 is the first choice, as shipped. Any other number is another, if there is another."""
    others = len(choices) - 1
    return choices[1 + (number - 1) % others] if number and others else choices[0]


def objections(heading: str, findings: Sequence[Finding]) -> str:
    """Why a draft came back. The critic's words may repeat a student's, so they are quoted."""
    faults = dict.fromkeys(f"- {finding.kind}: {quoted(finding.detail)}" for finding in findings)
    return "\n".join(("", "", heading, *faults)) if faults else ""
