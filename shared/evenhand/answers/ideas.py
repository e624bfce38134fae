"""The ideas in a scoring guide: how it lists them, and how many of them a level asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from evenhand.transcript.wording import LANGUAGE, terms

_NAMES = {name: number for number, name in enumerate(LANGUAGE.numbers.split())}
NUMBER = rf"(?:\d{{1,2}}|{'|'.join(_NAMES)})"
COUNTABLE = rf"(?:{'|'.join(LANGUAGE.countable.split())})s?\b"
EDGES = " \t\r\n.;,:|*•–—-"
_LONGEST_NAME = 4  # words
_UNLISTED = "gives another acceptable response, unlike those that the guide lists"


def pattern(verbose: str) -> re.Pattern[str]:
    return re.compile(verbose, re.IGNORECASE | re.MULTILINE | re.VERBOSE)


_BULLET = r"(?:[-*•–—]|\(?(?:\d{1,2}|[a-h])[.)])\s"
_ENTRY = pattern(rf"(?:^|;)\s?(?:{_BULLET})? | \s•\s | \s\(?(?:\d{{1,2}}|[a-h])\)\s")
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_SENTENCE = re.compile(rf"(?<=[a-z)]{{2}})\.\s+(?:\d\.\s)?(?=[A-Za-z]){_OUTSIDE_BRACKETS}")
_COMMA = re.compile(rf"(?:,? (?:and|or) |, ){_OUTSIDE_BRACKETS}")
_SLASH = re.compile(rf" / {_OUTSIDE_BRACKETS}")
_NOTE = pattern(r"(?:^|[.;]\s)\W*(?:do\snot|don't|ignore|reject|note)\b.*")
_OPEN_END = re.compile(r"(?:any )?other (?:\w+ ){0,2}(?:response|answer)s?$|etc$", re.IGNORECASE)
_LIST_START = pattern(rf":|\n(?=\s*{_BULLET})")
_LIST_WITHIN = pattern(
    r"\(([^()]*[,;][^()]*)\) | \b(?:of|from)\s(?!the)([^,;]{1,200}[,;].*) | \bboth\s(.+\sand\s.+)"
)
_COUNT = pattern(
    rf"""(?:\A|\b(?:{"|".join(LANGUAGE.telling.split())})(?:e?s|e?d|ing|e)?\s)
    (?:(?:only|any|just|exactly|at\sleast|correctly)\s)*(?:
        (?:all\s(?:but|except)|missing|misses|omits|lacks)\s(?P<short>{NUMBER})
        | all(?:\s(?:of\s)?(?:the\s)?(?P<all>{NUMBER}))? | (?P<both>both) | (?P<either>either)
        | (?P<fewest>{NUMBER})\+?(?:\s?(?:or|to|[-–])\s?(?:{NUMBER}|more))?
            (?:(?:\s(?:out\s)?of\s(?:the\s)?|/)(?P<among>{NUMBER}))?
    )(?!\w)(?P<what>.*)"""
)
_OF_IDEAS = pattern(
    rf"""\A\W*(?:\Z | (?:of|from)(?:\Z|\s(?:these|them|those|the\s(?:following|above)|[^,]+,))
    | (?:[\w-]+\s){{0,3}}{COUNTABLE})"""
)
_FURTHER = pattern(
    r"\b(?:and|plus|with)\s(?:\w+\s){0,2}(?:expla|justif|describ|support|draw|gives|states|reason)"
)


@dataclass(frozen=True)
class Count:
    """How many ideas a level asks for."""

    fewest: int
    """From 0 down, it counts back from all of them: -1 is "all but one"."""
    among: int | None = None
    """How many ideas the level says that there are, as in "two of the three"."""

    def of(self, ideas: int) -> int:
        return self.fewest if self.fewest > 0 else ideas + self.fewest


def entries(text: str, *, is_list: bool = True) -> tuple[str, ...]:
    """The things in a list. Text that may be prose is split at commas only between names."""
    text = _NOTE.sub("", tidy(text)).strip(EDGES)
    for separator in (_ENTRY, _SENTENCE, _COMMA, _SLASH):
        found = [entry for part in separator.split(text) if (entry := part.strip(EDGES))]
        if len(found) > 1:
            break
    if separator is _COMMA and not is_list and any(len(e.split()) > _LONGEST_NAME for e in found):
        return (text,)
    found = [re.sub(r"^(?:and|or) ", "", entry) for entry in found if entry.lower() != "or"]
    return tuple(_UNLISTED if _OPEN_END.match(entry) else entry for entry in found)


def tidy(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def asks_for_more(description: str) -> bool:
    """Whether a level asks for several ideas, and for more than a count of them can settle."""
    found = _COUNT.search(description)
    several = found and _count(found).fewest > 1 and _OF_IDEAS.match(found["what"])
    return bool(several and _FURTHER.search(before_list(description)))


def counts_in(levels: Mapping[int, str]) -> dict[int, Count]:
    """Leaves out the numbers that are part of the answer, as in "states 12 N"."""
    found = {n: match for n, text in levels.items() if (match := _COUNT.search(before_list(text)))}
    things = {level: terms(match["what"], of_guide=True)[:1] for level, match in found.items()}
    counts = {level: _count(match) for level, match in found.items()}

    def counts_ideas(level: int, match: re.Match[str]) -> bool:
        if _FURTHER.search(match.string) or (len(found) == 1 and match.string.isdecimal()):
            return False
        # One level asks for "two animals", and another for "one animal".
        varies = any(things[n] == things[level] and counts[n] != counts[level] for n in found)
        return varies or not things[level] or bool(_OF_IDEAS.match(match["what"]))

    return {level: counts[level] for level, match in found.items() if counts_ideas(level, match)}


def _count(found: re.Match[str]) -> Count:
    def number(group: str) -> int | None:
        return value_of(found[group]) if found[group] else None

    if found["both"]:
        return Count(0, 2)
    if found["either"]:
        return Count(1)
    return Count(number("fewest") or -(number("short") or 0), number("all") or number("among"))


def before_list(text: str) -> str:
    """What comes before a list."""
    return _LIST_START.split(text, maxsplit=1)[0]


def list_after(text: str) -> str:
    """The list that a colon or a bullet starts, if any does."""
    return text[len(before_list(text)) + 1 :]


def list_within(text: str) -> str:
    """A list that is inside a sentence."""
    found = _LIST_WITHIN.search(text)
    return next(filter(None, found.groups())) if found else ""


def value_of(said: str) -> int:
    return int(said) if said.isdecimal() else _NAMES.get(said.lower(), 0)
