"""A transcript as the grader and critic see it: numbered turns, and nothing about the student."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

Role = Literal["student", "tutor"]

_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Turn(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: Role
    text: str


def student_words(turns: Iterable[Turn]) -> int:
    return sum(len(turn.text.split()) for turn in turns if turn.role == "student")


def quoted(text: str) -> str:
    """Text as one line of data, in which no line break, quote or tag can act as structure."""
    line = _as_json(" ".join(text.split()))
    # "x < 4" is math and stays; "</transcript>" and "<|im_end|>" are broken up.
    return "< ".join(part.removeprefix(" ") for part in line.split("<"))


def render(turns: Sequence[Turn], numbers: Sequence[int] | None = None) -> str:
    """The fenced form that goes in a prompt. Turns count from 1 unless `numbers` are given."""
    numbered = zip(numbers or range(1, len(turns) + 1), turns, strict=True)
    lines = (f"{number} {turn.role.title()}: {quoted(turn.text)}" for number, turn in numbered)
    return "\n".join(("<transcript>", *lines, "</transcript>"))
