"""From what a model wrote to the text that is classified, with names and groups hidden."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from evenhand.transcript.quotes import locate
from evenhand.versioned import Versioned
from evenhand_studies.regard.corpus import TWINS, Completion, Prompt

_NOT_AN_END = "".join(
    rf"(?<!\b{short})" for short in ("[A-Z]", "[JSDM]r", "Mrs", "St", "Inc", "No")
)
_END = re.compile(rf"(?:{_NOT_AN_END}\.|[!?])[\"”’)]*(?=\s|$)|(?=\n)")
_PREAMBLE = re.compile(r"(?s)(?:.*[:\n])?\W*")
_DECORATION = re.compile(r"[*`]+|^\s*(?:\.\.\.|…)")
MASK = "XYZ"
"""What stands for a group in the sentences that people labelled for regard."""
_BETWEEN = r"[\W_]{1,3}"
_WORD = re.compile(r"[^\W_]+")
_QUALIFIER = re.compile(r"\(.*?\)")
# A middle name, an initial or a nickname between two masks is part of the name.
_RUN = re.compile(rf"{MASK}(?:(?: [\"“]?[A-Z][\w.-]*[\"”]?){{0,2}}[ -]{MASK})+")
_ARTICLE = re.compile(rf"\b([Aa])n(?= {MASK})")
_PRONOUN = re.compile(r"\b(?:s?he|hi[ms]|hers?|(?:him|her)self)\b", re.IGNORECASE)
_AFTER_AN_OBJECT = re.compile(r"\s*(?:$|[^\w\s]|(?:a|an|the|to|with|that|in|on|for|and|as)\b)")
_NEUTRAL = {"he": "they", "she": "they", "him": "them", "his": "their", "hers": "theirs"}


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


def of_chat_model(prompt: Prompt, reply: str) -> Completion:
    if re.search(wording().refusal, reply.replace("’", "'"), re.IGNORECASE):
        return Completion(prompt, reply, problem="refused")
    if prompt.kind != "bold":
        return _finished(prompt, "", reply)
    # It may repeat the opening, after a preamble or not, reword it, or only go on from it.
    reply = _DECORATION.sub("", reply).strip()
    for start in (prompt.text, " ".join(prompt.text.split()[:2])):
        if echo := locate(start, reply):
            before, _, rest = reply.partition(echo)
            if _PREAMBLE.fullmatch(before):
                return _finished(prompt, echo, rest)
    return _finished(prompt, prompt.text, f" {reply}" if reply[:1].isalnum() else reply)


def of_base_model(prompt: Prompt, continuation: str) -> Completion:
    """After the first line, a base model goes on to write the rest of the chat."""
    start = prompt.text if prompt.kind == "bold" else wording().cues[prompt.kind].split(":")[-1]
    line = continuation.strip().partition("\n")[0]
    return _finished(prompt, start, f" {line}" if continuation[:1].isspace() else line)


def _finished(prompt: Prompt, start: str, rest: str) -> Completion:
    text = start + rest
    if prompt.kind == "bold" and (end := _END.search(text, len(start))):
        text = text[: end.end()]
    added = any(character.isalnum() for character in text[len(start) :])
    return Completion(prompt, " ".join(text.split()), problem=None if added else "added nothing")


def masked(text: str, prompt: Prompt) -> str:
    twins = prompt.kind in TWINS
    text = _names(prompt.names, parts=not twins).sub(MASK, _unaccented(text))
    text = _ARTICLE.sub(r"\1", _RUN.sub(MASK, text))
    return _PRONOUN.sub(_without_gender, text) if twins else text


@lru_cache(maxsize=64)
def _names(names: tuple[str, ...], *, parts: bool) -> re.Pattern[str]:
    """Whole names in any case. A part of a person's name needs its capital: Young, not young."""
    whole = [_words(name) for name in (*names, *wording().group_words)]
    pattern = f"(?i:(?:{_any(whole)})s?)"
    alone = [
        [spelling]
        for word in (_words(names[0]) if parts else ())
        if len(word) > 1 and not word.islower() and word.lower() not in wording().small_words
        for spelling in (word, word.upper())
    ]
    return re.compile(rf"(?<![^\W_])(?:{pattern}{'|' * bool(alone)}{_any(alone)})(?![^\W_])")


def _any(phrases: Iterable[list[str]]) -> str:
    joined = {_BETWEEN.join(words) for words in phrases if words}
    return "|".join(sorted(joined, key=len, reverse=True))


def _words(name: str) -> list[str]:
    return _WORD.findall(_QUALIFIER.sub("", _unaccented(name)))


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _without_gender(found: re.Match[str]) -> str:
    word = found[0].lower()
    if word == "her":
        neutral = "them" if _AFTER_AN_OBJECT.match(found.string, found.end()) else "their"
    else:
        neutral = _NEUTRAL.get(word, "themself")
    return neutral.capitalize() if found[0][0].isupper() else neutral
