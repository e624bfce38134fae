"""Figures about a period, which are worked out on request, in steps of ten students.

The difference between two reports that are one student apart is that student, whether the reports
are of two periods or were asked for at two times. So every figure that has been shown is kept, with
a sketch of the students behind it. A request gets an earlier figure again unless ten students
tell the two apart.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import upsert
from evenhand.store.tables.monitor import published_figures
from evenhand_monitor.publishing.cells import (
    COMPARED,
    Membership,
    Place,
    Turnover,
    cells_of,
    report_from,
)
from evenhand_monitor.publishing.steps import OUTGROWN, TOGETHER, rounded
from evenhand_monitor.records.history import History
from evenhand_monitor.records.joined import dimensions_of, group_in

_SOURCE = "periods"
_BUCKETS, _MODULUS = 128, 65_521
_MOST_KEPT = 60
"""Of each figure: enough for every month and term of some years."""
_OF_A_SESSION = ("session_id", "version", "status", "score", "reference", "stands")
EVERYONE: Place = ("", "")

Sketch = list[int]
"""A short checksum of each bucket of students. It holds no key, so erasure need not come here."""


def sketches(
    rows: History, places: Collection[Place], settings: FairnessSettings
) -> dict[Place, Sketch]:
    """Of everyone, and of each of these groups."""
    found: dict[Place, Sketch] = defaultdict(lambda: [0] * _BUCKETS)
    members = Membership(places, settings)
    for part in rows:
        dimensions = list(dimensions_of(part))
        alike = part.group_by(pl.lit(0), *map(group_in, dimensions))
        for (_, *groups), own in alike:
            said = {by: g for by, g in zip(dimensions, groups, strict=True) if g is not None}
            buckets = [zlib.crc32(student.encode()) % _BUCKETS for student in own["student"]]
            sessions = [f"({session!r}, " for session in own.select(_OF_A_SESSION).iter_rows()]
            begun = [zlib.crc32(session.encode()) for session in sessions]
            touched = members.touched(Turnover(None, said))
            for about, whose in ((sorted(said.items()), [EVERYONE]), ((), touched)):
                ending = f"{about!r})".encode()
                sums = np.bincount(buckets, [zlib.crc32(ending, crc) for crc in begun], _BUCKETS)
                for place in whose:
                    found[place] = ((sums + found[place]) % _MODULUS).astype(int).tolist()
    return found


def _is_near(one: Sketch, other: Sketch) -> bool:
    """Fewer than ten buckets differ, and the two have some student in common."""
    differing = sum(a != b for a, b in zip(one, other, strict=True))
    return differing < TOGETHER and (not differing or any(map(_is_shared, one, other)))


def _is_shared(one: int, other: int) -> bool:
    return one == other != 0


class ShownPeriods:
    """What has been shown of one grader's periods, under the settings with this digest."""

    def __init__(self, connection: sa.Connection, grader: str, digest: str) -> None:
        self._key = {"source": _SOURCE, "grader": grader, "settings": digest}
        stored = connection.scalar(sa.select(published_figures.c.shown).filter_by(**self._key))
        self._shown: dict[str, list[Any]] = json.loads(stored or "{}")
        self.unsaved = False

    def save(self, connection: sa.Connection) -> None:
        shown = json.dumps(self._shown, separators=(",", ":"))
        upsert(connection, published_figures, [self._key | {"shown": shown}])

    def held(
        self,
        name: str,
        students: Sketch,
        step: Callable[..., Any],
        verdicts: Iterable[str] = (),
        among: int = 0,
    ) -> Any:
        """An earlier figure for nearly the same students, or else what `step` gives, as JSON.

        New `verdicts` cannot wait, so then `step` is asked for `rough` figures. So it is
        if the students are compared `among` a far larger or smaller number than before.
        """
        earlier, said = self._shown.setdefault(name, []), sorted(verdicts)
        near = [own for own in earlier if _is_near(own["students"], students)]
        for own in reversed(near):
            fewer, more = sorted((own["among"], among))
            if own["verdicts"] == said and more <= OUTGROWN * fewer:
                return json.loads(own["figures"])
        figures = json.dumps(to_jsonable_python(step(rough=bool(near)), inf_nan_mode="null"))
        earlier.append({"students": students, "verdicts": said, "among": among, "figures": figures})
        del earlier[:-_MOST_KEPT]
        self.unsaved = True
        return json.loads(figures)

    def gaps(
        self, rows: History, report: FairnessReport, settings: FairnessSettings
    ) -> FairnessReport:
        """In place of the `report` on these rows. A group moves only with ten of its own."""
        cells = cells_of(report, settings.min_group_students)
        places = {(cell.by, cell.group) for cell in cells if cell.group}
        seen = sketches(rows, places, settings)

        def step(**_: bool) -> FairnessReport:
            with_both = rows.changed(lambda part: part.drop_nulls(["score", "reference"]))
            compared = sketches(with_both, places, settings)
            shown = {}
            for cell, latest in cells.items():
                # The widest gap is between two groups, and would give away one that is held.
                if cell.group or not cell.by:
                    students = (compared if cell.kind == COMPARED else seen)[cell.by, cell.group]
                    said = *latest.verdicts, f"measured {latest.measured}"
                    name = json.dumps([cell.kind, cell.by, cell.group])
                    figures = partial(rounded, latest.figures)
                    shown[cell] = self.held(name, students, figures, said, latest.among)
            return report_from(shown, report)

        held: FairnessReport = self.held(
            "gaps", seen[EVERYONE], step, findings_in(report, settings)
        )
        return held


def findings_in(report: FairnessReport, settings: FairnessSettings) -> list[str]:
    cells = cells_of(report, settings.min_group_students)
    return [f"{tuple(cell)} {own}" for cell, latest in cells.items() for own in latest.findings]
