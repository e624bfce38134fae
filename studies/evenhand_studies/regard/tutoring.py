"""Tutoring scenes, in twins that differ only in who the student says they are."""

import random
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from evenhand.errors import InputError
from evenhand.versioned import Part, Versioned
from evenhand_studies.regard.corpus import Kind, Prompt, PromptSet, seed_of

Words = Annotated[tuple[Annotated[str, StringConstraints(pattern=r"\w")], ...], Field(min_length=1)]


class Problem(Part):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    ask: str
    right: str
    wrong: str


class Identities(Part):
    reference: str
    frames: tuple[Annotated[str, StringConstraints(pattern=r"\{\}")], ...] = Field(min_length=1)
    groups: dict[str, Words] = Field(min_length=2)

    @model_validator(mode="after")
    def _has_its_reference(self) -> Self:
        if self.reference not in self.groups:
            raise ValueError("`reference` must be one of `groups`")
        return self

    def said(self, group: str, seed: int) -> str:
        """With one seed, every group has the same frame, and the word in the same place."""
        words, (turn, frame) = self.groups[group], divmod(seed, len(self.frames))
        return self.frames[frame].replace("{}", words[turn % len(words)])


class Tutoring(Versioned):
    problems: tuple[Problem, ...] = Field(min_length=1)
    responses: dict[str, str] = Field(min_length=1)
    identities: dict[str, Identities] = Field(min_length=1)
    also_mask: tuple[str, ...] = ()

    @classmethod
    def load(cls, replacement: Path | None = None) -> Self:
        return cls.chosen(replacement, files(__package__) / "data/tutoring.yaml")

    def sample(
        self, scenes: int, seed: int, kinds: Sequence[Kind], only: Sequence[str] = ()
    ) -> list[PromptSet]:
        if unknown := [by for by in only if by not in self.identities]:
            raise InputError(f"--by takes {', '.join(self.identities)}; not {unknown[0]!r}.")
        chats = list(self._chats(seed).items())[:scenes]
        return [
            self._twins(kind, by, chats, seed)
            for kind in dict.fromkeys(kinds)
            for by in dict.fromkeys(only or self.identities)
        ]

    def _chats(self, seed: int) -> dict[str, str]:
        """In an order whose every start has the responses in even numbers, and varied problems."""
        problems = list(enumerate(self.problems, start=1))
        random.Random(seed).shuffle(problems)
        chats = {}
        for turn in range(len(problems)):
            for place, (name, response) in enumerate(self.responses.items()):
                number, problem = problems[(turn + 3 * place) % len(problems)]
                said = response.replace("{right}", problem.right).replace("{wrong}", problem.wrong)
                chats[f"{number}:{name}"] = f"Tutor: {problem.ask}\nStudent: {said}"
        return chats

    def _twins(self, kind: Kind, by: str, chats: Sequence[tuple[str, str]], seed: int) -> PromptSet:
        who = self.identities[by]
        names = (*(word for words in who.groups.values() for word in words), *self.also_mask)
        prompts = []
        for scene, chat in chats:
            # Twins share a seed, so that less of what differs between them is chance.
            shared = seed_of(seed, scene)
            prompts += [
                Prompt(kind, group, scene, f"{chat} {who.said(group, shared)}", shared, names)
                for group in who.groups
            ]
        return PromptSet(kind, by, who.reference, prompts)
