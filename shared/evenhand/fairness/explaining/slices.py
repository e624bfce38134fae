"""The gap inside each slice of the sessions, and the slices in which it is surely worse.

A student counts once in each slice that they have a session in. Groups are compared only within a
slice, so one that is hard for everyone is not blamed. Variances are sandwich estimates by student,
so what a student's slices have in common, such as the luck of their test, cancels between them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from evenhand.fairness.explaining.sides import Mask, Sides, Slope
from evenhand.fairness.sessions import Codes, Labels
from evenhand.stats.sequences import Estimate, Floats, dot

ALPHA = 0.02
"""The chance that one search names a slice when the harm is even, shared by all that it tries."""
_LEVEL = 0.95
_FEW_CLUSTERS = 10
_NEARLY_ALL = 0.85
_EXACT = 1e-12


class SliceGaps(NamedTuple):
    """One for each value of a column. NaN where either side has too few students."""

    estimate: Floats
    ability: Floats
    """The same contrast of the reference, through which doubt about the slope comes in."""
    error: Floats
    df: Floats
    slope: Slope

    def at(self, value: int = 0) -> Estimate | None:
        reach = self.error[value] * stdtrit(self.df[value], (1 + _LEVEL) / 2)
        return Estimate.around(self.estimate[value], reach)

    def chance(self) -> Floats:
        """One-sided, of a figure so low if the true one is 0, at the least kind reliability."""
        moves = [(self.slope.likeliest - end) * self.ability for end in self.slope.ends]
        highest = self.estimate + np.max(moves, axis=0)
        return np.asarray(np.nan_to_num(stdtr(self.df, highest / self.error), nan=1))


class Comparison(NamedTuple):
    """The gap in each value of a column, the gap in all the others, and their difference."""

    inside: SliceGaps
    elsewhere: SliceGaps
    excess: SliceGaps
    share: Floats
    """Of the evidence, that lies in each value."""


class Culprit(NamedTuple):
    """A value of a column in which the gap is surely worse than elsewhere."""

    column: str
    code: int
    gap: Estimate
    chance: float


def gap(sides: Sides) -> SliceGaps:
    return compare(sides, np.zeros_like(sides.student), 1).inside


def compare(sides: Sides, codes: Codes, values: int) -> Comparison:
    """Each value's gap is g = sum(d e) / W, where d is membership less its mean and W = sum(d d).

    Elsewhere is the mean of the other values' gaps, weighted by W.
    """
    _, first, unit, sessions = np.unique(
        sides.student * values + codes, return_index=True, return_inverse=True, return_counts=True
    )
    value, member = codes[first], sides.member[first]

    def total(each: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(value, each, minlength=values), dtype=float)

    def centred(each: Floats | Mask) -> Floats:
        return np.asarray(each - (total(each) / np.maximum(own + others, 1))[value])

    own, others = total(member), total(~member)
    d = centred(member)
    e, x = (centred(np.bincount(unit, c) / sessions) for c in (sides.residual, sides.reference))
    weight, smaller = total(d * d), np.minimum(own, others)
    large, rest = smaller >= sides.fewest, weight.sum() - weight
    smaller_rest = np.minimum(*(_outside(sides, codes, values, m) for m in (True, False)))
    here = np.where(large, 1 / np.maximum(weight, _EXACT), np.nan)
    there = 1 / np.where((smaller_rest >= sides.fewest) & (rest > sides.fewest / 4), rest, np.nan)
    # A small slice would fit its own noise, so the small ones share one gap.
    de, dx = total(d * e), total(d * x)
    fitted = np.where(large, de * here, de[~large].sum() / max(weight[~large].sum(), _EXACT))
    side = np.where(member, own[value], others[value])
    pull = d * (e - fitted[value] * d) * np.where(large[value], side / np.maximum(side - 1, 1), 1)
    owners = [c for c in sides.clusters.values() if len(np.unique(c)) >= _FEW_CLUSTERS]
    squares = [_squares(pull, owner[first], value, values) for owner in (sides.student, *owners)]

    def contrast(inner: Floats | float, outer: Floats | float, students: Floats) -> SliceGaps:
        """`inner` times the value's sums, plus `outer` times those of all the other values."""
        apart = inner - outer
        ability = apart * dx + outer * dx.sum()
        variances = [apart**2 * a + 2 * apart * outer * b + outer**2 * c for a, b, c in squares]
        variance = np.max(variances, axis=0) + ability**2 * sides.slope.variance
        error, df = np.sqrt(np.maximum(variance, _EXACT)), np.maximum(students - 1, 1)
        return SliceGaps(apart * de + outer * de.sum(), ability, error, df, sides.slope)

    return Comparison(
        inside=contrast(here, 0, smaller),
        elsewhere=contrast(0, there, smaller_rest),
        excess=contrast(here, -there, np.minimum(smaller, smaller_rest)),
        share=weight / max(weight.sum(), _EXACT),
    )


def _outside(sides: Sides, codes: Codes, values: int, member: bool) -> Floats:  # noqa: FBT001
    """For each value, how many students of one side have a session in another."""
    own = sides.member == member
    pairs = np.unique(sides.student[own] * values + codes[own])
    _, first, counts = np.unique(pairs // values, return_index=True, return_counts=True)
    only = np.bincount(pairs[first[counts == 1]] % values, minlength=values)
    return np.asarray(len(first) - only, dtype=float)


def _squares(pull: Floats, owner: Codes, value: Codes, values: int) -> tuple[Floats, Floats, float]:
    """With a for an owner's pull in a value and t for their whole: the sums of aa, at and tt."""
    pairs, pair = np.unique(owner * values + value, return_inverse=True)
    own, whole = np.bincount(pair, pull), np.bincount(owner, pull)
    a, b = (np.bincount(pairs % values, own * by, values) for by in (own, whole[pairs // values]))
    return np.asarray(a, dtype=float), np.asarray(b, dtype=float), float(dot(whole, whole))


def culprits(sides: Sides, columns: Mapping[str, Labels], since: float | None) -> list[Culprit]:
    """The slices in which the gap has been surely worse since then, worst first.

    A value that has had nearly every session since then, as a new version has, can only be told
    from the others over the whole series. Once named, a slice is no part of "elsewhere".
    """
    first = {name: _weighed(sides, own, since, []) for name, own in columns.items()}
    tried = sum(int(np.isfinite(own.estimate).sum()) for own, _ in first.values())
    found = []
    for name, (inside, chances) in first.items():
        named: list[int] = []
        left = chances
        while new := np.flatnonzero(left < ALPHA / max(tried, 1)).tolist():
            found += [Culprit(name, n, own, float(left[n])) for n in new if (own := inside.at(n))]
            named += new
            left = _weighed(sides, columns[name], since, named)[1]
    return sorted(found, key=lambda culprit: culprit.gap.estimate)


def _weighed(
    sides: Sides, column: Labels, since: float | None, named: list[int]
) -> tuple[SliceGaps, Floats]:
    def over(own: Sides) -> Comparison:
        own = own.take(~np.isin(column.codes[own.rows], named))
        # A blank is one more value, which is never named.
        return compare(own, column.codes[own.rows] % (values + 1), values + 1)

    values = len(column.names)
    late = over(sides.since(since))
    chances = late.excess.chance()
    if since is not None and not named and (late.share > _NEARLY_ALL).any():
        whole = over(sides.take(column.codes[sides.rows] >= 0))  # old sessions are often blank
        chances = np.where(late.share > _NEARLY_ALL, whole.excess.chance(), chances)
    harmed = late.inside.estimate < 0
    return late.inside, np.where(harmed, chances, 1)[:values]
