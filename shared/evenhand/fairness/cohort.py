"""The sessions that are compared: screened, on one scale, and placed in grades and clusters."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import references
from evenhand.fairness import sessions as groups
from evenhand.fairness.sessions import Codes, Labels, Sessions, first_rows
from evenhand.stats.sequences import Floats

_GRADE = re.compile(r"(?:grade )?0*(\d+)(?:\.0|st|nd|rd|th)?(?: grade)?")
_SAME_STRETCH = 1.5
_SPARSE = 4


@dataclass(frozen=True)
class Cohort:
    """The sessions that are compared, each placed in its stratum and clusters."""

    sessions: Sessions
    """Less the differences between strata, so that their spread is that within one."""
    uncentred: Sessions
    rows: Codes
    """Their places among the sessions that were given."""
    strata: Codes
    """Students are compared only within one: a grade, on one scale. A student has only one."""
    clusters: Mapping[str, Codes]
    impossible: Floats
    """The references that were set aside."""
    scales: int
    """How many the references were found to be on, beyond the tests that were named."""
    changed_at: float | None

    @classmethod
    def of(cls, given: Sessions, *, ordered: bool) -> "Cohort":
        rows = np.flatnonzero(given.comparable)
        sessions = given.take(rows)
        grade, test = (_codes(own, len(rows)) for own in (sessions.within, sessions.test))
        levelled = _by_part(
            sessions.reference, joint(grade, test), lambda own: own - np.median(own)
        )
        era = _eras(sessions, levelled if grade.any() or test.any() else None, ordered=ordered)
        scale = joint(test, era)
        stratum = joint(grade, scale)
        wrong = _impossible(sessions.student, sessions.reference, scale, stratum)
        if (second := sessions.second_reference) is not None:
            doubtful = _impossible(sessions.student, second, scale, stratum)
            sessions = replace(sessions, second_reference=np.where(doubtful, np.nan, second))
        changed = (
            sessions.ended_at[era.argmax()] if era.any() and sessions.ended_at is not None else None
        )
        kept = _on_one_scale(sessions.take(~wrong), scale[~wrong])
        return cls(
            sessions=_centred(kept, stratum[~wrong]),
            uncentred=kept,
            rows=rows[~wrong],
            strata=commonest(kept.student, stratum[~wrong]),
            clusters={
                name: _ranks(commonest(kept.student, _codes(own, len(kept))))
                for name, own in kept.clusters.items()
                if (own.codes >= 0).any()
            },
            impossible=sessions.reference[wrong],
            scales=int(era.max(initial=0)) + 1,
            changed_at=changed,
        )


def joint(one: Codes, other: Codes) -> Codes:
    """A code for each pair that occurs."""
    if not one.any() and not other.any():
        return one
    return _ranks(one * (other.max() + 1) + other)


def _ranks(codes: Codes) -> Codes:
    """Each one's place among the distinct codes. Counting is quicker than sorting."""
    if len(codes) and 0 <= codes.min() <= codes.max() < _SPARSE * len(codes):
        return np.asarray((np.cumsum(np.bincount(codes) > 0) - 1)[codes])
    return np.unique(codes, return_inverse=True)[1]


def in_name_order(labels: Labels | None, rows: int) -> Labels:
    """Numbered by name, not by arrival. Blanks share a code, as do `3rd` and `03`."""
    if labels is None or not rows:
        return Labels(np.zeros(rows, dtype=np.int64), [""])
    folded = [groups.fold(name) if groups.parts(name) else "" for name in (*labels.names, "")]
    plain = [found[1] if (found := _GRADE.fullmatch(name)) else name for name in folded]
    names, codes = np.unique(plain, return_inverse=True)
    return Labels(codes[labels.codes], names.tolist())


def _codes(labels: Labels | None, rows: int) -> Codes:
    return _ranks(in_name_order(labels, rows).codes)


def commonest(student: Codes, codes: Codes) -> Codes:
    """For each row, the code that its student has most often."""
    if not codes.any():
        return codes
    student = _ranks(student)
    if np.array_equal(codes, codes[first_rows(student)[student]]):
        return codes
    width = codes.max() + 1
    pairs, counts = np.unique(student * width + codes, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    return np.asarray((pairs[first_rows(pairs // width)] % width)[student])


def distinct_tests(student: Codes, values: Floats) -> tuple[Codes, Codes]:
    """The first row of each student's each score, and each row's place among those."""
    pair = _ranks(student)
    if not np.array_equal(values, values[first_rows(pair)[pair]]):  # someone has several
        pair = joint(pair, np.unique(values, return_inverse=True)[1])
    return first_rows(pair), pair


def _eras(sessions: Sessions, levelled: Floats | None, *, ordered: bool) -> Codes:
    values = sessions.reference if levelled is None else levelled
    firsts = np.sort(distinct_tests(sessions.student, sessions.reference)[0])
    if ordered and (found := references.breaks(values[firsts])):
        return np.searchsorted(firsts[found], np.arange(len(values)), side="right")
    return references.apart(values)


def _parts(codes: Codes) -> list[Codes]:
    narrow = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # which numpy sorts by radix
    order = np.argsort(narrow, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else []


def _by_part(
    values: Floats, codes: Codes, change: Callable[[Floats], NDArray[np.generic]]
) -> Floats:
    changed = np.zeros(len(values))
    for rows in _parts(codes):
        changed[rows] = change(values[rows])
    return changed


def _impossible(student: Codes, values: Floats, scale: Codes, stratum: Codes) -> NDArray[np.bool_]:
    """Judged within the stratum; where that is too small to say, on the whole scale."""
    found, known = np.zeros(len(values), dtype=bool), np.flatnonzero(np.isfinite(values))
    firsts, place = distinct_tests(joint(student[known], stratum[known]), values[known])
    rows = known[firsts]
    own, narrow, wide = values[rows], stratum[rows], scale[rows]
    wrong = _by_part(own, narrow, references.impossible)
    if (small := np.bincount(narrow)[narrow] < references.FEWEST).any():
        wrong = np.where(small, _by_part(own, wide, references.impossible), wrong)
    found[known] = wrong[place] > 0
    return found


def _on_one_scale(sessions: Sessions, scale: Codes) -> Sessions:
    """In the points of the last scale that has enough sessions to show its spread."""
    x, y = sessions.reference, sessions.score
    parts = [own for own in _parts(scale) if len(own) >= references.FEWEST and np.ptp(x[own])]
    if not scale.any() or not parts:
        return sessions
    last = parts[-1]
    moves = np.tile([[1.0], [0.0], [1.0], [0.0]], len(x))
    for own in parts:
        stretch = alike = x[last].std() / x[own].std()
        if y[own].std() and y[last].std():  # the scores need not have moved with the test
            stretch = y[last].std() / y[own].std()
            stretch = alike if 1 / _SAME_STRETCH < stretch / alike < _SAME_STRETCH else stretch
        shifts = x[last].mean() - alike * x[own].mean(), y[last].mean() - stretch * y[own].mean()
        moves[:, own] = [[alike], [shifts[0]], [stretch], [shifts[1]]]
    return _changed(sessions, lambda v: v * moves[0] + moves[1], lambda v: v * moves[2] + moves[3])


def _centred(sessions: Sessions, stratum: Codes) -> Sessions:
    def centred(values: Floats) -> Floats:
        if not (known := np.isfinite(values)).any():
            return values
        totals = np.bincount(stratum, np.where(known, values, 0))
        means = totals / np.maximum(np.bincount(stratum, known), 1)
        return np.asarray(values - means[stratum] + values[known].mean())

    return _changed(sessions, centred, centred) if stratum.any() else sessions


def _changed(
    sessions: Sessions, tests: Callable[[Floats], Floats], scores: Callable[[Floats], Floats]
) -> Sessions:
    draft, second = sessions.draft, sessions.second_reference
    return replace(
        sessions,
        reference=tests(sessions.reference),
        score=scores(sessions.score),
        draft=None if draft is None else scores(draft),
        second_reference=None if second is None else tests(second),
    )
