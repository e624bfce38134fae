"""What is published of students' feedback, as Prometheus metrics."""

import time
from collections.abc import Collection, Iterator

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store
from evenhand_monitor.analyses.feedback import EVERYONE, KINDS, MEASURES, Figures, GroupFigures
from evenhand_monitor.publishing import steps as gauges
from evenhand_monitor.publishing.cells import Membership, Turnover
from evenhand_monitor.publishing.last_shown import Publication
from evenhand_monitor.publishing.steps import TOGETHER, Cell, Latest
from evenhand_monitor.records import feedback
from evenhand_monitor.settings import GapSettings

_NAMES = {
    "forecast_error": "forecast_error_points",
    "coverage": "forecast_coverage_ratio",
    "felt_wrong": "felt_wrong_ratio",
    "felt_too_low": "felt_too_low_ratio",
}
_GAUGES = {
    "feedback_students": "Students who gave it.",
    "forecast_error_points": "Forecast less self-reported result.",
    "forecast_coverage_ratio": "Self-reported results within the range.",
    "felt_wrong_ratio": "Forecasts that felt too high or too low.",
    "felt_too_low_ratio": "Forecasts that felt too low.",
}


class FeedbackMetrics(Collector):
    def __init__(self, store: Store, fairness: FairnessSettings, limits: GapSettings) -> None:
        self._store, self._fairness = store, fairness
        self._publication = Publication(store, "feedback", fairness, limits)
        self._shown: list[gauges.Reading] = []

    async def publish(self, figures: Figures, givers: Collection[tuple[str, str]]) -> None:
        """`givers` are the students who are new in the figures, each with a kind of feedback."""
        await self._publication.load()
        steps, at = self._publication.steps[""], time.time()
        groups = {(by, name): own for by, its in figures.items() for name, own in its.items()}
        if givers:
            said = await self._store.read(lambda db: feedback.groups(db, [k for k, _ in givers]))
            members = Membership(groups.keys() - {(EVERYONE, EVERYONE)}, self._fairness)
            for student, kind in givers:
                places = members.touched(Turnover(None, said.get(student, {})))
                steps.note(student, [Cell(kind), *(Cell(kind, None, *p) for p in places)], at)
        cells = {
            Cell(kind) if by == EVERYONE else Cell(kind, None, by, name): _cell(own, kind, by, name)
            for (by, name), own in groups.items()
            for kind in KINDS
        }
        steps.advance(cells, at)
        await self._publication.save()
        nobody = GroupFigures(dict.fromkeys(KINDS, 0), {})
        none_yet = {Cell(kind): _cell(nobody, kind, EVERYONE, EVERYONE).figures for kind in KINDS}
        self._shown = gauges.readings_of((none_yet | steps.shown()).values())

    def collect(self) -> Iterator[Metric]:
        return gauges.gauges(_GAUGES, self._shown)


def _cell(own: GroupFigures, kind: str, by: str, group: str) -> Latest:
    of, students = {"by": by, "group": group}, own.students[kind]
    readings: list[gauges.Reading] = [("feedback_students", students, {**of, "kind": kind})]
    for measure, figure in own.figures.items():
        if figure and MEASURES[measure].kind == kind and students >= TOGETHER:
            readings += [
                (_NAMES[measure], float(value), {**of, "bound": bound})
                for bound, value in figure.items()
                if isinstance(value, float | int)
            ]
    return gauges.cell(readings, students, measured=students >= TOGETHER)
