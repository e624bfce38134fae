"""Sessions as columns, with every group named once, however it was spelt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.stats.sequences import Floats

NOT_REPORTED = "Not reported"
POOLED = "Small groups (pooled)"
CROSS = " × "
Key = tuple[str, ...]
"""A group's parts, folded and sorted. It is empty for a student who did not say."""
# "None" is absent on purpose: it is an answer to a question such as "disability".
_SILENT = frozenset(
    ("", "-", "--", "?", "n.a", "na", "n/a", "#n/a", "nan", "null", "not reported", "unreported")
)
# These make a list. The others may be part of one answer, as in "Hispanic/Latino".
_LISTING = re.compile(r"(?:[;|]|\s\+\s)(?![^(]*\))")
# Not inside brackets, and not in "$25,000", "65+" or "2025/26".
_DOUBTFUL = re.compile(r"(,(?!\d{3})|(?<=[^\W\d])[+/](?=[^\W\d])|\s/\s)(?![^(]*\))")
_DENIAL = re.compile(r"\s*(?:not?|non|neither)\b", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"^(\d+)\.00?$")
_MOST_PIECES = 4
"""In one answer, such as "Hispanic, Latino, or Spanish origin"."""
Codes = NDArray[np.int64]


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Without case, character width, a closing full stop, or the zero of `7.0`."""
    folded = tidy(unicodedata.normalize("NFKC", text)).casefold().removesuffix(".")
    return _WHOLE_NUMBER.sub(r"\1", folded)


def spelling(said: str | Sequence[str] | None) -> str:
    """An answer as one line of text. Several ticked boxes are joined with a plus."""
    if said is None or isinstance(said, str):
        text = tidy(said or "")
        if not (text.startswith("[") and text.endswith("]")) or not re.search("['\"]|^..$", text):
            return text
        said = [part.strip("'\" ") for part in text[1:-1].split(",")]  # a list, saved as text
    return " + ".join(tidy(part) for part in said if part and fold(part) not in _SILENT)


def _runs(answer: str) -> dict[tuple[int, int], str]:
    """Each stretch of an answer that could be an answer itself, by its first and last piece."""
    cut = _DOUBTFUL.split(answer)  # a piece, a separator, a piece, and so on
    pieces: list[str] = cut[:1]
    for separator, piece in zip(cut[1::2], cut[2::2], strict=True):
        # In "Not Hispanic/Latino" the denial covers both words, and "White, not Hispanic" is one.
        if _DENIAL.match(pieces[-1]) or _DENIAL.match(piece):
            pieces[-1] += separator + piece
        else:
            pieces += [separator, piece]
    count = len(pieces[::2])
    return {
        (first, last): tidy("".join(pieces[2 * first : 2 * last + 1]))
        for first in range(count)
        for last in range(first, min(first + _MOST_PIECES, count))
    }


def _answers(name: str) -> list[str]:
    return [tidy(answer) for answer in _LISTING.split(name) if fold(answer) not in _SILENT]


@lru_cache(maxsize=4096)
def parts(name: str) -> Mapping[str, str]:
    """All that may be a part of this group, folded and as written. `combinations` says which is."""
    written = [part for answer in _answers(name) for part in (answer, *_runs(answer).values())]
    return {fold(part): part for part in reversed(written) if fold(part) not in _SILENT}


def key(said: str | Sequence[str] | None) -> Key:
    """The same for a mix in any order and letter case."""
    return _key(spelling(said))


@lru_cache(maxsize=4096)
def _key(name: str) -> Key:
    pieces = (piece for answer in _answers(name) for piece in _DOUBTFUL.split(answer)[::2])
    return tuple(sorted(set(map(fold, pieces)) - _SILENT))


def in_combination(by: str) -> str:
    """The name of the view in which a student counts in every part of their mix."""
    return f"{by} (alone or in combination)"


def combinations(names: Iterable[str]) -> dict[str, list[str]]:
    """For each part that several groups share, those groups. Any other part is one group."""
    answers = {name: _answers(name) for name in names}
    mixes = _mixes({answer for own in answers.values() for answer in own})
    split = {name: [p for a in own for p in mixes.get(a, [a])] for name, own in answers.items()}
    holders: dict[str, list[str]] = {}
    written: dict[Key, str] = {}
    for name in sorted(split, key=lambda name: (len(split[name]), name)):
        for own, part in {key(part): part for part in reversed(split[name])}.items():
            holders.setdefault(written.setdefault(own, part), []).append(name)
    return {part: groups for part, groups in holders.items() if len(groups) > 1}


def _mixes(answers: set[str]) -> dict[str, list[str]]:
    """The answers that the others show to be mixes, with their parts.

    `Black/White` is a mix where `Black` and `White` are answers too. That shows what a slash means
    here, so `Black/Hmong` is then a mix even if nobody is Hmong alone.
    """
    known = set(map(key, answers))
    cuts = {
        answer: _cut(answer, known - {key(answer)})
        for answer in answers
        if _DOUBTFUL.search(answer)
    }
    cuts = {answer: cut for answer, cut in cuts.items() if len(cut) > 1}
    is_sure = {answer: all(key(part) in known for part in cut) for answer, cut in cuts.items()}
    listing = {mark for answer in cuts if is_sure[answer] for mark in _marks(answer, cuts[answer])}
    return {answer: cut for answer, cut in cuts.items() if _marks(answer, cut) <= listing}


def _cut(answer: str, known: set[Key]) -> list[str]:
    """Into the known answers that it holds, and whatever stands between them."""
    runs = _runs(answer)
    count = max(last for _, last in runs) + 1
    # The best cut of the first so many pieces: the fewest left unknown, then the most answers.
    best: list[tuple[int, int, int, list[str]]] = [(0, 0, 0, [])]
    for last in range(count):
        ways = []
        for first in range(max(0, last + 1 - _MOST_PIECES), last + 1):
            unknown, others, answers, cut = best[first]
            run = runs[first, last]
            if key(run) in known:
                ways.append((unknown, others, answers - 1, [*cut, run]))
            else:
                ways.append((unknown + last + 1 - first, others + 1, answers, [*cut, run]))
        best.append(min(ways))
    return best[-1][-1] if best[-1][2] else [answer]


def _marks(answer: str, cut: Sequence[str]) -> set[str]:
    """The separators at which it was cut."""
    inside = Counter(mark.strip() for part in cut for mark in _DOUBTFUL.findall(part))
    return set(Counter(map(str.strip, _DOUBTFUL.findall(answer))) - inside)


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


class Labels(NamedTuple):
    """A column of text, as indexes into its distinct values. -1 is a blank."""

    codes: Codes
    names: Sequence[str]

    @classmethod
    def of(cls, values: pl.Series | Sequence[str | None] | NDArray[Any]) -> "Labels":
        column = pl.Series(values).cast(pl.String)
        names = column.drop_nulls().unique(maintain_order=True)
        codes = column.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return cls(codes.to_numpy(), names.to_list())

    def take(self, rows: slice | NDArray[Any]) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def where(self, name: str) -> NDArray[np.bool_]:
        found = [code for code, own in enumerate(self.names) if fold(own) == name]
        return np.isin(self.codes, found)

    def codes_in(self, names: Sequence[str]) -> Codes:
        """The same column as indexes into other names. Any that is absent there is not reported."""
        index = {name: code for code, name in enumerate(names)}
        silent = index[NOT_REPORTED]
        return np.array([*(index.get(name, silent) for name in self.names), silent])[self.codes]


def first_rows(codes: Codes, count: int = 0) -> Codes:
    """For each code, of at least `count`. One that never occurs gets the number of rows."""
    first = np.full(max(count, codes.max(initial=-1) + 1), len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def with_crossings(
    dimensions: Mapping[str, Labels], wanted: Sequence[Sequence[str]]
) -> dict[str, Labels]:
    """The dimensions, followed by the intersections of them that are wanted."""
    found = dict(dimensions)
    for by, bys in crossings(dimensions, wanted).items():
        columns = [dimensions[part] for part in bys]
        joint = np.zeros_like(columns[0].codes)
        for column in columns:
            _, first, joint = np.unique(
                joint * len(column.names) + column.codes, return_index=True, return_inverse=True
            )
        each = Labels.of([crossed([c.names[c.codes[i]] for c in columns]) for i in first])
        found[by] = Labels(each.codes[joint], each.names)
    return found


@dataclass(frozen=True)
class Sessions:
    """One row a session. A number that is missing is NaN."""

    student: Codes
    score: Floats
    reference: Floats
    groups: Mapping[str, Labels]
    status: Labels
    draft: Floats | None = None
    second_reference: Floats | None = None
    ended_at: Floats | None = None
    within: Labels | None = None
    clusters: Mapping[str, Labels] = field(default_factory=dict)
    test: Labels | None = None
    test_age: Floats | None = None
    """Days between the session and its reference."""
    stands_for: Floats | None = None
    """In a sample, how many sessions each stands for. Only counts and shares allow for it."""

    def __len__(self) -> int:
        return len(self.student)

    def take(self, rows: slice | NDArray[Any]) -> "Sessions":
        return Sessions(
            student=self.student[rows],
            score=self.score[rows],
            reference=self.reference[rows],
            groups={by: own.take(rows) for by, own in self.groups.items()},
            status=self.status.take(rows),
            draft=None if self.draft is None else self.draft[rows],
            second_reference=None if self.second_reference is None else self.second_reference[rows],
            ended_at=None if self.ended_at is None else self.ended_at[rows],
            within=self.within and self.within.take(rows),
            clusters={name: own.take(rows) for name, own in self.clusters.items()},
            test=self.test and self.test.take(rows),
            test_age=None if self.test_age is None else self.test_age[rows],
            stands_for=None if self.stands_for is None else self.stands_for[rows],
        )

    @property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.stands_for is None else self.stands_for

    def latest(self, count: int) -> "Sessions":
        return self.take(slice(max(0, len(self) - count), None))

    @property
    def comparable(self) -> NDArray[np.bool_]:
        return np.isfinite(self.score) & np.isfinite(self.reference)

    def codes(self, by: str, names: Sequence[str]) -> Codes:
        if by in self.groups:
            return self.groups[by].codes_in(names)
        return np.full(len(self), names.index(NOT_REPORTED))


class Students:
    """Turns columns about sessions into columns about students, so that each counts once."""

    def __init__(self, student: Codes) -> None:
        self._student = student - student.min(initial=0)
        if len(student) and self._student.max() > 4 * len(student):
            self._student = np.unique(student, return_inverse=True)[1]
        sessions = np.bincount(self._student)
        self._present = np.flatnonzero(sessions)
        self.sessions = sessions[self._present]
        last = np.zeros(len(sessions), dtype=np.int64)
        last[self._student] = np.arange(len(student))
        self.rows = last[self._present]
        """Each student's last row."""

    def mean(self, values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(self._student, values)[self._present] / self.sessions)

    def least(self, values: Floats) -> Floats:
        found = np.full(self._present.max(initial=-1) + 1, np.inf)
        np.minimum.at(found, self._student, values)
        return found[self._present]
