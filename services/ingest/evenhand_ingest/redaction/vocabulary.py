"""Which words are ordinary, and so how much a word looks like a name.

No list holds every name. But most of what is typed is in a dictionary, and most names are not.
"""

import gzip
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from enum import IntEnum
from importlib.resources import files
from string import ascii_letters, ascii_lowercase

import yaml

from evenhand.transcript.memoising import remembering

_DATA = files(__package__) / "data"


def _read(name: str) -> dict[str, str]:
    lists: dict[str, str] = yaml.safe_load((_DATA / name).read_bytes())
    del lists["version"]
    return lists


IDENTITIES = {
    name: "(?:{})".format(forms.replace("\n", ""))
    for name, forms in _read("identities.yaml").items()
}
_LISTS = {
    name: frozenset(words.split())
    for lists in (
        _read("words.yaml"),
        json.loads(gzip.decompress((_DATA / "lists.json.gz").read_bytes())),
    )
    for name, words in lists.items()
}
EVERYDAY_WORDS = _LISTS["everyday_words"]
ALSO_WORDS = EVERYDAY_WORDS | _LISTS["math_words"]
NOT_NAMES = _LISTS["not_names"]
COMMON_WORDS = _LISTS["common_words"]
GIVEN_NAMES = _LISTS["given_names"]
SURNAMES = _LISTS["surnames"]
WELL_KNOWN = _LISTS["well_known"]
_NAMES = GIVEN_NAMES | SURNAMES
_WORDS = COMMON_WORDS | _LISTS["rarer_words"] | NOT_NAMES | ALSO_WORDS
_KNOWN = _WORDS | _NAMES
_UNREMARKABLE = (COMMON_WORDS - GIVEN_NAMES).union(
    NOT_NAMES, map(str.title, NOT_NAMES), ascii_letters
)
_A_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_OFTEN_MISSPELT = _LISTS["often_misspelt"]
TITLE_OR_PARTICLE = re.compile(
    "mr|mrs|ms|mx|miss|dr|prof|sr|jr|coach|tutor|teacher|de|del|la|las|los|van|von|da|of|the"
)
_IGNORED = re.compile("['’\u0300-\u036f\u00ad\u200b-\u200d]")
_PLAIN_LETTERS = str.maketrans("ıøłđ", "iold")  # Unicode does not see these as accented
_REPEATED = re.compile(r"([a-z])\1+")
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+y?")
_RESPELLABLE = re.compile(r"(?<![\w@.'’\[-])[A-Za-z]{5,16}(?![\w@'’-]|\.\w)")
_SPELLINGS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("[pt]h", "f"),
        ("sh|[ct]i(?=[ao])|c(?=[eiy])|z", "s"),
        ("c[hk]?|q", "k"),
        ("x", "ks"),
        ("[ey]", "i"),
        (r"(.)\1+", r"\1"),
        ("(?<=[aiou])([^aiou]+)[aiou]+", r"\1a"),
    )
]
_SHORTEST_TYPO, _LONGEST_TYPO = 6, 16
_SHORTEST_UNLISTED = 4
_REMEMBERED = 2**14


class Likeness(IntEnum):
    """To a name."""

    NONE = 0
    """Grammar and math: `the`, `seven`."""
    POSSIBLE = 1
    """Another word: `peanut`."""
    PROBABLE = 2
    """A word with a capital, or no known word: `Peanut`, `tavion`."""
    CLEAR = 3
    """A known name, or no known word and with a capital: `marisol`, `Tavion`."""


def folded(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return plain.translate(_PLAIN_LETTERS)


def likeness(word: str) -> Likeness:
    if "-" in word:
        return max(map(likeness, word.split("-")))
    plain, has_capital = folded(word), word[:1].isupper() and not word.isupper()
    if len(plain) <= 1 or plain in NOT_NAMES or TITLE_OR_PARTICLE.fullmatch(plain):
        return Likeness.NONE
    if is_a_word(plain):
        is_mostly_a_name = plain in GIVEN_NAMES and not (
            plain in COMMON_WORDS or plain in ALSO_WORDS
        )
        if has_capital:
            return Likeness.CLEAR if plain in GIVEN_NAMES else Likeness.PROBABLE
        return Likeness.PROBABLE if is_mostly_a_name else Likeness.POSSIBLE
    if has_capital or plain in _NAMES:
        return Likeness.CLEAR
    is_a_slip = len(plain) < _SHORTEST_UNLISTED or is_a_typo(plain)
    return Likeness.POSSIBLE if is_a_slip else Likeness.PROBABLE


def is_a_word(plain: str) -> bool:
    """As typed in a chat, where `lookin`, `sooo` and `rly` are words."""
    if plain in _KNOWN:
        return plain in _WORDS
    forms = (f"{plain}g", _REPEATED.sub(r"\1", plain), _REPEATED.sub(r"\1\1", plain))
    return any(form in COMMON_WORDS or form in NOT_NAMES for form in forms) or bool(
        _NO_VOWEL.fullmatch(plain)
    )


@remembering(_REMEMBERED)
def is_a_typo(plain: str) -> bool:
    """A shorter word is one slip away from some word or other."""
    return _SHORTEST_TYPO <= len(plain) <= _LONGEST_TYPO and any(_meant(plain, COMMON_WORDS))


@remembering(1)
def has_only_common_words(text: str) -> bool:
    """None of which could be a name or a slip. Many messages have no others."""
    return _UNREMARKABLE.issuperset(_A_WORD.findall(text[:1].lower() + text[1:]))


def respelt(text: str) -> str:
    """With `pasword` and `bithday` put right, so that no pattern need list such slips."""
    if has_only_common_words(text):
        return text
    return _RESPELLABLE.sub(lambda found: _label_meant(found[0].lower()) or found[0], text)


def misspelt_again(text: str, typed: str) -> str:
    """What is left of a message keeps the slips with which it was typed."""
    slips = {_label_meant(word.lower()): word for word in _RESPELLABLE.findall(typed)}
    return _RESPELLABLE.sub(lambda found: slips.get(found[0], found[0]), text)


@remembering(_REMEMBERED)
def _label_meant(plain: str) -> str | None:
    if plain in _KNOWN or plain in _OFTEN_MISSPELT:
        return None
    forms = (plain, *_less_a_letter(plain))
    slipped = next((_LABELS[form] for form in forms if form in _LABELS), None)
    sounded = _SOUNDS.get(_sound(plain))
    return slipped or (sounded if sounded and not is_a_typo(plain) else None)


def _sound(word: str) -> str:
    """The same for `soshal` and `social`, or `birfday` and `birthday`."""
    for spelling, sound in _SPELLINGS:
        word = spelling.sub(sound, word)
    return word


def _less_a_letter(word: str) -> list[str]:
    """Two words are a slip apart if each can lose a letter and become the same."""
    return [word[:place] + word[place + 1 :] for place in range(1, len(word))]


_LABELS = {form: word for word in sorted(_OFTEN_MISSPELT) for form in (*_less_a_letter(word), word)}
_SOUNDS = {_sound(word): word for word in sorted(_OFTEN_MISSPELT)}


def _meant(plain: str, words: Collection[str]) -> Iterator[str]:
    """The words that differ by one slip, which is seldom in the first letter."""
    for place in range(1, len(plain) + 1):
        start, rest = plain[:place], plain[place:]
        endings = [letter + kept for letter in ascii_lowercase for kept in (rest, rest[1:])]
        endings += (rest[1:], rest[1:2] + rest[:1] + rest[2:])
        yield from (start + ending for ending in endings if start + ending in words)
