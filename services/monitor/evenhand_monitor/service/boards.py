"""The monitor's watch on unreadable images."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import get_args

import sqlalchemy as sa
from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.stats.sequences import Presence
from evenhand.store import Store
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import boards
from evenhand.store.tables.monitor import student_groups
from evenhand_monitor.analyses.boards import Alike, Unread, by_group
from evenhand_monitor.publishing import steps as gauges
from evenhand_monitor.publishing.cells import Groups, Membership, Turnover
from evenhand_monitor.publishing.last_shown import Publication
from evenhand_monitor.publishing.steps import TOGETHER, Cell, Latest
from evenhand_monitor.records.scores import GROUPS_SAID, groups_from, merged_groups
from evenhand_monitor.settings import GapSettings

_WINDOW = timedelta(days=90)
_REFRESH_SECONDS = 300
_IMAGES = "images"
_GAUGES = {
    "unreadable_images_ratio": "Of a student's images, on average.",
    "unreadable_images_excess_ratio": "Less the others'.",
    "unreadable_images_verdict": "1 for the verdict.",
}


class BoardWatch(Collector):
    def __init__(self, store: Store) -> None:
        self._store, self._settings = store, (FairnessSettings.load(), GapSettings.load())
        self._publication = Publication(store, "boards", *self._settings)
        self._read_at, self._shown = now(), list[gauges.Reading]()
        self.groups: dict[tuple[str, str], Unread] = {}

    async def refresh(self) -> None:
        def work_out(db: sa.Connection) -> tuple[int, dict[str, Groups]]:
            students = _students(db)
            self.groups = by_group(students, *self._settings)
            return sum(own.students for own in students), _senders(db, self._read_at, began)

        began = now()
        await self._publication.load()
        students, senders = await self._store.read(work_out)
        self._read_at, at, steps = began, time.time(), self._publication.steps[""]
        members = Membership(self.groups, self._settings[0])
        for student, groups in senders.items():
            places = members.touched(Turnover(None, groups))
            steps.note(student, (Cell(_IMAGES, None, *place) for place in places), at)
        cells = {Cell(_IMAGES, None, *p): _cell(p, own, students) for p, own in self.groups.items()}
        steps.advance({Cell(_IMAGES): Latest({}, students), **cells}, at)
        await self._publication.save()
        self._shown = gauges.readings_of(steps.shown().values())

    def collect(self) -> Iterator[Metric]:
        return gauges.gauges(_GAUGES, self._shown)


def _cell(place: tuple[str, str], unread: Unread, among: int) -> Latest:
    of, enough = {"by": place[0], "group": place[1]}, unread.students >= TOGETHER
    verdict = unread.verdict if enough or unread.verdict == "found" else "not_enough_evidence"
    readings: list[gauges.Reading] = [
        ("unreadable_images_verdict", each == verdict, {**of, "verdict": each})
        for each in get_args(Presence)
    ]
    if enough:
        readings.append(("unreadable_images_ratio", unread.share, of))
        for bound, value in unread.excess._asdict().items() if unread.excess else ():
            readings.append(("unreadable_images_excess_ratio", value, {**of, "bound": bound}))
    return gauges.cell(readings, unread.students, among, measured=enough)


def _senders(connection: sa.Connection, since: datetime, before: datetime) -> dict[str, Groups]:
    """The students who sent an image in that time, with their groups."""
    sent = sa.select(boards.c.student_key).filter_by(role="student")
    sent = sent.where(boards.c.status != "waiting", boards.c.accepted_at.between(since, before))
    said = connection.execute(GROUPS_SAID.where(student_groups.c.student_key.in_(sent)))
    groups = merged_groups(said)
    return {key: groups.get(key, {}) for key in connection.scalars(sent.distinct())}


def _students(connection: sa.Connection) -> list[Alike]:
    board = boards.c

    def groups(source: str) -> sa.Label[str]:
        said = sa.select(sa.cast(student_groups.c.groups, sa.Text)).filter_by(source=source)
        return said.where(student_groups.c.student_key == board.student_key).label(source)

    share = sa.func.avg(sa.case((board.status == "unreadable", 1.0), else_=0.0)).label("share")
    each = (
        sa.select(groups("platform"), groups("student"), share)
        .where(board.role == "student", board.status != "waiting")
        .where(board.accepted_at >= now() - _WINDOW)
        .where(~sa.exists().where(tombstones.c.student_key == board.student_key))
        .group_by(board.student_key)
        .subquery()
    ).c
    sums = sa.func.count(), sa.func.sum(each.share), sa.func.sum(each.share * each.share)
    alike = sa.select(each.platform, each.student, *sums).group_by(each.platform, each.student)
    return [
        Alike(groups_from(platform, own), students, float(shares), float(squares))
        for platform, own, students, shares, squares in connection.execute(alike)
    ]


async def build(context: Context) -> Service:
    watch = BoardWatch(context.store)
    await watch.refresh()  # else an alert would lapse at each restart
    context.registry.register(watch)
    return Service(periodic_jobs=[PeriodicJob(watch.refresh, _REFRESH_SECONDS)])
