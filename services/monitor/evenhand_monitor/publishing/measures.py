"""What anyone may read of a subject's measures. It moves in steps of ten students."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evenhand.fairness.measures import Measured
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import PRESENCES, Estimate
from evenhand.store import Store
from evenhand_monitor.analyses.measures import ALL, EVERYONE, Figures, GroupFigures, Subject
from evenhand_monitor.publishing import steps
from evenhand_monitor.publishing.cells import Membership, Place, Turnover
from evenhand_monitor.publishing.last_shown import Publication
from evenhand_monitor.publishing.steps import TOGETHER, Cell, Latest, Reading
from evenhand_monitor.records import measures as records
from evenhand_monitor.settings import GapSettings


class Change(NamedTuple):
    """A student who has a new row, and its kind."""

    student: str
    kind: str


class PublishedMeasures:
    """One subject's figures as they are shown."""

    def __init__(
        self, store: Store, subject: Subject, fairness: FairnessSettings, limits: GapSettings
    ) -> None:
        self.subject, self._store, self._fairness = subject, store, fairness
        self._publication = Publication(store, subject.name, fairness, limits)
        self.readings: list[Reading] = []
        self.figures: Figures = {}
        """The same as the readings. A judged subject shows no count of students."""

    @property
    def meanings(self) -> dict[str, str]:
        """By the name of each reading."""
        subject = self.subject
        found = {} if subject.judged else {f"{subject.name}_students": "Students who gave it."}
        for name, measure in subject.measures.items():
            found[measure.gauge] = measure.meaning
            if subject.judged:
                found[f"{name}_excess_ratio"] = "The group's share less everyone else's."
                found[f"{name}_verdict"] = "1 for the group's verdict."
        return found

    async def resume(self) -> None:
        """Show what was shown before a restart."""
        await self._publication.load()
        self._show()

    async def publish(self, figures: Figures, changes: Collection[Change]) -> None:
        """The `changes` are those that these figures are the first to hold."""
        await self._publication.load()
        stepper, at = self._publication.steps[""], time.time()
        groups = {(by, name): own for by, its in figures.items() for name, own in its.items()}
        if students := list({change.student for change in changes}):
            said = await self._store.read(lambda db: records.groups(db, students))
            members = Membership(groups.keys() - {EVERYONE}, self._fairness)
            for student, kind in changes:
                places = members.touched(Turnover(None, said.get(student, {})))
                stepper.note(student, (_cell(kind, place) for place in (EVERYONE, *places)), at)
        cells = {
            _cell(kind, place): self._latest(kind, place, own, groups[EVERYONE].students[kind])
            for place, own in groups.items()
            for kind in self.subject.rows
        }
        stepper.advance(cells, at)
        await self._publication.save()
        self._show()

    def _latest(self, kind: str, place: Place, own: GroupFigures, among: int) -> Latest:
        subject, students = self.subject, own.students.get(kind, 0)
        of, enough = {"by": place[0], "group": place[1]}, students >= TOGETHER
        names = subject.rows[kind].numbers
        if not subject.judged:
            readings: list[Reading] = [(f"{subject.name}_students", students, {**of, "kind": kind})]
            for name in names if enough else ():
                readings += _mean(subject.measures[name].gauge, own.measures[name], of)
            return steps.cell(readings, students, measured=enough)
        if place == EVERYONE:
            return Latest({}, students)
        readings = []
        for name in names:
            found = own.measures[name]
            readings += _verdict(name, found, of, enough=enough)
            if enough:
                readings.append((subject.measures[name].gauge, found.mean, of))
                readings += _bounds(f"{name}_excess_ratio", found.excess, of)
        return steps.cell(readings, students, among, measured=enough)

    def _show(self) -> None:
        nobody = {
            Cell(kind): self._latest(kind, EVERYONE, GroupFigures({}, {}), 0).figures
            for kind in self.subject.rows
        }
        shown = nobody | self._publication.steps[""].shown()
        figures: Figures = defaultdict(lambda: defaultdict(lambda: GroupFigures({}, {})))
        for cell, held in shown.items():
            own = figures[cell.by or ALL][cell.group or ALL]
            if (count := steps.value(held, f"{self.subject.name}_students")) is not None:
                own.students[cell.kind] = int(count)
            for name in self.subject.rows[cell.kind].numbers:
                gauge = self.subject.measures[name].gauge
                own.measures[name] = Measured(
                    steps.value(held, gauge),
                    steps.interval(held, gauge),
                    steps.interval(held, f"{name}_excess_ratio"),
                    steps.choice(held, f"{name}_verdict", PRESENCES) or "not_enough_evidence",
                )
        self.readings = steps.readings_of(shown.values())
        self.figures = {by: dict(own) for by, own in figures.items()}


def _cell(kind: str, place: Place) -> Cell:
    return Cell(kind) if place == EVERYONE else Cell(kind, None, *place)


def _mean(gauge: str, found: Measured, of: dict[str, str]) -> Iterator[Reading]:
    if found.interval:
        yield from _bounds(gauge, found.interval, of)
    else:
        yield gauge, found.mean, {**of, "bound": "estimate"}


def _bounds(gauge: str, interval: Estimate | None, of: dict[str, str]) -> Iterator[Reading]:
    for bound, value in interval._asdict().items() if interval else ():
        yield gauge, float(value), {**of, "bound": bound}  # an integer would pass for a count


def _verdict(name: str, found: Measured, of: dict[str, str], *, enough: bool) -> Iterator[Reading]:
    """A finding is shown however few students it is about."""
    verdict = found.verdict if enough or found.verdict == "found" else "not_enough_evidence"
    return ((f"{name}_verdict", own == verdict, {**of, "verdict": own}) for own in PRESENCES)
