"""When a gap began, and whether the students or their sessions changed at that moment.

Each side's step is fitted at every cut by generalised least squares, with a random effect for each
student. The largest is believed if it passes Miller and Siegmund's (1982) bound for a maximum.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evenhand.fairness.explaining.sides import Mask, Sides
from evenhand.fairness.report import Change
from evenhand.fairness.sessions import Codes, Labels, Students
from evenhand.stats.sequences import Floats, dot

ALPHA = 0.02
_PLAUSIBLE = 10.6
"""In twice the log-likelihood: Siegmund's 99% confidence set for a change point."""
_OTHERS_MOVED = 0.2
_LEAST_VARIANCE = 1e-6
_ALPHA = 0.02
_LEAST_SHARE, _LEAST_SD = 0.1, 0.25
_MOST_VALUES = 10


class Onset(NamedTuple):
    """When a gap began, in epoch seconds."""

    likeliest: float
    earliest: float | None
    """None if it may have been before there were enough students to tell."""
    latest: float


class _Steps(NamedTuple):
    """By how much one side's sessions before each cut lie above those from it on."""

    size: Floats
    variance: Floats


def onset(sides: Sides) -> Onset | None:
    """From sessions in order of time. None unless the gap surely widened at some moment."""
    sides = sides.take(np.isfinite(sides.ended_at))
    times = sides.ended_at
    cuts = np.unique(np.searchsorted(times, times[sides.member]))
    for side in (sides.member, ~sides.member):
        cuts = cuts[_enough(sides.student, side, cuts, sides.fewest)]
    if not len(cuts):
        return None
    own, others = (_steps(sides, side, cuts) for side in (sides.member, ~sides.member))
    z = (own.size - others.size) / np.sqrt(own.variance + others.variance)
    ends = cuts[[0, -1]] / len(times)
    if not _chance(float(z.max()), *ends) < ALPHA:
        return None
    moved = float((np.abs(others.size) / np.sqrt(others.variance)).max())
    alone = own.size / np.sqrt(own.variance)
    if 2 * _chance(moved, *ends) > _OTHERS_MOVED and alone.max() > z.max():
        z = alone  # the others have kept still, so they would only add noise to the date
    fit = np.maximum(z, 0) ** 2
    fit -= fit.max()
    weight = np.cumsum(np.exp(fit / 2))
    plausible = np.flatnonzero(fit > -_PLAUSIBLE)
    return Onset(
        likeliest=float(times[cuts[np.searchsorted(weight, weight[-1] / 2)]]),
        earliest=float(times[cuts[plausible[0]]]) if plausible[0] or len(cuts) == 1 else None,
        latest=float(times[cuts[plausible[-1]]]),
    )


def _enough(student: Codes, side: Mask, cuts: Codes, fewest: int) -> Mask:
    """The cuts with enough of the side's students both before and after."""
    rows = np.flatnonzero(side)
    firsts, lasts = (
        np.sort(own[np.unique(student[own], return_index=True)[1]]) for own in (rows, rows[::-1])
    )
    if len(firsts) < fewest:
        return np.zeros(len(cuts), dtype=bool)
    return np.asarray((cuts > firsts[fewest - 1]) & (cuts <= lasts[-fewest]))


def _steps(sides: Sides, side: Mask, cuts: Codes) -> _Steps:
    e = sides.residual[side]
    _, student, sessions = np.unique(sides.student[side], return_inverse=True, return_counts=True)
    means = np.bincount(student, e) / sessions
    noise, repeats = float(e.var(ddof=1)), len(e) - len(sessions)
    if repeats >= 3 * sides.fewest:
        noise = min(float(((e - means[student]) ** 2).sum() / repeats), noise)
    noise = max(noise, _LEAST_VARIANCE)
    between = max(float(e.var(ddof=1)) - noise, 0)
    # The inverse of a student's covariance is (I - shrink J) / noise.
    shrink = (between / (noise + sessions * between))[student]
    n = sessions[student]
    weight = 1 - shrink * n
    level = dot(weight, e) / weight.sum()
    order = np.argsort(student, kind="stable")
    earlier = np.empty(len(e))
    earlier[order] = np.arange(len(e)) - (np.cumsum(sessions) - sessions)[student[order]]
    last = np.cumsum(side)[cuts - 1] - 1
    score, square, overlap = (
        np.cumsum(own)[last]
        for own in (
            e - level - shrink * n * (means[student] - level),
            1 - shrink * (2 * earlier + 1),
            weight,
        )
    )
    information = square - overlap**2 / weight.sum()
    return _Steps(score / information, noise / information)


def _chance(z: float, first: float, last: float) -> float:
    """That the largest z over the cuts between two shares of the series is this high."""
    if not z > 1:
        return 1
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    span = math.log(last * (1 - first) / (first * (1 - last)))
    return density * ((z - 1 / z) * span / 2 + 2 / z)


def changes(sides: Sides, columns: Mapping[str, Labels], since: float) -> list[Change]:
    """Those that are both sure and large. A student counts once in each period."""
    late, own = sides.ended_at >= since, sides.member
    measures = [
        ("the group's share of students", own.astype(float), np.ones_like(own), _LEAST_SHARE),
        ("the group's mean test score, in SD", sides.reference, own, _LEAST_SD),
        *((*share, _LEAST_SHARE) for share in _shares(sides, columns)),
    ]
    bar, found = -ndtri(_ALPHA / 2 / len(measures)), []
    for what, values, counted, least in measures:
        (before, was), (after, now) = (
            _means(sides, values, counted & part) for part in (~late, late)
        )
        if min(len(before), len(after)) >= sides.fewest:
            spread = np.append(before, after).std() * np.sqrt(1 / len(before) + 1 / len(after))
            if abs(now - was) > max(bar * spread, least):
                was, now = (round(mean, 2) + 0.0 for mean in (was, now))
                found.append(Change(kind="mix", what=what, before=was, after=now, on=None))
    return found


def _shares(sides: Sides, columns: Mapping[str, Labels]) -> Iterator[tuple[str, Floats, Mask]]:
    for name, column in columns.items():
        codes = column.codes[sides.rows]
        values, counts = np.unique(codes[sides.member & (codes >= 0)], return_counts=True)
        for code in values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]:
            if len(np.unique(sides.student[sides.member & (codes == code)])) >= sides.fewest:
                what = f"the share of the group's sessions with {name} {column.names[code]}"
                yield what, (codes == code).astype(float), sides.member & (codes >= 0)


def _means(sides: Sides, values: Floats, kept: Mask) -> tuple[Floats, float]:
    """Each student's, and the mean of those."""
    students = Students(sides.student[kept])
    each, weights = students.mean(values[kept]), students.least(sides.weights[sides.rows[kept]])
    return each, float(dot(each, weights) / max(weights.sum(), 1))
