"""Publishing what has been stored: reviewers' decisions, and notices that a report has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.outbox import Due, publish_due
from evenhand.events.internal import SessionAssessed
from evenhand.events.reports import ReportReady
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import decisions, standing_results
from evenhand_reports import history, standing
from evenhand_reports.fits import Fits
from evenhand_reports.links import Links
from evenhand_reports.records import student_id_of
from evenhand_reports.standing import STANDING, WithheldResults

_Key = tuple[Any, ...]
_DECISION_KEY = ("grader", "session_id", "revision", "review")
# A newer result takes over its session's row, and needs a notice of its own.
_NOTICE_KEY = (*_DECISION_KEY, "work_id")


@dataclass(frozen=True)
class Outbox:
    store: Store
    bus: Bus
    links: Links
    base_url: str

    async def flush(self) -> None:
        published = partial(_mark, decisions.c.published, _DECISION_KEY)
        announced = partial(_mark, standing_results.c.announced, _NOTICE_KEY)
        await publish_due(self.store, self.bus, _decisions, published)
        await publish_due(self.store, self.bus, self._notices, announced)

    def _notices(self, connection: sa.Connection, most: int) -> Due[_Key]:
        withheld = WithheldResults.read(connection)
        if withheld.embargo.is_total:
            return {}
        waiting = STANDING.where(standing_results.c.announced == sa.false())
        found = connection.execute(waiting if withheld.embargo else waiting.limit(most)).all()
        free = (
            row
            for row in found
            if not (withheld.paused(row) or withheld.bad(row))
            and history.folded(row.course) not in withheld.subjects(connection, row.student_key)
        )
        rows = list(islice(free, most))
        gone = erased(connection, {row.student_key for row in rows}) if rows else set()
        return {
            attrgetter(*_NOTICE_KEY)(row): (
                [] if row.student_key in gone else self._notice(connection, row)
            )
            for row in rows
        }

    def _notice(self, connection: sa.Connection, row: sa.Row[*tuple[Any, ...]]) -> list[BusMessage]:
        """Empty where there is nothing to tell, or no longer anyone to tell it to."""
        student_id = student_id_of(connection, row.student_key)
        found = history.find(standing.visits(connection, row.student_key), row.session_id)
        if student_id is None or found is None:
            return []
        correction = row.purpose == "regrade" and not row.review
        if correction and row.status != "graded" and not _had_a_score(connection, row):
            return []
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
            forecast=course.forecast(Fits(connection)),
            simulated=any(visit.simulated for visit in course.counted),
            link=link.url,
            link_expires_at=link.expires_at,
        )
        return [BusMessage.of(notice, notice.id)]


def _had_a_score(connection: sa.Connection, row: sa.Row[*tuple[Any, ...]]) -> bool:
    scored = sa.select(assessments.c.work_id).filter_by(session_id=row.session_id, status="graded")
    shown = scored.where(assessments.c.purpose.in_(FOR_STUDENTS))
    return connection.scalar(shown.limit(1)) is not None


def _decisions(connection: sa.Connection, most: int) -> Due[_Key]:
    waiting = sa.select(decisions.c.event, *(decisions.c[name] for name in _DECISION_KEY))
    rows = connection.execute(waiting.filter_by(published=False).limit(most))
    return {
        tuple(key): [BusMessage.of(SessionAssessed.model_validate(event))] for event, *key in rows
    }


def _mark(
    flag: sa.Column[bool], names: Sequence[str], connection: sa.Connection, keys: list[_Key]
) -> None:
    same = (flag.table.c[name] == sa.bindparam(f"its_{name}") for name in names)
    rows = [
        {f"its_{name}": value for name, value in zip(names, key, strict=True)}
        for key in sorted(keys)  # else two replicas could deadlock
    ]
    connection.execute(flag.table.update().where(*same).values({flag.name: True}), rows)
