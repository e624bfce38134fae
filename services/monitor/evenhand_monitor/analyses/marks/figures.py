"""Each grader's report from the marks, with the samples behind it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl
import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.versions import retired
from evenhand_monitor.analyses.marks.report import MarkedGroup, MarksReport
from evenhand_monitor.analyses.marks.verdicts import carry_over, judge
from evenhand_monitor.records.marks import DrawnSample, MarkedRows
from evenhand_monitor.settings import GapSettings


class StudentPart(NamedTuple):
    """What one student adds to a grader's figures."""

    groups: Mapping[str, str] | None = None
    sessions: int = 0
    marked: tuple[float, ...] = ()


class VersionSample(NamedTuple):
    """The drawn sessions that one version of a grader scored."""

    version: str
    settings: FairnessSettings
    students: pl.Series
    """The key of each row's."""
    sample: DrawnSample | None

    def without(self, gone: Collection[str]) -> "VersionSample | None":
        """None if a mark or a whole group would go with them."""
        leaving = self.students.is_in(list(gone)).to_numpy()
        if self.sample is None or not leaving.any():
            return self
        rest = self.sample.take(~leaving)
        groups = (
            np.bincount(g.codes, minlength=len(g.names)) for g in rest.sessions.groups.values()
        )
        if leaving.all() or self.sample.marks[leaving].any() or not all(map(np.all, groups)):
            return None
        return self._replace(students=self.students.filter(~leaving), sample=rest)


@dataclass(frozen=True)
class MarkFigures:
    """Each grader's exact report, with what is needed to take a student out of it."""

    reports: Mapping[str, MarksReport] = field(default_factory=dict)
    given: int = 0
    passed_over: int = 0
    students: frozenset[str] = frozenset()
    parts: Mapping[str, Mapping[str, StudentPart]] = field(default_factory=dict)
    """By grader and student."""
    samples: Mapping[str, list[VersionSample]] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        connection: sa.Connection,
        fairness: FairnessSettings,
        limits: GapSettings,
        together: int,
    ) -> "MarkFigures":
        """Marks enter `together` at a time, or a marker could see whose count rose."""
        rows = MarkedRows.read(connection, together)
        sizes = {name: sum(map(len, own.values())) for name, own in rows.series.items()}
        shown = sizes.keys() - retired(connection)
        graders = sorted(shown, key=lambda name: (name != OUR_GRADER, -sizes[name], name))
        standardised = fairness.model_copy(update={"standardise": True})
        samples = {
            name: _samples(
                rows, name, standardised if name in limits.standardise_graders else fairness
            )
            for name in graders[: limits.max_grader_labels]
        }
        reports = {name: _report(own) for name, own in samples.items()}
        parts = {name: _parts(rows, name) for name in samples}
        return cls(reports, rows.given, rows.passed_over, frozenset(rows.students), parts, samples)

    def of(self, grader: str) -> MarksReport:
        totals = {"given": self.given, "passed_over": self.passed_over}
        return self.reports.get(grader, MarksReport()).model_copy(update=totals)

    def without(self, gone: frozenset[str]) -> "MarkFigures | None":
        """For students who have no mark. It is several times quicker than to read again."""
        samples = {}
        for grader, versions in self.samples.items():
            samples[grader] = [rest for own in versions if (rest := own.without(gone))]
            if len(samples[grader]) < len(versions):
                return None
        parts = {
            grader: {key: part for key, part in own.items() if key not in gone}
            for grader, own in self.parts.items()
        }
        reports = {grader: _report(own) for grader, own in samples.items()}
        return replace(
            self, reports=reports, students=self.students - gone, parts=parts, samples=samples
        )


@dataclass(frozen=True)
class KeptMarks:
    """The figures without their students, and with the hints that a report's JSON leaves out."""

    reports: dict[str, MarksReport]
    hints: list[list[tuple[float, float]]]
    totals: tuple[int, int]
    sizes: dict[str, int]
    marks: int
    took: float

    @classmethod
    def of(cls, figures: MarkFigures, marks: int, took: float) -> "KeptMarks":
        groups = _groups(figures.reports)
        hints = [[hint for hint in own.hints if math.isfinite(sum(hint))] for own in groups]
        sizes = {grader: len(students) for grader, students in figures.parts.items()}
        totals = figures.given, figures.passed_over
        return cls(dict(figures.reports), hints, totals, sizes, marks, took)

    def figures(self) -> MarkFigures:
        for group, hints in zip(_groups(self.reports), self.hints, strict=True):
            group.hints = hints
        return MarkFigures(self.reports, *self.totals)


def _groups(reports: Mapping[str, MarksReport]) -> list[MarkedGroup]:
    return [group for report in reports.values() for group in report.groups().values()]


def _samples(rows: MarkedRows, grader: str, settings: FairnessSettings) -> list[VersionSample]:
    return [
        VersionSample(
            version,
            settings,
            pl.Series([row.student_key for row in own], dtype=pl.String),
            rows.sample(own, settings) if own else None,
        )
        for version, own in rows.series[grader].items()
    ]


def _report(versions: list[VersionSample]) -> MarksReport:
    """That of the version in service."""
    *earlier, report = (
        judge(own.sample, own.settings) if own.sample else MarksReport() for own in versions
    )
    report.version = versions[-1].version or None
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
