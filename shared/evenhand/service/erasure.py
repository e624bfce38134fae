"""Each service removes, from the tables that it owns, what may no longer be kept.

That is erased students, expired words, and work that was filed under the wrong student.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa
from pydantic import Field

from evenhand.bus.consumer import Subscription, each
from evenhand.bus.topology import ERASURE_QUEUES
from evenhand.events.internal import StudentErased, now
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Environment
from evenhand.store import Store, misfiled
from evenhand.store.database import empty_journal
from evenhand.store.erasures import tables_about_students
from evenhand.store.schema import ARRIVAL, Words, blanked, metadata
from evenhand.transcript import memoising

_BATCH = 200
_MISFILED_SECONDS = 2
_ON_ITS_WAY = timedelta(minutes=15)  # work that was in hand when it was found to be misfiled
__all__ = ["part", "tables_about_students"]


class Retention(Environment):
    transcript_days: float = Field(
        default=90,
        gt=0,
        le=36_500,
        description="Days from arrival until a transcript, and each quote from it, is removed.",
    )

    @property
    def cutoff(self) -> datetime:
        return now() - timedelta(days=self.transcript_days)

    @property
    def sweep_seconds(self) -> float:
        """Hourly, or more often where that would be long beside the period itself."""
        return min(3600, max(1, timedelta(days=self.transcript_days).total_seconds() / 20))


async def expire(store: Store, owner: str, cutoff: datetime) -> int:
    """Remove the words that arrived before `cutoff` from the owner's tables; gives the rows."""
    total = 0
    for table in metadata.sorted_tables:
        if table.info["owner"] == owner and ARRIVAL in table.c:
            # In short transactions, so that live work is never kept waiting.
            while count := await store.write(partial(_expire_some, table=table, cutoff=cutoff)):
                total += count
    return total


def _expire_some(connection: sa.Connection, table: sa.Table, cutoff: datetime) -> int:
    words: Words = table.c[ARRIVAL].info["words"]
    due = sa.select(*table.primary_key, *(table.c[name] for name in words.blank))
    due = due.where(table.c[ARRIVAL] < cutoff).limit(_BATCH).with_for_update(skip_locked=True)
    rows = connection.execute(due).mappings().all()
    for row in rows:
        this = sa.and_(*(column == row[column] for column in table.primary_key))
        if words.clear or words.blank:
            cleared = {name: sa.null() for name in (ARRIVAL, *words.clear)}
            kept = {name: blanked(row[name]) for name in words.blank}
            connection.execute(table.update().where(this).values(cleared | kept))
        else:
            connection.execute(table.delete().where(this))
    return len(rows)


def part(context: Context, owner: str, parts: Sequence[Service]) -> Service:
    """The part of the service `owner` that acts on erasures and on expiry."""
    retention = Retention.load()

    async def remove_misfiled(since: datetime | None) -> None:
        if await context.store.read(lambda db: misfiled.rows_in(db, owner, since)):
            await context.store.write(lambda db: misfiled.remove(db, owner, since))

    async def erase(erased: StudentErased) -> None:
        def delete(connection: sa.Connection) -> None:
            for table in tables_about_students(owner):
                connection.execute(table.delete().where(table.c.student_key == erased.student_key))

        await remove_misfiled(None)  # some of it may be this student's, under another's key
        for other in parts:
            if other.forget:
                await other.forget(erased.student_key)
        await context.store.write(delete)
        memoising.forget_all()

    async def sweep() -> None:
        await remove_misfiled(None)
        memoising.forget_all()
        if await expire(context.store, owner, retention.cutoff):
            await empty_journal(context.store)

    return Service(
        [Subscription(ERASURE_QUEUES[owner], each(StudentErased, erase))],
        periodic_jobs=[
            PeriodicJob(sweep, retention.sweep_seconds),
            PeriodicJob(lambda: remove_misfiled(now() - _ON_ITS_WAY), _MISFILED_SECONDS),
        ],
    )
