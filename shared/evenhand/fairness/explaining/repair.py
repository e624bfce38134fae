"""Whether regrading has taken a gap away, from each session's score before and after.

A student's two scores share their test and most of their luck, so the change in the gap is known
far sooner than the gap itself. That shows the harm undone. It does not show the new version fair.
"""

import numpy as np
from typing_extensions import TypedDict

from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.sides import Mask, Sides
from evenhand.fairness.report import Figure, figure
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Estimate, Floats, boundary, informative

NEARLY_ALL = 0.95
_UNDONE = 3 / 4
"""Of the gap in the scope. Nearly all of that was regraded, so the change in it is no sample."""
_STILL_TRACKS = 0.8
_SURE = 0.01


class Repair(TypedDict):
    """A group's gap before and after regrading."""

    sessions: int
    """In the incident's scope."""
    regraded: int
    before: Figure | None
    """The gap in the sessions that have both scores."""
    change: Figure | None
    after: Figure | None
    waiting_for: str | None
    """None once the harm is shown to be gone."""


def paired(
    sides: Sides, scope: Mask, regraded: Mask, change: Floats, settings: FairnessSettings
) -> Repair:
    """`change` is the new score less the old, or NaN. The arrays cover every session given."""
    found = Repair(
        sessions=round(sides.weights[scope].sum()),
        regraded=round(sides.weights[scope & regraded].sum()),
        before=None,
        change=None,
        after=None,
        waiting_for="the sessions in its scope to be regraded",
    )
    moved = change[sides.rows] / sides.points
    pairs = sides.take(scope[sides.rows] & np.isfinite(moved))
    moved_pairs = change[pairs.rows] / sides.points
    shift = pairs.on(moved_pairs)
    after = pairs.moved_by(shift)
    harm, left, gain = (slices.gap(own) for own in (pairs, after, shift))
    # This is asked again as results come in, so its interval must hold at every look.
    reach = gain.error[0] * boundary(gain.df[0] + 1, settings.gap_alpha, df=gain.df[0])
    before, gained = harm.at(), Estimate.around(gain.estimate[0], reach)
    found["before"], found["after"] = figure(before), figure(left.at())
    found["change"] = figure(informative(gained))
    own = sides.weights[sides.rows] * (sides.member & scope[sides.rows])
    done = own[regraded[sides.rows]].sum() >= NEARLY_ALL * own.sum()
    if not (done and found["regraded"] >= NEARLY_ALL * found["sessions"] > 0):
        return found
    tolerance = settings.gap_tolerance
    standing = slices.gap(sides.on(sides.outcome + np.nan_to_num(moved)))
    if not (before and gained):
        found["waiting_for"] = "enough students with both an old and a new score"
    elif not after.slope.likeliest >= min(
        settings.min_slope, _STILL_TRACKS * sides.slope.likeliest
    ):
        found["waiting_for"] = "new scores that follow ability, as scores all alike have no gap"
    elif gained.low <= 0 or (
        left.estimate[0] <= -tolerance
        and (left.chance()[0] < _SURE or gained.estimate < -_UNDONE * before.estimate)
    ):
        found["waiting_for"] = "new scores that close the gap"
    elif standing.estimate[0] <= -tolerance and standing.chance()[0] < _SURE:
        found["waiting_for"] = "the version's other sessions to be regraded, as a gap remains there"
    else:
        found["waiting_for"] = None
    return found
