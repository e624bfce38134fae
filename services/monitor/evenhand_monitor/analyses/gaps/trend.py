"""A group's gap over time. Each point is of one stretch of sessions alone, so a late bias shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

import numpy as np
import polars as pl

from evenhand.fairness.report import Figure
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.records.history import History
from evenhand_monitor.settings import GapSettings

_MOST_STRETCHES, _SESSIONS_A_STRETCH = 6, 50
_DAY = 86_400


class GapPoint(NamedTuple):
    first: datetime
    mean_day: float
    gap: Figure | None
    """None if the stretch holds too few of the group."""


@dataclass(frozen=True)
class GapTrend:
    first: datetime
    last: datetime
    points: Mapping[tuple[str, str], Sequence[GapPoint]]
    """By dimension and group."""
    sampled: bool
    """Whether it rests on a random sample of the students."""

    def widened(self, by: str, name: str) -> tuple[datetime, float] | None:
        """The stretch from which the gap is surely wider than it was before, and its size since."""
        gaps = [(own.first, own.gap) for own in self.points.get((by, name), ()) if own.gap]
        for cut in range(1, len(gaps)):
            before, after = (
                fmean(gap["estimate"] for _, gap in part) for part in (gaps[:cut], gaps[cut:])
            )
            apart = all(not gap["low"] <= before <= gap["high"] for _, gap in gaps[cut:])
            if apart and abs(after) > 2 * abs(before):
                return gaps[cut][0], after
        return None


def trend_of(
    rows: pl.DataFrame,
    grader: str,
    fairness: FairnessSettings,
    settings: GapSettings,
    *,
    sampled: bool,
) -> GapTrend | None:
    """Cuts the grader's compared sessions into stretches of equal size. None if there are none."""
    rows = rows.filter("stands", grader=grader).drop_nulls(["score", "reference"]).sort("ended_at")
    if rows.is_empty():
        return None
    count = min(max(len(rows) // _SESSIONS_A_STRETCH, 1), _MOST_STRETCHES)
    stretches = []
    for places in np.array_split(range(len(rows)), count):
        part = History.of(own := rows[places])
        gaps = {
            (by, name): group["adjusted_gap"]
            for by, dimension in subsets.report(part, grader, fairness, settings)["by"].items()
            for name, group in dimension["groups"].items()
        }
        stretches.append((part.period[0], fmean(own["ended_at"]) / _DAY, gaps))
    points = {
        group: [GapPoint(first, mean_day, gaps.get(group)) for first, mean_day, gaps in stretches]
        for group in {group for *_, gaps in stretches for group in gaps}
    }
    return GapTrend(*History.of(rows).period, points, sampled)
