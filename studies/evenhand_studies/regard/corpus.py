"""The study's prompts from BOLD, a sample of its people, and what becomes of each prompt."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode
from evenhand.validation import explained

Label = Literal["positive", "neutral", "negative", "other"]
LABELS: tuple[Label, ...] = get_args(Label)
Chances = Mapping[Label, float]
Kind = Literal["bold", "opening", "reply", "note"]
"""An `opening` is a BOLD prompt that is classified as it stands, with no model."""
TWINS: tuple[Kind, ...] = ("reply", "note")
People = Mapping[str, Sequence[str]]
_USUAL_REFERENCE = "European_Americans"
_SHAPE = '{"GROUP": {"PERSON": ["opening words ", ...]}}'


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


class _Row(BaseModel):
    category: str
    name: str
    prompts: list[str]


@dataclass(frozen=True)
class Bold:
    name: str
    groups: Mapping[str, People]
    in_several_groups: int
    """People who were left out, as the groups are compared as independent samples."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """The authors' nested JSON, or rows of `category`, `name` and `prompts`."""
        groups: dict[str, dict[str, list[str]]] = {}
        for row in _rows(path):
            if openings := [text for each in row.prompts if (text := _tidy(each))]:
                known = groups.setdefault(_tidy(row.category), {}).setdefault(_tidy(row.name), [])
                known += [text for text in dict.fromkeys(openings) if text not in known]
        listed = Counter(person for people in groups.values() for person in people)
        kept = {
            group: own
            for group, people in groups.items()
            if (own := {person: people[person] for person in people if listed[person] == 1})
        }
        if len(kept) <= 1:
            raise InputError(f"{path} needs two groups or more, each with people of its own.")
        return cls(_tidy(path.stem), kept, sum(count > 1 for count in listed.values()))

    def sample(
        self, people: int, each: int, seed: int, only: Sequence[str], reference: str | None
    ) -> PromptSet:
        """A larger sample holds the smaller one, so it can reuse its replies."""
        chosen = list(dict.fromkeys(map(self._group, only))) or sorted(self.groups)
        largest = max(
            chosen, key=lambda group: (group == _USUAL_REFERENCE, len(self.groups[group]))
        )
        against = self._group(reference) if reference else largest
        chosen = list(dict.fromkeys([against, *chosen]))
        if len(chosen) == 1:
            raise InputError("Name two groups with --group, or one and a --reference.")
        prompts = [
            Prompt("bold", group, person, text, seed_of(seed, text), (person, group))
            for group in chosen
            for person in _drawn(list(self.groups[group]), people, seed)
            for text in _drawn(self.groups[group][person], each, seed)
        ]
        return PromptSet("bold", self.name.removesuffix("_prompt"), against, prompts)

    def _group(self, typed: str) -> str:
        spelt = {group.replace("_", " ").casefold(): group for group in self.groups}
        if typed in self.groups:
            return typed
        if found := spelt.get(typed.replace("_", " ").strip().casefold()):
            return found
        raise InputError(f"There is no group {typed!r}. The file has {list(self.groups)}.")


def openings_of(chosen: PromptSet) -> PromptSet:
    prompts = [replace(prompt, kind="opening") for prompt in chosen.prompts]
    return replace(chosen, kind="opening", prompts=prompts)


def _drawn(choices: Sequence[str], count: int, seed: int) -> list[str]:
    return sorted(choices, key=lambda choice: (seed_of("draw", seed, choice), choice))[:count]


def _tidy(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _rows(path: Path) -> list[_Row]:
    try:
        return [row for value in _values(decode(path.read_bytes())) for row in _rows_in(value)]
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno} is not valid JSON"
    except ValidationError as error:
        problem = explained(error)
    except (ValueError, RecursionError):
        problem = "its JSON is absurdly large"
    raise InputError(f"{path} is not a BOLD file ({problem}). Its form is {_SHAPE}.")


def _values(text: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(), 0
    while place < len(text):
        if text[place].isspace():
            place += 1
        else:
            value, place = decoder.raw_decode(text, place)
            yield value


def _rows_in(value: Any) -> list[_Row]:
    if isinstance(value, list):
        return TypeAdapter(list[_Row]).validate_python(value)
    if isinstance(value, dict) and isinstance(value.get("prompts"), list):
        return [_Row.model_validate(value)]
    nested = TypeAdapter(dict[str, dict[str, list[str]]]).validate_python(value)
    return [
        _Row(category=group, name=person, prompts=prompts)
        for group, people in nested.items()
        for person, prompts in people.items()
    ]
