"""The gaps as they are shown without a token, kept in step with the exact ones."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evenhand.assessment import OUR_GRADER
from evenhand.fairness.report import FairnessReport, Group
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store
from evenhand_monitor.analyses.gaps.watch import Snapshot, Watch
from evenhand_monitor.publishing.cells import (
    COMPARED,
    COUNTED,
    SCORED,
    SEEN,
    Membership,
    Turnover,
    cells_of,
    report_from,
    version_of,
)
from evenhand_monitor.publishing.last_shown import Publication, Refresher
from evenhand_monitor.publishing.steps import Cell, Latest, rounded
from evenhand_monitor.records.joined import Joined
from evenhand_monitor.records.scores import CRITIC_ACTIONS, Counts
from evenhand_monitor.settings import GapSettings, shown

_ACTIONS = Cell(CRITIC_ACTIONS)
_HISTORY_PATIENCE = 1

Changes = dict[Cell, Turnover]
"""One student's, by the cell about everyone that each is a part of."""


@dataclass(frozen=True)
class LabelledGaps(Snapshot):
    """A snapshot with only the groups that have a label in the metrics. The page names no other."""

    omitted: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """How many groups the limit on labels leaves out, by grader and dimension."""


def has_finding(group: Group) -> bool:
    """Of any kind: a gap, a shape, or too many sessions that end without a score."""
    outcomes = (own["verdict"] for own in group["outcomes"].values())
    return bool(group["finding"] or group["shape"]) or "found" in outcomes


def labelled(snapshot: Snapshot, fairness: FairnessSettings, settings: GapSettings) -> LabelledGaps:
    """Groups with a finding keep their labels first, and then the largest."""
    reports: dict[str, FairnessReport] = {}
    omitted = {}
    for grader, report in snapshot.reports.items():
        reports[grader] = {**report, "by": {}}
        for by, dimension in report["by"].items():
            groups = dimension["groups"]
            sizes = {name: max(g["students"], g["students_seen"]) for name, g in groups.items()}
            urgent = {name for name, group in groups.items() if has_finding(group)}
            named = shown(sizes, fairness, settings.max_group_labels, urgent)
            omitted[grader, by] = len(shown(sizes, fairness, len(sizes), urgent) - named)
            kept = {name: group for name, group in groups.items() if name in named}
            reports[grader]["by"][by] = dimension | {"groups": kept}
    unwatched = {**snapshot.unwatched, "groups": sum(omitted.values())}
    return LabelledGaps(
        reports, snapshot.shadows, snapshot.counts, snapshot.taken_at, unwatched, omitted
    )


class PublishedGaps:
    """The watch's figures, rounded, and moved only when ten students have changed."""

    def __init__(self, store: Store, watch: Watch) -> None:
        self.watch, self.snapshot = watch, LabelledGaps()
        # The groups that are too small are already left out, and the others' sizes are rounded.
        self.fairness = watch.fairness.model_copy(update={"min_group_students": 0})
        self._refresh = Refresher(self._catch_up_and_publish)
        self._publication = Publication(store, "gaps", watch.fairness, watch.settings)
        self._heard: deque[tuple[float, str, str, Changes]] = deque()
        self._turn = asyncio.Lock()
        watch.observers.append(self._hear)

    def current(self) -> LabelledGaps:
        """Call this from a thread. While the store is slow or away, the last figures stand."""
        self._refresh()
        return self.snapshot

    async def publish(self) -> None:
        """Move whatever may move, to where the watch's snapshot has it."""
        async with self._turn:
            await self._publication.load()
            latest, steps = self.watch.snapshot, self._publication.steps
            if latest.taken_at:  # else history is still being read
                self._publication.keep_only(latest.reports)
                for grader, cells in self._noted(latest).items():
                    steps[grader].advance(
                        cells, latest.taken_at, version_of(latest.reports[grader])
                    )
                await self._publication.save()
            reports = {
                grader: report_from(steps[grader].shown(version_of(own)), own)
                for grader, own in latest.reports.items()
            }
            stepped = replace(latest, reports=reports, counts=self._counts(latest.counts))
            self.snapshot = labelled(stepped, self.fairness, self.watch.settings)

    async def report(self, grader: str, latest: FairnessReport) -> FairnessReport:
        """In place of the `latest`. A grader that is past the limit on labels has no figures."""
        await self.publish()
        found = self.snapshot.reports.get(grader) or report_from({}, latest)
        return {**found, "repeat": rounded(latest["repeat"])}

    async def take_note(self) -> None:
        """Count the changed students but move nothing, so that they do not pile up unread."""
        async with self._turn:
            if self._heard:
                await self._publication.load()
                self._noted(self.watch.snapshot)

    def aside(
        self, grader: str, place: tuple[str, str], name: str, figures: Any, stage: str
    ) -> Any:
        """Further figures about one group, which move only with ten of its students."""
        if not (report := self.snapshot.reports.get(grader)):
            return rounded(figures, rough=True)
        cell = Cell(COMPARED, version_of(report), *place)
        return self._publication.steps[grader].aside(name, cell, figures, time.time(), stage)

    async def save(self) -> None:
        await self._publication.save()

    async def _catch_up_and_publish(self) -> None:
        try:
            await self.watch.refresh(_HISTORY_PATIENCE)
        finally:
            await self.publish()

    def _hear(self, before: list[Joined], after: list[Joined]) -> None:
        """Queue each student's changes. The watch calls this in the store's thread."""
        rows: dict[tuple[str, str], tuple[list[Joined], ...]] = defaultdict(lambda: ([], []))
        for side, own in enumerate((before, after)):
            for row in own:
                rows[row.grader, row.student][side].append(row)
        at = time.time()
        for (grader, student), (old, new) in rows.items():
            if changes := dict(_changes(old, new)):
                self._heard.append((at, grader, student, changes))

    def _noted(self, latest: Snapshot) -> dict[str, dict[Cell, Latest]]:
        """Each grader's cells, once the changes that they hold have been noted."""
        cells = {name: self._cells(name, own, latest) for name, own in latest.reports.items()}
        members = {
            grader: Membership({(c.by, c.group) for c in own if c.group}, self.watch.fairness)
            for grader, own in cells.items()
        }
        while self._heard and self._heard[0][0] <= latest.taken_at:
            _, grader, student, changes = self._heard.popleft()
            if grader in cells:
                touched = [
                    cell._replace(by=by, group=group)
                    for cell, change in changes.items()
                    if cell.kind in (COMPARED, SEEN)
                    for by, group in members[grader].touched(change)
                ]
                touched += [cell for cell, change in changes.items() if change.rescored]
                touched.append(Cell(COUNTED))
                self._publication.steps[grader].note(student, touched, latest.taken_at)
        return cells

    def _cells(self, grader: str, report: FairnessReport, latest: Snapshot) -> dict[Cell, Latest]:
        cells = cells_of(report, self.watch.fairness.min_group_students)
        if grader == OUR_GRADER:
            done = {own: n for (name, own), n in latest.counts.items() if name == CRITIC_ACTIONS}
            cells[_ACTIONS] = Latest(done, cells[Cell(SEEN)].students, rests_on=[Cell(SEEN)])
        return cells

    def _counts(self, latest: Counts) -> Counts:
        """How many sessions have ended tells nothing of a score. What the critic did might."""
        ours = self._publication.steps.get(OUR_GRADER)
        done = ours.shown().get(_ACTIONS, {}) if ours else {}
        counts = Counts({key: n for key, n in latest.items() if key[0] != CRITIC_ACTIONS})
        counts.update({(CRITIC_ACTIONS, action): n for action, n in done.items()})
        return counts


def _changes(before: Sequence[Joined], after: Sequence[Joined]) -> Iterator[tuple[Cell, Turnover]]:
    old, new = _parts(before), _parts(after)
    for cell in old.keys() | new.keys():
        was = before[0].groups if cell in old else None
        now = after[0].groups if cell in new else None
        rescored = old.get(cell) != new.get(cell)
        if rescored or was != now:
            yield cell, Turnover(was, now, rescored)


def _parts(rows: Iterable[Joined]) -> dict[Cell, set[tuple[object, ...]]]:
    """What one student's rows add to each kind of figure."""
    parts: dict[Cell, set[tuple[object, ...]]] = defaultdict(set)
    for row in rows:
        if row.stands:
            parts[Cell(SEEN)].add((row.session_id, row.status))
        if row.score is not None:
            parts[Cell(SCORED, row.version)].add((row.session_id, row.score))
            if row.reference is not None:
                parts[Cell(COMPARED, row.version)].add((row.session_id, row.score, row.reference))
    return dict(parts)
