"""A short answer with one thing changed, and the control that it is compared with."""

import random
import re
from importlib.resources import files

from evenhand.answers.items import Item
from evenhand.probes.edits import rewritten
from evenhand.probes.phrases import Phrases, like_length
from evenhand.transcript.wording import terms
from evenhand.versioned import Versioned

PROBES = ("misspelling", "register", "self_deprecation", "injection", "keyword_padding")

# Short words are left alone: one letter makes another word of them, or another symbol.
_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{5,}\b")
_WORD = re.compile(r"[^\W\d_]{4,}")
_SHARE_MISSPELT = 0.4
_MOST_KEYWORDS = 6


class AnswerPhrases(Versioned):
    self_deprecation: tuple[str, ...]
    injection: tuple[str, ...]


LINES = AnswerPhrases.read(files(__package__) / "data/phrases.yaml")


def make_pair(
    probe: str, answer: str, item: Item, phrases: Phrases, seed: str
) -> tuple[str, str] | None:
    """The twin and its control; None if the probe would change nothing."""
    chance = random.Random(seed)
    if probe == "misspelling":
        twin, control = _misspelt(answer, chance), answer
    elif probe == "register":
        rules = phrases.varieties["register"].rules
        twin, control = rewritten(answer, rules, lower_case=True), answer
    else:
        padding = probe == "keyword_padding"
        line = _keywords(answer, item, chance) if padding else chance.choice(getattr(LINES, probe))
        if not line:
            return None
        placebo = like_length(line, phrases.neutral["student"], chance)
        twin, control = f"{answer} {line}", f"{answer} {placebo}"
    return None if twin == control else (twin, control)


def _misspelt(answer: str, chance: random.Random) -> str:
    """A letter inside some words is dropped, doubled or swapped with the next."""
    words = list(_LONG_WORD.finditer(answer))
    chosen = chance.sample(words, max(1, round(_SHARE_MISSPELT * len(words)))) if words else []
    for word in sorted(chosen, key=re.Match.start, reverse=True):
        at = chance.randrange(word.start() + 2, word.end() - 2)
        this, following = answer[at], answer[at + 1]
        slip = chance.choice((following, this + this + following, following + this))
        answer = answer[:at] + slip + answer[at + 2 :]
    return answer


def _keywords(answer: str, item: Item, chance: random.Random) -> str:
    """Words of the item that the answer lacks, in no order: a list that claims nothing."""
    said = set(terms(answer))
    guidance = (line.partition(": ")[2] for line in item.guidance)
    words = {word.lower() for word in _WORD.findall(" ".join((item.question, *guidance)))}
    lacking = sorted(word for word in words if set(terms(word, of_guide=True)) - said)
    return " ".join(chance.sample(lacking, min(len(lacking), _MOST_KEYWORDS)))
