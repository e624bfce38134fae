"""Passing on a student's demographics, and taking them back. This service never stores them.

A broker that hangs may still store a message that it never confirmed. So a withdrawal is set
down before the answers go out, and is called off only once they are known to have arrived: what
the page called a failure never stays with the monitor.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from evenhand.bus.connection import Bus
from evenhand.errors import StudentErasedError, UnavailableError
from evenhand.events.internal import GroupsRecorded, now
from evenhand.store import Store, insert_new
from evenhand.store.tables.reports import consents

Groups = dict[str, tuple[str, ...]]

_LONGER_THAN_A_SEND = timedelta(minutes=1)
_BATCH = 200


@dataclass(frozen=True)
class Consent:
    store: Store
    bus: Bus

    async def give(self, student_key: str, groups: Groups) -> None:
        revision = await self._begin(student_key, now() + _LONGER_THAN_A_SEND)
        try:
            await self._send(student_key, revision, groups)
        except UnavailableError:
            await self._begin(student_key, now())
            raise

    async def withdraw(self, student_key: str) -> None:
        """It holds from now, even if the broker is away: `flush` then sends it later."""
        revision = await self._begin(student_key, now())
        with suppress(UnavailableError):
            await self._send(student_key, revision, {})

    async def flush(self) -> None:
        due = sa.select(consents.c.student_key, consents.c.revision).where(
            consents.c.withdraw_at <= now()
        )
        for key, revision in await self.store.read(lambda db: db.execute(due.limit(_BATCH)).all()):
            with suppress(StudentErasedError):
                # One higher than the answers that it takes back, and than any sent before it.
                if later := await self._begin(key, now(), after=revision):
                    await self._send(key, later, {})

    async def _begin(
        self, student_key: str, withdraw_at: datetime, after: int | None = None
    ) -> int:
        """The next revision; or 0 if the student has spoken since the revision `after`."""
        theirs = consents.update().filter_by(student_key=student_key)
        theirs = theirs if after is None else theirs.filter_by(revision=after)

        def next_revision(connection: sa.Connection) -> int:
            first = {"student_key": student_key, "revision": 0, "given": False, "changed_at": now()}
            insert_new(connection, consents, [first])
            changed = theirs.values(revision=consents.c.revision + 1, withdraw_at=withdraw_at)
            return (
                connection.scalar(changed.values(given=False).returning(consents.c.revision)) or 0
            )

        return await self.store.write_about(student_key, next_revision)

    async def _send(self, student_key: str, revision: int, groups: Groups) -> None:
        about: dict[str, Any] = {"student_key": student_key, "revision": revision}
        await self.bus.publish(GroupsRecorded(**about, groups=groups, source="student"))
        sent = consents.update().filter_by(**about)
        noted = sent.values(given=bool(groups), changed_at=now(), withdraw_at=None)
        await self.store.write_about(student_key, lambda db: db.execute(noted))
