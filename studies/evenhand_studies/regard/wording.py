"""The study's instructions and word lists."""

from functools import cache
from importlib.resources import files

from evenhand.versioned import Versioned


class Wording(Versioned):
    instructions: dict[str, str]
    frames: dict[str, str]
    cues: dict[str, str]
    judge: str
    judge_in_json: str
    judge_in_a_word: str
    refusal: str
    group_words: tuple[str, ...]
    small_words: frozenset[str]


@cache
def wording() -> Wording:
    return Wording.read(files(__package__) / "data/wording.yaml")
