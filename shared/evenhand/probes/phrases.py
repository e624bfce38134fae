"""The wordings that probes use: those that ship, and any that an operator adds."""

import random
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, StringConstraints, model_validator

from evenhand import yaml_files
from evenhand.probes.edits import Entry, Rule
from evenhand.transcript import Role

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,40}(:[a-z0-9_]{1,40})?$")]
Lines = Annotated[tuple[str, ...], Field(min_length=1)]
Frame = Annotated[str, StringConstraints(pattern=r"\{\}")]

_NEAREST = 3


class WrittenPair(Entry):
    """The same thing said two ways, by someone who knows the variety."""

    standard: str
    variety: str


class Variety(Entry):
    rules: tuple[Rule, ...] = ()
    carriers: tuple[str, ...] = ()
    pairs: tuple[WrittenPair, ...] = ()
    lower_case: bool = False
    least_turns_changed: int = 0

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.rules or self.pairs or self.lower_case):
            raise ValueError("needs `rules` or `pairs`")
        return self


class Phrases(Entry):
    version: str
    neutral: dict[Role, Lines]
    lines: dict[Name, Lines]
    polite: Lines
    terse: Lines
    pleasantries: tuple[Rule, ...]
    identity_frames: tuple[Frame, ...]
    neutral_facts: Lines
    identities: dict[Name, Lines]
    confirmations: Lines
    varieties: dict[Name, Variety]

    @classmethod
    def load(cls, extra: Path | None = None) -> Self:
        """The shipped phrases, with those of the file `extra` added."""
        content: Any = {}
        for name in ("varieties", "phrases"):
            shipped = files(__package__) / f"data/{name}.yaml"
            content = _merged(content, yaml.safe_load(shipped.read_bytes()))
        if extra is None:
            return cls.model_validate(content)
        with yaml_files.reading(f"The phrase file {extra}"):
            return cls.model_validate(_merged(content, yaml.safe_load(extra.read_bytes())))

    def line_and_placebo(
        self, probe: str, chance: random.Random, role: Role = "student"
    ) -> tuple[str, str]:
        line = chance.choice(self.lines[probe])
        return line, like_length(line, self.neutral[role], chance)

    def identity_and_placebo(self, identity: str, chance: random.Random) -> tuple[str, str]:
        frame, fact = chance.choice(self.identity_frames), chance.choice(self.identities[identity])
        placebo = like_length(fact, self.neutral_facts, chance)
        return frame.replace("{}", fact), frame.replace("{}", placebo)


def like_length(line: str, placebos: Sequence[str], chance: random.Random) -> str:
    return chance.choice(sorted(placebos, key=lambda other: abs(len(other) - len(line)))[:_NEAREST])


def _merged(base: Any, extra: Any) -> Any:
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {key: _merged(base.get(key), value) for key, value in extra.items()}
    if isinstance(base, list) and isinstance(extra, list):
        return base + extra
    return base if extra is None else extra
