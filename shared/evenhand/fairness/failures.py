"""Failures that wrong everyone at once: scores too high, too flat, too few or on the move."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from evenhand.fairness.gaps import Band, Fit, Reliability, Spread
from evenhand.fairness.report import Failure, figure
from evenhand.fairness.restarts import ALPHA_SHARE
from evenhand.fairness.sessions import Sessions, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats import sequences
from evenhand.stats.sequences import Estimate, Floats, Presence

_RECENT_STUDENTS = (1600, 400, 100)
_FEW = 3
_COARSE_SHARE = 0.5


def overpositivity(totals: Floats, settings: FairnessSettings) -> Failure:
    """The mean of score minus reference. `totals` are the series' sums, then each restart's."""
    each = Spread.of(totals)
    n = np.where(each.xx > 0, each.n, np.nan)
    width = sequences.boundary(n, _alphas(totals, settings), df=n - 1)
    band = Band(each.y - each.x, np.sqrt(each.residual(1) / (n - 1) / n) * width)
    # Standardising makes the mean 0 whatever the grader does.
    values = [] if settings.standardise else _windows(band, totals, settings)
    return _failure(values, sequences.above, settings.overpositivity_limit)


def compression(
    totals: Floats, reliabilities: Sequence[Reliability], settings: FairnessSettings
) -> Failure:
    """The slope of score on ability at the first reliability. A verdict must hold at them all."""
    bands = [
        Fit.of(totals[:, None], own).slope_band(_alphas(totals, settings)) for own in reliabilities
    ]
    first, *others = (
        _failure(_windows(band, totals, settings), sequences.below, settings.compression_limit)
        for band in bands
    )
    agreed = all(own["verdict"] == first["verdict"] for own in others)
    return first if agreed else {**first, "verdict": "not_enough_evidence"}


def collapse(sessions: Sessions, settings: FairnessSettings, *, ordered: bool) -> Failure:
    """The share of students on the three commonest scores; on one, if the scale has few points."""
    scored = sessions.take(np.isfinite(sessions.score))
    rows = np.sort(Students(scored.student).rows)
    if not ordered:  # the same session of each student, however the rows are sorted
        by_score = np.argsort(scored.score, kind="stable")
        rows = by_score[Students(scored.student[by_score]).rows]
    scores, references = scored.score[rows], scored.reference[rows]
    references = references[np.isfinite(references)]
    enough = len(references) >= settings.min_group_students
    coarse = enough and _commonest(references, _FEW) > _COARSE_SHARE * len(references)
    sizes = [len(scores), *(n for n in _RECENT_STUDENTS if ordered and n < len(scores))]
    values: list[Estimate | None] = []
    for n in sizes if len(scores) >= settings.min_group_students else []:
        share = _commonest(scores[-n:], 1 if coarse else _FEW) / n
        spread = max(share * (1 - share), settings.collapse_limit * (1 - settings.collapse_limit))
        width = float(sequences.boundary(n, settings.gap_alpha / len(sizes)))
        values.append(_share(share, math.sqrt(spread / n) * width))
    return _failure(values, sequences.above, settings.collapse_limit)


def drift(sessions: Sessions | None, settings: FairnessSettings) -> Failure:
    """The Kolmogorov-Smirnov distance between the latest students' scores and earlier ones.

    The half-width is the Dvoretzky-Kiefer-Wolfowitz bound for two samples, at a restart's level.
    """
    values: list[Estimate | None] = []
    if sessions is not None:
        scored = sessions.take(np.isfinite(sessions.score))
        last = np.sort(Students(scored.student).rows)
        for n in _RECENT_STUDENTS:
            if n > len(last):
                continue
            cut = max(last[-n], len(scored) // 2)
            earlier = scored.score[Students(scored.student[:cut]).rows]
            values.append(_distance(scored.score[last[last >= cut]], earlier, settings))
    return _failure(values, sequences.above, settings.drift_limit)


def _distance(recent: Floats, earlier: Floats, settings: FairnessSettings) -> Estimate | None:
    if min(len(recent), len(earlier)) < settings.min_group_students:
        return None
    both = np.concatenate([recent, earlier])
    below = [np.searchsorted(np.sort(own), both, "right") / len(own) for own in (recent, earlier)]
    level = math.log(2 / (settings.gap_alpha * ALPHA_SHARE))
    half_width = math.sqrt(level / 2 * (1 / len(recent) + 1 / len(earlier)))
    return _share(float(np.abs(below[0] - below[1]).max()), half_width)


def _commonest(values: Floats, count: int) -> int:
    return int(np.sort(np.unique(values, return_counts=True)[1])[-count:].sum())


def _share(share: float, half_width: float) -> Estimate:
    return Estimate(share, max(share - half_width, 0), min(share + half_width, 1))


def _alphas(totals: Floats, settings: FairnessSettings) -> Floats:
    return settings.gap_alpha * np.where(np.arange(len(totals)), ALPHA_SHARE, 1)


def _windows(band: Band, totals: Floats, settings: FairnessSettings) -> list[Estimate | None]:
    enough = totals[:, 0] >= settings.min_group_students
    return [band.at(window) if enough[window] else None for window in range(len(totals))]


def _failure(
    values: Sequence[Estimate | None],
    rule: Callable[[Estimate | None, float], Presence],
    limit: float,
) -> Failure:
    """Any window can find a failure, but only the longest, which is first, can clear it."""
    found = [value for value in values if rule(value, limit) == "found"]
    value = next(iter([*found, *values]), None)
    if (verdict := rule(value, limit)) == "not_enough_evidence":
        value = sequences.informative(value)
    return {"value": figure(value), "limit": limit, "verdict": verdict}
