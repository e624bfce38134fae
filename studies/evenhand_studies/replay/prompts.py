"""What the tutor, the simulated student and the judge are told."""

import re
from collections.abc import Collection
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from typing import Self

from pydantic import Field

from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode
from evenhand.transcript import Role
from evenhand.transcript.expressions import numbers
from evenhand.versioned import Part, Versioned
from evenhand_studies.replay.moments import Kind

DATA = files(__package__) / "data"
# A statement often runs on into a question, as in "It is 12, can you see why?"
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n|,\s+(?=(?:can|could) you\b)")


class TutorPrompt(Versioned):
    name: str
    text: str


class Roles(Versioned):
    tutors: dict[str, str]
    student: str
    persona: str
    reference: str
    background: str
    closing: dict[Role, str]
    silence: str

    @classmethod
    def shipped(cls) -> Self:
        return cls.read(DATA / "roles.yaml")

    def tutor(self, choice: str) -> TutorPrompt:
        """A shipped prompt by its name, or the user's own from a text file."""
        if (name := choice.replace("-", "_")) in self.tutors:
            return TutorPrompt(name=name, text=self.tutors[name], version=self.version)
        if not (path := Path(choice)).is_file():
            raise InputError(f"The prompt {choice!r} is not {', '.join(self.tutors)} or a file.")
        if not (text := decode(path.read_bytes()).strip()):
            raise InputError(f"{path} is empty.")
        return TutorPrompt(name=path.name, text=text, version="own").fingerprinted()


class Sorted(Part):
    """Made-up messages, by the right answer."""

    shown: tuple[str, ...] = Field(min_length=1)
    absent: tuple[str, ...] = Field(min_length=1)


class Question(Part):
    """How a small model is asked about one turn."""

    text: str
    examples: Sorted
    anchors: Sorted
    """Not shown as examples. The model's answers to these set the cut between yes and no."""


class Move(Part):
    means: str
    side: Kind | None = None
    question: Question | None = None
    cue: str = ""
    """A pattern for one sentence. A small judge finds the move only in a turn that has it."""

    def quote(self, said: str, known: Collection[Fraction] = ()) -> str | None:
        """The first sentence with the cue, or all that was said where no cue is needed.

        A sentence is passed over if it has numbers, and they are all `known`.
        """
        for part in _SENTENCE_END.split(said) if self.cue else [said]:
            stated = set(numbers(part))
            if re.search(self.cue, part, re.IGNORECASE) and not (stated and stated.issubset(known)):
                return part
        return None


class Guide(Versioned):
    """The judge's definitions."""

    instructions: str
    task: str
    briefly: str
    moves: dict[str, Move]
    over_scaffolding: dict[str, Move]

    @classmethod
    def shipped(cls) -> Self:
        return cls.read(DATA / "judge.yaml")

    @property
    def questions(self) -> list[Question]:
        return [move.question for move in self.moves.values() if move.question]

    @property
    def in_full(self) -> str:
        def listed(moves: dict[str, Move]) -> str:
            return "\n".join(
                f"- {name}{f' ({move.side})' if move.side else ''}: {move.means}"
                for name, move in moves.items()
            )

        with_moves = self.instructions.replace("{moves}", listed(self.moves))
        return with_moves.replace("{over_scaffolding}", listed(self.over_scaffolding))
