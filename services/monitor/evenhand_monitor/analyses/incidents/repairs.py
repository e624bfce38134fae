"""How far an incident's scores have been replaced, and whether that has taken its gap away."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.repair import NEARLY_ALL, Repair, paired
from evenhand.fairness.explaining.sides import Sides, Target
from evenhand.fairness.report import figure
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.records.history import ended_within
from evenhand_monitor.records.joined import sessions_of

_LEFT_AT_MOST = 1 / 4
_STILL_TRACKS = 0.8
_SURE = 0.01


class Harm(NamedTuple):
    """Whom a version scored too low, and in which sessions."""

    version: str
    target: Target
    first_day: date | None
    subjects: Sequence[str]
    surely_since: date | None = None
    """The latest day on which it may have begun."""

    @property
    def scope(self) -> pl.Expr:
        """Whichever version scored the session."""
        within = ended_within(self.first_day)
        if self.subjects:
            within &= pl.col("subject").is_in(self.subjects).fill_null(value=False)
        return within


class Correction(Repair):
    slope: float
    """Of the scores on ability, before any was corrected."""


def by_regrading(
    history: pl.DataFrame,
    harm: Harm,
    decided: Collection[str],
    returned_at: datetime | None,
    settings: FairnessSettings,
) -> Repair | None:
    """From each session's score before and after. A reviewer's `decided` sessions are left out.

    If the version has returned after a repair, what was regraded before then is not counted.
    """
    old = history.filter(pl.col("score").is_not_null(), version=harm.version)
    others = history.filter(pl.col("version") != harm.version).sort("judged_at")
    new = others.unique("session_id", keep="last").select("session_id", "score", "judged_at")
    both = old.join(new, on="session_id", how="left", suffix="_new", maintain_order="left")
    if not (sides := Sides.of(sessions_of(old, settings), harm.target, settings)):
        return None
    scope = old.select(harm.scope & ~pl.col("session_id").is_in(decided)).to_series().to_numpy()
    regraded = (both["judged_at_new"] > both["judged_at"]).fill_null(value=False).to_numpy()
    change = np.where(regraded, (both["score_new"] - both["score"]).to_numpy(), np.nan)
    whole = paired(sides, scope, regraded, change, settings)
    if returned_at is None:
        return whole
    scope = scope & ~(regraded & (both["judged_at_new"].to_numpy() <= returned_at.timestamp()))
    own = paired(sides, scope, regraded, change, settings)
    # It may have returned for too few sessions to judge by, so the earlier ones are evidence too.
    members = sides.rows[sides.member & scope[sides.rows]]
    if all(part.sum() >= NEARLY_ALL * len(part) for part in (regraded[scope], regraded[members])):
        own["waiting_for"] = own["waiting_for"] and whole["waiting_for"]
    return own


def by_correction(
    history: pl.DataFrame,
    harm: Harm,
    corrected: Collection[str],
    known: Mapping[str, Any] | None,
    settings: FairnessSettings,
) -> Correction | None:
    """For an outside grader, from the scores in the scope as they stand.

    A correction takes the old score's place, so the gap is compared with what was `known` before.
    The owner chooses what to correct, so only the group's own sessions have to be.
    """
    is_corrected = pl.col("session_id").is_in(corrected)
    rows = history.filter("stands", harm.scope, is_corrected | (pl.col("version") == harm.version))
    if not (sides := Sides.of(sessions_of(rows, settings), harm.target, settings)):
        return None
    done = rows.select(is_corrected).to_series().to_numpy()
    gap, slope = slices.gap(sides), sides.slope.likeliest
    was = known if done.any() and known else {}
    found = Correction(
        sessions=round(sides.weights.sum()),
        regraded=round(sides.weights[done].sum()),
        before=was.get("before") if done.any() else figure(gap.at()),
        change=None,
        after=figure(gap.at()) if done.any() else None,
        waiting_for="the scores in its scope to be corrected",
        slope=was.get("slope", slope if np.isfinite(slope) else 0),
    )
    harmed = rows.select(ended_within(harm.surely_since)).to_series().to_numpy()
    own = done[sides.rows[sides.member & harmed[sides.rows]]]
    if not found["after"] or not own.sum() >= NEARLY_ALL * len(own) > 0:
        return found
    left, before = found["after"]["estimate"], found["before"]
    mostly_undone = before and left > _LEFT_AT_MOST * before["estimate"]
    if not slope >= min(settings.min_slope, _STILL_TRACKS * found["slope"]):
        found["waiting_for"] = "new scores that follow ability, as scores all alike have no gap"
    elif left <= -settings.gap_tolerance and (gap.chance()[0] < _SURE or not mostly_undone):
        found["waiting_for"] = "new scores that close the gap"
    else:
        found["waiting_for"] = None
    return found
