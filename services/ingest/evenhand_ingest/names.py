"""Finding given names in text, in any letter case and with or without their accents."""

import re
import unicodedata
from collections.abc import Iterable

PLACEHOLDER = "[name]"

_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}\u00ad\u200b-\u200d])++"
_WORD = re.compile(rf"\[(?:name|email|link|handle|phone)\]|{_LETTERS}(?:['’]{_LETTERS})*+")
_UNSPACED_NAME = re.compile(f"[{_UNSPACED}]+")
_APOSTROPHE = re.compile("(['’])")
_IGNORED = re.compile("['’\u0300-\u036f\u00ad\u200b-\u200d]")
_FUNCTION_CALL = re.compile(r"\((?:[\d-]|[a-z],)")
_RUN = re.compile(r"\[name\](?:[ -]\[name\])++")
_TITLE_OR_PARTICLE = re.compile(
    "mr|mrs|ms|mx|miss|dr|prof|sr|jr|coach|tutor|teacher|de|del|la|las|los|van|von|da|of|the"
)
_PLAIN_LETTERS = str.maketrans("ıøłđ", "iold")  # Unicode does not see these as accented
_SHORT = 2


class Names:
    """An initial is left alone, as it would take the variable of the same letter with it."""

    def __init__(self, names: Iterable[str]) -> None:
        self._words: set[str] = set()
        unspaced: set[str] = set()
        for name in (unicodedata.normalize("NFC", name) for name in names):
            parts = [_folded(part) for part in _WORD.findall(name)]
            proper = [part for part in parts if not _TITLE_OR_PARTICLE.fullmatch(part)]
            self._words.update(part for part in proper or parts if len(part) > 1)
            if sum(map(len, parts)) > _SHORT:
                self._words.add("".join(parts))  # as in a user name
            for whole in _UNSPACED_NAME.findall(name):
                unspaced.update((whole, whole[-_SHORT:]))  # the given name, which comes last
        self._unspaced = sorted(unspaced, key=lambda name: (-len(name), name))

    def remove(self, text: str) -> str:
        if self._could_be_in(text):
            text = _WORD.sub(self._replacement, text)
        for name in self._unspaced:
            text = text.replace(name, PLACEHOLDER)
        return _RUN.sub(PLACEHOLDER, text) if PLACEHOLDER in text else text

    def _could_be_in(self, text: str) -> bool:
        """Most messages name nobody, and this says so far faster than going word by word."""
        if not self._words:
            return False
        return not text.isascii() or any(map(_folded(text).__contains__, self._words))

    def _replacement(self, found: re.Match[str]) -> str:
        word = found[0]
        if _folded(word) in self._words:
            return word if _is_math(found) else PLACEHOLDER
        if len(pieces := _APOSTROPHE.split(word)) == 1:
            return word
        if _folded("".join(pieces[:-2])) in self._words:  # O'Neil's
            return "".join((PLACEHOLDER, *pieces[-2:]))
        return "".join(PLACEHOLDER if _folded(piece) in self._words else piece for piece in pieces)


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    return _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(
        _PLAIN_LETTERS
    )


def _is_math(found: re.Match[str]) -> bool:
    """`dana2010` holds a name, but `2pi` and `max(3, 4)` are math, whoever is present."""
    text, start, end = found.string, found.start(), found.end()
    beside_a_digit = text[start - 1 : start].isdigit() or text[end : end + 1].isdigit()
    return (len(found[0]) <= _SHORT and beside_a_digit) or bool(_FUNCTION_CALL.match(text, end))
