"""Publishing what has been stored: reviewers' decisions, and notices that a report has changed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, cast

import sqlalchemy as sa

from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.outbox import Due, publish_due
from evenhand.bus.topology import NOTICES, REPORTS_WEBHOOK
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
_BATCH = 200
_NUMBER = standing_results.c.notice
_LOST = standing_results.update().values(announced=False, notice=None)


@dataclass(frozen=True)
class Outbox:
    store: Store
    bus: Bus
    links: Links
    base_url: str

    async def flush(self) -> None:
        await publish_due(self.store, self.bus, _decisions, _mark_published, keeper="reports")
        while due := await self.store.read(self._notices):
            sent = await asyncio.gather(*map(self._send, due.values()), return_exceptions=True)
            numbers = {
                key: n for key, n in zip(due, sent, strict=True) if not isinstance(n, BaseException)
            }
            if not numbers:
                raise cast("BaseException", sent[0])
            await self.store.write(partial(_mark_announced, numbers=numbers))

    async def find_lost_notices(self, *, has_webhook: bool) -> None:
        """A notice is lost if its stream now ends before it. It is then announced again.

        The platform no longer needs one that the webhook has taken, or that has had its week.
        """
        ends = (sa.select(end(_NUMBER)).scalar_subquery() for end in (sa.func.min, sa.func.max))
        lowest, highest = await self.store.read(lambda db: db.execute(sa.select(*ends)).one())
        if highest is None:
            return
        stream = (await self.bus.jetstream.stream_info(NOTICES.name)).state
        if highest > stream.last_seq:
            await self.store.write(lambda db: db.execute(_LOST.where(stream.last_seq < _NUMBER)))
        taken = (
            await self.bus.jetstream.consumer_info(NOTICES.name, REPORTS_WEBHOOK.name)
        ).ack_floor
        done = taken.stream_seq if has_webhook and taken else stream.first_seq - 1
        if lowest <= done:
            needless = standing_results.update().where(done >= _NUMBER).values(notice=None)
            await self.store.write(lambda db: db.execute(needless))

    async def _send(self, notice: BusMessage | None) -> int | None:
        return await self.bus.send(notice) if notice else None

    def _notices(self, connection: sa.Connection) -> dict[_Key, BusMessage | None]:
        withheld = WithheldResults.read(connection)
        if withheld.embargo.is_total:
            return {}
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
        fits = Fits(connection)
        return {
            attrgetter(*_NOTICE_KEY)(row): (
                None if row.student_key in gone else self._notice(connection, row, fits)
            )
            for row in rows
        }

    def _notice(
        self, connection: sa.Connection, row: sa.Row[*tuple[Any, ...]], fits: Fits
    ) -> BusMessage | None:
        """None where there is nothing to tell, or no longer anyone to tell it to."""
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
            forecast=course.forecast(fits),
            simulated=any(visit.simulated for visit in course.counted),
            link=link.url,
            link_expires_at=link.expires_at,
        )
        return BusMessage.of(notice, notice.id)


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


def _mark_published(connection: sa.Connection, keys: list[_Key]) -> None:
    marked = decisions.update().values(published=True)
    _for_each(connection, marked, _DECISION_KEY, {key: {} for key in keys})


def _mark_announced(connection: sa.Connection, numbers: Mapping[_Key, int | None]) -> None:
    """A number is given out a second time only if the notice that first had it is lost."""
    connection.execute(_LOST.where(_NUMBER.in_(list(filter(None, numbers.values())))))
    marked = standing_results.update().values(announced=True, notice=sa.bindparam("number"))
    _for_each(connection, marked, _NOTICE_KEY, {key: {"number": n} for key, n in numbers.items()})


def _for_each(
    connection: sa.Connection,
    change: sa.Update,
    names: Sequence[str],
    values: Mapping[_Key, dict[str, Any]],
) -> None:
    same = (change.table.c[name] == sa.bindparam(f"its_{name}") for name in names)
    rows = [
        {f"its_{name}": value for name, value in zip(names, key, strict=True)} | values[key]
        for key in sorted(values)  # else two replicas could deadlock
    ]
    connection.execute(change.where(*same), rows)
