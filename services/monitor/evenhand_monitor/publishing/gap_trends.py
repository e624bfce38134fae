"""Gaps over time as they are shown without a token."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime

from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sentences import shown_groups
from evenhand.store import Store
from evenhand_monitor.analyses.gaps.trend import GapPoint, GapTrend, trend_of
from evenhand_monitor.publishing.gaps import PublishedGaps, has_finding
from evenhand_monitor.records import joined

_KEPT_SECONDS = 300


class PublishedTrends:
    """The page needs no token, so the work is bounded, done one at a time, and remembered."""

    def __init__(self, store: Store, gaps: PublishedGaps) -> None:
        self._store, self._gaps, self._watch = store, gaps, gaps.watch
        self._turn = asyncio.Lock()
        self._kept: dict[str, tuple[float, int, GapTrend | None]] = {}

    async def of(self, grader: str, report: FairnessReport) -> GapTrend | None:
        """For the groups of the published `report` that have a finding of any kind."""
        if not (trend := await self._exact(grader, report["used"])):
            return None
        points = {
            (by, name): self._in_steps(grader, trend, by, name)
            for by, dimension in report["by"].items()
            for name, group in shown_groups(dimension).items()
            if has_finding(group)
        }
        return replace(trend, points=points)

    def _in_steps(self, grader: str, trend: GapTrend, by: str, name: str) -> list[GapPoint]:
        exact = trend.points.get((by, name), ())
        # Times are passed as text, which is not rounded.
        points = [(point.first.isoformat(), repr(point.mean_day), point.gap) for point in exact]
        stored_as = f"course of {by}: {name}"
        shown = self._gaps.aside(grader, (by, name), stored_as, points, "")
        return [GapPoint(datetime.fromisoformat(at), float(day), gap) for at, day, gap in shown]

    async def _exact(self, grader: str, compared: int) -> GapTrend | None:
        async with self._turn:
            until, compared_then, trend = self._kept.get(grader, (0, 0, None))
            if time.monotonic() > until or abs(compared - compared_then) > compared_then / 20:
                days = self._watch.settings.reference_days
                # Keys are hashes, so the first students by key are a random sample.
                rows, more = await self._store.read(lambda db: joined.following(db, "", days))
                trend = await asyncio.to_thread(self._work_out, rows, grader, sampled=bool(more))
                self._kept[grader] = time.monotonic() + _KEPT_SECONDS, compared, trend
            return trend

    def _work_out(
        self, rows: list[joined.Joined], grader: str, *, sampled: bool
    ) -> GapTrend | None:
        watched = self._watch.snapshot.reports.get(grader)
        frame = joined.frame_of(rows, watched["by"] if watched else ())
        return trend_of(frame, grader, self._watch.fairness, self._watch.settings, sampled=sampled)
