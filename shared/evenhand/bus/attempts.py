"""A message's record of failures, kept in the store so that it outlives the process.

JetStream's own count of deliveries will not do: it also rises while work waits out an outage.
A message that succeeds at its first delivery, as nearly all do, never has a record.
"""

import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace

import sqlalchemy as sa

from evenhand.store import Store, upsert
from evenhand.store.tables.attempts import attempts

_KEPT_SECONDS = 30 * 86400  # for the record of a message that was purged from its stream


@dataclass(frozen=True)
class History:
    unfinished: int = 0
    """Attempts in a row that began and never ended, because the process died."""
    failures: int = 0
    first_failed: float = 0
    last_failed: float = 0

    def begun(self) -> "History":
        return replace(self, unfinished=self.unfinished + 1)

    def ended(self) -> "History":
        return replace(self, unfinished=0)

    def failed(self, now: float) -> "History":
        return History(0, self.failures + 1, self.first_failed or now, now)


class Attempts:
    def __init__(self, store: Store, service: str) -> None:
        self._store = store
        self._table = attempts[service]

    async def read(self, messages: Collection[str]) -> dict[str, History]:
        columns = (self._table.c[field.name] for field in fields(History))
        query = sa.select(self._table.c.message, *columns)
        query = query.where(self._table.c.message.in_(messages))
        rows = await self._store.read(lambda db: db.execute(query).all())
        return dict.fromkeys(messages, History()) | {row[0]: History(*row[1:]) for row in rows}

    async def failing(self) -> Counter[str]:
        """How many messages of each queue have failed, and not yet succeeded or been set aside."""
        query = sa.select(self._table.c.message).where(self._table.c.failures > 0)
        names = await self._store.read(lambda db: db.scalars(query).all())
        return Counter(name.rsplit("-", 2)[0] for name in names)

    async def write(self, histories: Mapping[str, History]) -> None:
        rows = [
            {"message": message, "written": time.time(), **asdict(histories[message])}
            for message in sorted(histories)
        ]
        if rows:
            await self._store.write(lambda db: upsert(db, self._table, rows))

    async def forget(self, messages: Collection[str]) -> None:
        if not messages:
            return
        column = self._table.c
        gone = column.message.in_(messages) | (column.written < time.time() - _KEPT_SECONDS)
        await self._store.write(lambda db: db.execute(self._table.delete().where(gone)))
