"""The figures from the marks, as Prometheus metrics. None shares a name with the tests' figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.stats.sequences import VERDICTS
from evenhand_monitor.gaps import labels
from evenhand_monitor.marks.report import MarkedGroup, MarksReport, Obstacle
from evenhand_monitor.marks.watch import MarksWatch

Reading = tuple[str, float | None, dict[str, str]]

_GAUGES = {
    "marks_given": "Blind marks, and those of them that found too little to judge.",
    "marked_sessions": "Sessions in the figures that are marked at all, and twice.",
    "marks_sd": "The SD of the marks, in the scale's points.",
    "marks_reliability": "The correlation between two markers of one session.",
    "marks_gap_sd": "A group's gap against blind marks, in their SD. Negative is too low.",
    "marks_finding_sd": "The gap behind a verdict of under_scored or over_scored.",
    "marks_verdict": "1 for the group's verdict against blind marks.",
    "marks_waiting": "1 for what an open verdict waits for.",
    "marks_students": "The group's students with a mark.",
    "marks_needed": "Roughly how many more sessions, of all groups, the verdict needs marked.",
}


@dataclass(eq=False)
class MarkMetrics(Collector):
    watch: MarksWatch

    def collect(self) -> Iterator[Metric]:
        gauges = {name: Metric(f"evenhand_{name}", text, "gauge") for name, text in _GAUGES.items()}
        figures = self.watch.figures
        readings: list[Reading] = [
            ("marks_given", figures.given, {"kind": "all"}),
            ("marks_given", figures.passed_over, {"kind": "passed_over"}),
        ]
        for grader, report in figures.reports.items():
            readings += self._grader(report, grader=grader)
        for name, value, of in readings:
            if value is not None:
                gauges[name].add_sample(f"evenhand_{name}", of, float(value))
        yield from gauges.values()

    def _grader(self, report: MarksReport, **of: str) -> Iterator[Reading]:
        fairness, most = self.watch.fairness, self.watch.settings.max_group_labels
        yield "marked_sessions", report.marked, {**of, "times": "any"}
        yield "marked_sessions", report.marked_twice, {**of, "times": "twice"}
        yield "marks_sd", report.sd, of
        yield "marks_reliability", report.reliability, of
        for by, dimension in report.by.items():
            sizes = {name: group.students_seen for name, group in dimension.groups.items()}
            found = {name for name, group in dimension.groups.items() if group.finding}
            for name in sorted(labels.shown(sizes, fairness, most, found)):
                yield from _group(dimension.groups[name], **of, by=by, group=name)


def _group(found: MarkedGroup, **of: str) -> Iterator[Reading]:
    for name, gap in (("marks_gap_sd", found.gap), ("marks_finding_sd", found.finding)):
        yield from ((name, value, {**of, "bound": bound}) for bound, value in gap or ())
    for verdict in VERDICTS:
        yield "marks_verdict", verdict == found.verdict, {**of, "verdict": verdict}
    for obstacle in get_args(Obstacle):
        yield "marks_waiting", obstacle == found.waiting_for, {**of, "reason": obstacle}
    yield "marks_students", found.students, of
    yield "marks_needed", found.marks_needed, of
