"""The figures from the marks. They are worked out in the background, so a scrape costs little."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store
from evenhand.store.versions import retired
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_monitor.marks import records
from evenhand_monitor.marks.metrics import MarkMetrics, StudentPart
from evenhand_monitor.marks.records import MarkedRows
from evenhand_monitor.marks.report import MarksReport
from evenhand_monitor.marks.verdicts import carry_over, judge
from evenhand_monitor.published.rounding import TOGETHER

_REST, _REST_AFTER_A_MARK = 200, 10
"""Times as long as the work took."""


@dataclass(frozen=True)
class MarkFigures:
    reports: Mapping[str, MarksReport] = field(default_factory=dict)
    given: int = 0
    passed_over: int = 0
    students: frozenset[str] = frozenset()
    parts: Mapping[str, Mapping[str, StudentPart]] = field(default_factory=dict)
    """By grader and student."""

    def of(self, grader: str) -> MarksReport:
        totals = {"given": self.given, "passed_over": self.passed_over}
        return self.reports.get(grader, MarksReport()).model_copy(update=totals)


class MarksWatch:
    def __init__(self, store: Store, fairness: FairnessSettings, settings: GapSettings) -> None:
        self.fairness, self.settings, self.figures = fairness, settings, MarkFigures()
        self._store, self._working = store, asyncio.Lock()
        self.metrics = MarkMetrics(store, fairness, settings)
        self._ended_at, self._took, self._marks = 0.0, 0.0, 0

    async def tick(self) -> None:
        rested = time.monotonic() - self._ended_at
        if rested >= _REST * self._took or (
            rested >= _REST_AFTER_A_MARK * self._took
            and await self._store.read(records.count) != self._marks
        ):
            await self.refresh()

    async def refresh(self) -> None:
        async with self._working:
            self._marks, self.figures, self._took = await self._store.read(self._work_out)
            figures = self.figures
            await self.metrics.publish(
                figures.reports, figures.parts, figures.given, figures.passed_over
            )
            self._ended_at = time.monotonic()

    async def forget(self, student_key: str) -> None:
        """When many are erased together, one refresh leaves out them all."""
        async with self._working:  # figures in the making may hold them too
            counted = student_key in self.figures.students
        if counted:
            await self.refresh()

    def _work_out(self, connection: sa.Connection) -> tuple[int, MarkFigures, float]:
        began, marks = time.thread_time(), records.count(connection)
        rows = MarkedRows.read(connection, TOGETHER)  # else a marker could see whose count rose
        sizes = {name: sum(map(len, own.values())) for name, own in rows.series.items()}
        shown = sizes.keys() - retired(connection)
        graders = sorted(shown, key=lambda name: (name != OUR_GRADER, -sizes[name], name))
        reports = {n: self._report(rows, n) for n in graders[: self.settings.max_grader_labels]}
        parts = {name: _parts(rows, name) for name in reports}
        totals = rows.given, rows.passed_over
        figures = MarkFigures(reports, *totals, frozenset(rows.students), parts)
        return marks, figures, time.thread_time() - began

    def _report(self, rows: MarkedRows, grader: str) -> MarksReport:
        settings, report = self.fairness, MarksReport()
        if grader in self.settings.standardise_graders:
            settings = settings.model_copy(update={"standardise": True})
        for version, own in rows.series[grader].items():
            earlier = report
            report = judge(rows.sample(own, settings), settings) if own else MarksReport()
            report.version = version or None
            carry_over(earlier, report)
        return report


def _parts(rows: MarkedRows, grader: str) -> dict[str, StudentPart]:
    """Of the version in service."""
    parts: dict[str, StudentPart] = {}
    for row in [*rows.series[grader].values()][-1]:
        _, sessions, marked = parts.get(row.student_key, StudentPart())
        if marks := rows.marks.get(row.session_id):
            marked += (row.score, *marks)
        groups = rows.groups.get(row.student_key, {})
        parts[row.student_key] = StudentPart(groups, sessions + 1, marked)
    return parts
