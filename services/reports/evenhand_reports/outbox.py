"""Publishing what has been stored: reviewers' decisions, and notices that a report has changed.

Each row says whether it has gone out, so a crash or an outage between the two loses nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sqlalchemy as sa

from evenhand.bus.connection import Bus, BusMessage
from evenhand.events.internal import SessionAssessed
from evenhand.events.reports import ReportReady
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import decisions, standing_results
from evenhand_reports import history, standing
from evenhand_reports.links import Links
from evenhand_reports.records import student_id_of
from evenhand_reports.standing import STANDING, Withheld

_BATCH = 200
_KEY = ("grader", "session_id", "revision", "review")


@dataclass(frozen=True)
class _Due:
    row: sa.Row[*tuple[Any, ...]]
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
        withheld = Withheld.read(connection)
        if withheld.embargo.is_total:
            return []
        waiting = STANDING.where(standing_results.c.announced == sa.false())
        found = connection.execute(waiting if withheld.embargo else waiting.limit(_BATCH)).all()
        free = (
            row
            for row in found
            if not (withheld.paused(row) or withheld.bad(row))
            and history.folded(row.course) not in withheld.subjects(connection, row.student_key)
        )
        rows = list(islice(free, _BATCH))
        gone = erased(connection, {row.student_key for row in rows}) if rows else set()
        return [
            _Due(row, None if row.student_key in gone else self._notice(connection, row))
            for row in rows
        ]

    def _notice(
        self, connection: sa.Connection, row: sa.Row[*tuple[Any, ...]]
    ) -> BusMessage | None:
        student_id = student_id_of(connection, row.student_key)
        found = history.find(standing.visits(connection, row.student_key), row.session_id)
        if student_id is None or found is None:
            return None
        correction = row.purpose == "regrade" and not row.review
        if correction and row.status != "graded" and not _had_a_score(connection, row):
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
            correction=correction,
            forecast=course.forecast,
            simulated=any(visit.simulated for visit in course.counted),
            link=link.url,
            link_expires_at=link.expires_at,
        )
        return BusMessage.of(notice, notice.id)


def _had_a_score(connection: sa.Connection, row: sa.Row[*tuple[Any, ...]]) -> bool:
    scored = sa.select(assessments.c.work_id).filter_by(session_id=row.session_id, status="graded")
    shown = scored.where(assessments.c.purpose.in_(standing.FOR_STUDENTS))
    return connection.scalar(shown.limit(1)) is not None


def _decisions(connection: sa.Connection) -> list[_Due]:
    waiting = sa.select(*(decisions.c[name] for name in (*_KEY, "event")))
    rows = connection.execute(waiting.filter_by(published=False).limit(_BATCH))
    return [_Due(row, BusMessage.of(SessionAssessed.model_validate(row.event))) for row in rows]
