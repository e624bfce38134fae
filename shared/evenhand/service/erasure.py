"""Each service removes, from the tables that it owns, erased students and expired words."""

from collections.abc import Sequence

import sqlalchemy as sa

from evenhand.bus.consumer import Subscription, each
from evenhand.bus.topology import ERASURE_QUEUES
from evenhand.events.internal import StudentErased
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.expiry import Retention, expire
from evenhand.store.erasures import tables_about_students
from evenhand.store.journal import empty_journal

__all__ = ["part", "tables_about_students"]


def part(context: Context, owner: str, parts: Sequence[Service]) -> Service:
    """The part of the service `owner` that acts on erasures and on expiry."""
    retention = Retention.load()

    async def erase(erased: StudentErased) -> None:
        def delete(connection: sa.Connection) -> None:
            for table in tables_about_students(owner):
                connection.execute(table.delete().where(table.c.student_key == erased.student_key))

        for other in parts:
            if other.forget:
                await other.forget(erased.student_key)
        await context.store.write(delete)

    async def sweep() -> None:
        if await expire(context.store, owner, retention.cutoff):
            await empty_journal(context.store)

    return Service(
        [Subscription(ERASURE_QUEUES[owner], each(StudentErased, erase))],
        chores=[PeriodicJob(sweep, retention.sweep_seconds)],
    )
