"""Publishing what has been stored: reviewers' decisions, and notices that a report has changed.

Each row says whether it has gone out, so a crash or an outage between the two loses nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from evenhand.bus.connection import Bus, BusMessage
from evenhand.events.internal import SessionAssessed
from evenhand.events.reports import ReportReady
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand.store.pause import paused_since
from evenhand.store.tables.reports import decisions, standing_results
from evenhand_reports import history, standing
from evenhand_reports.links import Links
from evenhand_reports.reading import student_id_of

_BATCH = 200
_KEY = ("grader", "session_id", "revision", "review")


@dataclass(frozen=True)
class _Due:
    row: sa.Row[Any]
    letter: BusMessage | None
    """None where there is no longer anyone to tell."""


@dataclass(frozen=True)
class Outbox:
    store: Store
    bus: Bus
    links: Links
    base_url: str

    async def flush(self) -> None:
        full = True
        while full:
            decided, changed = await self.store.read(lambda db: (_decisions(db), self._notices(db)))
            await self._send(decided, decisions.c.published)
            await self._send(changed, standing_results.c.announced)
            full = _BATCH in (len(decided), len(changed))

    async def _send(self, due: Sequence[_Due], sent: sa.Column[bool]) -> None:
        if not due:
            return
        errors = await self.bus.send_all(item.letter for item in due if item.letter)
        if failure := next(filter(None, errors), None):
            raise failure
        # Only if the row is still the one that was read: a newer result needs its own notice.
        names = [*_KEY, *(["work_id"] if "work_id" in sent.table.c else [])]
        same = (sent.table.c[name] == sa.bindparam(f"its_{name}") for name in names)
        mark = sent.table.update().where(*same).values({sent.name: True})
        due = sorted(due, key=lambda item: item.row[: len(_KEY)])
        keys = [{f"its_{name}": getattr(item.row, name) for name in names} for item in due]
        await self.store.write(lambda db: db.execute(mark, keys))

    def _notices(self, connection: sa.Connection) -> list[_Due]:
        if paused_since(connection):
            return []
        names = (*_KEY, "work_id", "student_key", "status")
        waiting = sa.select(*(standing_results.c[name] for name in names))
        rows = connection.execute(waiting.filter_by(announced=False).limit(_BATCH)).all()
        gone = erased(connection, {row.student_key for row in rows}) if rows else set()
        return [
            _Due(row, None if row.student_key in gone else self._notice(connection, row))
            for row in rows
        ]

    def _notice(self, connection: sa.Connection, row: sa.Row[Any]) -> BusMessage | None:
        student_id = student_id_of(connection, row.student_key)
        found = history.find(standing.visits(connection, row.student_key), row.session_id)
        if student_id is None or found is None:
            return None
        course, _ = found
        link = self.links.issue(self.base_url, row.student_key)
        notice = ReportReady(
            student_key=row.student_key,
            id=f"{row.work_id}-{row.review}",
            student_id=student_id,
            session_id=row.session_id,
            course=course.name,
            status="graded" if row.status == "graded" else "withdrawn",
            forecast=course.forecast,
            simulated=any(visit.simulated for visit in course.counted),
            link=link.url,
            link_expires_at=link.expires_at,
        )
        return BusMessage.of(notice, notice.id)


def _decisions(connection: sa.Connection) -> list[_Due]:
    waiting = sa.select(*(decisions.c[name] for name in (*_KEY, "event")))
    rows = connection.execute(waiting.filter_by(published=False).limit(_BATCH))
    return [_Due(row, BusMessage.of(SessionAssessed.model_validate(row.event))) for row in rows]
