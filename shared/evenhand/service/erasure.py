"""Each service removes, from the tables that it owns, erased students and expired words."""

from collections.abc import Sequence

import sqlalchemy as sa

from evenhand.bus.consumer import Subscription, each
from evenhand.bus.topology import ERASURE_QUEUES
from evenhand.events.internal import StudentErased
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.expiry import Retention, expire
from evenhand.store.journal import empty_journal
from evenhand.store.schema import metadata
from evenhand.store.tables.identity import tombstones


def tables_about_students(owner: str | None = None) -> list[sa.Table]:
    return [
        table
        for table in reversed(metadata.sorted_tables)
        if owner in (None, table.info["owner"])
        and "student_key" in table.c
        and table is not tombstones
    ]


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
