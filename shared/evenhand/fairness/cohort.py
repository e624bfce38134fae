"""The sessions that are compared: screened, on one scale, and placed in grades and clusters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evenhand.fairness import gaps, references
from evenhand.fairness.gaps import Spread
from evenhand.fairness.screen import Limits, Screen
from evenhand.fairness.sessions import Codes, Sessions
from evenhand.fairness.strata import (
    Strata,
    Stratum,
    TestScale,
    commonest,
    in_name_order,
    ranks,
    scales_of,
)
from evenhand.stats.sequences import Floats

_SAME_STRETCH = 1.5


class Move(NamedTuple):
    """What puts the references and scores of one scale on another."""

    reference_stretch: float = 1
    reference_shift: float = 0
    score_stretch: float = 1
    score_shift: float = 0


Moves = Mapping[TestScale, Move]


def onto_one_scale(strata: Sequence[Stratum], sums: Floats) -> Moves:
    """That of the last scale that has enough sessions to show its spread.

    `sums` are those of each stratum's sessions.
    """
    codes, scales = scales_of(strata)
    n, x, y, xx, _, yy = Spread.of(gaps.by_code(tuple(sums.T), codes, len(scales)))
    sd_x, sd_y = (np.sqrt(squares / np.maximum(n, 1)) for squares in (xx, yy))
    known, found = np.flatnonzero((n >= references.FEWEST) & (xx > 0)), {}
    for own in known[:-1]:
        last = known[-1]
        stretch = alike = sd_x[last] / sd_x[own]
        if sd_y[own] and sd_y[last]:  # the scores need not have moved with the test
            stretch = sd_y[last] / sd_y[own]
            stretch = alike if 1 / _SAME_STRETCH < stretch / alike < _SAME_STRETCH else stretch
        found[scales[own]] = Move(
            alike, x[last] - alike * x[own], stretch, y[last] - stretch * y[own]
        )
    return found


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
    impossible: int
    """How many references were set aside."""
    scales: int
    """How many the references were found to be on, beyond the tests that were named."""
    changed_at: float | None

    @classmethod
    def of(cls, given: Sessions, *, ordered: bool) -> "Cohort":
        rows = np.flatnonzero(given.comparable)
        sessions, moments = given.take(rows), rows.astype(np.float64) if ordered else None
        cohort = cls.through(Screen.of(sessions, moments), sessions, moments)
        return replace(cohort, rows=rows[cohort.rows])

    @classmethod
    def through(
        cls, screen: Screen, sessions: Sessions, moments: Floats | None, moves: Moves | None = None
    ) -> "Cohort":
        """Of compared sessions. Without `moves`, they are put on one scale by their own spread."""
        strata, wrong = screen.applied(sessions, moments)
        if (second := sessions.second_reference) is not None:
            doubtful = Limits.of(sessions.student, second, strata).exceeded(second, strata)
            sessions = replace(sessions, second_reference=np.where(doubtful, np.nan, second))
        era, changed = np.array([own.era for own in strata.names], int)[strata.codes], None
        if era.any() and sessions.ended_at is not None:
            changed = sessions.ended_at[era.argmax()]
        strata = strata.take(~wrong)
        kept = _on_one_scale(sessions.take(~wrong), strata, moves)
        return cls(
            sessions=_centred(kept, strata.codes),
            uncentred=kept,
            rows=np.flatnonzero(~wrong),
            strata=commonest(kept.student, strata.codes),
            clusters={
                name: ranks(commonest(kept.student, in_name_order(own, len(kept)).codes))
                for name, own in kept.clusters.items()
                if (own.codes >= 0).any()
            },
            impossible=int(wrong.sum()),
            scales=screen.eras.count,
            changed_at=changed,
        )


def _on_one_scale(sessions: Sessions, strata: Strata, moves: Moves | None) -> Sessions:
    if moves is None and len({own.scale for own in strata.names}) > 1:
        each = gaps.terms(sessions.reference, sessions.score)
        moves = onto_one_scale(strata.names, gaps.by_code(each, strata.codes, len(strata.names)))
    if not moves:
        return sessions
    a, b, c, d = np.array([moves.get(own.scale, Move()) for own in strata.names])[strata.codes].T
    return _changed(sessions, lambda test: a * test + b, lambda score: c * score + d)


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
