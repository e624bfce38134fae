"""Holding scores back from students. Events keep queueing, and nothing is lost."""

from datetime import datetime

import sqlalchemy as sa

from evenhand.errors import UnavailableError
from evenhand.store.tables.pause import pauses


def paused_since(connection: sa.Connection) -> datetime | None:
    since: datetime | None = connection.scalar(sa.select(pauses.c.since))
    return since


def require_running(connection: sa.Connection) -> None:
    if paused_since(connection):
        raise UnavailableError("Scores are paused. `evenhand resume` releases them.")
