"""Two prompts on the same students: each figure before and after, and the verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Estimate, Floats
from evenhand_studies import intervals
from evenhand_studies.tune.cases import Case
from evenhand_studies.tune.objective import AGREEMENT, GAP, OBJECTIVE, SCORED, SHIFT, Key, Objective
from evenhand_studies.tune.results import Result

Verdict = Literal["better", "mixed", "no_better", "worse"]

FEWEST_HELD_OUT = 20
"""With fewer students a bootstrap is not to be trusted, and nothing is called better or worse."""
_DRAWS = 2000
_LEAST_USABLE = 0.98
"""A figure that more draws lack rests on three students or fewer."""
_AGREEMENT_TOLERANCE = 0.05


class Change(NamedTuple):
    before: Estimate | None
    after: Estimate | None
    change: Estimate | None


def compare(
    objective: Objective, cases: Sequence[Case], before: Sequence[Result], after: Sequence[Result]
) -> dict[Key, Change]:
    """95% intervals from resampling students, with both prompts on each draw, so they are paired.

    The percentiles are moved out to match Student's t, as plain ones are narrow in a small sample.
    """
    n = len(cases)
    drawn = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), _DRAWS)
    counts = np.vstack([np.ones(n), drawn])
    tail = float(ndtr(math.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025)))
    old, new = (objective.counting(cases, results, counts) for results in (before, after))
    found = {
        key: Change(*(_interval(each, tail) for each in (old[key], new[key], new[key] - old[key])))
        for key in old
    }
    # A bootstrap would take "none was lost" for certainty that none ever is.
    shares = (intervals.share([result.scored for result in each]) for each in (before, after))
    found[SCORED] = found[SCORED]._replace(before=next(shares), after=next(shares))
    return found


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


def _interval(values: Floats, tail: float) -> Estimate | None:
    """From the figure itself, followed by its value on each draw."""
    whole, drawn = float(values[0]), values[1:][np.isfinite(values[1:])]
    if not math.isfinite(whole) or len(drawn) < _LEAST_USABLE * _DRAWS:
        return None
    low, high = np.quantile(drawn, [tail, 1 - tail])
    # Rounded, lest an error in the last digit pass for a change.
    return Estimate(*(round(float(v), 4) + 0.0 for v in (whole, min(low, whole), max(high, whole))))
