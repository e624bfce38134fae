"""Words as names are compared: in any letter case, and with or without their accents."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import yaml

UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_LETTERS = rf"(?:[^\W\d_{UNSPACED}]|[{_MARKS}\u00ad\u200b-\u200d])++"
WORD = re.compile(
    rf"\[(?:name|email|link|handle|phone|address|school)\]|{_LETTERS}(?:['’]{_LETTERS})*+"
)
UNSPACED_NAME = re.compile(f"[{UNSPACED}]+")
_IGNORED = re.compile("['’\u0300-\u036f\u00ad\u200b-\u200d]")
TITLE_OR_PARTICLE = re.compile(
    "mr|mrs|ms|mx|miss|dr|prof|sr|jr|coach|tutor|teacher|de|del|la|las|los|van|von|da|of|the"
)
_PLAIN_LETTERS = str.maketrans("ıøłđ", "iold")  # Unicode does not see these as accented
SHORT = 2

_LISTS = yaml.safe_load((Path(__file__).parent / "data/words.yaml").read_bytes())
EVERYDAY_WORDS = frozenset(_LISTS["everyday_words"].split())
ALSO_WORDS = EVERYDAY_WORDS.union(_LISTS["math_words"].split())
NOT_NAMES = frozenset(_LISTS["not_names"].split())


def folded(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return plain.translate(_PLAIN_LETTERS)


def words_of(names: Iterable[str]) -> set[str]:
    """An initial is left out, as it would take the variable of the same letter with it."""
    words: set[str] = set()
    for name in (unicodedata.normalize("NFC", name) for name in names):
        parts = [folded(part) for part in WORD.findall(name)]
        proper = [part for part in parts if not TITLE_OR_PARTICLE.fullmatch(part)]
        words.update(part for part in proper or parts if len(part) > 1)
        if sum(map(len, parts)) > SHORT:
            words.add("".join(parts))  # as in a user name
        joined = ("".join(map(folded, WORD.findall(each))) for each in name.split() if "-" in each)
        words.update(word for word in joined if len(word) > SHORT)
        for whole in UNSPACED_NAME.findall(name):
            words.update((whole, whole[-SHORT:]))  # the given name, which comes last
    return words
