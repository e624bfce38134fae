"""The monitor's watch on unreadable images."""

from collections.abc import Iterator
from datetime import timedelta
from typing import get_args

import sqlalchemy as sa
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.stats.sequences import Presence
from evenhand.store import Store
from evenhand.store.tables.boards import boards
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.monitor import student_groups
from evenhand_monitor.boards.shares import Alike, Unread, by_group
from evenhand_monitor.gaps.records import groups_from
from evenhand_monitor.gaps.settings import GapSettings

_WINDOW = timedelta(days=90)
_REFRESH_SECONDS = 300


class BoardWatch(Collector):
    def __init__(self, store: Store) -> None:
        self._store, self._settings = store, (FairnessSettings.load(), GapSettings.load())
        self.groups: dict[tuple[str, str], Unread] = {}

    async def refresh(self) -> None:
        self.groups = await self._store.read(lambda db: by_group(_students(db), *self._settings))

    def collect(self) -> Iterator[Metric]:
        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(name, meaning, labels=["by", "group", *labels])

        share = gauge("evenhand_unreadable_images_ratio", "Of a student's images, on average.")
        excess = gauge("evenhand_unreadable_images_excess_ratio", "Less the others'.", "bound")
        verdict = gauge("evenhand_unreadable_images_verdict", "1 for the verdict.", "verdict")
        for cell, unread in self.groups.items():
            if unread.share is not None:
                share.add_metric(cell, unread.share)
            for bound, value in unread.excess._asdict().items() if unread.excess else ():
                excess.add_metric([*cell, bound], value)
            for each in get_args(Presence):
                verdict.add_metric([*cell, each], each == unread.verdict)
        yield from (share, excess, verdict)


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
    return Service(chores=[PeriodicJob(watch.refresh, _REFRESH_SECONDS)])
