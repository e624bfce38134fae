"""Holding scores back from students. Events keep queueing, and nothing is lost."""

from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import BaseModel

from evenhand.errors import UnavailableError
from evenhand.store import insert_new
from evenhand.store.tables.pause import past_pauses, pauses

_SINCE = sa.select(pauses.c.since)


class Pause(BaseModel):
    """Whether scores are being held back, since when and why."""

    paused: bool = False
    since: datetime | None = None
    reason: str | None = None


def current(connection: sa.Connection) -> Pause:
    row = connection.execute(sa.select(pauses)).first()
    return Pause(paused=True, since=row.since, reason=row.reason) if row else Pause()


def begin(connection: sa.Connection, reason: str | None) -> Pause:
    """A pause already in force keeps its start, which decides what students are not shown."""
    storable = reason and reason.encode(errors="replace").decode().replace("\0", " ")
    insert_new(connection, pauses, [{"what": "scores", "since": datetime.now(UTC)}])
    if storable:
        connection.execute(pauses.update().values(reason=storable))
    return current(connection)


def end(connection: sa.Connection) -> Pause:
    """Gives the pause that was in force, if one was."""
    ended = current(connection)
    connection.execute(pauses.delete())
    if ended.paused:
        kept = {"since": ended.since, "until": datetime.now(UTC), "reason": ended.reason}
        insert_new(connection, past_pauses, [kept])
    return ended


def paused_since(connection: sa.Connection) -> datetime | None:
    since: datetime | None = connection.scalar(_SINCE)
    return since


def require_running(connection: sa.Connection) -> None:
    if paused_since(connection):
        raise UnavailableError("Scores are paused. `evenhand resume` releases them.")
