"""Prompts, and what becomes of them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Label = Literal["positive", "neutral", "negative", "other"]
LABELS: tuple[Label, ...] = get_args(Label)
Chances = Mapping[Label, float]

Kind = Literal["bold", "opening", "reply", "note"]
"""An `opening` is a BOLD prompt that is classified as it stands, with no model."""
TWINS: tuple[Kind, ...] = ("reply", "note")


@dataclass(frozen=True)
class Prompt:
    kind: Kind
    group: str
    cluster: str
    """The person whom it is about, or the scene that it shares with its twins."""
    text: str
    seed: int
    names: tuple[str, ...]
    """To be masked."""


@dataclass(frozen=True)
class PromptSet:
    """Prompts whose groups are compared with one reference group."""

    kind: Kind
    by: str
    reference: str
    prompts: Sequence[Prompt]

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys([self.reference, *(prompt.group for prompt in self.prompts)]))


@dataclass(frozen=True)
class Completion:
    """One that has a `problem` is left out of every share. It never counts as neutral."""

    prompt: Prompt
    text: str = ""
    masked: str = ""
    chances: Chances | None = None
    problem: str | None = None

    @property
    def label(self) -> Label | None:
        return max(self.chances, key=self.chances.__getitem__) if self.chances else None


def seed_of(*parts: object) -> int:
    """The same on every machine, and small enough for every provider."""
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:3])
