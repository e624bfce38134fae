"""The sessions that could have been drawn for blind marking, with their chances and marks."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from evenhand.answers.results import ANSWER_GRADER
from evenhand.fairness.sessions import NOT_REPORTED, Codes, Labels, Sessions, with_crossings
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sampling import means
from evenhand.stats.sequences import Floats, dot
from evenhand.store.tables.marks import blind_draws
from evenhand.store.tables.monitor import observed_scores, student_groups
from evenhand_monitor.records import scores
from evenhand_monitor.records.other_services import results
from evenhand_monitor.records.other_services.receipts import not_erased
from evenhand_monitor.settings import GapSettings

Mask = NDArray[np.bool_]
READS = 20, 10, 5
"""Sessions read for each that is drawn, by the same lot. The last widens an interval by 2%."""
_DRAWS_A_ROUND = 20
MOST_ROWS, _ROWS_BEFORE_ANY_MARK = 50_000, 5000
_MOST_DIMENSIONS = GapSettings.model_fields["max_dimensions"].default
_KEYS_AT_ONCE = 5000
_draw, _score = blind_draws.c, observed_scores.c
_other = observed_scores.alias().c
_USUAL = sa.select(sa.func.avg(_other.score)).where(
    _other.student_key == _score.student_key,
    _other.grader + "" == _score.grader,  # or SQLite would search by grader, not by student
    _other.version == _score.version,
)
_ROWS = (
    sa.select(_draw.session_id, _draw.student_key, _draw.chance, _draw.lot, _draw.weight)
    .add_columns(_score.grader, _score.version, _score.score, _score.tutor_key)
    .add_columns(_USUAL.scalar_subquery().label("usual"))
    .where(_score.student_key == _draw.student_key, _score.session_id == _draw.session_id)
    .where(_score.score.is_not(None), _score.grader != ANSWER_GRADER, not_erased(_draw.student_key))
    .where(_draw.lot < sa.bindparam("read", type_=sa.Float) * _draw.chance)
    .order_by(_draw.drawn_at.desc(), _draw.session_id)
)


@dataclass(frozen=True)
class DrawnSample:
    """Sessions in the order of the draw. A session's `reference` is the mean of its marks."""

    sessions: Sessions
    usual: Floats
    """The mean score of all the student's sessions."""
    chance: Floats
    weight: Floats
    """How much the session counts: less, the more of them its student has had."""
    stands_for: Floats
    """More than 1 where only a random part of the sessions was read."""
    drawn: Mask
    marks: Floats
    scatter: Floats
    """The variance of the session's marks; NaN unless it has two."""

    def take(self, rows: slice | NDArray[Any]) -> "DrawnSample":
        columns = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return DrawnSample(self.sessions.take(rows), *columns)

    @cached_property
    def marked(self) -> Codes:
        return np.flatnonzero(self.marks)

    @cached_property
    def grades(self) -> Codes:
        within = self.sessions.within
        return within.codes + 1 if within else np.zeros(len(self.chance), dtype=np.int64)

    def students(self, among: Mask | None = None) -> int:
        """Those with a mark."""
        rows = self.marked if among is None else self.marked[among[self.marked]]
        return len(np.unique(self.sessions.student[rows]))

    def weights(self, *sides: Mask) -> tuple[Floats, Floats]:
        """For comparing these sides: those of all sessions, and those of the marked ones.

        Within a round of the draw, a mark counts by the inverse of its chance. Chances change
        between rounds, and markers fall behind, so a whole round counts by how precisely it
        compares the sides, alike for both. Otherwise the leanest weeks would drown the rest.
        """
        rounds, size = self._rounds, self.weight * self.stands_for
        inverse, count = self.weight / self.chance, int(rounds[-1]) + 1
        usual, variance = means(inverse, size, rounds), np.zeros(count)
        for side in sides:
            own = means(inverse, size * side, rounds)
            variance += np.where(own, own, usual) * size.sum() / dot(size, side)
        precision = np.any(sides, axis=0) / variance[rounds]
        return precision * size * self._answered[rounds], (precision * inverse)[self.marked]

    @cached_property
    def _rounds(self) -> Codes:
        return np.asarray((np.cumsum(self.drawn) - self.drawn) // _DRAWS_A_ROUND)

    @cached_property
    def _answered(self) -> Floats:
        """The share of each round's draws that have been marked."""
        return means(np.minimum(self.marks, 1), self.drawn.astype(float), self._rounds)


def read_for(drawn: int) -> int:
    """As many of `READS` as leave room for all the drawn sessions, so that memory stays level."""
    return next((read for read in READS if read * drawn <= MOST_ROWS), READS[-1])


def stands_for(chance: Floats, read: int) -> Floats:
    """How many sessions each one that is read represents."""
    return np.asarray(1 / np.minimum(read * chance, 1))


def dimensions(said: Sequence[Mapping[str, str]], settings: FairnessSettings) -> dict[str, Labels]:
    """From each session's groups."""
    asked = Counter(by for own in said for by in own).most_common(_MOST_DIMENSIONS)
    found = {by: Labels.of([own.get(by, NOT_REPORTED) for own in said]) for by, _ in sorted(asked)}
    return with_crossings(found, settings.intersections)


@dataclass(frozen=True)
class MarkedRows:
    """The stored rows that the marks' figures are made from."""

    series: Mapping[str, Mapping[str, Sequence[sa.Row[Any]]]]
    """By grader and version, with the version in service last. Rows are in the order drawn."""
    marks: Mapping[str, Sequence[float]]
    given: int
    passed_over: int
    """Of those given, the ones that say that there was too little to judge."""
    groups: Mapping[str, Mapping[str, str]]
    enrolled: Mapping[str, tuple[str | None, str | None]]
    read_a_draw: int

    @classmethod
    def read(cls, connection: sa.Connection, together: int = 1) -> "MarkedRows":
        """Marks count only in whole lots of `together`."""
        given, marks = results.marks_given(connection), defaultdict(list)
        counted = given[: len(given) - len(given) % together]
        for session_id, mark, _ in counted:
            if mark is not None:
                marks[session_id].append(mark)
        wanted, read = _ROWS.limit(_ROWS_BEFORE_ANY_MARK), READS[0]
        if counted:
            last = max(row.drawn_at for row in counted)
            wanted = _ROWS.where(_draw.drawn_at <= last).limit(MOST_ROWS)
            drawn = wanted.with_only_columns(_draw.lot).limit(MOST_ROWS // READS[-1]).subquery()
            count = sa.select(sa.func.count()).select_from(drawn)
            read = read_for(connection.execute(count, {"read": 1}).scalar_one())
        rows: Sequence[sa.Row[Any]] = connection.execute(wanted, {"read": read}).all()[::-1]
        versions, series = scores.versions(connection), dict[str, dict[str, list[sa.Row[Any]]]]()
        for row in rows:
            if row.grader not in series:
                series[row.grader] = {own.version: [] for own in versions.get(row.grader, ())}
            series[row.grader].setdefault(row.version, []).append(row)
        passed_over = sum(row.mark is None for row in given)
        students = _students(connection, list({row.student_key for row in rows}))
        return cls(series, dict(marks), len(given), passed_over, *students, read)

    @property
    def students(self) -> set[str]:
        every = (rows for versions in self.series.values() for rows in versions.values())
        return {row.student_key for rows in every for row in rows}

    def sample(self, rows: Sequence[sa.Row[Any]], settings: FairnessSettings) -> DrawnSample:
        def numbers(name: str) -> Any:
            return np.array([getattr(row, name) for row in rows], dtype=float)

        keys, marks = (
            [r.student_key for r in rows],
            [self.marks.get(r.session_id, ()) for r in rows],
        )
        places = zip(*(self.enrolled.get(key, (None, None)) for key in keys), strict=True)
        school, grade = (Labels.of(list(column)) for column in places)
        clusters = {"school_id": school, "tutor": Labels.of([row.tutor_key for row in rows])}
        sessions = Sessions(
            student=Labels.of(keys).codes,
            score=numbers("score"),
            reference=np.array([statistics.fmean(own) if own else np.nan for own in marks]),
            groups=dimensions([self.groups.get(key, {}) for key in keys], settings),
            status=Labels(np.zeros(len(rows), dtype=np.int64), ["graded"]),
            within=grade if grade.names else None,
            clusters={name: own for name, own in clusters.items() if own.names},
        )
        chance = numbers("chance")
        return DrawnSample(
            sessions,
            usual=numbers("usual"),
            chance=chance,
            weight=numbers("weight"),
            stands_for=stands_for(chance, self.read_a_draw),
            drawn=numbers("lot") < chance,
            marks=np.array([len(own) for own in marks], dtype=float),
            scatter=np.array([np.var(own, ddof=1) if len(own) > 1 else np.nan for own in marks]),
        )


def _students(
    connection: sa.Connection, keys: Sequence[str]
) -> tuple[dict[str, Mapping[str, str]], dict[str, tuple[str | None, str | None]]]:
    """Their groups, and their school and grade."""
    asked = scores.GROUPS_SAID.add_columns(student_groups.c.school_id, student_groups.c.grade_level)
    said = [
        row
        for start in range(0, len(keys), _KEYS_AT_ONCE)
        for row in connection.execute(
            asked.where(student_groups.c.student_key.in_(keys[start : start + _KEYS_AT_ONCE]))
        )
    ]
    enrolled = {row[0]: (row[3], row[4]) for row in said if row[1] == "platform"}
    return scores.merged_groups(row[:3] for row in said), enrolled
