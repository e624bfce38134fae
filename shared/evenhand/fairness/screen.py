"""What some references show of all the others: where they change scale, and which cannot be real.

A screen is learned from rows, and can then be applied to any number of further rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import references
from evenhand.fairness.references import FEWEST, NO_LIMITS
from evenhand.fairness.sessions import Codes, Sessions
from evenhand.fairness.strata import Strata, Stratum, TestScale, distinct_tests, joint, scales_of
from evenhand.stats.sequences import Floats

_BORDERLINE = 0.001
"""Two screens may judge this share of the rows differently, and still count as the same."""


@dataclass(frozen=True)
class Eras:
    """The scales that the references are on, beyond the tests that are named."""

    breaks: tuple[float, ...] = ()
    """The moments from which they are on the next."""
    cuts: tuple[tuple[Stratum, float], ...] = ()
    """Where two scales are in use side by side, the value at which the higher begins."""
    higher_is_commoner: bool = True

    @classmethod
    def of(cls, sessions: Sessions, strata: Strata, moments: Floats | None) -> "Eras":
        values = sessions.reference
        medians = np.array([np.median(values[rows]) for _, rows in _parts(strata.codes)])
        levelled = values - medians[strata.codes]
        firsts = np.sort(distinct_tests(sessions.student, values)[0])
        if moments is not None and (found := references.breaks(levelled[firsts])):
            return cls(breaks=tuple(moments[firsts[found]].tolist()))
        if (cut := references.apart(levelled)) is None:
            return cls()
        cuts = tuple(zip(strata.names, (medians + cut).tolist(), strict=True))
        return cls(cuts=cuts, higher_is_commoner=bool((levelled >= cut).mean() >= 1 / 2))

    @property
    def count(self) -> int:
        return 1 + len(self.breaks) + bool(self.cuts)

    def split(self, strata: Strata, values: Floats, moments: Floats | None) -> Strata:
        if self.breaks and moments is not None:
            return strata.in_eras(np.searchsorted(self.breaks, moments, side="right"))
        if not (cuts := dict(self.cuts)):
            return strata
        cut = np.array([cuts.get(name, np.nan) for name in strata.names])[strata.codes]
        rarer = values < cut if self.higher_is_commoner else values >= cut
        return strata.in_eras((~rarer).astype(np.int64))


@dataclass(frozen=True)
class Limits:
    """The least and most that can be real in a stratum; where that is small, on its whole scale."""

    by_stratum: tuple[tuple[Stratum, tuple[float, float]], ...]
    by_scale: tuple[tuple[TestScale, tuple[float, float]], ...]

    @classmethod
    def of(cls, student: Codes, values: Floats, strata: Strata) -> "Limits":
        known = np.flatnonzero(np.isfinite(values))
        rows = known[distinct_tests(joint(student[known], strata.codes[known]), values[known])[0]]
        own, narrow, (wide, scales) = values[rows], strata.codes[rows], scales_of(strata.names)

        def each(codes: Codes) -> Iterator[tuple[int, tuple[float, float]]]:
            large = ((code, part) for code, part in _parts(codes) if len(part) >= FEWEST)
            return ((code, references.possible(own[part])) for code, part in large)

        return cls(
            tuple((strata.names[code], limits) for code, limits in each(narrow)),
            tuple((scales[code], limits) for code, limits in each(wide[narrow])),
        )

    def exceeded(self, values: Floats, strata: Strata, slack: float = 0) -> NDArray[np.bool_]:
        """`slack` widens the limits at each end by that share of the distance between them."""
        narrow, wide = dict(self.by_stratum), dict(self.by_scale)
        each = [narrow.get(own) or wide.get(own.scale, NO_LIMITS) for own in strata.names]
        low, high = np.reshape(each, (-1, 2)).T
        low, high = low - slack * (high - low), high + slack * (high - low)
        return np.asarray((values < low[strata.codes]) | (values > high[strata.codes]))


class Screened(NamedTuple):
    strata: Strata
    impossible: NDArray[np.bool_]


@dataclass(frozen=True)
class Screen:
    """Every method takes compared sessions, and the moment of each, or None if none is known."""

    eras: Eras
    limits: Limits

    @classmethod
    def of(cls, sessions: Sessions, moments: Floats | None) -> "Screen":
        """From sessions in the order of their moments."""
        strata = Strata.of(sessions)
        eras = Eras.of(sessions, strata, moments)
        strata = eras.split(strata, sessions.reference, moments)
        return cls(eras, Limits.of(sessions.student, sessions.reference, strata))

    def applied(self, sessions: Sessions, moments: Floats | None) -> Screened:
        strata = self.eras.split(Strata.of(sessions), sessions.reference, moments)
        return Screened(strata, self.limits.exceeded(sessions.reference, strata))

    def can_stand_for(self, better: "Screen", sessions: Sessions, moments: Floats | None) -> bool:
        """It judges nearly all of these sessions alike, and lets no wild value through."""
        if self.eras.count != better.eras.count:
            return False
        own, other = (screen.applied(sessions, moments) for screen in (self, better))
        era, other_era = (
            np.array([name.era for name in names])[codes] for (codes, names), _ in (own, other)
        )
        differing = (era != other_era) | (own.impossible != other.impossible)
        wild = better.limits.exceeded(sessions.reference, other.strata, slack=1 / 2)
        missed = wild & ~own.impossible & (era == other_era)
        return bool(differing.mean() <= _BORDERLINE and not missed.any())


def _parts(codes: Codes) -> list[tuple[int, Codes]]:
    """Each code that occurs, with its rows."""
    narrow = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # which numpy sorts by radix
    order = np.argsort(narrow, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else []
    return [(int(codes[rows[0]]), rows) for rows in parts]
