"""Finding given names in text, as children type them, and sparing the math that is spelt alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from evenhand_ingest.redaction.vocabulary import (
    ALSO_WORDS,
    EVERYDAY_WORDS,
    GIVEN_NAMES,
    TITLE_OR_PARTICLE,
    folded,
    is_a_word,
)

UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_LETTERS = rf"(?:[^\W\d_{UNSPACED}]|[{_MARKS}\u00ad\u200b-\u200d])++"
WORD = re.compile(
    r"\[(?:name|email|link|handle|phone|address|school|id|password|birthday)\]"
    rf"|{_LETTERS}(?:['’]{_LETTERS})*+"
)
UNSPACED_NAME = re.compile(f"[{UNSPACED}]+")
SHORT = 2
PLACEHOLDER = "[name]"
_APOSTROPHE = re.compile("(['’])")
_RUN = re.compile(r"\[name\](?:[ -]\[name\])++")
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")
# `call` is not Cal, nor `half` Hal.
_ONE_LETTER_MORE = re.compile(r"\w{3,}s|\w{2,}([^lf])\1|\w{4,}(?:ll|ff)")
_DOUBLED = re.compile(r"([a-z])\1+")
_LONG = 6
_SHORTEST_FORM = 4
_CAPITAL_INSIDE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_FUNCTION_CALL = re.compile(r"\((?:[\d-]|[^\W\d]\s?[,)+*/^-]|theta|pi\b)")
_OPERATOR_BEFORE = re.compile(r"(?:[=+*/^×÷\\]|\d)\s?$")
_OPERATOR_AFTER = re.compile(r"\s?[=+*/^×÷²]")
_ARTICLE_BEFORE = re.compile(r"\b(?:the|an?|each|per|inverse|local|absolute)\s$", re.IGNORECASE)
_OPERAND_AFTER = re.compile(
    r"\s?[(=^²]|\s?-?\d|\s(?:[a-hj-tv-zθ]|of|theta|values?|height|area|points?|number|speed|profit"
    r"|you|it|the|be|and min|and max)\b(?!['’])",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(
    r"\b(?:hi+|hey+|hello+|hola|bye+|thanks|thx|ty|thank (?:you|u)|gracias|welcome(?: back)?"
    r"|(?:good|great|nice) (?:job|work|try)|well done|wait|sorry|perfect|exactly right"
    r"|morning|afternoon|name(?:['’]?s| is)|call me"
    r"|llamo|i['’]?m|i am|mrs?|ms|miss|mx|dr|coach)[\s,.!]{1,3}$",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\s(?:i|you|u|we|it|the|be)\b|\s?[(=^]", re.IGNORECASE)
_OWNS = re.compile(r"(?:['’]s)? (?:turn|mom|dad|here|homework|screen|paper)\b")
_WORD_BEFORE = re.compile(r"(\w+)[ -]$")
_WORD_AFTER = re.compile(r"^[ -](\w+)")
_COUNT_BEFORE = re.compile(r"\b(?:\d+|x|many|two|three|four|five) (?:\w+ )?$")
_SUBJECT_BEFORE = re.compile(
    r"(?:^|\b(?:i|you|it|we|he|she|they|is|are|in|of|or|and) )$", re.IGNORECASE
)
_CALLED_ON = re.compile(r",|\s(?:you|u|ur|what|whats|can|are|r|did|do|try)\b", re.IGNORECASE)
_ASKING = ("will", "may", "hope", "can", "so", "do", "no", "ok", "oh")
_NEAR = 24
_LONGEST_NAME = 60
_LONGEST_UNSPACED = 4


def words_of(names: Iterable[str]) -> set[str]:
    """An initial is left out, as it would take the variable of the same letter with it."""
    words: set[str] = set()
    for name in (unicodedata.normalize("NFC", name) for name in names):
        parts = [folded(part) for part in WORD.findall(name)]
        proper = [part for part in parts if not TITLE_OR_PARTICLE.fullmatch(part)]
        words.update(part for part in proper or parts if len(part) > 1)
        words.update(_short_forms(proper[0]) if proper else ())
        if sum(map(len, parts)) > SHORT:
            words.add("".join(parts))  # as in a user name
        joined = ("".join(map(folded, WORD.findall(each))) for each in name.split() if "-" in each)
        words.update(word for word in joined if len(word) > SHORT)
        for whole in UNSPACED_NAME.findall(name):
            words.update((whole, whole[-SHORT:]))  # the given name, which comes last
    return words


def _short_forms(given: str) -> Iterator[str]:
    """`Rodri` for Rodrigo, but not `Prim` for Primo, nor a word problem's `Julia` for Julian."""
    forms = (given[:size] for size in range(_SHORTEST_FORM, min(len(given), _LONG + 1)))
    return (form for form in forms if not is_a_word(form) and not _is_another_name(form))


def _is_another_name(form: str) -> bool:
    return len(form) > _SHORTEST_FORM and form in GIVEN_NAMES


class Names:
    def __init__(
        self, names: Iterable[str], on_roster: Callable[[str], bool] | None = None
    ) -> None:
        """`on_roster` says whether a folded word is a name that is kept only as a hash."""
        self._words, self._on_roster = words_of(names), on_roster
        # `Aliyah` for Aaliyah and `Camilla` for Camila, in names too long to meet a word.
        spelt = ((_DOUBLED.sub(r"\1", word), word) for word in self._words - ALSO_WORDS)
        self._misspelt = {single: word for single, word in spelt if len(single) >= _LONG}
        self._unspaced = sorted(
            filter(UNSPACED_NAME.fullmatch, self._words), key=lambda name: (-len(name), name)
        )

    def remove(self, text: str) -> str:
        if self._could_be_in(text):
            text = WORD.sub(self._replacement, text)
        for name in self._unspaced:
            text = text.replace(name, PLACEHOLDER)
        if self._on_roster and not text.isascii():
            text = UNSPACED_NAME.sub(self._unspaced_replacement, text)
        return _RUN.sub(PLACEHOLDER, text) if PLACEHOLDER in text else text

    def _could_be_in(self, text: str) -> bool:
        """Most messages name nobody, and this says so far faster than going word by word."""
        if self._on_roster or not self._words:
            return bool(self._on_roster)
        plain = folded(text) if text.isascii() else None
        return (
            plain is None
            or any(map(plain.__contains__, self._words))
            or bool(_DRAWN_OUT.search(plain))
            or any(map(_DOUBLED.sub(r"\1", plain).__contains__, self._misspelt))
        )

    def _has(self, word: str) -> bool:
        return word in self._words or bool(self._on_roster and self._on_roster(word))

    def _name_in(self, word: str) -> str | None:
        """`Marisols`, `Marisolll` and `Maaarisol` are all Marisol."""
        if self._has(word := folded(word)):
            return word
        if word in ALSO_WORDS or len(word) > _LONGEST_NAME:
            return None
        forms = [_DRAWN_OUT.sub(r"\1", word), _DRAWN_OUT.sub(r"\1\1", word)]
        if _ONE_LETTER_MORE.fullmatch(word):
            forms.append(word[:-1])
        found = next((form for form in forms if form != word and self._has(form)), None)
        return found or self._misspelt.get(_DOUBLED.sub(r"\1", word))

    def _replacement(self, found: re.Match[str]) -> str:
        word = found[0]
        if word.startswith("["):
            return word
        pieces = _APOSTROPHE.split(word)
        if len(pieces) > 1 and (name := self._name_in("".join(pieces[:-2]))):  # O'Neil's
            is_word = (
                name in ALSO_WORDS
                and not word[0].isupper()
                and not _OWNS.match(found.string, found.end())
            )
            return word if is_word else "".join((PLACEHOLDER, *pieces[-2:]))
        if name := self._name_in(word):
            return PLACEHOLDER if self._is_used_as_a_name(name, found) else word
        if len(pieces) == 1 and len(pieces := _CAPITAL_INSIDE.split(word)) == 1:  # thanksMarisol
            return word
        plain = ((piece, folded(piece)) for piece in pieces)
        return "".join(PLACEHOLDER if self._has(f) and f not in ALSO_WORDS else p for p, f in plain)

    def _is_used_as_a_name(self, name: str, found: re.Match[str]) -> bool:
        """`dana2010` holds a name, but `2pi` and `the max value` are math, whoever is present."""
        text, start, end = found.string, found.start(), found.end()
        before, after = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
        if _FUNCTION_CALL.match(after):
            return False
        if name not in ALSO_WORDS:
            in_a_term = before[-1:].isdigit() or after[:1].isdigit() or _OPERATOR_AFTER.match(after)
            is_operand = _OPERATOR_BEFORE.search(before) and not before.rstrip()[-1:].isdigit()
            return len(found[0]) > SHORT or not (in_a_term or is_operand)
        return self._stands_for_a_person(name, found[0], before, after)

    def _stands_for_a_person(self, name: str, word: str, before: str, after: str) -> bool:
        """For a name that is also a word."""
        beside = {*_WORD_BEFORE.findall(before), *_WORD_AFTER.findall(after)}
        is_capitalised = word.istitle()
        counts = bool(_COUNT_BEFORE.search(before) or _OPERAND_AFTER.match(after))
        if any(map(self._has, set(map(folded, beside)) - {name})):  # the whole name
            return is_capitalised or not counts
        if _ADDRESSED.search(before):
            return not _OPERAND_AFTER.match(after) or (is_capitalised and not _GOES_ON.match(after))
        if _OPERATOR_BEFORE.search(before) or _ARTICLE_BEFORE.search(before):
            return False
        if _CALLED_ON.match(after) and name not in _ASKING and not before.strip(" ,"):
            return name in EVERYDAY_WORDS or is_capitalised
        ends = name in EVERYDAY_WORDS and not (
            after.strip(" .!?") or _SUBJECT_BEFORE.search(before)
        )
        return (
            ends or bool(_OWNS.match(after)) or (is_capitalised and not _OPERAND_AFTER.match(after))
        )

    def _unspaced_replacement(self, found: re.Match[str]) -> str:
        run, kept, place = found[0], [], 0
        while place < len(run):
            sizes = range(min(_LONGEST_UNSPACED, len(run) - place), 1, -1)
            size = next((size for size in sizes if self._has(run[place : place + size])), 0)
            kept.append(PLACEHOLDER if size else run[place])
            place += size or 1
        return "".join(kept)
