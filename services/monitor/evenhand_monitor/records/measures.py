"""Reading one number for each student from the rows of any table, with the students' groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.store.tables.monitor import student_groups
from evenhand_monitor.records.other_services.receipts import not_erased
from evenhand_monitor.records.other_services.sessions import STUDENTS_IMAGES
from evenhand_monitor.records.scores import groups_from, groups_of

_KEYS_AT_ONCE = 5000


@dataclass(frozen=True)
class Alike:
    """Students who are in the same groups."""

    groups: Mapping[str, str]
    students: int
    sums: Mapping[str, tuple[float, float]]
    """By measure: the sum of the students' numbers, and the sum of their squares."""


@dataclass(frozen=True, eq=False)
class StudentRows:
    """The rows of one table that are evidence about students."""

    student: sa.ColumnElement[str]
    at: sa.ColumnElement[datetime]
    counted: sa.ColumnElement[bool]
    numbers: Mapping[str, sa.ColumnElement[Any]]
    """By measure: the aggregate that turns one student's rows into their number."""

    def alike(self, connection: sa.Connection, since: datetime) -> list[Alike]:
        """One for each combination of groups, so that memory does not grow with students."""
        each = (
            sa.select(self._groups("platform"), self._groups("student"))
            .add_columns(*(number.label(name) for name, number in self.numbers.items()))
            .where(self.counted, self.at >= since, not_erased(self.student))
            .group_by(self.student)
            .subquery()
        ).c
        powers = [own for name in self.numbers for own in (each[name], each[name] * each[name])]
        query = sa.select(each.platform, each.student, sa.func.count(), *map(sa.func.sum, powers))
        found = []
        for row in connection.execute(query.group_by(each.platform, each.student)):
            platform, own, students, *sums = row
            pairs = zip(map(float, sums[::2]), map(float, sums[1::2]), strict=True)
            by_measure = dict(zip(self.numbers, pairs, strict=True))
            found.append(Alike(groups_from(platform, own), students, by_measure))
        return found

    def students(self, connection: sa.Connection, since: datetime, until: datetime) -> list[str]:
        """Those who have a row from that time."""
        query = sa.select(self.student).where(self.counted, self.at.between(since, until))
        return list(connection.scalars(query.distinct()))

    def _groups(self, source: str) -> sa.Label[str]:
        said = sa.select(sa.cast(student_groups.c.groups, sa.Text)).filter_by(source=source)
        return said.where(student_groups.c.student_key == self.student).label(source)


def share(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[float]:
    """The share of a student's rows that meet the condition."""
    return sa.func.avg(sa.case((condition, 1.0), else_=0.0))


def groups(connection: sa.Connection, student_keys: Sequence[str]) -> dict[str, dict[str, str]]:
    """The groups of any number of students."""
    found: dict[str, dict[str, str]] = {}
    for first in range(0, len(student_keys), _KEYS_AT_ONCE):
        found |= groups_of(connection, student_keys[first : first + _KEYS_AT_ONCE])
    return found


_image = STUDENTS_IMAGES.c
IMAGES = StudentRows(
    _image.student_key,
    _image.accepted_at,
    sa.true(),
    {"unreadable_images": share(_image.status == "unreadable")},
)
