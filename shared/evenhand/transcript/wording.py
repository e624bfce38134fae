"""Comparing an answer's words and numbers with a criterion's, in a way that forgives spelling."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from importlib.resources import files

from evenhand.transcript.quotes import visible
from evenhand.versioned import Versioned

NOT = "not"
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ations?|at(?:e[sd]?|ing)|ions?|ing|ie[sd]|e[sd]|ly|(?<!s)s|e|y)$"
)
_ASIDE = re.compile(r"\([^()]{0,200}\)|\[[^\[\]]{0,200}\]")
_OTHER_NAME = re.compile(r"\b([^\W\d_]+) ?\((?:or )?([^\W\d_]+)\)")
_SHORTEST_MISSPELT = 4
_LIKENESS = 0.8
_ECHO_WEIGHT = 0.4
_LIST = re.compile(r"\b(?:[^\W\d_]+ *, +){1,12}[^\W\d_]+ *,? +and +[^\W\d_]+ *(?:$|[.,;])")
_COUNTED = re.compile(r"\b(\d+) +([^\W\d_]+)")
_FEWEST_LISTED = 3
_MOSTLY = 0.7


class Language(Versioned):
    stop: str
    guide: str
    quality: str
    countable: str
    telling: str
    negations: str
    numbers: str
    instructions: tuple[str, ...]


LANGUAGE = Language.read(files(__package__) / "data/language.yaml")

_STOP = frozenset(LANGUAGE.stop.split())
_GUIDE = frozenset(LANGUAGE.guide.split())
_SPELLED = {word: str(number) for number, word in enumerate(LANGUAGE.numbers.split())}
_SPELLED |= dict.fromkeys(LANGUAGE.negations.split(), NOT)


def terms(text: str, *, of_guide: bool = False) -> list[str]:
    """Content words as stems, numbers as digits, and every negation as one term."""
    plain = unicodedata.normalize("NFKC", visible(text)).replace("'", "").replace("’", "")
    found = []
    for match in _WORD.finditer(_THOUSANDS.sub("", plain)):
        word = match[0].casefold()
        is_label = match[0] == "A" and not match.string[match.end() :][:2].strip().isalpha()
        if (word in _STOP and not is_label) or (of_guide and word in _GUIDE):
            continue
        found.append(_SPELLED.get(word) or _ENDING.sub("", word.replace("ph", "f")))
    return found


def is_holistic(text: str) -> bool:
    """Whether a guide's text says how good an answer is, and hardly what it holds."""
    said, quality = terms(text, of_guide=True), set(terms(LANGUAGE.quality))
    return sum(term in quality for term in said) >= _MOSTLY * len(said)


def is_number(term: str) -> bool:
    return term[0].isdigit()


def without_asides(text: str) -> str:
    return _ASIDE.sub(" ", text)


def essentials(text: str) -> list[str]:
    """What a criterion asks for. What it puts in brackets is optional."""
    return terms(without_asides(text), of_guide=True) or terms(text)


@functools.lru_cache(maxsize=50_000)
def _alike(one: str, other: str) -> bool:
    if one[0] != other[0] or is_number(one) or min(len(one), len(other)) < _SHORTEST_MISSPELT:
        return False
    return SequenceMatcher(None, one, other).ratio() >= _LIKENESS


class Vocabulary:
    """An item's words: those of its question, and the other names that its criteria give.

    "sodium (Na)" anywhere in the criteria makes the two names one term.
    """

    def __init__(self, question: str, criteria: Sequence[str]) -> None:
        self._names: dict[str, str] = {}
        for text in criteria:
            for name, other in _OTHER_NAME.findall(text):
                self._names |= dict(zip(terms(other), terms(name), strict=False))
        self.asked = frozenset(self._named(terms(question)))
        self.expected = frozenset(self._named(t for text in criteria for t in terms(text)))

    def wanted(self, criterion: str) -> list[str]:
        return self._named(essentials(criterion))

    def said(self, text: str) -> list[str]:
        """The text's terms, with a near miss of one of the item's read as that term."""
        return [self._meant(term) for term in self._named(terms(text))]

    def overlap(self, criterion: str, text: str) -> float:
        """The share of the criterion's terms in the text; those from the question count less."""
        said = set(self.said(text))
        weights = {t: _ECHO_WEIGHT if t in self.asked else 1.0 for t in self.wanted(criterion)}
        return sum(w for t, w in weights.items() if t in said) / (sum(weights.values()) or 1)

    def is_on_topic(self, text: str) -> bool:
        """A bare number or negation does not show what a sentence is about."""
        named = (t for t in self.said(text) if t != NOT and not is_number(t))
        return any(term in self.expected or term in self.asked for term in named)

    def _named(self, found: Iterable[str]) -> list[str]:
        return [self._names.get(term, term) for term in found]

    def _meant(self, term: str) -> str:
        if term in self.expected or term in self.asked:
            return term
        return min((known for known in self.expected if _alike(term, known)), default=term)


def lacks_specifics(criterion: str, text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text leaves out a listed name, or gives the criterion's numbers wrong."""
    said, stated = vocabulary.said(text), without_asides(criterion)
    for listed in _LIST.findall(stated):
        names = vocabulary.said(listed)
        if len(names) >= _FEWEST_LISTED and not set(names) <= set(said):
            return True
    counts = {
        name: number for number, word in _COUNTED.findall(stated) for name in vocabulary.said(word)
    }
    if len(counts) > 1:
        return not _counted_alike(counts, said)
    # "One" is as often a pronoun as a number.
    numbers = {t for t in vocabulary.wanted(criterion) if is_number(t) and t != "1"}
    new = numbers - vocabulary.asked
    return bool(new) and not new & set(said)


def _counted_alike(counts: dict[str, str], said: Sequence[str]) -> bool:
    """Whether each thing has its own number: before it, after it, or in a list of like order."""
    kept = [term for term in said if term in counts or is_number(term)]
    names = list(dict.fromkeys(term for term in kept if term in counts))
    numbers = [term for term in kept if is_number(term)]
    neighbours = set(zip(kept, kept[1:], strict=False))  # noqa: RUF007
    wanted = [counts[name] for name in names]
    in_order = len(names) == len(counts) and any(
        numbers[start : start + len(wanted)] == wanted for start in range(len(numbers))
    )
    return (
        in_order
        or all((number, name) in neighbours for name, number in counts.items())
        or all((name, number) in neighbours for name, number in counts.items())
    )
