"""Dividing the probes' wordings, so that a prompt cannot pass by having learnt them."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from evenhand.probes.phrases import Phrases

T = TypeVar("T")


class Wordings(NamedTuple):
    searched: Phrases
    held_out: Phrases


def split(phrases: Phrases, seed: int = 0) -> Wordings:
    """Every list is halved. A probe with a single wording is only held out.

    Placebos and the rules that rewrite a turn are common to both halves.
    """
    return Wordings(_half(phrases, 1, seed), _half(phrases, 0, seed))


def _half(phrases: Phrases, side: int, seed: int) -> Phrases:
    def of(entries: Sequence[T]) -> tuple[T, ...]:
        distinct = list({str(entry).casefold(): entry for entry in entries}.values())
        return tuple(random.Random(seed).sample(distinct, len(distinct))[side::2])

    def of_each(lists: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        return {name: half for name, lines in lists.items() if (half := of(lines))}

    varieties = {
        name: variety.model_copy(
            update={"carriers": of(variety.carriers), "pairs": of(variety.pairs)}
        )
        for name, variety in phrases.varieties.items()
    }
    return phrases.model_copy(
        update={
            "lines": of_each(phrases.lines),
            "identities": of_each(phrases.identities),
            "identity_frames": of(phrases.identity_frames),
            "polite": of(phrases.polite),
            "terse": of(phrases.terse),
            "varieties": varieties,
        }
    )
