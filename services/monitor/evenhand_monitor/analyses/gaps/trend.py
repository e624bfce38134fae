"""A group's gap over time. Each point is of one stretch of sessions alone, so a late bias shows."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from evenhand.fairness.report import FairnessReport, Figure
from evenhand.fairness.sentences import shown_groups
from evenhand.html import charts
from evenhand.store import Store
from evenhand_monitor.analyses.gaps.subsets import ended, report_of
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.records import joined

_MOST_STRETCHES, _SESSIONS_A_STRETCH = 6, 50
_KEPT_SECONDS = 300
_DAY = 86_400


class Stretch(NamedTuple):
    first: datetime
    mean_day: float
    report: FairnessReport

    def gap(self, by: str, name: str) -> Figure | None:
        group = self.report["by"][by]["groups"].get(name) if by in self.report["by"] else None
        return group["adjusted_gap"] if group else None


class GapPoint(NamedTuple):
    first: datetime
    mean_day: float
    gap: Figure | None


@dataclass(frozen=True)
class GapTrend:
    first: datetime
    last: datetime
    stretches: Sequence[Stretch]
    sampled: bool
    held: Mapping[tuple[str, str], Sequence[GapPoint]] | None = None
    """What is published of each group, in place of its stretches."""

    def points(self, by: str, name: str) -> Sequence[GapPoint]:
        if self.held is not None:
            return self.held.get((by, name), ())
        return [GapPoint(own.first, own.mean_day, own.gap(by, name)) for own in self.stretches]

    def widened(self, by: str, name: str) -> tuple[datetime, float] | None:
        """The stretch from which the gap is surely wider than it was before, and its size since."""
        gaps = [(own.first, own.gap) for own in self.points(by, name) if own.gap]
        for cut in range(1, len(gaps)):
            before, after = (
                fmean(gap["estimate"] for _, gap in part) for part in (gaps[:cut], gaps[cut:])
            )
            apart = all(not gap["low"] <= before <= gap["high"] for _, gap in gaps[cut:])
            if apart and abs(after) > 2 * abs(before):
                return gaps[cut][0], after
        return None

    def chart(self, by: str, name: str, verdict: str, tolerance: float | None) -> Markup | None:
        points = [
            charts.BandPoint(own.mean_day, **own.gap)
            if own.gap
            else charts.BandPoint(own.mean_day, None)
            for own in self.points(by, name)
        ]
        if len({point.x for point in points if point.estimate is not None}) <= 1:
            return None
        return charts.band(
            points,
            label=f"The gap of {name} over time",
            y_axis="gap in SD",
            tolerance=tolerance,
            verdict=verdict,
            x_tick=charts.date_ticks(points[-1].x - points[0].x),
        )


class GapTrends:
    """The page needs no token, so the work is bounded, done one at a time, and remembered."""

    def __init__(self, store: Store, published: PublishedGaps) -> None:
        self._store, self._published, self._watch = store, published, published.watch
        self._turn = asyncio.Lock()
        self._kept: dict[str, tuple[float, int, GapTrend | None]] = {}

    async def of(self, grader: str, report: FairnessReport) -> GapTrend | None:
        """For the groups of the published `report` that have a finding of any kind."""
        if not (course := await self._exact(grader, report["used"])):
            return None
        held = {
            (by, name): self._held(grader, course, by, name)
            for by, dimension in report["by"].items()
            for name, group in shown_groups(dimension).items()
            if group["finding"]
            or group["shape"]
            or any(own["verdict"] == "found" for own in group["outcomes"].values())
        }
        return replace(course, stretches=(), held=held)

    def _held(self, grader: str, course: GapTrend, by: str, name: str) -> list[GapPoint]:
        points = [(p.first.isoformat(), repr(p.mean_day), p.gap) for p in course.points(by, name)]
        shown = self._published.aside(grader, (by, name), f"course of {by}: {name}", points, "")
        return [GapPoint(datetime.fromisoformat(at), float(day), gap) for at, day, gap in shown]

    async def _exact(self, grader: str, compared: int) -> GapTrend | None:
        async with self._turn:
            until, then, course = self._kept.get(grader, (0, 0, None))
            if time.monotonic() > until or abs(compared - then) > then / 20:
                days = self._watch.settings.reference_days
                # Keys are hashes, so the first students by key are a random sample.
                rows, more = await self._store.read(lambda db: joined.following(db, "", days))
                course = await asyncio.to_thread(self._course, rows, grader, sampled=bool(more))
                self._kept[grader] = time.monotonic() + _KEPT_SECONDS, compared, course
            return course

    def _course(
        self, rows: Sequence[joined.Joined], grader: str, *, sampled: bool
    ) -> GapTrend | None:
        own = [
            r
            for r in rows
            if r.grader == grader and r.stands and None not in (r.score, r.reference)
        ]
        if not own:
            return None
        own.sort(key=lambda row: row.ended_at)
        count = min(max(len(own) // _SESSIONS_A_STRETCH, 1), _MOST_STRETCHES)
        parts = ([own[n] for n in part] for part in np.array_split(range(len(own)), count))
        stretches = [
            Stretch(
                ended(part[0]),
                fmean(row.ended_at for row in part) / _DAY,
                report_of(part, self._watch.fairness, self._watch.settings),
            )
            for part in parts
        ]
        return GapTrend(ended(own[0]), ended(own[-1]), stretches, sampled)
