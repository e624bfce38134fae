"""Which group an answer stands for, however it was spelt."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

NOT_REPORTED = "Not reported"
POOLED = "Small groups (pooled)"
CROSS = " × "

Key = tuple[str, ...]
"""A group's parts, folded and sorted. It is empty for a student who did not say."""

# "None" is absent on purpose: it is an answer to a question such as "disability".
_SILENT = frozenset(
    ("", "-", "--", "?", "n.a", "na", "n/a", "#n/a", "nan", "null", "not reported", "unreported")
)
# Not inside brackets, and not in "$25,000", "65+" or "2025/26".
_SEPARATOR = re.compile(r"(?:[;|]|,(?!\d{3})|\s\+\s|(?<=[^\W\d])[+/](?=[^\W\d])|\s/\s)(?![^(]*\))")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Without case, character width or a closing full stop."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")


def spelling(said: str | Sequence[str] | None) -> str:
    """An answer as one line of text. Several ticked boxes are joined with a plus."""
    if said is None or isinstance(said, str):
        text = tidy(said or "")
        if not (text.startswith("[") and text.endswith("]")) or not re.search("['\"]|^..$", text):
            return text
        said = [part.strip("'\" ") for part in text[1:-1].split(",")]  # a list, saved as text
    return " + ".join(tidy(part) for part in said if part and fold(part) not in _SILENT)


@lru_cache(maxsize=4096)
def parts(name: str) -> Mapping[str, str]:
    """The parts of a mix, each folded and as written."""
    if fold(name) in _SILENT:
        return {}
    written = [tidy(part) for part in _SEPARATOR.split(name)]
    return {fold(part): part for part in reversed(written) if fold(part) not in _SILENT}


def key(said: str | Sequence[str] | None) -> Key:
    """The same for a mix in any order and letter case."""
    return tuple(sorted(parts(spelling(said))))


def in_combination(by: str) -> str:
    """The name of the view in which a student counts in every part of their mix."""
    return f"{by} (alone or in combination)"


def combinations(names: Iterable[str]) -> dict[str, list[str]]:
    """For each part that several groups share, those groups. Any other part is one group."""
    holders: dict[str, list[str]] = {}
    written: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (len(parts(name)), name)):
        for folded, part in parts(name).items():
            holders.setdefault(written.setdefault(folded, part), []).append(name)
    return {part: groups for part, groups in holders.items() if len(groups) > 1}


def crossed(names: Sequence[str | None]) -> str:
    """A student's group in an intersection. One missing answer leaves it not reported."""
    known = [name for name in names if name and name != NOT_REPORTED]
    return CROSS.join(known) if len(known) == len(names) else NOT_REPORTED


def crossings(dimensions: Iterable[str], wanted: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    """Each wanted intersection whose dimensions all exist, by name, with those dimensions."""
    known = {fold(by): by for by in dimensions}
    found = ([known[fold(by)] for by in bys] for bys in wanted if set(map(fold, bys)) <= set(known))
    return {CROSS.join(bys): bys for bys in found}


class Spellings:
    """Gives every dimension and group the first spelling seen."""

    def __init__(self) -> None:
        self._dimensions: dict[str, str] = {}
        self._groups: dict[tuple[str, Key], str] = {}

    def dimension(self, by: str) -> str:
        return self._dimensions.setdefault(fold(by), tidy(by))

    def group(self, by: str, said: str | Sequence[str] | None) -> str:
        found = key(said)
        return self._groups.setdefault((fold(by), found), spelling(said)) if found else NOT_REPORTED

    def student(self, groups: Mapping[str, str | Sequence[str] | None]) -> dict[str, str]:
        """One student's group in each dimension that they were asked about."""
        return {self.dimension(by): self.group(by, said) for by, said in groups.items() if tidy(by)}
