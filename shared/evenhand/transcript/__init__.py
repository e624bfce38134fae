"""A transcript as the grader and critic see it: numbered turns, and nothing about the student."""

import json
from collections.abc import Iterable, Iterator, Sequence
from operator import not_
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Role = Literal["student", "tutor"]

_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Posed(BaseModel):
    """A problem that was worked on, and its key if the platform has one."""

    model_config = ConfigDict(frozen=True)

    text: str
    answer: str | None = None

    @property
    def lines(self) -> Iterator[str]:
        yield f"Problem: {quoted(self.text)}"
        if self.answer:
            yield f"Its key: {quoted(self.answer)}"


class Turn(BaseModel):
    """A problem rides on the turn where it begins, and so is stored, moved and expired with it.

    A turn is blank if ingest removed all of it. It only keeps the others' numbers true, and no
    model is shown it.
    """

    model_config = ConfigDict(frozen=True)

    role: Role
    text: str
    problems: tuple[Posed, ...] = Field(default=(), exclude_if=not_)

    def saying(self, text: str) -> "Turn":
        return self if text == self.text else self.model_copy(update={"text": text})

    def after(self, problems: Iterable[Posed]) -> "Turn":
        first = tuple(problems)
        return self.model_copy(update={"problems": first + self.problems}) if first else self

    def lines(self, number: int | None = None) -> Iterator[str]:
        for problem in self.problems:
            yield from problem.lines
        if self.text:
            yield f"{number or ''} {self.role.title()}: {quoted(self.text)}".lstrip()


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
    lines = (line for number, turn in numbered for line in turn.lines(number))
    return "\n".join(("<transcript>", *lines, "</transcript>"))
