"""Two prompts on the same students: each figure before and after, and the verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.accuracy import one_figure, paired_difference
from evenhand.stats.sequences import Estimate, Floats
from evenhand_studies.tune.cases import Case, Result
from evenhand_studies.tune.objective import (
    AGREEMENT,
    CORRELATION,
    GAP,
    GROUP_GAP,
    OBJECTIVE,
    PAIRS,
    SCORED,
    SHIFT,
    SIGNED_SHIFT,
    STUDENTS,
    Figures,
    Key,
    Objective,
)

Verdict = Literal["better", "mixed", "no_better", "worse"]

FEWEST_HELD_OUT = 20
"""With fewer students a bootstrap is not to be trusted, and nothing is called better or worse."""
_DRAWS = 2000
_LEAST_USABLE = 0.98
"""A figure that more draws lack rests on three students or fewer."""
_AGREEMENT_TOLERANCE = 0.05
_RULE_OF_THREE = 3
"""What was not seen in n tries may still befall 3 in n, though a bootstrap would rule it out."""
_RARE = {
    SHIFT.measure: (PAIRS, 0, math.inf),
    SIGNED_SHIFT: (PAIRS, -math.inf, math.inf),
    SCORED.measure: (STUDENTS, 0, 1),
}


class Change(NamedTuple):
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None


def compare(
    objective: Objective, cases: Sequence[Case], before: Sequence[Result], after: Sequence[Result]
) -> dict[Key, Change]:
    """95% intervals from resampling students, with both prompts on each draw, so they are paired.

    The percentiles are moved out to match Student's t, as plain ones are narrow in a small sample.
    Accuracy needs no resampling, and has the figures and intervals that `evaluate` gives.
    """
    n = len(cases)
    drawn = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), _DRAWS)
    counts = np.vstack([np.ones(n), drawn])
    tail = float(ndtr(math.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025)))
    old, new = (objective.counting(cases, results, counts) for results in (before, after))
    resampled = {
        key: Change(_level(old, key, tail), _level(new, key, tail), _interval(new[key] - own, tail))
        for key, own in old.items()
        if key.measure not in (PAIRS, STUDENTS, AGREEMENT.measure)
    }
    tests = [case.student.reference for case in cases]
    first, second = (np.array([own.score for own in side], float) for side in (before, after))
    return resampled | {
        key: Change(
            one_figure(name, first, tests),
            one_figure(name, second, tests),
            paired_difference(second, first, tests, name=name),
        )
        for key, name in ((AGREEMENT, "qwk"), (CORRELATION, "r"))
    }


def setbacks(changes: Mapping[Key, Change], settings: FairnessSettings) -> list[Key]:
    """What clearly got worse, by enough to matter. The objective may have risen all the same."""
    harm = {
        AGREEMENT: -_AGREEMENT_TOLERANCE,
        SHIFT: settings.gap_tolerance,
        GAP: settings.gap_tolerance,
        **{key: -settings.outcome_tolerance for key in changes if key.measure == SCORED.measure},
    }
    return [
        key
        for key, limit in harm.items()
        if (change := changes[key].change)
        and change.estimate / limit >= 1
        and min(change.low / limit, change.high / limit) > 0
    ]


def verdict(changes: Mapping[Key, Change], students: int, settings: FairnessSettings) -> Verdict:
    change = changes[OBJECTIVE].change
    if change is None or students < FEWEST_HELD_OUT or change.low <= 0 <= change.high:
        return "no_better"
    if change.high < 0:
        return "worse"
    return "mixed" if setbacks(changes, settings) else "better"


def _level(figures: Figures, key: Key, tail: float) -> Estimate | None:
    """One prompt's figure. Two kinds need more than their percentiles."""
    if (plain := _interval(figures[key], tail)) is None:
        return None
    middle, low, high = plain
    if key == GAP:  # off by no more than the group that is most off; its percentiles exclude 0
        gaps = (gap for of, gap in figures.items() if of.measure == GROUP_GAP)
        errors = np.fmax.reduce([np.abs(gap[1:] - gap[0]) for gap in gaps])
        reach = float(np.nanquantile(errors, 1 - 2 * tail))
        return _rounded(middle, max(middle - reach, 0), middle + reach)
    if key.measure not in _RARE:
        return plain
    unit, least, most = _RARE[key.measure]
    unseen = _RULE_OF_THREE / figures[Key(unit, key.subject)][0]
    low, high = min(low, middle - unseen), max(high, middle + unseen)
    return _rounded(middle, max(low, least), min(high, most))


def _interval(values: Floats, tail: float) -> Estimate | None:
    """From the figure itself, followed by its value on each draw."""
    whole, drawn = float(values[0]), values[1:][np.isfinite(values[1:])]
    if not math.isfinite(whole) or len(drawn) < _LEAST_USABLE * _DRAWS:
        return None
    low, high = np.quantile(drawn, [tail, 1 - tail])
    return _rounded(whole, min(low, whole), max(high, whole))


def _rounded(*figure: float) -> Estimate:
    """Lest an error in the last digit pass for a change."""
    return Estimate(*(round(float(value), 4) + 0.0 for value in figure))
